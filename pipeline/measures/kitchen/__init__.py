"""What follows from a recipe's measures."""

from collections.abc import Sequence, Set
from typing import Any

from pipeline.measures.kitchen.elapsed import elapsed, is_overnight
from pipeline.measures.kitchen.oven import first_setting, stages
from pipeline.measures.kitchen.totals import totals
from pipeline.measures.mentions import nights, oven_changes
from pipeline.measures.types import Measure


def work_out(
    steps: Sequence[str], language: str | None, measures: Sequence[Measure], in_oven: Set[int], complete: bool
) -> dict[str, Any]:
    """A row's columns. `in_oven` are the indexes of the times that run there, with or without a known heat."""
    has_night = bool(nights(steps, language))
    least, most = elapsed(measures)
    times = totals(measures) | {"elapsed_seconds_min": least, "elapsed_seconds_max": None if has_night else most}
    if not complete:  # a time that was not read may be of any length
        times |= {name: None for name in times if name.endswith("_max")}
    is_heat_unknown = any(measures[index].heat is None for index in in_oven)
    return times | {
        "oven_celsius": first_setting(measures),
        "oven_stages": stages(measures, in_oven, oven_changes(steps, language) if is_heat_unknown else ()),
        "overnight": has_night or is_overnight(measures),
    }
