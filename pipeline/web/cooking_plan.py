"""What the pages need beyond a row: when each time starts, and the temperatures in both scales."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from pipeline.measures.kitchen.elapsed import starts
from pipeline.measures.kitchen.rescale import oven_degrees, rewrites
from pipeline.measures.rows import from_row
from pipeline.measures.types import Measure
from pipeline.web.messages import Row

NIGHT_SECONDS = 8 * 3600


@dataclass(frozen=True)
class Slot:
    """A time on the timeline, in seconds from the start."""

    measure: int  # its index in the row
    start: float
    seconds: float  # to plan for
    least: float
    open: bool  # it may run longer than planned
    night: bool  # it has no figure, and is planned as NIGHT_SECONDS


@dataclass(frozen=True)
class Replacement:
    step: int
    char_start: int
    char_end: int
    text: str


@dataclass(frozen=True)
class OvenFigure:
    celsius: float  # as in the row
    degrees: float  # as in the rewritten steps


@dataclass(frozen=True)
class InScale:
    rewrites: list[Replacement]
    ovens: list[OvenFigure]


@dataclass(frozen=True)
class Plan:
    seconds: float
    step_starts: list[float]
    timeline: list[Slot]
    celsius: InScale
    fahrenheit: InScale


def plan_of(row: Row) -> Plan:
    measures = list(map(from_row, row["measures"]))
    slots = timeline(measures)
    end = max((slot.start + slot.seconds for slot in slots), default=0)
    # A step with no time of its own is done just before the next one that has.
    firsts = [end] * len(row["steps"])
    for slot in slots:
        step = measures[slot.measure].step
        firsts[step] = min(firsts[step], slot.start)
    step_starts = list(accumulate(reversed(firsts), min))[::-1]
    return Plan(end, step_starts, slots, _in_scale(row, measures, "celsius"), _in_scale(row, measures, "fahrenheit"))


def timeline(measures: Sequence[Measure]) -> list[Slot]:
    planned = [replace(m, seconds_min=_to_plan_for(m), seconds_max=_to_plan_for(m)) for m in measures]
    return [_slot(index, measures[index], start) for index, start in starts(planned).items()]


def _to_plan_for(measure: Measure) -> float:
    """Cooking may need all of its range, while a wait can be ended as soon as the recipe allows."""
    ends = measure.seconds_min, measure.seconds_max
    stated = next(filter(None, ends if measure.role == "wait" else reversed(ends)), 0)
    return stated or (NIGHT_SECONDS if "overnight" in measure.flags else 0)


def _slot(index: int, measure: Measure, start: float) -> Slot:
    each, sides = _to_plan_for(measure), 2 if measure.per == "side" else 1
    night = each > 0 and not (measure.seconds_min or measure.seconds_max)
    is_open = measure.seconds_max != each or measure.per not in (None, "side")
    return Slot(index, start, each * sides, (each if night else measure.seconds_min or 0) * sides, is_open, night)


def _in_scale(row: Row, measures: Sequence[Measure], scale: str) -> InScale:
    figures = {
        row["oven_celsius"],
        *(stage[name] for stage in row["oven_stages"] for name in ("celsius", "fan_celsius")),
    }
    return InScale(
        [Replacement(*rewrite) for rewrite in rewrites(row["steps"], measures, scale)],
        [OvenFigure(celsius, oven_degrees(celsius, measures, scale)) for celsius in sorted(figures - {None})],
    )
