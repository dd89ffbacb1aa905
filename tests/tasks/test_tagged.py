"""extract with the shipped tagger. Where a case needs a tagger that errs, its real logits are bent."""

from collections import Counter

import pytest

import pipeline
from pipeline.engines.types import Rejected
from pipeline.records import Record
from pipeline.runtime.resolve import make_task
from pipeline.runtime.runner import Runner
from pipeline.settings import Settings
from pipeline.tagging import head
from pipeline.tagging.tokens import WINDOW

FILLER = "Melt the butter over low heat, and stir in the flour, the salt and a little of the milk."


@pytest.fixture(scope="module")
def runner():
    with Runner(Settings()) as started:
        yield started


def extract(runner, *steps, bend=None, **options):
    task, record, counts = make_task(Settings(**options), runner.model), Record("", 0, "", steps=steps), Counter()
    state, windows = task.select(record)
    answers = runner.wait(runner.engine.answer_all(windows))
    return task.parse(record, state, list(map(bend, answers)) if bend else answers, counts) | {"counts": counts}


def favouring(role):
    def bend(logits):
        logits = logits.copy()
        logits[:, head.CLASS.start + head.CLASSES.index(role)] += 100
        return logits

    return bend


def timers(row):
    return [
        (
            *(m[name] and m[name]["text"] for name in ("action", "food", "until")),
            None if m["heat"] is None else row["measures"][m["heat"]]["text"],
        )
        for m in row["measures"]
        if m["kind"] == "duration"
    ]


def test_each_time_has_its_action_food_sign_and_heat(runner):
    row = extract(
        runner,
        "Heat the oven to 200°C.",
        "Fry the leeks over medium heat for 8 minutes, until soft.",
        "Bake the tart for 35 minutes or until golden.",
        "Let it cool for 10 minutes. It keeps for 3 days.",
    )
    assert timers(row) == [
        ("Fry", "leeks", "until soft", "medium heat"),
        ("Bake", "tart", "until golden", "200°C"),
        ("cool", None, None, None),
        (None, None, None, None),
    ]
    assert {m["found_by"] for m in row["measures"]} == {"both"}


def test_the_ovens_heat_is_kept_across_windows(runner):
    steps = ["Heat the oven to 200°C.", *[FILLER] * 60, "Bake the pie for 40 minutes."]
    assert len(make_task(runner.settings, runner.model).select(Record("", 0, "", steps=steps))[1]) > 3
    assert timers(extract(runner, *steps)) == [("Bake", "pie", None, "200°C")]


def test_a_step_longer_than_a_window_keeps_its_links(runner):
    step = (
        "Heat the oven to 200°C. " + "Fold the pastry over once more. " * (WINDOW // 4) + "Bake the pie for 40 minutes."
    )
    assert timers(extract(runner, step)) == [("Bake", "pie", None, "200°C")]


def test_doubt_strikes_out_words_but_never_a_figure_with_its_unit(runner):
    row = extract(runner, "Set the temperature to 70 degrees f, and boil for 20 minutes.", bend=favouring("none"))
    assert [(m["text"], m["found_by"]) for m in row["measures"]] == [("70 degrees f", "rules"), ("20 minutes", "rules")]


def test_no_eagerness_makes_a_measure_of_what_the_grammar_knows_to_be_none(runner):
    row = extract(runner, "Rotate the pan 90 degrees. Lower the oven by 30°C.", bend=favouring("oven"), ask_all=True)
    assert [m["text"] for m in row["measures"] if m["value_min"]] == []


def test_a_role_against_sure_rules_is_disputed(runner):
    (measure,) = extract(runner, "Bake for 20 minutes.", bend=favouring("wait"))["measures"]
    assert (measure["role"], measure["flags"]) == ("wait", ("role_disputed",))


def test_a_time_that_the_grammar_passed_over_is_read_where_the_tagger_marks_it(runner):
    row = extract(runner, "Bake for 20 glorious minutes.")
    assert [(m["seconds_min"], m["found_by"]) for m in row["measures"]] == [(1200, "model")]
    assert row["status"] == "ok"


def test_no_number_comes_from_the_tagger(runner):
    row = extract(runner, "Stir in 3 eggs and 200 g of flour.", bend=favouring("cook"), ask_all=True)
    assert [m for m in row["measures"] if m["seconds_min"] or m["seconds_max"]] == []
    assert row["counts"]["dropped_quotes"] == 1


def test_steps_that_cannot_hold_a_measure_are_skipped_unless_all_are_asked(runner):
    steps = "Peel and slice the pears.", "Bake for 20 minutes."
    assert [extract(runner, *steps, ask_all=every)["counts"]["steps_read"] for every in (False, True)] == [1, 2]


def test_a_window_that_was_not_read_leaves_the_rules_and_a_partial_row(runner):
    row = extract(runner, "Bake for 20 minutes.", bend=lambda _: Rejected("the model's numbers overflowed"))
    assert (row["status"], row["error"]) == ("partial", "the model's numbers overflowed")
    assert [(m["seconds_min"], m["found_by"], m["action"]) for m in row["measures"]] == [(1200, "rules", None)]


def test_the_rules_alone_leave_the_timers_null():
    (row,) = pipeline.extract("Bake the tart at 200°C for 35 minutes, until golden.", engine="rules")
    assert [(m.action, m.food, m.until, m.heat) for m in row.measures] == [(None,) * 4] * 2


def test_a_change_by_an_amount_ends_the_ovens_setting_and_still_gives_a_stage(runner):
    row = extract(runner, "Bake the loaf at 230°C for 10 minutes.", "Reduce the oven by 30°C. Bake for 25 minutes.")
    assert [heat for *_, heat in timers(row)] == ["230°C", None]
    assert [stage["celsius"] for stage in row["oven_stages"]] == [230, 200]
