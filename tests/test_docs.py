"""The manual's examples, run as they are printed."""

import json
import re
import shlex
import subprocess
import sys

import duckdb
import pyarrow.parquet as pq
import pytest

from pipeline.cli.arguments import build_parser
from pipeline.runtime.runner import Runner
from pipeline.settings import Settings
from pipeline.sources.fetch import read_all
from pipeline.sources.listing import list_inputs
from tests.support.processes import ROOT
from tests.support.samples import EXAMPLES

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def test_the_python_examples_print_what_they_say(ray_cluster, tmp_path):
    code = "\n".join(blocks(ROOT / "docs/python.md", "python"))
    promised = re.findall(r"^print\(.*\)  # (.*)$", code, re.MULTILINE)
    (tmp_path / "examples.py").write_text(code)
    joining = {
        "address": ray_cluster.address,
        "runtime_env": {"py_modules": [str(ROOT / "pipeline")]},
        "log_to_driver": False,
    }
    script = f"import ray, runpy; ray.init(**{joining!r}); runpy.run_path({json.dumps(str(tmp_path / 'examples.py'))})"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert len(promised) >= 5 and [line for line in done.stdout.splitlines() if line in promised] == promised, (
        done.stdout
    )


def test_the_queries_find_something(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out/recipes").mkdir(parents=True)
    with Runner(Settings(engine="rules")) as runner:
        pq.write_table(runner.run(read_all(list_inputs([str(EXAMPLES)]).sources.values())), "out/recipes/all.parquet")
    queries = blocks(ROOT / "docs/output.md", "sql")
    assert len(queries) == 3 and all(duckdb.sql(query).fetchall() for query in queries)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse_and_links_lead_somewhere(page):
    lines = "\n".join(blocks(page, "sh")).replace("\\\n", " ")
    for command in re.findall(r"^(?:.*\| )?recipe-measures (.*)$", lines, re.MULTILINE):
        assert build_parser().parse_args(shlex.split(command, comments=True)).command
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
        assert (page.parent / link).exists(), link
