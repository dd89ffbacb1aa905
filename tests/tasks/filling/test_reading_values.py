"""What a text allows a value to be."""

import re
from datetime import date, datetime, time

import pytest
from llguidance import LLMatcher

from pipeline.tasks import grounding
from pipeline.tasks.filling import figures, moments
from pipeline.tasks.filling.asking import read_value
from pipeline.tasks.keys import Key


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (' "Oslo",', ("Oslo", True)),
        (r' "say \"hi\"\n"}', ('say "hi"\n', True)),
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
    ("quote", "allowed"),
    [("São Paulo", True), (r"\"Bar (1+1)\"", True), ("東京", True), ("Paris", False), ("São Pa", False)],
)
def test_a_quote_is_whole_words_of_the_text(quote, allowed):
    assert bool(re.fullmatch(grounding.passages('At "Bar (1+1)" in São Paulo. 明日は東京で'), quote)) == allowed


@pytest.mark.parametrize(
    ("key", "text", "expected"),
    [
        ("price", "$1,200.50, or 12,50 € or .5", {"1200.50": "1,200.50", "12.50": "12,50", "0.5": ".5"}),
        ("price", "1,200 each", {"1200": "1,200", "1.200": "1,200"}),
        ("price", "1.200.000 kr. or 1'500", {"1200000": "1.200.000", "1500": "1'500"}),
        ("price", "58k, or 1.5 million", {"58000": "58k", "1500000": "1.5 million"}),
        ("cups", "Add 1 1/2 cups, then 3/4 cup.", {"1.5": "1 1/2", "0.75": "3/4"}),
        ("level", "-18 for 3-4 days", {"-18": "-18", "18": "18", "3": "3", "4": "4"}),
        ("guests:int", "a table at 3:15 pm, or 8pm on 2026-05-01", {}),
        ("guests:int", "We are twenty-two, or 12.00, not 2.5", {"22": "twenty-two", "12": "12.00"}),
        ("guests:int", "Wir sind zwölf Gäste und ein Hund", {"12": "zwölf"}),
        ("hour:int", "at 09:05", {"9": "09", "5": "05"}),
        ("year:int", "on 1.05.2026", {"1": "1", "5": "05", "2026": "2026"}),
    ],
)
def test_numbers_are_read_as_people_write_them(key, text, expected):
    name, _, kind = key.partition(":")
    suited = figures.suiting(Key(name, kind or "float"), text, figures.figures(text))
    assert {reading: text[slice(*span)] for reading, span in suited.items()} == expected


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        *[
            ("date", text, date(2026, 3, 14))
            for text in ("2026-03-14", "14.3.2026", "3/14/2026", "14/03/2026", "March 14th, 2026", "14 Mar 2026")
        ],
        *[("date", text, date(2026, 3, 14)) for text in ("14. März 2026", "14 de marzo de 2026", "2026年3月14日")],
        ("date", "14 March", "unread"),
        ("date", "30 February 2026", "unread"),
        ("date", "3 people 2026", "unread"),
        ("date", "03/04/2026", None),
        ("time", "7:30 pm", time(19, 30)),
        ("time", "7:30 in the evening", time(19, 30)),
        ("time", "12 a.m.", time(0)),
        ("time", "noon", time(12)),
        ("time", "19 Uhr", time(19)),
        ("time", "09:05:30", time(9, 5, 30)),
        ("time", "at 7", "unread"),
        ("datetime", "2026-03-14T08:15:00", datetime(2026, 3, 14, 8, 15)),
        ("datetime", "8pm on 14 March 2026", datetime(2026, 3, 14, 20)),
        ("datetime", "14 March 2026", "unread"),
    ],
)
def test_no_part_of_a_date_is_guessed(kind, text, expected):
    moment = moments.read_moment(kind, text, (0, len(text)))
    assert (moment.value if moment else "unread") == expected


def test_a_long_quote_compiles():
    text = " ".join(f"w{'o' * (n % 7)}rd" for n in range(300))
    pattern = grounding.pattern_of(text, grounding.runs(grounding.pieces(text), [0], 512))
    assert not LLMatcher.validate_grammar(LLMatcher.grammar_from_regex(pattern))
    assert all(re.fullmatch(pattern, " ".join(text.split()[:words])) for words in (1, 64, 65, 300))
    assert not any(re.fullmatch(pattern, other) for other in ("word wrd", "wrd wo", f"{text} wrd"))
