"""How a stored adapter's answers are applied. The answers are given here, to reach each case."""

from collections import Counter
from dataclasses import replace

import pytest

import pipeline
from pipeline import measures
from pipeline.engines.types import Answer
from pipeline.measures import Stray
from pipeline.records import Record
from pipeline.runtime.resolve import find_model, make_task
from pipeline.settings import Settings
from pipeline.tasks import questions
from tests.support.processes import ROOT

ADAPTER = ROOT / "tests/fixtures/adapter-1"  # as the first release trained it, on two lines
SETTINGS = Settings(model=str(ADAPTER), ask_all=True)


def parse(step, *said, stray=None):
    task, record, counts = make_task(SETTINGS, find_model(SETTINGS)), Record("", 0, "", steps=(step,)), Counter()
    selection, _ = task.select(record)
    if stray:
        at = step.index(stray)
        selection = replace(selection, proposals=(), strays=(Stray(0, at, at + len(stray), (0, len(step))),))
    answers = [Answer((questions.CODES[word],), ("end",)) if word else Answer(error="too long") for word in said]
    return task.parse(record, selection, answers, counts), counts


@pytest.mark.parametrize(
    ("answer", "status", "expected"),
    [
        ("cook", "ok", [("cook", "both", ())]),
        ("wait", "ok", [("wait", "both", ("role_disputed",))]),
        ("none", "ok", [("cook", "rules", ())]),
        (None, "partial", [("cook", "rules", ())]),
    ],
)
def test_an_answer_confirms_or_changes_a_figures_role_and_never_drops_it(answer, status, expected):
    row, _ = parse("Bake for 20 minutes.", answer)
    assert [(m["role"], m["found_by"], m["flags"]) for m in row["measures"]] == expected
    assert row["status"] == status
    assert row["wait_seconds_min"] == (1200 if answer == "wait" else None)


def test_an_answer_can_strike_out_a_level():
    assert parse("Bring it to a boil.", "none")[0]["measures"] == []


def test_an_adapter_of_question_format_1_gives_what_it_gave(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    rows = pipeline.extract(["Zork it for 7 minutes.", "Snarf it for 2 minutes."], model=ADAPTER)
    assert [(row.measures[0].role, row.measures[0].found_by) for row in rows] == [("prep", "both"), ("storage", "both")]
    assert "adapter 93f57ceef502" in rows[0].extractor


def test_a_quote_takes_its_value_from_the_text():
    row, counts = parse("Give it 25 slow patient minutes in the pan.", "cook", stray="minutes")
    (measure,) = row["measures"]
    assert (measure["text"], measure["seconds_min"], measure["found_by"]) == ("25 slow patient minutes", 1500, "model")
    assert counts["dropped_quotes"] == 0


def test_a_quote_without_a_value_is_dropped_and_counted():
    row, counts = parse("Stir until thick and glossy.", "cook", stray="glossy")
    assert (row["measures"], counts["dropped_quotes"]) == ([], 1)


def question(step):
    return questions.question([step], measures.select([step]).proposals[0])


def test_sentences_that_differ_in_figures_are_one_question():
    assert question("Roast 2 onions for 35 minutes.") == question("Roast 12 onions for 1 1/2 to 2 minutes.")
    assert question("Roast 2 onions for 35 minutes.") != question("Soak 2 onions for 35 minutes.")


def test_a_question_stays_short_whatever_the_sentence():
    assert len(question("Stir " + "and stir " * 5000 + "for 5 minutes " + "x" * 50_000)) < 800
