"""A recipe's time by role."""

from collections.abc import Sequence

from pipeline.measures.types import TIMER_ROLES, Measure

Ends = tuple[float | None, float | None]


def counts(measure: Measure) -> bool:
    """Whether it is time that passes, and that no other measure has said already."""
    return measure.role in TIMER_ROLES and "alternative" not in measure.flags and "restated" not in measure.flags


def length(time: Measure) -> Ends:
    """The least and most seconds. There are two sides, but nobody says how many batches, pieces or pounds."""
    times = 2 if time.per == "side" else 1
    least = None if time.seconds_min is None else time.seconds_min * times
    most = None if time.seconds_max is None or time.per not in (None, "side") else time.seconds_max * times
    return least, most


def totals(measures: Sequence[Measure]) -> dict[str, float | None]:
    """A minimum adds what is known. A maximum is None if that of any term is."""
    result = {}
    for role in TIMER_ROLES:
        terms = [length(m) for m in measures if m.role == role and counts(m)]
        lows = [least for least, _ in terms if least is not None]
        highs = [most for _, most in terms if most is not None]
        result[f"{role}_seconds_min"] = float(sum(lows)) if lows else None
        result[f"{role}_seconds_max"] = float(sum(highs)) if highs and len(highs) == len(terms) else None
    return result
