"""The first install, with stand-ins for pip, uv and nvidia-smi that note what they are asked, and may fail."""

import ast
import os
import shutil
import subprocess
import sys
import tomllib

import pytest

from scripts import install
from tests.support.processes import ROOT

LAPTOP = install.Machine((3, 12), True, "Linux", "x86_64", (2, 39), has_venv=True, can_compile=False)
MAC = {"system": "Darwin", "processor": "arm64", "release": (15, 1)}


@pytest.mark.parametrize("change", [{}, MAC, {"python": (3, 14), "processor": "aarch64", "can_compile": True}])
def test_usual_machines_pass(change):
    assert install.obstacle(LAPTOP._replace(**change)) is install.obstacle(install.this_machine()) is None


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"python": (3, 10)}, "3.11 to 3.14 is needed, and this is 3.10"),
        ({"python": (3, 15)}, "this is 3.15"),
        ({"is_usual_python": False}, "free-threaded"),
        ({"system": "Windows"}, "WSL"),
        ({"processor": "armv7l"}, "armv7l"),
        ({"release": ()}, "glibc 2.31"),
        ({"release": (2, 28)}, "glibc 2.31"),
        (MAC | {"processor": "x86_64"}, "Intel"),
        (MAC | {"release": (13, 6)}, "macOS 14"),
        ({"has_venv": False}, "python3.12-venv"),
        ({"python": (3, 14)}, "compiler"),
    ],
)
def test_a_machine_that_cannot_work_is_told_why(change, words):
    (line,) = install.obstacle(LAPTOP._replace(**change)).splitlines()
    assert words in line


def test_an_old_python_can_read_the_script_and_pip_knows_the_same_limits():
    assert ast.parse((ROOT / "scripts/install.py").read_text(), feature_version=(3, 6)).body
    limits = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"]
    assert limits == f">=3.{install.OLDEST[1]},<3.{install.NEWEST[1] + 1}"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has two builds of torch")
@pytest.mark.parametrize(
    ("failing", "present", "steps", "warns"),
    [
        ("list-gpus", None, ["+cpu", "--editable"], False),
        ("list-gpus|[+]cpu", None, ["+cpu", "txt uv", "--torch-backend cpu", "--editable"], False),
        ("list-gpus|cpu", None, ["+cpu", "txt uv", "--torch-backend cpu", "--editable"], True),
        ("list-gpus|cpu| uv", None, ["+cpu", "txt uv", "--editable"], True),
        ("nothing", None, ["--editable"], False),
        ("list-gpus", install.pinned_torch(), ["--editable"], False),
        ("list-gpus", "2.0.0+cpu", ["+cpu", "--editable"], False),
    ],
    ids=["pip has it", "uv has it", "out of reach", "no uv", "a GPU", "torch is there", "an older torch"],
)
def test_the_cpu_build_is_taken_where_it_can_be_had(tmp_path, failing, present, steps, warns):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    shutil.copy(ROOT / "constraints.txt", tmp_path)
    (tools := tmp_path / ".venv/bin").mkdir(parents=True)
    (tmp_path / f".venv/lib/python3/site-packages/torch-{present}.dist-info").mkdir(parents=True)
    for name in ("python", "nvidia-smi"):
        (tools / name).write_text(f'#!/bin/sh\necho "$*" >> asked\n! echo "$*" | grep -qE -e "{failing}"\n')
        (tools / name).chmod(0o755)
    env = {"PATH": f"{tools}{os.pathsep}{os.defpath}"}
    printed = subprocess.check_output([sys.executable, tmp_path / "scripts/install.py"], env=env, text=True)
    asked = [line for line in (tmp_path / "asked").read_text().splitlines() if "pip install" in line]
    assert all(step in line for step, line in zip(steps, asked, strict=True))
    assert ("out of reach" in printed) == warns
