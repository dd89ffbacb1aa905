"""Oven stages and elapsed time, from measures whose links and flags are filled as the tagger should fill them."""

import re
from dataclasses import replace

import pytest

from pipeline.measures import select
from pipeline.measures.kitchen import work_out
from pipeline.measures.kitchen.elapsed import starts
from pipeline.measures.types import Quote

MARK = re.compile(r"\{(.*?)\}")


def linked(text, language="en"):
    """Marks follow a time: the index of its heat, `oven` where it runs there with none, or flags. ¶ parts steps."""
    steps = [MARK.sub("", step) for step in text.split("¶")]
    measures = [p.measure for p in select(steps, None, language).proposals if p.keep]
    marks = {
        (n, len(MARK.sub("", step[: mark.start()]))): mark[1].split()
        for n, step in enumerate(text.split("¶"))
        for mark in MARK.finditer(step)
    }
    in_oven = set()
    for index, m in enumerate(measures):
        words = marks.pop((m.step, m.char_end), [])
        heat = next((int(word) for word in words if word.isdigit()), None)
        measures[index] = replace(m, heat=heat, flags=(*m.flags, *(w for w in words if w.isalpha() and w != "oven")))
        in_oven |= {index} if "oven" in words else set()
    assert not marks
    return steps, language, measures, in_oven


def stages(text, language="en"):
    found = work_out(*linked(text, language), True)["oven_stages"]
    return [(s["celsius"], s["fan_celsius"], s["seconds_min"], s["seconds_max"]) for s in found]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Oven to 190C/170C fan/gas 5.¶Fry 5 minutes.¶Bake 20-25 minutes{0}.", [(190, 170, 1200, 1500)]),
        ("Bake at 375°F (190°C) for 10 minutes{0}.", [(190, None, 600, 600)]),
        ("Bake at 375°F for 10 minutes{0}.", [(190.6, None, 600, 600)]),
        ("Bake at 375°F (90°C) for 10 minutes{0}.", [(190.6, None, 600, 600)]),
        ("Bake at gas mark 7 for 10 minutes{0}.", [(220, None, 600, 600)]),
        ("Bake at 170C fan for 10 minutes{0}.", [(None, 170, 600, 600)]),
        ("Bake at 340°F (170°C fan) for 10 minutes{0}.", [(None, 170, 600, 600)]),
        ("Bake in a moderate oven for 10 minutes{0}.", [(None, None, 600, 600)]),
        ("Bake for 10 minutes{oven}.", [(None, None, 600, 600)]),
        ("Heat the oven to 200°C.¶Set a fan oven to 180°C.¶Bake 1 hour{1}.", [(200, 180, 3600, 3600)]),
        ("Roast at 200°C for 5 minutes{0} per side.", [(200, None, 600, 600)]),
        ("Roast at 200°C for 20 minutes{0} per pound.", [(200, None, 1200, None)]),
        ("Bake at 200°C for 9 minutes{0} per batch.", [(200, None, 540, 540)]),
        ("Heat the oven to 240°C for 1 hour{0 preheat}.¶Bake 9 minutes{0}.", [(240, None, 540, 540)]),
        ("Simmer 1 hour{0}.¶In the oven: bake at 150°C for 2 hours{2 alternative}.", []),
        ("Bake at 200°C for 9 minutes{0}, then cool in the oven for 1 hour{0}.", [(200, None, 540, 540)]),
        ("Bake at 200°C for 9 minutes{0}. Bake 9 minutes{0 restated} in all.", [(200, None, 540, 540)]),
    ],
)
def test_stages(text, expected):
    assert stages(text) == expected


@pytest.mark.parametrize(
    ("language", "text", "heats"),
    [
        ("en", "Oven to 230°C/210°C fan.¶Lower the oven by 30°C and bake 1 hour{oven}.", [(200, 180)]),
        ("en", "Oven to 350°F (175°C).¶Raise the oven by 45 degrees and bake 1 hour{oven}.", [(200, None)]),
        ("en", "Oven to 220°C.¶Add 2 cups.¶Reduce the oven by 20 degrees and bake 1 hour{oven}.", [(200, None)]),
        ("en", "Oven to 220°C.¶Bake 1 hour{oven} more, 20°C lower.", [(200, None)]),
        (
            "en",
            "Oven to 240°C.¶Lower it by 20°C and bake 9 minutes{oven}.¶Lower it by 30°C and bake 1 hour{oven}.",
            [(220, None), (190, None)],
        ),
        ("en", "Oven to 220°C.¶Lower it by 20°C.¶Set the oven to 150°C and bake 1 hour{1}.", [(150, None)]),
        ("en", "Oven to 220°C.¶Turn the oven down and bake 1 hour{oven}.", [(None, None)]),
        ("en", "Oven to 220°C.¶If the dish is glass, lower the oven by 15°C.¶Bake 1 hour{0}.", [(220, None)]),
        ("de", "Den Ofen auf 250 Grad heizen.¶Die Hitze um 50 Grad senken und 1 Stunde{oven} backen.", [(200, None)]),
        ("pl", "Nagrzej piekarnik do 220°C.¶Zmniejsz temperaturę o 30°C i piecz 20 minut{oven}.", [(190, None)]),
        ("ja", "オーブンを220℃に予熱する。¶温度を30℃下げて20分{oven}焼く。", [(190, None)]),
        ("fr", "Chauffez le four à 210 °C.¶Baissez le four de 30 °C et cuisez 1 heure{oven}.", [(180, None)]),
    ],
)
def test_a_change_by_an_amount_is_worked_out(language, text, heats):
    assert [stage[:2] for stage in stages(text, language)] == heats


def test_a_stage_has_its_step_and_its_sign():
    steps, language, (heat, time), _ = linked("Oven to 200°C.¶Bake 9 minutes{0} until set.")
    found = work_out(steps, language, [heat, replace(time, until=Quote(15, 24, "until set"))], {1}, True)
    assert [(stage["step"], stage["until"]) for stage in found["oven_stages"]] == [(1, "until set")]


@pytest.mark.parametrize(
    ("text", "least", "most", "overnight"),
    [
        ("Knead 5 minutes, rest 1 hour and bake 20-30 minutes. It keeps for 2 days.", 85, 95, False),
        ("Bake 30 minutes. Fry 10 minutes{meanwhile}. Rest 5 minutes.", 35, 35, False),
        ("Bake 5 minutes. Fry 10 minutes{meanwhile}. Rest 5 minutes.", 15, 15, False),
        ("Bake 30 minutes. Fry 15 minutes{meanwhile}, then steam 20 minutes{meanwhile}.", 35, 35, False),
        ("Bake 20-40 minutes. Fry 25-30 minutes{meanwhile}.", 25, 40, False),
        ("Bake 20 minutes. Fry a few minutes{meanwhile}.", 20, None, False),
        ("Fry 10 minutes{meanwhile}. Bake 20 minutes.", 30, 30, False),
        ("Fry 3 minutes per side, 6 minutes{restated} in all.", 6, 6, False),
        ("Bake 1 hour. In a microwave: cook 9 minutes{alternative}.", 60, 60, False),
        ("Fry 6 minutes per batch.", 6, None, False),
        ("Chill at least 1 hour.", 60, None, False),
        ("Marinate up to 1 hour.", None, 60, False),
        ("Soak overnight. Boil 1 hour.", 60, None, True),
        ("Mix the dough. The next morning, bake it for 1 hour.", 60, None, True),
        ("Chill 8 hours or overnight.", 480, 480, True),
        ("Chill 1 hour or overnight.", 60, 60, False),
        ("Bake 1 hour. It can be made the night before.", 60, 60, False),
        ("Bake 1 hour. It will keep overnight.", 60, 60, False),
    ],
)
def test_elapsed_minutes(text, least, most, overnight):
    found = work_out(*linked(text), True)
    minutes = [seconds and seconds / 60 for seconds in (found["elapsed_seconds_min"], found["elapsed_seconds_max"])]
    assert (*minutes, found["overnight"]) == (least, most, overnight)


def test_the_sums_keep_what_overlaps_and_leave_out_what_is_restated():
    text = "Bake 30 minutes. Fry 3 minutes{meanwhile} per side, 6 minutes{restated} in all."
    assert work_out(*linked(text), True)["cook_seconds_max"] == 36 * 60


def test_when_each_time_starts():
    text = "Knead 1 minute. Bake 5 minutes. Fry 2 minutes{meanwhile}, steam 4 minutes{meanwhile}. Rest 1 minute."
    assert starts(linked(text)[2]) == {0: 0, 1: 60, 2: 60, 3: 180, 4: 420}
