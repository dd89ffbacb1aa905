"""Labels that are written into the text, as `[35 minutes|cook|35m|Roast|squash|until golden|200°C]`.

docs/training.md describes the format.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pipeline.errors import UsageError
from pipeline.measures.types import QUOTES, ROLES
from pipeline.tagging.head import LEVELS

KIND_OF = {role: kind for kind, roles in ROLES.items() for role in roles}
_MARK = re.compile(r"\[([^\[\]|]+\|[^\[\]]+)\]")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def read_marked(path: Path) -> Iterator[dict[str, Any]]:
    """Yield labelled recipes, shaped as in JSON Lines. The file's name starts with their language."""
    recipe: dict[str, Any] | None = None
    for number, line in enumerate([*path.read_text(encoding="utf-8-sig").splitlines(), ""], 1):
        if recipe and (not line.strip() or line.startswith("= ")):
            yield recipe
            recipe = None
        if not line.strip() or line.startswith("#"):
            continue
        blank = {"id": f"{path.stem}-{number}", "language": path.stem[:2], "directions": [], "measures": []}
        try:
            if line.startswith("= "):
                recipe = blank | {"title": line[2:].strip()}
            elif recipe:
                recipe = _with_step(recipe, line)
            else:
                yield _with_step(blank, line)
        except (KeyError, ValueError) as error:
            raise UsageError(f"{path}, line {number}: expected [text|role|value], but found {error}.") from None


def _with_step(recipe: dict[str, Any], line: str) -> dict[str, Any]:
    step, done, measures, timers = "", 0, list(recipe["measures"]), {}
    for mark in _MARK.finditer(line):
        text, role, value, *timer = mark[1].split("|")
        step += line[done : mark.start()]
        span = {"step": len(recipe["directions"]), "start": len(step), "end": len(step) + len(text), "text": text}
        timers[len(measures)] = timer
        measures.append(span | {"kind": KIND_OF[role], "role": role} | _value(value, KIND_OF[role]))
        step, done = step + text, mark.end()
    step += line[done:]
    if "|" in step:
        raise ValueError("an unfinished mark")
    for n, timer in timers.items():
        if timer:
            measures[n] |= _timer(timer, step, n, measures)
    return recipe | {"directions": [*recipe["directions"], step], "measures": measures}


def _timer(fields: list[str], step: str, n: int, measures: list[dict[str, Any]]) -> dict[str, Any]:
    if len(fields) not in (4, 5):
        raise ValueError("a timer without its action, food, sign and heat")
    time, words = measures[n], fields[3]
    heat = None
    if words not in ("-", "oven"):
        named = [i for i, m in enumerate(measures) if m["text"] == words and m["kind"] == "temperature"]
        if not named:
            raise ValueError(f"the heat {words!r}, which is no marked temperature so far")
        heat = min(
            named,
            key=lambda i: (
                time["step"] - measures[i]["step"],
                _gap(time, step, measures[i]["start"], measures[i]["end"]),
            ),
        )
    quotes = {
        name: None if quote == "-" else _find(quote, step, time) for name, quote in zip(QUOTES, fields, strict=False)
    }
    in_oven = words == "oven" or (heat is not None and measures[heat]["role"] == "oven")
    return quotes | {"heat": heat, "in_oven": in_oven, "flags": fields[4].split(",") if fields[4:] else []}


def _find(quote: str, step: str, time: dict[str, Any]) -> list[int]:
    """The nearest occurrence, as a whole word if there is one."""
    for pattern in (rf"(?<!\w){re.escape(quote)}(?!\w)", re.escape(quote)):
        if places := [match.span() for match in re.finditer(pattern, step)]:
            return list(min(places, key=lambda place: _gap(time, step, *place)))
    raise ValueError(f"the quote {quote!r}, which is not in its step")


def _gap(time: dict[str, Any], step: str, start: int, end: int) -> tuple[bool, int]:
    """What stands in a later sentence comes last."""
    in_later_sentence = re.search(r"[.!。] ?[^\W\da-z]", step[time["end"] : start + 1]) is not None
    return in_later_sentence, max(start - time["end"], time["start"] - end)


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
