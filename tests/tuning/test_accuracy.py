"""The shipped tagger's accuracy: on recipes of our own that it was not trained on, and on the scoring sets."""

import json

import pytest

from pipeline.records import ReadOptions
from pipeline.runtime.runner import Runner
from pipeline.settings import Settings
from pipeline.sources import records_from_value
from pipeline.tuning.labels import read_labels
from pipeline.tuning.scoring import score, score_timers
from pipeline.tuning.train import is_held_out
from tests.support.processes import ROOT

SHARED = ROOT.parent / "shared/data"


@pytest.fixture(scope="module")
def runner():
    with Runner(Settings()) as started:
        yield started


def labelled(name):
    if name == "our own":
        return [r for file in sorted(ROOT.glob("training/recipes/*.txt")) for r in read_labels(file) if is_held_out(r)]
    if not SHARED.exists():
        pytest.skip("needs the scoring sets")
    return read_labels(SHARED / f"{name}.jsonl")


@pytest.mark.parametrize(
    ("name", "least", "lead"),
    [
        ("our own", {"full": 0.9, "action": 0.86, "food": 0.82, "until": 0.91, "heat": 0.87}, 0.01),
        ("corpus-dev", {"full": 0.99, "action": 0.97, "food": 0.82, "until": 0.97, "heat": 0.94}, 0),
        # A few measures behind the rules, which were mended on this set's errors.
        ("web-dev", {"full": 0.975, "action": 0.93, "food": 0.78, "until": 0.95, "heat": 0.91}, -0.005),
        ("world-dev", {"value": 0.94, "full": 0.9, "action": 0.86, "heat": 0.85}, 0),
    ],
)
def test_the_tagger_is_accurate_and_beats_the_rules(runner, name, least, lead):
    recipes = labelled(name)
    records = [recipe.record for recipe in recipes]
    with Runner(Settings(engine="rules")) as rules:
        by_rules = score(recipes, rules.run(records)["measures"].to_pylist())["all"]
    found = runner.run(records)["measures"].to_pylist()
    figures = score(recipes, found)["all"] | score_timers(recipes, found)["all"]
    assert {name: figures[name] for name in least if figures[name] < least[name]} == {}
    assert figures["full"] > by_rules["full"] + lead


@pytest.mark.parametrize("name", ["traps", "traps-2"])
def test_the_tagger_falls_into_no_trap(runner, name):
    recipes = labelled(name)
    assert (
        score(recipes, runner.run([recipe.record for recipe in recipes])["measures"].to_pylist())["all"]["value"] == 1
    )


def test_the_worked_kitchen_cases_are_right(runner):
    if not SHARED.exists():
        pytest.skip("needs the worked cases")
    cases = [json.loads(line) for line in (SHARED / "kitchen.jsonl").read_text(encoding="utf-8").splitlines()]
    rows = runner.run(records_from_value(cases, "cases", ReadOptions())).to_pylist()

    def like(found, wanted):
        if not isinstance(wanted, list) or len(found) != len(wanted):
            return found
        return [{name: one[name] for name in other} for one, other in zip(found, wanted, strict=True)]

    found = {}
    for case, row in zip(cases, rows, strict=True):
        row["written"] = [figure for m in row["measures"] for figure in m["written"]]
        found[case["id"]] = {name: like(row[name], wanted) for name, wanted in case["expect"].items()}
    assert found == {case["id"]: case["expect"] for case in cases}
