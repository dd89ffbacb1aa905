"""What a user would write to turn another library's numbers and units into a recipe's measures."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pipeline.tuning.scoring import Found

_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400}
_SECONDS |= {"week": 7 * 86400, "month": 30 * 86400, "year": 365 * 86400}
_TO = r"\s*(?:[-–—]|to|or|and up to|or up to|à|a|ou|o|bis|tot|till|til)\s*"
_LOW_END = re.compile(rf"(\d+(?:[.,]\d+)?)(?:\s(\d)/([1-9]))?{_TO}$")
_WHOLE = re.compile(r"(\d+) ?$")
_NUMERATOR = re.compile(r"\b(\d)/$")
_RESTATED = re.compile(r"\.?\s*(?:[(/,]|or)?\s*(?:about|fan)?\s*")
_AT_LEAST = re.compile(r"(?:at least|minimum of|above) $", re.IGNORECASE)
_AT_MOST = re.compile(r"(?:up to|no (?:more|longer) than|below) $", re.IGNORECASE)


@dataclass(frozen=True)
class _Figure:
    start: int
    end: int
    name: str  # "seconds" or "celsius"
    low: float | None
    high: float | None


def measures(steps: Sequence[str], hits: Sequence[Sequence[Sequence[Any]]], language: str) -> list[Found]:
    """`hits` has a list of [start, end, low, high, unit] for each step."""
    found: list[Found] = []
    for number, (step, in_step) in enumerate(zip(steps, hits, strict=True)):
        figures: list[_Figure] = []
        for figure in _figures(step, in_step, language):
            joined = figures and _joined(step, figures[-1], figure)
            figures = [*figures[:-1], joined] if joined else [*figures, figure]
        for figure in figures:
            before = step[: figure.start]
            exact = figure.low == figure.high
            found.append(
                {"step": number, "char_start": figure.start, "char_end": figure.end, "role": None, "level": None}
                | {"kind": "duration" if figure.name == "seconds" else "temperature"}
                | {f"{figure.name}_min": None if exact and _AT_MOST.search(before) else figure.low}
                | {f"{figure.name}_max": None if _AT_LEAST.search(before) and exact else figure.high}
            )
    return found


def _figures(step: str, hits: Sequence[Sequence[Any]], language: str) -> Iterator[_Figure]:
    """Times and temperatures in our units, with any figure that the library left behind in front of them."""
    for start, end, low, high, unit in sorted(hits, key=lambda hit: hit[0]):
        if low is None:
            yield _Figure(start, end, "seconds", None, None)
            continue
        if low == high > 0 and unit in _SECONDS and (over := _NUMERATOR.search(step, 0, start)):  # 1/2 hour
            start, low, high = over.start(), int(over[1]) / low, int(over[1]) / low
        if 0 < low == high < 1 and (whole := _WHOLE.search(step, 0, start)):  # 1½ hours
            start, low, high = whole.start(), low + int(whole[1]), high + int(whole[1])
        if first := _LOW_END.search(step, 0, start):  # 10 to 15 minutes
            value = float(first[1].replace(",", ".")) + int(first[2] or 0) / int(first[3] or 1)
            if value < low:
                start, low = first.start(), value
        if unit == "degree":
            is_fahrenheit = language == "en" and (high > 250 or re.search(r"(?<![A-Za-z])F\b", step))
            unit = "fahrenheit" if is_fahrenheit else "celsius"
        if unit in _SECONDS:
            yield _Figure(start, end, "seconds", low * _SECONDS[unit], high * _SECONDS[unit])
        elif unit == "celsius":
            yield _Figure(start, end, "celsius", low, high)
        elif unit == "fahrenheit":
            yield _Figure(start, end, "celsius", (low - 32) / 1.8, (high - 32) / 1.8)


def _joined(step: str, first: _Figure, second: _Figure) -> _Figure | None:
    if first.name != second.name or first.low is None or first.high is None or second.high is None:
        return None
    between, both = step[first.end : second.start], replace(first, end=second.end)
    if first.name == "celsius" and _RESTATED.fullmatch(between):  # 350°F (175°C)
        return both
    if re.fullmatch(_TO, between) and first.high < second.high:  # 45 minutes to 1 hour
        return replace(both, high=second.high)
    if first.name == "seconds" and between.strip() in ("", "and", ",") and second.high < first.high:  # 1 hour 5 minutes
        low = first.low + second.high if first.low == first.high else first.low
        return replace(both, low=low, high=first.high + second.high)
    return None
