"""Changes of the oven by an amount, and nights."""

import pytest

from pipeline.measures import nights, oven_changes, select

CHANGES = {
    "Lower the oven by 30°C and bake on.": [("30°C", -30, False)],
    "Raise the heat by 25 degrees.": [("25 degrees", 13.9, False)],
    "Reduce the temperature by 25°F (15°C).": [("25°F (15°C)", -15, False)],
    "Turn the oven down by 100°F.": [("100°F", -55.6, False)],
    "Set the oven 20°C lower.": [("20°C", -20, False)],
    "If the dish is of glass, reduce the oven by 10°C.": [("10°C", -10, True)],
    "Lower the oven to 50°C.": [],
    "The roast will rise by 5°C as it rests.": [],
    "Die Temperatur um 20 Grad reduzieren.": [("20 Grad", -20, False)],
    "Baissez le four de 20°C.": [("20°C", -20, False)],
    "Aumentate la temperatura del forno di 30 gradi.": [("30 gradi", 30, False)],
    "Sänk värmen med 25 grader.": [("25 grader", -25, False)],
    "Lower the oven 50 degrees.": [("50 degrees", -27.8, False)],
    "Уменьшите температуру на 20 градусов.": [("20 градусов", -20, False)],
    "Zwiększ temperaturę o 30 stopni.": [("30 stopni", 30, False)],
    "将烤箱温度调低20度。": [("20度", -20, False)],
    "温度を20℃下げて焼く。": [("20℃", -20, False)],
}
NIGHTS = {
    "The night before, soak the beans.": ["The night before"],
    "Next morning, drain them.": ["Next morning"],
    "It can be made the night before.": [],
    "Leftovers are good the next day.": [],
    "Soak the beans overnight.": [],
    "Am Vorabend die Bohnen einweichen.": ["Am Vorabend"],
    "Le lendemain, égouttez les haricots.": ["Le lendemain"],
    "Накануне замочите фасоль.": ["Накануне"],
    "第二天取出。": ["第二天"],
    "Sáng hôm sau vớt đậu ra.": ["Sáng hôm sau"],
}


@pytest.mark.parametrize(("step", "expected"), CHANGES.items())
def test_changes(step, expected):
    found = oven_changes([step], select([step]).language)
    assert [(step[c.char_start : c.char_end], c.celsius, c.conditional) for c in found] == expected


@pytest.mark.parametrize(("step", "expected"), NIGHTS.items())
def test_nights(step, expected):
    assert [step[p.char_start : p.char_end] for p in nights([step], select([step]).language)] == expected
