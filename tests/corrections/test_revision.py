"""What a line does to one recipe."""

import pyarrow as pa
import pytest

from pipeline.corrections.revision import revise
from pipeline.corrections.sheet import Line
from pipeline.measures.kitchen import work_out
from pipeline.measures.kitchen.rescale import rescale_steps
from pipeline.measures.rows import from_row
from pipeline.records import Record
from pipeline.runtime.runner import Runner
from pipeline.settings import Settings
from pipeline.store.export import flatten
from pipeline.store.schema import RECIPES
from tests.support.tagged import CHINESE, SQUASH, heat, tagged, time


def stored(row):
    return pa.Table.from_pylist([row], RECIPES).to_pylist()[0]


def line(step, text, **cells):
    return {"step": step, "text": text} | cells


def revised(row, *lines):
    """The row afterwards, and what is reported."""
    given = ({name: str(cell) for name, cell in cells.items() if cell not in (None, "")} for cells in lines)
    revision = revise(stored(row), [Line(n, f"line {n}", cells) for n, cells in enumerate(given)])
    return stored(row | revision.results), list(revision.problems.values())


def corrected(row, *lines):
    after, problems = revised(row, *lines)
    assert not problems
    return after


def by_rules(*steps):
    with Runner(Settings(engine="rules")) as runner:
        return runner.run([Record("a", 0, "a", steps=steps)]).to_pylist()[0]


def exported(row):
    lines = flatten(pa.Table.from_pylist([row], RECIPES)).to_pylist()
    return [cells | {"flags": ";".join(cells["flags"])} for cells in lines]


def measure(row, text):
    return next(found for found in row["measures"] if found["text"] == text)


@pytest.mark.parametrize("row", [SQUASH, CHINESE])
def test_an_untouched_export_changes_nothing(row):
    assert corrected(row, *exported(row)) == stored(row)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"role": "Prep"}, {"role": "prep"}),
        ({"role": "storage"}, {"role": "storage", "action": None, "food": None, "heat": None}),
        ({"per": "batch"}, {"per": "batch"}),
        ({"flags": "-"}, {"flags": ["corrected"]}),
        ({"flags": '["restated", "meanwhile"]'}, {"flags": ["restated", "meanwhile", "corrected"]}),
        (
            {"value_min": "1,5", "unit": "hours"},
            {"value_min": 1.5, "unit": "hour", "seconds_min": 5400, "seconds_max": None},
        ),
        ({"food": "'-"}, {"food": None}),
        ({"food": "The  lentils"}, {"food": {"char_start": 17, "char_end": 28, "text": "the lentils"}}),
        ({"heat_text": "-"}, {"heat": None}),
        ({"heat_text": "400°F (200°C)"}, {"heat": 0}),
    ],
)
def test_a_cell_changes_its_field_and_no_other(cells, expected):
    before, after = stored(SQUASH), corrected(SQUASH, line(2, "20 minutes", **cells))
    assert after["measures"][3] == before["measures"][3] | {"flags": ["meanwhile", "corrected"]} | expected
    assert after["measures"][:3] + after["measures"][4:] == before["measures"][:3] + before["measures"][4:]


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (line(9, "20 minutes", role="wait"), "no step 9"),
        (line("two", "20 minutes", role="wait"), "whole number"),
        (line(1, "20 minutes", role="wait"), "not in that step"),
        (line(2, "0 minutes", role="wait"), "not in that step"),
        (line(1, "40 minutes", role="wait"), "only a part of '35 to 40 minutes'"),
        (line(1, "35 to 40", role="none"), "overlaps"),
        (line(2, "20 minutes", role="bake"), "it takes oven"),
        (line(2, "20 minutes", role="-"), "none removes"),
        (line(2, "20 minutes", role="oven"), "needs a level"),
        (line(2, "20 minutes", role="wait", food="beans"), "not in the step"),
        (line(2, "20 minutes", flags="soon"), "flags cannot be"),
        (line(2, "20 minutes", value_min=5), "needs one of the units"),
        (line(2, "20 minutes", value_min=-5, unit="minute"), "negative"),
        (line(2, "20 minutes", value_min="1,440", unit="minute"), "may be 1.44 or 1440"),
        (line(2, "20 minutes", value_min="01. Mai", unit="minute"), "takes a number"),
        (line(2, "20 minutes", value_min="nan", unit="minute"), "takes a number"),
        (line(2, "20 minutes", level="low"), "has no level"),
        (line(2, "20 minutes", heat_text="high heat"), "no temperature of the recipe"),
        (line(2, "20 minutes", seconds_min=60), "seconds_min is derived"),
        (line(2, "20 minutes", heat_celsius_min=60), "heat_celsius_min is derived"),
        (line(2, "low heat", level="-"), "needs a level"),
        (line(2, "low heat", action="simmer"), "only a cook, prep or wait"),
        (line(3, "180°C", value_min=190), "above value_max"),
        (line(3, "180°C", celsius_min=190, celsius_max=190), "celsius_min is derived"),
        (line(5, "Serve", level="low"), "give it a role"),
        (line(5, "Serve", role="oven"), "cannot be read"),
    ],
)
def test_a_line_that_does_not_fit_is_reported_and_changes_nothing(cells, words):
    after, (problem,) = revised(SQUASH, cells)
    assert after == stored(SQUASH) and words in problem


def test_a_value_is_followed_by_its_derived_columns_the_stages_and_the_rewritten_steps():
    after = corrected(SQUASH, line(0, "400°F (200°C)", value_min=425, value_max=425, celsius_min="204,4"))
    assert (after["measures"][0]["celsius_max"], after["oven_celsius"]) == (218.3, 218.3)
    assert [stage["celsius"] for stage in after["oven_stages"]] == [218.3, 180]
    assert "220°C" in rescale_steps(after["steps"], list(map(from_row, after["measures"])), "celsius")[0]


def test_removing_and_adding_moves_the_heats_and_the_totals():
    after = corrected(
        SQUASH,
        line(0, "400°F (200°C)", role="none"),
        line(3, "2 minutes per side", role="wait"),
        line(5, "Serve", role="wait", value_min=1, value_max=1, unit="minute", heat_text="Toss"),
        line(4, "Toss", role="ambient", level="room"),
    )
    heats = {m["text"]: m["heat"] is not None and after["measures"][m["heat"]]["text"] for m in after["measures"]}
    assert {text: at for text, at in heats.items() if at} == {
        "20 minutes": "low heat",
        "2 minutes per side": "180°C",
        "Serve": "Toss",
    }
    assert (after["oven_celsius"], after["oven_stages"], after["wait_seconds_max"]) == (180, [], 600)
    assert (measure(after, "Serve")["flags"], measure(after, "Serve")["found_by"]) == (["corrected"], "correction")


def test_an_added_measure_has_the_value_that_its_text_gives():
    row = tagged("Stew", ("Give it 1.5 hours, and then a good while at 90 °C.",))
    after = corrected(
        row, line(0, "1.5 hours", role="cook"), line(0, "a good while", role="wait"), line(0, "90 °C", role="oven")
    )
    assert [(m["seconds_min"], m["celsius_min"]) for m in after["measures"]] == [(5400, None), (None, None), (None, 90)]
    assert "vague" in after["measures"][1]["flags"]
    assert revised(row, line(0, "5 hours", role="cook"))[1] == ["its text is not in that step"]


def test_an_export_of_the_corrected_row_corrects_it_the_same():
    lines = [
        line(3, "180°C", unit="fahrenheit"),
        line(5, "Serve", role="wait"),
        line(1, "35 to 40 minutes", food="edges"),
    ]
    after = corrected(SQUASH, *lines)
    assert corrected(SQUASH, *exported(after)) == after


def test_char_start_settles_a_repeat_and_nothing_else():
    row = by_rules("Bake 5 minutes, then fry 5 minutes.")
    assert "set char_start to 5 or 25" in revised(row, line(0, "5 minutes", role="wait"))[1][0]
    assert revised(row, line(0, "5 minutes", role="wait", char_start=7))[0] == row
    after = corrected(row, line(0, "5 minutes", role="wait", char_start="25.0"))
    assert [m["role"] for m in after["measures"]] == ["cook", "wait"]
    assert corrected(SQUASH, line(4, "5 minutes", role="prep", char_start=0))["prep_seconds_min"] == 300


def test_lines_on_one_measure_add_up_unless_they_disagree():
    lines = [line(4, "5 minutes", role="prep"), line(4, "5 minutes", role="wait", per="side")]
    assert corrected(SQUASH, *lines)["prep_seconds_min"] == 600
    after, problems = revised(SQUASH, *lines, line(4, "5 minutes", role="cook"))
    assert after == stored(SQUASH) and len(problems) == 3 and "disagree on its role" in problems[0]


def test_a_stage_with_no_known_heat_stays():
    steps = ("Heat the oven to 200°C.", heat("200°C", "oven", 200, (200, "celsius")))
    more = (
        "Lower the oven by 40°C, bake 20 minutes, and fry 5 minutes.",
        time("20 minutes", "cook", 20),
        time("5 minutes", "cook", 5),
    )
    row = tagged("Loaf", steps, more)
    row |= work_out(row["steps"], "en", list(map(from_row, row["measures"])), {1}, True)
    after = corrected(row, line(1, "20 minutes", value_min=30, value_max=30, unit="minute"))
    assert [(stage["celsius"], stage["seconds_min"]) for stage in after["oven_stages"]] == [(160, 1800)]


def test_a_row_is_whole_once_its_unread_figure_is_given():
    row = by_rules("Bake the pie in the oven for 1O minutes.", "Let it rest for 5 minutes.")
    assert row["status"] == "partial" and corrected(row, line(1, "5 minutes", role="cook"))["cook_seconds_max"] is None
    after = corrected(row, line(0, "1O minutes", role="cook", value_min=10, value_max=10, unit="minute"))
    assert (after["status"], after["error"], after["elapsed_seconds_max"]) == ("ok", None, 900)
