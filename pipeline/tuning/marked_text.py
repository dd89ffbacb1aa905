"""Our training sentences: one step a line, each measure written as [text|role|value].

A value is a level (medium-high), a figure (10m, 1.5h, 350F, 180C), a range (10m..15m), a bound (2h.., ..3d),
or ? where the text gives no number. Time units are s, m, h and d.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pipeline.errors import UsageError
from pipeline.measures.types import ROLES

LEVELS = ("low", "medium-low", "medium", "medium-high", "high", "boil", "simmer", "room")
_MARK = re.compile(r"\[([^\[\]|]+)\|([^\[\]|]+)\|([^\[\]|]+)\]")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def read_markup(path: Path) -> Iterator[dict[str, Any]]:
    """Yield each line as a labelled recipe of one step. The file's name starts with its language."""
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if not line.strip() or line.startswith("#"):
            continue
        try:
            step, measures = _parse(line)
        except (KeyError, ValueError) as error:
            raise UsageError(f"{path}, line {number}: expected [text|role|value], but found {error}.") from None
        yield {"id": f"{path.stem}-{number}", "language": path.stem[:2], "directions": [step], "measures": measures}


def _parse(line: str) -> tuple[str, list[dict[str, Any]]]:
    step, done, measures = "", 0, []
    for mark in _MARK.finditer(line):
        text, role, value = mark.groups()
        step += line[done : mark.start()]
        kind = {r: kind for kind, roles in ROLES.items() for r in roles}[role]
        span = {"step": 0, "start": len(step), "end": len(step) + len(text), "text": text}
        measures.append(span | {"kind": kind, "role": role} | _value(value, kind))
        step, done = step + text, mark.end()
    step += line[done:]
    if "|" in step:
        raise ValueError("an unfinished mark")
    return step, measures


def _value(value: str, kind: str) -> dict[str, Any]:
    if value == "?" or value in LEVELS:
        return {"low": None, "high": None, "level": None if value == "?" else value}
    low, high = value.split("..") if ".." in value else (value, value)
    return {"low": _figure(low, kind), "high": _figure(high, kind), "level": None}


def _figure(text: str, kind: str) -> float | None:
    if not text:
        return None
    number, unit = float(text[:-1]), text[-1]
    if kind == "duration":
        return number * _SECONDS[unit]
    return {"C": number, "F": round((number - 32) / 1.8, 1)}[unit]
