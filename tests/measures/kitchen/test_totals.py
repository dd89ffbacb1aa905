"""A recipe's sums."""

import pytest

from pipeline.measures import select
from pipeline.measures.kitchen import work_out


def totals_of(text, complete=True):
    return work_out([text], "en", [p.measure for p in select([text]).proposals if p.keep], set(), complete)


@pytest.mark.parametrize(
    ("text", "role", "low", "high"),
    [
        ("Fry 2 minutes. Bake 10 to 15 minutes.", "cook", 720, 1020),
        ("Fry 3 minutes per side.", "cook", 360, 360),
        ("Bake 1 hour, turning every 10 minutes.", "cook", 3600, 3600),
        ("Grill 8 minutes for rare, 10 for medium.", "cook", 480, 480),
        ("Fry a few minutes. Bake 10 minutes.", "cook", 600, None),
        ("Roast 20 minutes per pound.", "cook", 1200, None),
        ("Fry 6 minutes per batch.", "cook", 360, None),
        ("Cook 2 minutes per pancake.", "cook", 120, None),
        ("Knead 5 minutes. Bake 10 minutes.", "prep", 300, 300),
        ("Rest 10 minutes. Chill at least 1 hour.", "wait", 4200, None),
        ("Chill 8 hours or overnight.", "wait", 28800, 28800),
        ("Marinate up to 2 hours.", "wait", None, 7200),
        ("Soak overnight.", "wait", None, None),
        ("Store up to 3 days.", "wait", None, None),
    ],
)
def test_times(text, role, low, high):
    result = totals_of(text)
    assert (result[f"{role}_seconds_min"], result[f"{role}_seconds_max"]) == (low, high)


@pytest.mark.parametrize(
    ("text", "celsius"),
    [
        ("Heat the oil to 170°C. Bake at 220°C, then lower the oven to 180°C.", 220),
        ("Bake at 180-200°C.", 180),
        ("Bake in a hot oven (230°C).", 230),
        ("Bake in a moderate oven.", None),
        ("Heat the oven to 160C fan/180C.", 180),
        ("Heat the oven to 180C/160C fan.", 180),
        ("Heat the oven to 160C fan/gas 4.", 180),
        ("Heat the oven to 160C fan.", 160),
        ("Heat the oven to 350°F (175°C).", 176.7),
        ("Heat a fan oven to 160C. Any other oven needs 180C.", 180),
        ("Den Backofen auf 160 °C Umluft (180 °C Ober-/Unterhitze) vorheizen.", 180),
    ],
)
def test_oven(text, celsius):
    assert totals_of(text)["oven_celsius"] == celsius


def test_nothing_known_is_null():
    names = [f"{role}_seconds_{end}" for role in ("cook", "prep", "wait", "elapsed") for end in ("min", "max")]
    assert totals_of("Serve.") == dict.fromkeys(["oven_celsius", *names]) | {"oven_stages": [], "overnight": False}


def test_an_incomplete_row_has_no_maxima():
    text = "Knead 5 minutes. Rest 10 minutes. Bake at 200°C for 20 minutes."
    whole = totals_of(text)
    maxima = {f"{name}_seconds_max": n * 60 for name, n in (("prep", 5), ("wait", 10), ("cook", 20), ("elapsed", 35))}
    assert maxima.items() <= whole.items()
    assert totals_of(text, complete=False) == whole | dict.fromkeys(maxima)
