"""The package as others use it."""

import ast
import json
import shutil
import subprocess
import sys
from importlib import metadata

import pandas
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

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


def test_the_requirements_are_what_the_package_imports():
    imported = set()
    for file in (ROOT / "pipeline").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                imported.update(name.name for name in node.names)
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module)
    tops = {name.partition(".")[0] for name in imported} - {*sys.stdlib_module_names, "pipeline", "vllm"}
    tops -= {"pydantic_core", "starlette"}  # pydantic and fastapi each choose the version of theirs
    providers = {top: set(map(canonicalize_name, names)) for top, names in metadata.packages_distributions().items()}
    required = {canonicalize_name(Requirement(line).name) for line in (ROOT / "requirements.txt").read_text().split()}
    assert {top for top in tops if not providers[top] & required} == set()
    assert required - set().union(*(providers[top] for top in tops)) == set()


def test_a_data_frame_holds_a_recipe_a_row():
    frame = pandas.DataFrame({"id": ["a", "b"], "directions": [["Bake at 200°C."], ["Bake at 150°C."]]})
    assert [(row.id, row.oven_celsius) for row in pipeline.extract(frame, engine="rules")] == [("a", 200), ("b", 150)]
