"""train --corrections."""

import pytest

import pipeline
from pipeline.cli.main import main
from pipeline.tuning.lessons import read_lessons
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
