"""A recipe's oven temperature, and its time by role."""

from collections.abc import Sequence

from pipeline.measures.types import Measure

_BY_WEIGHT = ("pound", "kilogram", "other")


def totals(measures: Sequence[Measure]) -> dict[str, float | None]:
    """A minimum adds what is known. A maximum is None if any term is open, vague or per weight."""
    ovens = (m.celsius_max if m.celsius_min is None else m.celsius_min for m in measures if m.role == "oven")
    result = {"oven_celsius": next((celsius for celsius in ovens if celsius is not None), None)}
    for role in "cook", "prep", "wait":
        terms = [(m, 2 if m.per == "side" else 1) for m in measures if m.role == role and "alternative" not in m.flags]
        lows = [m.seconds_min * times for m, times in terms if m.seconds_min is not None]
        highs = [m.seconds_max * times for m, times in terms if m.seconds_max is not None and m.per not in _BY_WEIGHT]
        result[f"{role}_seconds_min"] = float(sum(lows)) if lows else None
        result[f"{role}_seconds_max"] = float(sum(highs)) if highs and len(highs) == len(terms) else None
    return result
