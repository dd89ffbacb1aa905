"""Steps in one scale."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.measures import Measure, select
from pipeline.measures.kitchen.rescale import oven_degrees, rescale_steps, rewrites


def measures_of(*steps):
    return [p.measure for p in select(steps).proposals if p.keep]


def rescaled(step, scale):
    return rescale_steps([step], measures_of(step), scale)[0]


@pytest.mark.parametrize(
    ("frame", "given", "celsius", "fahrenheit"),
    [
        ("Bake at {}.", "375°F", "190°C", "375°F"),
        ("Bake at {}.", "400 degrees F", "200°C", "400 degrees F"),
        ("Bake at {}.", "220 °C", "220 °C", "425 °F"),
        ("Bake at {}.", "170°C", "170°C", "340°F"),
        ("Bake at {}.", "350 degrees F (175 degrees C)", "175°C", "350°F"),
        ("Bake at {}.", "350°F (75°C)", "180°C", "350°F"),
        ("Bake at {}.", "200C/180C fan/gas 6", "200C/180C fan/gas 6", "400°F/350°F fan/gas 6"),
        ("Bake at {}.", "400°F (200°C/180°C fan)", "200°C (180°C fan)", "400°F (350°F fan)"),
        ("Bake at {}.", "200°C/180°C fan/400°F", "200°C/180°C fan", "400°F/350°F fan"),
        ("Bake at {}.", "320°F (160°C fan)", "160°C fan", "320°F fan"),
        ("Bake at {}.", "350°F (175°C, top rack)", "175°C (top rack)", "350°F (top rack)"),
        ("Bake in a hot oven ({}).", "425°F/220°C", "220°C", "425°F"),
        ("Bake at {}.", "gas mark 3", "170°C", "325°F"),
        ("Bake at {} for an hour.", "425", "220°C", "425°F"),
        ("Bake at {}.", "three hundred degrees", "150°C", "300°F"),
        ("Bake at {}.", "375Â°F", "190°C", "375°F"),
        ("Bake at {}.", "350-375°F", "180-190°C", "350-375°F"),
        ("Bake at {}.", "350-360°F", "177-182°C", "350-360°F"),
        ("Bake at {}.", "400°F (200°C) to 450°F (230°C)", "200 to 230°C", "400 to 450°F"),
        ("Warm the milk to between {}.", "105°F and 115°F", "41 and 46°C", "105°F and 115°F"),
        ("Roast until the center reads {}.", "160°F", "71°C", "160°F"),
        ("Roast until the center reads at least {}.", "160°F", "72°C", "160°F"),
        ("Roast until the center reads {} or higher.", "165°F (74°C)", "74°C", "165°F"),
        ("Keep the milk below {}.", "42°F", "5°C", "42°F"),
        ("Boil the syrup to {}.", "118°C", "118°C", "244°F"),
        ("Heat the oil to {}.", "365°F", "185°C", "365°F"),
        ("Hold the water at {}.", "56 ± 1°C", "56 ± 1°C", "133 ± 2°F"),
        ("Freeze at {}.", "-18°C", "-18°C", "0°F"),
        ("Freeze at {}.", "0-10°F", "-18 – -12°C", "0-10°F"),
        ("Lower the oven by {}.", "25°F", "15°C", "25°F"),
        ("Lower the oven by {}.", "50°F (25°C)", "25°C", "50°F"),
        ("If the dish is glass, lower the oven by {}.", "20°C", "20°C", "35°F"),
        ("Rotate the tray {}.", "180 degrees", "180 degrees", "180 degrees"),
        ("Fry over {}.", "medium heat", "medium heat", "medium heat"),
        ("Den Ofen auf {} vorheizen.", "200 Grad (Umluft: 180 Grad)", "200°C (Umluft: 180°C)", "400°F (Umluft: 350°F)"),
        ("先把烤箱预热到{}，然后放入面包烤二十分钟。", "华氏350度", "180°C", "350°F"),
        ("オーブンを{}に予熱しておく。", "200度", "200°C", "400°F"),
        ("Разогрейте духовку до {} и поставьте пирог.", "180-200 градусов", "180-200°C", "350-400°F"),
        ("Préchauffez le four à {}.", "th. 6", "180°C", "350°F"),
    ],
)
def test_both_scales(frame, given, celsius, fahrenheit):
    assert rescaled(frame.format(given), "celsius") == frame.format(celsius)
    assert rescaled(frame.format(given), "fahrenheit") == frame.format(fahrenheit)


def test_an_amount_is_in_the_scale_of_the_figure_before_it():
    steps = ["Bake at 220°C (425°F).", "Lower the oven by 20 degrees.", "Serve."]
    assert rescale_steps(steps, measures_of(*steps), "fahrenheit") == [
        "Bake at 425°F.",
        "Lower the oven by 35°F.",
        "Serve.",
    ]
    assert rewrites(steps, measures_of(*steps), "celsius") == [(0, 8, 21, "220°C"), (1, 18, 28, "20°C")]


def test_a_row_of_format_1_keeps_its_authors_figure():
    step = "Bake at 350°F (175°C)."
    assert rescale_steps([step], [replace(m, written=()) for m in measures_of(step)], "celsius") == ["Bake at 175°C."]


def test_a_corrected_value_counts():
    step = "Dry them in the oven at 200 degrees."
    [m] = measures_of(step)
    corrected = replace(m, value_min=200, value_max=200, unit="fahrenheit", written=(), flags=("corrected",))
    assert rescale_steps([step], [corrected], "celsius") == ["Dry them in the oven at 90°C."]
    assert rescale_steps([step], [replace(corrected, value_min=250, value_max=250)], "celsius")[0].endswith(" 120°C.")


def test_a_measure_that_the_grammar_does_not_find():
    added = Measure(0, 10, 13, "375", "temperature", "oven", None, 190.6, 190.6, None, None, 375, 375, "fahrenheit")
    assert rescale_steps(["Dial says 375 now."], [added], "celsius") == ["Dial says 190°C now."]


def test_another_scale_is_refused():
    with pytest.raises(ValueError, match="'celsius' or 'fahrenheit'"):
        rescale_steps([], [], "kelvin")


@pytest.mark.parametrize(
    ("celsius", "scale", "expected"),
    [(175, "fahrenheit", 350), (176.7, "celsius", 175), (204.4, "celsius", 200), (165, "celsius", 165)],
)
def test_a_stage_is_shown_as_the_text_gives_it(celsius, scale, expected):
    assert oven_degrees(celsius, measures_of("Bake at 350°F (175°C), then at 400°F."), scale) == expected


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(-20, 280), st.sampled_from(["at least", "below"]), st.sampled_from(["oven", "milk"]), st.booleans())
def test_no_bound_is_crossed(degrees, bound, holder, is_celsius):
    step = f"Keep the {holder} {bound} {degrees}°{'C' if is_celsius else 'F'}."
    [before], [after] = measures_of(step), measures_of(rescaled(step, "fahrenheit" if is_celsius else "celsius"))
    assert after.unit != before.unit
    inside = before.celsius_max - after.celsius_max if bound == "below" else after.celsius_min - before.celsius_min
    assert 0 <= inside < 5
