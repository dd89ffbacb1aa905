"""When each time starts."""

import pytest

from pipeline.web.cooking_plan import plan_of
from tests.support.tagged import SQUASH, tagged, time


def test_a_meanwhile_time_overlaps_and_a_step_without_one_precedes_the_next():
    plan = plan_of(SQUASH)
    assert [(slot.start / 60, slot.seconds / 60) for slot in plan.timeline] == [(0, 40), (0, 20), (40, 4), (44, 5)]
    assert [start / 60 for start in plan.step_starts] == [0, 0, 0, 40, 44, 49]
    assert plan.seconds == 49 * 60


@pytest.mark.parametrize(
    ("measure", "minutes", "is_open"),
    [
        (time("x", "cook", 30, 40), 40, False),
        (time("x", "cook", None, 40), 40, False),
        (time("x", "cook", 30, seconds_max=None), 30, True),
        (time("x", "cook", 20, per="pound"), 20, True),
        (time("x", "wait", 60, 2880), 60, True),
        (time("x", "wait", None, flags=("overnight",)), 480, True),
        (time("x", "prep", None, flags=("vague",)), 0, True),
    ],
)
def test_what_is_planned_for(measure, minutes, is_open):
    (slot,) = plan_of(tagged("", ("x", measure))).timeline
    assert (slot.seconds / 60, slot.open) == (minutes, is_open)


@pytest.mark.parametrize("aside", [{"flags": ("alternative",)}, {"flags": ("restated",)}, {"role": "storage"}])
def test_what_is_not(aside):
    assert plan_of(tagged("", ("x y", time("x", "cook", 5), time("y", "cook", 9) | aside))).seconds == 300
