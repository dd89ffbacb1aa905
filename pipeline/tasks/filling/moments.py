"""The dates and times of day that a text writes out. No part of one is guessed."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time
from functools import cache
from typing import Any, NamedTuple

from pipeline.tasks.grounding import Span

_LANGUAGES = "en de fr es it pt nl sv da nb ru uk pl cs hu fi tr id ar hi"
_DAY, _YEAR, _WORD = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|\.)?", r"(?P<year>[12]\d{3})", r"(?P<word>[^\s\d.,]{3,12})\.?"
_DATES = [
    re.compile(rf"(?<![\d/]){form}(?!\d)", re.IGNORECASE)
    for form in (
        rf"{_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)[日일]?",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/]{_YEAR}",
        rf"{_DAY}[ -]?(?:of |de )?{_WORD},?[ -](?:del? |of )?{_YEAR}",
        rf"\b{_WORD} (?:the )?{_DAY},? {_YEAR}",
        rf"{_YEAR}\.? {_WORD} {_DAY}",
    )
]
CLOCK = re.compile(
    r"(?<![\d:.])(?P<hour>\d\d?)(?:"
    r"(?:[:.](?P<minute>\d\d)(?::(?P<second>\d\d))?)? ?(?:(?P<half>[ap])\.?m\b|uhr\b)"
    r"|[:h](?P<minute24>\d\d)(?::(?P<second24>\d\d))?(?!\d)"
    r")|\b(?P<noon>noon|midday)\b|\b(?P<midnight>midnight)\b",
    re.IGNORECASE,
)
_LATE = re.compile(r" (?:in the (?:afternoon|evening)|this (?:afternoon|evening)|tonight)", re.IGNORECASE)
_NEAR = 16  # characters between a date and its time


class Moment(NamedTuple):
    value: Any  # None where the text allows two
    span: Span


def read_moment(kind: str, text: str, quote: Span) -> Moment | None:
    """The date, time or datetime that the quote touches."""
    found = {"date": dates, "time": times, "datetime": _datetimes}[kind](text)
    return next((moment for moment in found if moment.span[0] < quote[1] and quote[0] < moment.span[1]), None)


def dates(text: str, in_words: bool = True) -> Iterator[Moment]:
    for form in _DATES if in_words else _DATES[:3]:
        for match in form.finditer(text):
            part = match.groupdict()
            orders: list[tuple[str | int, str]]
            if "word" in part:
                orders = [(month, part["day"]) for month in _months().get(part["word"].lower(), ())]
            elif "month" in part:
                orders = [(part["month"], part["day"])]
            else:
                orders = [(part["first"], part["second"]), (part["second"], part["first"])]
            if days := {day for order in orders if (day := _made(date, part["year"], *order))}:
                yield Moment(days.pop() if len(days) == 1 else None, match.span())


def times(text: str) -> Iterator[Moment]:
    for match in CLOCK.finditer(text):
        hour, half = int(match["hour"] or 12 * bool(match["noon"])), (match["half"] or "").lower()
        if hour <= 12 and (half or _LATE.match(text, match.end())):
            hour = hour % 12 + 12 * (half != "a")
        clock = _made(time, hour, match["minute"] or match["minute24"] or 0, match["second"] or match["second24"] or 0)
        if clock is not None:
            yield Moment(clock, match.span())


def _datetimes(text: str) -> Iterator[Moment]:
    clocks = list(times(text))
    for day, (start, end) in dates(text):
        gaps = [(max(clock.span[0] - end, start - clock.span[1]), n) for n, clock in enumerate(clocks)]
        if gaps and min(gaps)[0] <= _NEAR:
            clock, (first, last) = clocks[min(gaps)[1]]
            yield Moment(day and datetime.combine(day, clock), (min(start, first), max(end, last)))


def _made(kind: type, *parts: str | int) -> Any:
    try:
        return kind(*map(int, parts))
    except ValueError:
        return None


@cache
def _months() -> dict[str, set[int]]:
    from babel.dates import get_month_names

    months: dict[str, set[int]] = {"sept": {9}}
    for language in _LANGUAGES.split():
        for width, context in (("wide", "format"), ("wide", "stand-alone"), ("abbreviated", "format")):
            for month, name in get_month_names(width, context, language).items():  # type: ignore[arg-type]
                months.setdefault(name.lower().rstrip("."), set()).add(month)
    return months
