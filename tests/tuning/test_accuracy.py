"""The shipped tagger's accuracy: on recipes of our own that it was not trained on, and on the scoring sets."""

import pytest

from pipeline.runtime.runner import Runner
from pipeline.settings import Settings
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
    ("name", "least"),
    [
        ("our own", {"full": 0.9, "action": 0.9, "food": 0.7, "until": 0.9, "heat": 0.8}),
        ("corpus-dev", {"full": 0.99, "action": 0.96, "food": 0.8, "until": 0.95, "heat": 0.9}),
        ("web-dev", {"full": 0.975, "action": 0.9, "food": 0.75, "until": 0.93, "heat": 0.88}),
        ("world-dev", {"value": 0.94, "full": 0.9, "action": 0.85, "heat": 0.83}),
    ],
)
def test_the_tagger_is_accurate_and_beats_the_rules(runner, name, least):
    recipes = labelled(name)
    records = [recipe.record for recipe in recipes]
    with Runner(Settings(engine="rules")) as rules:
        by_rules = score(recipes, rules.run(records)["measures"].to_pylist())["all"]
    found = runner.run(records)["measures"].to_pylist()
    figures = score(recipes, found)["all"] | score_timers(recipes, found)["all"]
    assert {name: figures[name] for name in least if figures[name] < least[name]} == {}
    assert figures["full"] > by_rules["full"]


@pytest.mark.parametrize("name", ["traps", "traps-2"])
def test_the_tagger_falls_into_no_trap(runner, name):
    recipes = labelled(name)
    assert (
        score(recipes, runner.run([recipe.record for recipe in recipes])["measures"].to_pylist())["all"]["value"] == 1
    )
