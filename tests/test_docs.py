"""The manual's examples, run as they are printed."""

import json
import os
import re
import shlex
import subprocess
import sys
from dataclasses import replace

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import pipeline
from pipeline.cli.arguments import build_parser
from pipeline.measures import select
from pipeline.measures.kitchen import work_out
from pipeline.measures.kitchen.rescale import rescale_steps
from pipeline.measures.rows import to_row
from pipeline.measures.types import Quote
from pipeline.store.schema import RECIPES
from tests.support.processes import COMMAND, ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def test_the_walkthrough_prints_what_it_says(tmp_path):
    page = ROOT / "docs/walkthrough.md"
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    _installing, *steps = re.findall(r"```(sh|python)\n(.*?)```", page.read_text(), re.DOTALL)
    script = f'recipe-measures() {{ {shlex.join(COMMAND)} "$@"; }}\n' + "\n".join(
        code if language == "sh" else shlex.join([sys.executable, "-c", code]) for language, code in steps
    )
    wide = os.environ | {"COLUMNS": "200"}
    done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True, cwd=tmp_path, env=wide)
    assert done.returncode == 0, done.stderr
    printed = [line.split() for line in done.stdout.splitlines()]
    promised = [line.split() for line in "".join(blocks(page, "text")).splitlines() if line.strip() != "…"]
    assert promised and [line for line in promised if line not in printed] == [], done.stdout


def test_the_python_examples_print_what_they_say(ray_cluster, tmp_path):
    code = "\n".join(block for page in ("python", "grammar") for block in blocks(ROOT / f"docs/{page}.md", "python"))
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


def output_example():
    """The recipe that opens the page on the output, with the links that its table gives."""
    page = ROOT / "docs/output.md"
    steps = blocks(page, "text")[0].splitlines()
    table = re.findall(
        r"^\| (.*?) \| `(\w+)` \|(.*?)\|(.*?)\|( *\d* *)\|(.*?)\|(.*?)\|$", page.read_text(), re.MULTILINE
    )
    measures = []
    for proposal, row in zip(select(steps).proposals, table, strict=True):
        m, (text, role, action, food, heat, until, also) = proposal.measure, map(str.strip, row)
        assert (m.text, m.role) == (text, role)
        action, food, until = (Quote(0, 0, words) if words else None for words in (action, food, until))
        links = {"action": action, "food": food, "until": until, "heat": int(heat) if heat else None}
        measures.append(replace(m, **links, flags=("meanwhile",) * ("meanwhile" in also)))
    return work_out(steps, "en", measures, set(), True) | {"title": "Bread", "measures": list(map(to_row, measures))}


def test_the_totals_of_the_example():
    said = re.findall(r"^\| `(\w+_seconds)` \| (\d+) \| (\d+) \|", (ROOT / "docs/output.md").read_text(), re.MULTILINE)
    row = output_example()
    assert len(said) == 4
    assert said == [(name, f"{row[name + '_min']:g}", f"{row[name + '_max']:g}") for name, _, _ in said]


def test_the_examples_of_how_a_time_counts():
    page = (ROOT / "docs/output.md").read_text()
    said = re.findall(r"^\| `(.*?)` \| (\d+) min \| (?:(\d+) min|null) \|", page, re.MULTILINE)
    recipes = pipeline.extract([{"steps": ["Fry for 5 minutes.", step]} for step, _, _ in said], engine="rules")
    assert len(said) == 8
    assert [(recipe.cook_seconds_min, recipe.cook_seconds_max) for recipe in recipes] == [
        (60 * int(least), 60 * int(most) if most else None) for _, least, most in said
    ]


def test_the_examples_of_one_scale():
    section = (ROOT / "docs/output.md").read_text().partition("### One scale")[2]
    given, rewritten = zip(*re.findall(r"^\| `(.*?)` \| `(.*?)` \|", section, re.MULTILINE), strict=True)
    assert tuple(rescale_steps(given, [p.measure for p in select(given).proposals if p.keep], "celsius")) == rewritten


def test_the_queries_find_what_they_say(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out/recipes").mkdir(parents=True)
    rows = [output_example()]
    for title, step in ("Quick", "Fry 5 minutes."), ("Open", "Fry 5 minutes. Knead at least 10 minutes."):
        rows.append(
            work_out([step], "en", [p.measure for p in select([step]).proposals], set(), True) | {"title": title}
        )
    pq.write_table(pa.Table.from_pylist(rows, RECIPES), "out/recipes/all.parquet")
    timers, quick, ovens = (duckdb.sql(query).fetchall() for query in blocks(ROOT / "docs/output.md", "sql"))
    assert len(timers) == 5 and timers[2] == ("Bread", "Bake", "bread", 1200, "220C/200C fan", "until golden")
    assert (quick, ovens) == ([("Quick", 5)], [(220, 1)])


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse_and_links_lead_somewhere(page):
    lines = "\n".join(blocks(page, "sh")).replace("\\\n", " ")
    for command in re.findall(r"^(?:.*\| | *)recipe-measures (.*)$", lines, re.MULTILINE):
        assert build_parser().parse_args(shlex.split(command, comments=True)).command
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
