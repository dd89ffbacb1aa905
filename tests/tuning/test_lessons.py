"""train --corrections."""

import random

import pytest

import pipeline
from pipeline import measures
from pipeline.cli.main import main
from pipeline.model.locate import fetch_tokenizer
from pipeline.runtime.resolve import find_model
from pipeline.settings import Settings
from pipeline.tagging import head
from pipeline.tagging.tokens import Tokenizer
from pipeline.tuning.examples import make_example
from pipeline.tuning.lessons import read_lessons
from pipeline.tuning.overruling import contested
from tests.support.jobs import extract, leave_ray_out
from tests.support.samples import json_lines, recipes

STEPS = {"dough": "Let the dough rest for 20 minutes.", "soup": "Bring to a boil, and cook the leeks for 5 minutes."}
HEADER = "id,step,text,role,value_max,food\n"


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    leave_ray_out(monkeypatch)
    named = [{"id": id, "directions": [step]} for id, step in (*STEPS.items(), ("twin", STEPS["dough"]))]
    (tmp_path / "in.jsonl").write_text(json_lines(named + recipes(30, steps=1)))
    extract(tmp_path / "in.jsonl", tmp_path / "out")
    return tmp_path / "out"


def train(out, lines):
    (file := out.with_name("fix.csv")).write_text(HEADER + lines)
    return main(["train", str(out), "--corrections", str(file), "-o", str(out.with_name("model"))])


def test_a_lesson_labels_what_was_said_whether_or_not_the_output_is_corrected_yet(out, tmp_path):
    (file := tmp_path / "fix.csv").write_text(HEADER + "soup,0,boil,none,,\nsoup,0,5 minutes,,,leeks\n")
    for _ in range(2):
        (lesson,), _ = read_lessons([str(out)], str(file))
        labels = [(label.text, label.role, label.links) for label in lesson.recipe.labels]
        assert labels == [("boil", "none", {}), ("5 minutes", "cook", {"food": (30, 35)})]
        extract(tmp_path / "in.jsonl", out, corrections=str(file))


def test_only_a_label_that_the_rules_contest_is_handicapped(out, tmp_path):
    (file := tmp_path / "fix.csv").write_text(HEADER + "soup,0,5 minutes,wait,,\n")
    (lesson,), _ = read_lessons([str(out)], str(file))
    example = make_example(lesson.recipe, Tokenizer(fetch_tokenizer(find_model(Settings()))), random.Random(0))
    selection = measures.select([STEPS["soup"]], None, None)
    handicaps = contested(example, selection, {"role: sure, English": 5}).handicaps
    assert handicaps[example.rows[1], head.CLASSES.index("cook")].min() == 5
    assert handicaps.sum() == 5 * len(example.rows[1])


def test_corrections_are_learnt_against_sure_rules_and_the_rest_is_said(out, capsys):
    assert train(out, "dough,0,20 minutes,prep,,\nsoup,0,5 minutes,,7,\ncake,0,1 hour,wait,,\n") == 0
    assert capsys.readouterr().out.splitlines()[:3] == [
        "Check line 4 (cake, step 0, '1 hour'): no recipe has that id",
        "The new model gets 1 of 2 corrections right.",
        "Still wrong: line 3 (soup, step 0, '5 minutes'): its value_max, which no model reads",
    ]
    found = pipeline.extract([STEPS["dough"], "Bake the loaf for 40 minutes."], model=out.with_name("model"))
    assert [row.measures[0].role for row in found] == ["prep", "cook"]


def test_a_file_that_changes_nothing_teaches_nothing(out, capsys):
    assert train(out, "dough,0,20 minutes,wait,,\n") == 2 and "nothing to learn" in capsys.readouterr().err


def test_a_model_that_learnt_nothing_is_wrong_on_every_kind_of_line(out, capsys, monkeypatch):
    monkeypatch.setattr("pipeline.tuning.train.train", lambda *_: None)
    monkeypatch.setattr("pipeline.tuning.lessons.Settings", lambda **_: Settings(engine="rules"))
    assert (
        train(out, "soup,0,boil,none,,\nsoup,0,5 minutes,,7,\ndough,0,20 minutes,prep,,dough\ndough,0,Let,prep,,\n")
        == 0
    )
    assert capsys.readouterr().out.splitlines()[:5] == [
        "The new model gets 0 of 4 corrections right.",
        "Still wrong: line 2 (soup, step 0, 'boil'): it is still found",
        "Still wrong: line 3 (soup, step 0, '5 minutes'): its value_max, which no model reads",
        "Still wrong: line 4 (dough, step 0, '20 minutes'): its role and food",
        "Still wrong: line 5 (dough, step 0, 'Let'): it is not found",
    ]
