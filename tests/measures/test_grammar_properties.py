"""What holds for any text."""

import math
import sys
from itertools import pairwise
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.measures import LANGUAGES, ROLES, read_quote, select
from pipeline.measures.amounts import SECONDS
from pipeline.measures.kitchen.totals import totals
from pipeline.measures.languages.wordlists import load

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=300)
FIGURES = [
    "1",
    "2",
    "0",
    "15",
    "90",
    "180",
    "350",
    "1.5",
    "1,30",
    "1/2",
    "1/0",
    "½",
    "²",
    "٣",
    "9" * 400,
    "1:30",
    "1h30",
]
SIGNS = [*"-/(),.:;°'+*\n", "°C", "F", "İ", "\u0301", "\ud800"]


def phrases(code):
    language = load(code)
    tables = [language.numbers, language.units, language.levels, language.states, language.bounds, language.per]
    return [
        sorted(" ".join(p) for p in table.values) for table in [*tables, *language.grammar.values()] if table.values
    ]


PHRASES = {code: phrases(code) for code in LANGUAGES}


@st.composite
def near_misses(draw):
    """The grammar's own words in any order, which reach far more of it than random characters do."""
    code, random = draw(st.sampled_from(LANGUAGES)), draw(st.randoms(use_true_random=True))
    pools = PHRASES[code] + PHRASES[code][:5] * 6 + [FIGURES] * 40 + [SIGNS] * 30
    return code, "".join(random.choice(random.choice(pools)) + random.choice(["", " ", " ", " "]) for _ in range(40))


def check(steps, selection):
    measures = [p.measure for p in selection.proposals]
    for proposal, m in zip(selection.proposals, measures, strict=True):
        assert m.text == steps[m.step][m.char_start : m.char_end] != ""
        assert proposal.sentence[0] <= m.char_start < m.char_end <= proposal.sentence[1]
        assert m.role in ROLES[m.kind]
        for pair in (m.celsius_min, m.celsius_max), (m.seconds_min, m.seconds_max), (m.value_min, m.value_max):
            known = [value for value in pair if value is not None]
            assert all(map(math.isfinite, known))
            assert known == sorted(known)
    assert all((a.step, a.char_end) <= (b.step, b.char_start) for a, b in pairwise(measures))
    assert all(value is None or math.isfinite(value) for value in totals(measures).values())


@SEEDED
@given(st.lists(st.text(), max_size=3), st.none() | st.text(), st.none() | st.text())
def test_any_text_parses(steps, title, language):
    check(steps, select(steps, title, language))


@SEEDED
@given(near_misses(), st.integers(-2, 80), st.integers(0, 40), st.sampled_from(["cook", "oven"]))
def test_any_jumble_of_measure_words_parses(case, start, length, role):
    code, step = case
    selection = select([step], None, code)
    check([step], selection)
    if m := read_quote([step], 0, start, start + length, role, selection):
        assert m.text == step[m.char_start : m.char_end]
        assert m.role in ROLES[m.kind]


@SEEDED
@given(st.sampled_from(["en", "en", "de", "fr", "nl", "es", "sv"]), st.randoms(use_true_random=True))
def test_the_short_cut_for_plain_times_changes_nothing(code, random):
    def words():
        pools = [*PHRASES[code], *[[*FRAMES[code].replace("{}", ",").split(), "about", "ca"]] * 100]
        return " ".join(random.choice(random.choice(pools)) for _ in range(random.randrange(4)))

    times = ["1 minute", "10 minutes", f"5 {TO[code]} 7 minutes", "30-45 seconds", "9 - 8 minutes"]
    steps = [f"{words()} {random.choice(times)} {words()}" for _ in range(10)] + [FRAMES[code]]
    with patch("pipeline.measures.selection.read_plain", return_value=None):
        expected = select(steps, None, code)
    assert select(steps, None, code) == expected


def operations(step):
    """Calls and lines run, a count that no busy machine can change."""
    count = 0

    def tick(*_):
        nonlocal count
        count += 1
        return tick

    previous = sys.gettrace()
    sys.settrace(tick)
    try:
        select([step])
    finally:
        sys.settrace(previous)
    return count


@pytest.mark.parametrize(
    "piece",
    [
        "stir 5 minutes and ",
        "Stir 5 min. ",
        "350°F (",
        "1-",
        "9",
        "on high ",
        "boil ",
        "at least ",
        "1 h ",
        "a ",
        "dann 5 Min. ",
        "час и ",
        "und 4 Viertelstunden ",
        "1/0 minutes and ",
        "1Â½ ",
        "煮5分钟",
    ],
)
def test_work_grows_linearly(piece):
    select([piece * 200])  # loads the word lists
    assert operations(piece * 400) < 2.3 * operations(piece * 200)


TO = {
    "en": "to",
    "de": "bis",
    "fr": "à",
    "nl": "tot",
    "es": "a",
    "pt": "a",
    "it": "a",
    "sv": "till",
    "da": "til",
    "no": "til",
}
FRAMES = {
    "en": "Put the dish in the oven and bake {}.",
    "de": "Die Form in den Ofen stellen und {} backen.",
    "fr": "Mettez le plat dans le four et faites cuire {}.",
    "nl": "Zet de schaal in de oven en bak het {}.",
    "es": "Mete la mezcla en el horno y hornea {}.",
    "pt": "Coloque a forma no forno e asse {}.",
    "it": "Mettete la teglia nel forno e cuocete {}.",
    "sv": "Ställ formen i ugnen och grädda {}.",
    "da": "Sæt fadet i ovnen og bag kagen {}.",
    "no": "Sett formen inn i ovnen og stek kaken {}.",
}


@SEEDED
@given(
    st.sampled_from(sorted(FRAMES)),
    st.data(),
    st.integers(2, 59),
    st.integers(0, 30),
    st.sampled_from(["", ",5", ".5", "½"]),
)
def test_a_generated_duration_reads_back(code, data, low, extra, half):
    units = sorted((p[0], u.name) for p, u in load(code).units.values.items() if not u.alone and u.name != "year")
    word, unit = data.draw(st.sampled_from([(word, name) for word, name in units if word not in "'\""]))
    joiner = data.draw(st.sampled_from(["-", " – ", f" {TO[code]} "]))
    high = low + extra + 0.5 * bool(half)
    text = f"{low}{joiner}{low + extra}{half} {word}" if extra else f"{low}{half} {word}"
    [proposal] = select([FRAMES[code].format(text)], language=code).proposals
    m = proposal.measure
    assert (m.text, m.seconds_min, m.seconds_max) == (
        text,
        (low if extra else high) * SECONDS[unit],
        high * SECONDS[unit],
    )


@SEEDED
@given(
    st.sampled_from(sorted(FRAMES)),
    st.integers(40, 550),
    st.sampled_from(["°", " °", "º", "° ", "", " "]),
    st.sampled_from("CF"),
)
def test_a_generated_temperature_reads_back(code, degrees, sign, scale):
    text = f"{degrees}{sign}{scale}"
    [proposal] = select([FRAMES[code].format(text)], language=code).proposals
    assert proposal.keep
    assert proposal.measure.text == text
    assert proposal.measure.celsius_min == pytest.approx(degrees if scale == "C" else (degrees - 32) / 1.8, abs=0.06)
