"""The time from start to finish."""

from collections.abc import Mapping, Sequence

from pipeline.measures.kitchen.totals import Ends, counts, length
from pipeline.measures.types import TIMER_ROLES, Measure

_NIGHT = 8 * 3600  # seconds


def elapsed(measures: Sequence[Measure]) -> Ends:
    """The minimum is by what is known. The maximum is None if that of any term is."""
    terms = {index: length(m) for index, m in enumerate(measures) if counts(m)}
    lows = {index: least or 0.0 for index, (least, _) in terms.items()}
    highs = {index: most for index, (_, most) in terms.items() if most is not None}
    return (
        _finish(measures, lows) if any(least is not None for least, _ in terms.values()) else None,
        _finish(measures, highs) if highs and len(highs) == len(terms) else None,
    )


def starts(measures: Sequence[Measure]) -> dict[int, float]:
    """The second at which each time that counts begins, by its index, where every time takes its minimum."""
    return _schedule(measures, {index: length(m)[0] or 0.0 for index, m in enumerate(measures) if counts(m)})


def is_overnight(measures: Sequence[Measure]) -> bool:
    """The night may be an option: "8 hours or overnight" needs one, and "1 hour or overnight" does not."""
    first_option = 0.0
    for measure in measures:
        if counts(measure):
            first_option = measure.seconds_min or 0.0
        if "overnight" in measure.flags and measure.role in TIMER_ROLES and (counts(measure) or first_option >= _NIGHT):
            return True
    return False


def _schedule(measures: Sequence[Measure], lengths: Mapping[int, float]) -> dict[int, float]:
    """A side task begins with the time before it, and its own times follow one another. What comes next awaits both."""
    begins = {}
    finish = aside = 0.0
    for index, seconds in lengths.items():
        if "meanwhile" in measures[index].flags:
            begins[index] = aside
            aside += seconds
        else:
            begins[index] = aside = finish
        finish = max(finish, begins[index] + seconds)
    return begins


def _finish(measures: Sequence[Measure], lengths: Mapping[int, float]) -> float:
    return max(begin + lengths[index] for index, begin in _schedule(measures, lengths).items())
