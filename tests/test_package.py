"""The package as others use it."""

import json
import shutil
import subprocess
import sys

import pandas

import pipeline
from tests.support.processes import ROOT


def test_the_wheel_holds_all_that_the_package_does(tmp_path):
    source, target = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(ROOT / "pipeline", source / "pipeline", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "requirements.txt", "README.md"):
        shutil.copy(ROOT / name, source)
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "--no-compile", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "pip", "install", *offline, "--target", target, source], check=True)

    def files(folder):
        return {path.relative_to(folder) for path in (folder / "pipeline").rglob("*") if path.is_file()}

    assert files(target) == files(source)
    command = [target / "bin/recipe-measures", "evaluate", ROOT / "examples/labelled.jsonl", "--engine=rules", "--json"]
    printed = subprocess.check_output(command, cwd=tmp_path, env={"PYTHONPATH": str(target)})
    assert json.loads(printed)["rules"]["all"]["value"] == 1


def test_a_data_frame_holds_a_recipe_a_row():
    frame = pandas.DataFrame({"id": ["a", "b"], "directions": [["Bake at 200°C."], ["Bake at 150°C."]]})
    assert [(row.id, row.oven_celsius) for row in pipeline.extract(frame, engine="rules")] == [("a", 200), ("b", 150)]
