"""train and evaluate."""

import json
import math

import pytest

import pipeline
from pipeline.cli.main import main
from pipeline.errors import UsageError
from pipeline.model import tagger
from pipeline.runtime.resolve import find_model
from pipeline.settings import Settings
from pipeline.tuning.calibration import Trial, best_head_start, mistakes
from pipeline.tuning.evaluate import evaluate
from pipeline.tuning.hyperparameters import Tuning
from pipeline.tuning.labels import read_labels
from pipeline.tuning.scoring import model_changes, score
from pipeline.tuning.train import train
from tests.support.processes import ROOT, run
from tests.support.samples import SMALL_MODEL, json_lines


def test_a_trained_folder_teaches_what_its_labels_say_and_so_does_its_pupil(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    # Verbs that no word list knows, so that the rules only guess.
    lessons = "Zork the rice for [5 minutes|prep|5m|Zork|rice|-|-].\nSnarf it for [9 minutes|storage|9m].\n"
    (tmp_path / "en.txt").write_text(lessons)
    train([tmp_path / "en.txt"], [], tmp_path / "model", Tuning(layers=1, epochs=60, learning_rate=1e-3))
    steps = ["Zork the rice for 7 minutes.", "Snarf it for 2 minutes."]
    # The pupil is given no label of these verbs, so it has them from its teacher.
    (tmp_path / "en-other.txt").write_text("Heat the oven to [200°C|oven|200C].\n")
    (tmp_path / "more.jsonl").write_text(json_lines({"directions": [step]} for step in steps))
    options = ["--teacher", tmp_path / "model", "--unlabelled", tmp_path / "more.jsonl", "--epochs", 20]
    assert main(list(map(str, ["train", tmp_path / "en-other.txt", *options, "-o", tmp_path / "pupil"]))) == 0
    for model in ("model", "pupil"):
        zork, snarf = (row.measures[0] for row in pipeline.extract(steps, model=tmp_path / model))
        found = zork.role, zork.action.text, zork.food.text, zork.until, snarf.role
        assert found == ("prep", "Zork", "rice", None, "storage")
    assert json.loads((tmp_path / "pupil" / tagger.MANIFEST).read_text())["shape"]["hidden_size"] == 256
    with pytest.raises(UsageError, match="--force"):
        train([tmp_path / "en.txt"], [], tmp_path / "model", Tuning())


def test_going_on_from_the_default_keeps_what_it_knows(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert (
        main(["train", str(ROOT / "examples/labelled.jsonl"), "--from", "default", "-o", str(tmp_path / "mine")]) == 0
    )
    (row,) = pipeline.extract("Braise the shanks at 150°C for 3 hours, until tender.", model=tmp_path / "mine")
    time = row.measures[1]
    assert (time.action.text, time.food.text, time.until.text, time.heat) == ("Braise", "shanks", "until tender", 0)
    assert find_model(Settings()).label not in row.extractor


@pytest.mark.parametrize("start", [["--base", SMALL_MODEL], ["--from", str(ROOT / "tests/fixtures/adapter-1")]])
def test_a_causal_model_is_told_to_make_way_for_a_tagger(tmp_path, capsys, start):
    assert main(["train", str(ROOT / "examples/labelled.jsonl"), *start, "-o", str(tmp_path / "mine")]) == 2
    assert "tune one on the same labels" in capsys.readouterr().err and not (tmp_path / "mine").exists()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--teacher", "default"], "distilled already"),
        (["--teacher", SMALL_MODEL], "a folder that `train` made"),
        (["--teacher", "default", "--from", "default"], "none of --from"),
        (["--unlabelled", str(ROOT / "examples/recipes")], "needs a --teacher"),
    ],
)
def test_a_teacher_that_cannot_teach_is_refused(tmp_path, capsys, options, words):
    assert main(["train", str(ROOT / "examples/labelled.jsonl"), *options, "-o", str(tmp_path / "mine")]) == 2
    assert words in capsys.readouterr().err and not (tmp_path / "mine").exists()


def test_the_head_start_grows_as_the_rules_get_better():
    def trials(rules_right, model_right):
        disagreeing = [math.log(0.1), math.log(0.9)]
        agreeing = [Trial(disagreeing[::-1], 0, 0)] * 50
        return agreeing + [Trial(disagreeing, 0, 0)] * rules_right + [Trial(disagreeing, 0, 1)] * model_right

    trusting, doubting = trials(9, 1), trials(1, 9)
    assert best_head_start(trusting, 2) > best_head_start(doubting, 2)
    assert mistakes(trusting, best_head_start(trusting, 2)) == mistakes(doubting, best_head_start(doubting, 2)) == 1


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
    assert all(words in shown for words in ("Rules", "With model", "role cook", "language de", "struck out", "until"))


def test_simulated_fp8_rounds_weights_and_inputs_and_spares_the_head():
    import torch

    from pipeline.engines import onednn
    from pipeline.tuning import fp8

    assert len(fp8.rounded(torch.linspace(-3, 3, 10_000)).unique()) <= 256
    torch.manual_seed(0)
    layer, head, states = torch.nn.Linear(64, 64), torch.nn.Linear(64, 2), torch.randn(5, 64)
    model = torch.nn.ModuleDict({"base_model": torch.nn.ModuleDict({"up_proj": layer}), "classifier": head})
    with torch.no_grad():
        plain, of_head = layer(states), head(states)
        expected = torch.nn.functional.linear(fp8.rounded(states), fp8.rounded(layer.weight), layer.bias)
        onednn.speed_up(model)  # as the backend has done by then
        fp8.simulate(model)
        assert torch.allclose(layer(states), expected, atol=1e-4) and not torch.allclose(plain, expected, atol=1e-3)
        assert head(states).equal(of_head)


def test_simulated_fp8_leaves_the_answers():
    figures, _ = evaluate(ROOT / "examples/labelled.jsonl", Settings(ask_all=True), simulate_fp8=True)
    assert figures["model"]["all"]["full"] >= 0.95 and figures["timers"]["all"]["action"] >= 0.8


def test_the_tagger_is_small_and_has_a_card():
    assert sum(file.stat().st_size for file in tagger.DEFAULT.iterdir()) < 10_000_000
    assert (
        json.loads((tagger.DEFAULT / tagger.MANIFEST).read_text())["base"] in (tagger.DEFAULT / "README.md").read_text()
    )
