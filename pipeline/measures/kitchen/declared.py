"""A record's own prep, cook or total time."""

import re
from datetime import timedelta
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from pipeline.measures.selection import select
from pipeline.measures.types import Measure

_LONGEST = 200  # characters; more is prose
_ISO = re.compile(r"P[\dT][\d.,YMWDTHS]*")
_CLOCK = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d))?(?: ?(?:H|HRS?|HOURS?))?")
_NUMBER = re.compile(r"[\d.,\s–-]+")


@lru_cache(maxsize=4096)  # a collection has few different values
def read_declared(text: str | None, language: str | None) -> float | None:
    """The seconds of `PT1H30M`, `1 hr 30 mins`, `1:30` or `90`. Of a range, its upper end. None where in doubt."""
    text = (text or "").strip()
    if not text or len(text) > _LONGEST:
        return None
    if _ISO.fullmatch(text.upper()):
        return _iso(text.upper())
    if clock := _CLOCK.fullmatch(text.upper()):
        return float(int(clock[1]) * 3600 + int(clock[2]) * 60 + int(clock[3] or 0))
    if text.startswith("-"):
        return None
    if _NUMBER.fullmatch(text):
        text += " min"
    found = _in_words(text, language)
    return _in_words(text, "en") if found is None else found  # sites fill the field in English, whatever their own


def _iso(text: str) -> float | None:
    if re.match(r"P(?:0+Y)?0*[1-9]\d*M", text):
        return None  # months, where a site has left out the T of its minutes
    try:
        return float(_durations().validate_python(text).total_seconds())
    except ValueError:
        return None


@cache
def _durations() -> Any:
    from pydantic import TypeAdapter  # slow to import, and many collections declare no times

    return TypeAdapter(timedelta)


def _in_words(text: str, language: str | None) -> float | None:
    """One time, or parts in falling units. "20 min, plus 1 hour to chill" does not say which of them is meant."""
    selection = select([text], None, language)
    times = [p.measure for p in selection.proposals if p.measure.kind == "duration" and p.measure.unit]
    rest = text
    for time in reversed(times):
        rest = rest[: time.char_start] + rest[time.char_end :]
    if not times or selection.unread or any(time.per for time in times) or any(map(str.isnumeric, rest)):
        return None
    if any(not _goes_on(text, first, second) for first, second in pairwise(times)):
        return None
    return sum(map(_seconds, times))


def _seconds(time: Measure) -> float:
    return time.seconds_max or time.seconds_min or 0.0


def _goes_on(text: str, first: Measure, second: Measure) -> bool:
    return first.unit != second.unit and not text[first.char_end : second.char_start].strip(" ,")
