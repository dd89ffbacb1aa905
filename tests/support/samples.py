"""Recipes for tests, put together from our own training sentences, and ways to read results back."""

import json
import random
from functools import cache
from pathlib import Path

import pyarrow.dataset

from pipeline.tuning.marked_text import read_marked
from tests.support.processes import ROOT

EXAMPLES = ROOT / "examples/recipes"
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@cache
def _steps():
    return [line["directions"][0] for line in read_marked(ROOT / "training/sentences/en.txt")]


def recipes(count, seed=0, steps=3):
    chance = random.Random(seed)
    return [{"title": f"Dish {seed}-{n}", "directions": chance.sample(_steps(), steps)} for n in range(count)]


def json_lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def write_folder(folder, values):
    folder.mkdir(exist_ok=True)
    for number, value in enumerate(values):
        (folder / f"{number}.json").write_text(json.dumps(value))
    return folder


def rows(out, folder="recipes", filesystem=None):
    """In key order. Fails unless every file is whole and every key unique."""
    found = pyarrow.dataset.dataset(f"{out}/{folder}", filesystem=filesystem).to_table().to_pylist()
    by_key = {(row["source_uri"], -1 if row["record"] is None else row["record"]): row for row in found}
    assert len(by_key) == len(found)
    return [by_key[key] for key in sorted(by_key)]


def has_rows(out):
    return any(Path(out).glob("recipes/*.parquet"))


def last_run(out):
    return json.loads(max(Path(out).glob("runs/*.json")).read_text())


def agreement(one, other):
    """The share of measures that two lists of rows have in common."""
    a, b = (
        {(n, m["step"], m["char_start"], m["role"]) for n, row in enumerate(side) for m in row["measures"]}
        for side in (one, other)
    )
    return len(a & b) / len(a | b)


def assert_spans_match(found):
    spans = [
        (row["steps"][m["step"]][m["char_start"] : m["char_end"]], m["text"]) for row in found for m in row["measures"]
    ]
    assert spans
    assert all(cut == text for cut, text in spans)
