"""train and evaluate, and the shipped model's accuracy where the scoring sets are at hand."""

import json
import math
from functools import cache

import pytest

import pipeline
from pipeline.model import adapter
from pipeline.settings import Settings
from pipeline.tuning.calibration import Trial, best_head_start, mistakes
from pipeline.tuning.evaluate import evaluate
from pipeline.tuning.labels import read_labels
from pipeline.tuning.options import Tuning
from pipeline.tuning.scoring import model_changes, score
from pipeline.tuning.train import train
from tests.support.processes import ROOT, run
from tests.support.samples import SMALL_MODEL

SHARED = ROOT.parent / "shared"


def test_a_trained_folder_teaches_what_its_labels_say(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    # Verbs that no word list knows, so that the rules only guess.
    (tmp_path / "en.txt").write_text("Zork it for [5 minutes|prep|5m].\nSnarf it for [9 minutes|storage|9m].\n")
    tuning = Tuning(SMALL_MODEL, layers=2, epochs=120, learning_rate=3e-3)
    train([tmp_path / "en.txt"], [], tmp_path / "model", tuning)
    steps = ["Zork it for 7 minutes.", "Snarf it for 2 minutes."]
    assert [row.measures[0].role for row in pipeline.extract(steps, model=tmp_path / "model")] == ["prep", "storage"]


def test_the_head_start_grows_as_the_rules_get_better():
    def trials(rules_right, model_right):
        disagreeing = [math.log(0.1), math.log(0.9)]
        agreeing = [Trial(disagreeing[::-1], 0, 0)] * 50
        return agreeing + [Trial(disagreeing, 0, 0)] * rules_right + [Trial(disagreeing, 0, 1)] * model_right

    trusting, doubting = trials(9, 1), trials(1, 9)
    assert best_head_start(trusting) > best_head_start(doubting)
    assert mistakes(trusting, best_head_start(trusting)) == mistakes(doubting, best_head_start(doubting)) == 1


def test_changes_are_told_right_from_wrong(tmp_path):
    (tmp_path / "en.txt").write_text(
        "Rest [5 minutes|wait|5m], bake [1 hour|cook|1h], cool [2 hours|wait|2h] on low.\n"
    )
    recipes = read_labels(tmp_path / "en.txt")

    def found(start, seconds, role):
        span = {"step": 0, "char_start": start, "char_end": start + 3, "kind": "duration", "level": None}
        return span | {"seconds_min": seconds, "seconds_max": seconds, "role": role}

    rules = [[found(5, 300, "cook"), found(21, 3600, "cook"), found(45, 1, "cook")]]
    model = [[found(5, 300, "wait"), found(34, 7200, "wait")]]
    assert model_changes(recipes, rules, model) == {
        "struck out": {"rightly": 1, "wrongly": 1},
        "added": {"rightly": 1, "wrongly": 0},
        "changed the role": {"rightly": 1, "wrongly": 0},
    }
    assert score(recipes, rules)["all"] == {"labelled": 3, "value": pytest.approx(4 / 6), "full": pytest.approx(2 / 6)}


def test_evaluate_prints_both_sides():
    shown = run("evaluate", ROOT / "examples/labelled.jsonl").stdout
    assert all(words in shown for words in ("Rules", "With model", "role cook", "language de", "struck out"))


def test_simulated_fp8_rounds_the_model_and_leaves_its_answers():
    import torch

    from pipeline.tuning import fp8

    assert len(fp8.rounded(torch.linspace(-3, 3, 10_000)).unique()) <= 256
    figures, _ = evaluate(ROOT / "examples/labelled.jsonl", Settings(ask_all=True), simulate_fp8=True)
    assert figures["model"]["all"]["full"] >= 0.95 and figures["counts"]["generated_tokens"]


def test_the_adapter_is_small_and_has_a_card():
    assert sum(file.stat().st_size for file in adapter.DEFAULT.iterdir()) < 10_000_000
    assert (
        json.loads((adapter.DEFAULT / adapter.MANIFEST).read_text())["base"]
        in (adapter.DEFAULT / "README.md").read_text()
    )


@cache
def scores(name):
    if not SHARED.exists():
        pytest.skip("needs the scoring sets")
    figures, _ = evaluate(SHARED / f"data/{name}.jsonl", Settings())
    return figures["rules"]["all"], figures["model"]["all"]


@pytest.mark.parametrize(
    ("name", "value", "full"), [("corpus-dev", 0.985, 0.965), ("web-dev", 0.95, 0.9), ("traps", 1, 0.95)]
)
def test_the_default_model_is_accurate(name, value, full):
    _, default = scores(name)
    assert default["value"] >= value and default["full"] >= full


BEHIND = pytest.mark.xfail(reason="two measures behind the rules; see docs/accuracy.md", raises=AssertionError)


@pytest.mark.parametrize("name", ["corpus-dev", pytest.param("web-dev", marks=BEHIND)])
def test_the_default_model_beats_the_rules(name):
    rules, default = scores(name)
    assert default["full"] > rules["full"]
