"""The help that other libraries get, and how they are scored. Neither library is needed."""

import pytest

from pipeline.benchmarks import glue, libraries
from pipeline.errors import UsageError
from pipeline.tuning.labels import read_labels
from tests.support.processes import ROOT


def glued(step, *hits, language="en"):
    """A hit is the words that a library found, their value and their unit."""
    placed = [[step.index(words), step.index(words) + len(words), value, value, unit] for words, value, unit in hits]
    return glue.measures([step], [placed], language)


@pytest.mark.parametrize(
    ("step", "hits", "wanted"),
    [
        ("10 to 15 minutes", [("15 minutes", 15, "minute")], [(600, 900)]),
        ("1 to 1 1/2 hours", [("2 hours", 2, "hour")], [(3600, 5400)]),
        ("1½ hours", [("½ hours", 0.5, "hour")], [(5400, 5400)]),
        ("45 minutes to 1 hour", [("1 hour", 1, "hour"), ("45 minutes", 45, "minute")], [(2700, 3600)]),
        ("1 hour and 5 minutes", [("1 hour", 1, "hour"), ("5 minutes", 5, "minute")], [(3900, 3900)]),
        ("1 hour, then 5 minutes", [("1 hour", 1, "hour"), ("5 minutes", 5, "minute")], [(3600, 3600), (300, 300)]),
        ("at least 2 hours", [("2 hours", 2, "hour")], [(7200, None)]),
        ("up to 3 days", [("3 days", 3, "day")], [(None, 259200)]),
        ("a few minutes", [("a few minutes", None, "minute")], [(None, None)]),
        ("392°F (175°C)", [("392°F", 392, "fahrenheit"), ("175°C", 175, "celsius")], [(200, 200)]),
        ("392 degrees", [("392 degrees", 392, "degree")], [(200, 200)]),
        ("180 degrees", [("180 degrees", 180, "degree")], [(180, 180)]),
        ("2 cups", [("2 cups", 2, "cup")], []),
    ],
)
def test_glue(step, hits, wanted):
    found = glued(step, *hits)
    bounds = [tuple(value for key, value in each.items() if key.endswith(("_min", "_max"))) for each in found]
    assert bounds == wanted


def test_bare_degrees_are_celsius_outside_english():
    assert glued("275 grados", ("275 grados", 275, "degree"), language="es")[0]["celsius_min"] == 275


def test_figures_only_drops_levels_and_vague_times_on_both_sides():
    recipes = read_labels(ROOT / "examples/labelled.jsonl")
    recipe = next(recipe for recipe in recipes if any(label.level for label in recipe.labels))
    found = glued("a few minutes, then 2 hours", ("a few minutes", None, "minute"), ("2 hours", 2, "hour"))
    kept, figures = libraries.figures_only(recipe, found)
    assert kept.labels and not any(label.level for label in kept.labels)
    assert figures == found[1:]


def test_without_the_libraries_the_error_names_the_command(tmp_path, monkeypatch):
    monkeypatch.setattr(libraries, "_ENVIRONMENT", tmp_path)
    with pytest.raises(UsageError, match="make other-libraries"):
        libraries.run(read_labels(ROOT / "examples/labelled.jsonl"))
