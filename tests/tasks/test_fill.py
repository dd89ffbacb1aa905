import re

import pytest

import pipeline
from pipeline.errors import UsageError
from pipeline.model.locate import Model
from pipeline.records import Record
from pipeline.tasks import grounding
from pipeline.tasks.fill import Fill, read_value
from pipeline.tasks.keys import Key, parse_keys
from tests.support.samples import SMALL_MODEL, recipes


def test_keys_are_typed_and_described():
    assert parse_keys(["city", " n:int = guests, all told", "course:starter|main"]) == (
        Key("city"),
        Key("n", "int", description="guests, all told"),
        Key("course", choices=("starter", "main")),
    )


@pytest.mark.parametrize("specs", [[], [""], ["a", "a"], ["id"], ["a:date"], ["a:x|"]])
def test_wrong_keys_are_refused(specs):
    with pytest.raises(UsageError):
        parse_keys(specs)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (' "Oslo",', ("Oslo", True)),
        (r' "say \"hi\"\n"}', ('say "hi"\n', True)),
        (" null,", (None, True)),
        (" -12}", (-12, True)),
        (' "cut in the mid', ("cut in the mid", False)),
        (' "cut at \\', ("cut at ", False)),
        (r' "cut at \u00', ("cut at ", False)),
        (' "half a letter \ufffd', ("half a letter ", False)),
        (r' "lone \ud83d",', ("lone ", True)),
        (' "', (None, False)),
    ],
)
def test_values_survive_quotes_escapes_and_cuts(written, expected):
    assert read_value(written) == expected


@pytest.mark.parametrize(
    ("key", "written", "allowed"),
    [
        ("a", ' "São Paulo"}', True),
        ("a", r' "\"Bar (1+1)\""}', True),
        ("a", " null}", True),
        ("a", ' "Paris"}', False),
        ("a", ' "São Pa"}', False),
        ("a:int", " 14}", True),
        ("a:int", " 4}", False),
    ],
)
def test_grounded_values_must_occur_in_the_text(key, written, allowed):
    task = Fill(Model("any"), [key], grounded=True, cap=32, seq_length=None)
    _, (prompt,) = task.select(Record("", 0, "m1", text='Meet 14 of us at "Bar (1+1)" in São Paulo.'))
    assert bool(re.fullmatch(prompt.turns[0].sampling.pattern, written)) == allowed


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$1,200.50, or 12,50 €", [("1200.50", "1,200.50"), ("12.50", "12,50")]),
        ("1,200 guests", [("1200", "1,200"), ("1.200", "1,200")]),
        ("1.200.000 kr.", [("1200000", "1.200.000")]),
        ("at 09:05, 0.250 l", [("9", "09"), ("5", "05"), ("0.250", "0.250")]),
        ("-18 for 3-4 days", [("18", "18"), ("-18", "-18"), ("3", "3"), ("4", "4")]),
        ("on 1.05.2026", [("1", "1"), ("5", "05"), ("2026", "2026")]),
    ],
)
def test_grounded_numbers_are_read_as_people_write_them(text, expected):
    assert [(reading, text[slice(*span)]) for reading, span in grounding.numbers(text)] == expected
    assert all(text[slice(*grounding.span_of(float(reading), text))] == written for reading, written in expected)


def test_a_grounded_word_can_be_taken_from_text_without_spaces():
    assert re.fullmatch(grounding.passages("明日は東京で会いましょう"), "東京")


def test_a_grounded_text_may_be_as_long_as_the_limit():
    filler = " ".join(step for recipe in recipes(1, steps=120) for step in recipe["directions"])
    text = filler[:7970] + "\nThe cook's city is Reykjavik."
    fits, too_long = pipeline.fill([text, text + "!"], "city", grounded=True, model=SMALL_MODEL)
    span = fits.spans["city"]
    assert (len(text), fits.status != "error") == (8000, True), fits.error
    assert text[span["char_start"] : span["char_end"]] == fits.values["city"]
    assert too_long.status == "error" and "8000 characters" in too_long.error
