"""What to set the oven to."""

from collections.abc import Sequence, Set
from typing import Any

from pipeline.measures.kitchen.conversions import SCALES, celsius_of, figures_of
from pipeline.measures.kitchen.totals import counts, length
from pipeline.measures.types import Change, Measure, Written

_FAN_SAVING = 40  # the most degrees Celsius by which a fan oven is set lower


def first_setting(measures: Sequence[Measure]) -> float | None:
    """The first oven figure in Celsius: the conventional one, where there is also one for a fan."""
    for index, measure in enumerate(measures):
        if measure.role == "oven" and (figures := _setting(measures, index)):
            return celsius_of(next((figure for figure in figures if figure.mode != "fan"), figures[0]))
    return None


def stages(measures: Sequence[Measure], in_oven: Set[int], changes: Sequence[Change]) -> list[dict[str, Any]]:
    """One for each cook time in the oven, with the fields of an OvenStage."""
    found = []
    for index, time in enumerate(measures):
        has_setting = time.heat is not None and measures[time.heat].role == "oven"
        if time.role != "cook" or not counts(time) or "preheat" in time.flags or not (has_setting or index in in_oven):
            continue
        heat, amount = (time.heat, 0.0) if has_setting else _changed(measures, index, changes)
        figures = [] if heat is None else _setting(measures, heat)
        least, most = length(time)
        found.append(
            {
                "step": time.step,
                "celsius": _celsius([figure for figure in figures if figure.mode != "fan"], amount),
                "fan_celsius": _celsius([figure for figure in figures if figure.mode == "fan"], amount),
                "seconds_min": least,
                "seconds_max": time.seconds_max if time.per in ("batch", "piece") else most,  # a stage is one load
                "until": time.until.text if time.until else None,
            }
        )
    return found


def _celsius(figures: list[Written], amount: float) -> float | None:
    """The author's own Celsius figure, where there is one."""
    if not figures:
        return None
    return round(celsius_of(next((f for f in figures if f.unit == "celsius"), figures[0])) + amount, 1)


def _setting(measures: Sequence[Measure], index: int) -> list[Written]:
    """A measure's figures, with those for the other kind of oven where they are a measure of their own beside it."""
    own = figures_of(measures[index])
    for near in index + 1, index - 1:
        if own and 0 <= near < len(measures) and measures[near].role == "oven":
            other = figures_of(measures[near])
            is_beside = abs(measures[near].step - measures[index].step) <= 1
            if is_beside and (_is_for_fan(other, own) or _is_for_fan(own, other)):
                return own + other
    return own


def _is_for_fan(fan: list[Written], plain: list[Written]) -> bool:
    """As in "Heat the oven to 200°C. With a fan, 180°C will do"."""
    if not fan or not plain or any(f.mode != "fan" for f in fan) or any(f.mode == "fan" for f in plain):
        return False
    return 0 < celsius_of(plain[0]) - celsius_of(fan[0]) <= _FAN_SAVING


def _changed(measures: Sequence[Measure], index: int, changes: Sequence[Change]) -> tuple[int | None, float]:
    """The last setting before a time that has no heat, and the degrees by which it has been changed since.

    With no such change the setting was ended in words that give no figure, as by "turn the oven down".
    """
    time, changes = measures[index], [change for change in changes if not change.conditional]
    settings = [n for n in range(index) if measures[n].role == "oven" and "alternative" not in measures[n].flags]
    if not settings:
        return None, 0.0
    last = settings[-1]
    if measures[last].level and last - 1 in settings and measures[last - 1].step == measures[last].step:
        last -= 1  # "220°C (a hot oven)"
    since, until = (measures[last].step, measures[last].char_end), (time.step, time.char_start)
    made = [change for change in changes if since <= (change.step, change.char_start) < until]
    made = made or [change for change in changes if _is_said_of(change, time)]
    return (last, sum(_amount(change, measures[last]) for change in made)) if made else (None, 0.0)


def _is_said_of(change: Change, time: Measure) -> bool:
    """As in "bake 30 minutes more, 20°C lower": there is no room between them for another verb and its object."""
    return change.step == time.step and 0 <= change.char_start - time.char_end <= 15


def _amount(change: Change, setting: Measure) -> float:
    """In Celsius. An amount with no scale is in that of the setting."""
    if change.unit or setting.unit not in SCALES:
        return change.celsius
    return change.amount / 1.8 if setting.unit == "fahrenheit" else change.amount
