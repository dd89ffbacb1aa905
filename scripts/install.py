"""Installs the project into .venv, with the CPU build of torch where there is no GPU.

It must start on a Python that is too old, to say so; hence no annotation that Python 3.6 cannot evaluate.
"""

import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
PYTHON = str(ROOT / ".venv/bin/python")
PIP = [PYTHON, "-m", "pip", "install", "--quiet", "-c", "constraints.txt"]
# What Ray, torch and llguidance have wheels for.
OLDEST, NEWEST, GLIBC, MACOS = (3, 11), (3, 14), (2, 31), (14,)


class Machine(NamedTuple):
    python: "tuple[int, ...]"
    is_usual_python: bool  # 64-bit CPython with its global lock
    system: str
    processor: str
    release: "tuple[int, ...]"  # of glibc or macOS; empty for another C library
    has_venv: bool
    can_compile: bool


def this_machine() -> Machine:
    library, version = platform.libc_ver()
    release = platform.mac_ver()[0] or (version if library == "glibc" else "")
    is_usual = sys.implementation.name == "cpython" and sys.maxsize > 2**32
    return Machine(
        sys.version_info[:2],
        is_usual and not sysconfig.get_config_var("Py_GIL_DISABLED"),
        platform.system(),
        platform.machine(),
        tuple(map(int, re.findall(r"\d+", release)[:2])),
        bool(find_spec("ensurepip")),
        bool(shutil.which("c++")) and Path(sysconfig.get_path("include"), "Python.h").exists(),
    )


def obstacle(machine: Machine) -> "str | None":
    """Why the install cannot work. What no other Python would mend comes first."""
    python, wanted = _dotted(machine.python), f"{_dotted(OLDEST)} to {_dotted(NEWEST)}"
    if machine.system not in ("Linux", "Darwin"):
        return f"recipe-measures runs on Linux and macOS, not on {machine.system}; on Windows, use WSL."
    if machine.system == "Darwin" and machine.processor != "arm64":
        return "Ray and torch have no build for Intel Macs; on Apple silicon, use an arm64 Python: make PYTHON=..."
    if machine.system == "Linux" and machine.processor not in ("x86_64", "aarch64"):
        return f"Ray and torch have no build for {machine.processor}; use an x86_64 or aarch64 machine."
    if machine.system == "Linux" and machine.release < GLIBC:
        return f"This Linux needs glibc {_dotted(GLIBC)} or later, as in Debian 11, Ubuntu 20.04 or RHEL 9."
    if not OLDEST <= machine.python <= NEWEST:
        return f"Python {wanted} is needed, and this is {python}; name another: make PYTHON=python3.12"
    if not machine.is_usual_python:
        return "Ray needs the usual 64-bit CPython, not PyPy or a free-threaded build; name one: make PYTHON=..."
    if machine.system == "Darwin" and machine.release < MACOS:
        return f"torch needs macOS {_dotted(MACOS)} or later."
    if not machine.has_venv:
        return f"This Python cannot make an environment; on Debian or Ubuntu, run: apt install python{python}-venv"
    if not machine.can_compile and (machine.processor == "aarch64" or machine.python >= (3, 14)):
        return f"pycld2 must be compiled here; install a C++ compiler and Python's headers (g++, python{python}-dev)."
    return None


def has_gpu() -> bool:
    return bool(shutil.which("nvidia-smi")) and succeeds("nvidia-smi", "--list-gpus")


def install_cpu_torch() -> bool:
    """Only torch itself, which pip then finds to be there. uv knows where PyTorch keeps that build."""
    torch = f"torch=={pinned_torch()}"
    uv = [PYTHON, "-m", "uv", "pip", "install", "--python", PYTHON, "--torch-backend", "cpu", "--no-deps", torch]
    return succeeds(*PIP, "--no-deps", f"{torch}+cpu") or (succeeds(*PIP, "uv") and succeeds(*uv))


def succeeds(*command: str) -> bool:
    return subprocess.call(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) == 0


def main() -> "str | None":
    os.chdir(ROOT)
    # An environment that works stays, whichever Python started this.
    if not (os.path.exists(PYTHON) and succeeds(PYTHON, "-m", "pip", "--version")):
        problem = obstacle(this_machine())
        if problem:
            return problem
        if subprocess.call([sys.executable, "-m", "venv", ".venv"]):
            return "Could not make .venv; delete it, and try again."
    print("Installing into .venv; the first time takes a few minutes.", flush=True)
    # Only on Linux is the usual torch built for CUDA.
    if platform.system() == "Linux" and not has_gpu() and not _has_torch() and not install_cpu_torch():
        print("The CPU build of torch is out of reach; taking the usual one, which is gigabytes larger.", flush=True)
    return "The install failed; pip says why above." if subprocess.call([*PIP, "--editable", "."]) else None


def _has_torch() -> bool:
    """In the pinned version, of any build."""
    builds = (f"torch-{pinned_torch()}{build}.dist-info" for build in ("", "+*"))
    return any(any(ROOT.glob(f".venv/lib/*/site-packages/{build}")) for build in builds)


def pinned_torch() -> str:
    return re.findall(r"(?m)^torch==(\S+)", (ROOT / "constraints.txt").read_text())[0]


def _dotted(version: "tuple[int, ...]") -> str:
    return ".".join(map(str, version))


if __name__ == "__main__":
    sys.exit(main())
