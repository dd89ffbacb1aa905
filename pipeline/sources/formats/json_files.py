"""JSON documents and JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import TextIO

from pipeline.records import ReadOptions
from pipeline.sources import limits
from pipeline.sources.charsets import lines_of
from pipeline.sources.documents import is_other_node, recipes_in, why_not, without_stubs
from pipeline.sources.entries import Entry, NotRecipes, Unreadable
from pipeline.sources.fields import layout_of
from pipeline.sources.formats.json_cursor import Cursor, parse, syntax_error

_START = re.compile(r'\s*(?:(?:\[\s*)?\{\s*["}]|\[\s*"[^"\n]*"\s*[,\]])')


def looks_like_json(head: str) -> bool:
    return _START.match(head) is not None


def looks_like_lines(head: str, claimed: bool) -> bool:
    """Whether there is one value a line. `claimed` says that the file's name promises it."""
    lines = [line.rstrip() for line in head.lstrip().split("\n", 50)[:50] if line.strip()]
    objects = sum(line.startswith("{") and line.endswith("}") for line in lines)
    first = lines[0] if lines else ""
    if first.startswith("[") and not (first.endswith("]") and len(lines) > 1):
        return claimed and first != "[" and not looks_like_json(head)
    if objects > 1 and 2 * objects >= len(lines):
        return True
    return (claimed and first != "{") or (objects > 0 and len(lines) == 2 and lines[1].startswith("{"))


def read_lines(text: TextIO, options: ReadOptions) -> Iterator[Entry]:
    for number, line in lines_of(text):
        if line is None:
            yield Entry(error=f"line {number}: {limits.record_too_large()}")
        elif line.strip(" \t\r\n\xa0\ufeff\x1a"):
            yield from _read_line(line, number, options)


def _read_line(line: str, number: int, options: ReadOptions) -> list[Entry]:
    try:
        value = parse(line.rstrip().removesuffix(","))
    except json.JSONDecodeError as error:
        return [Entry(error=syntax_error(error, number, error.colno))]
    except Unreadable as problem:
        return [Entry(error=f"line {number}: {problem}")]
    entries = [] if isinstance(value, list) and not is_other_node(value) else recipes_in(value, options)
    return [entry.at(f"line {number}") for entry in entries or [why_not(value, options)]]


def read_small(text: str, options: ReadOptions) -> list[Entry]:
    """The usual file, in one parse: an object with a good recipe. Empty for any other, which needs a closer look."""
    try:
        entries = recipes_in(parse(text), options)
    except (json.JSONDecodeError, Unreadable):
        return []
    return [] if any(entry.error for entry in entries) else entries


def read_document(text: TextIO, options: ReadOptions) -> Iterator[Entry]:
    """One value, or several in a row. An array is streamed."""
    return without_stubs(_values(Cursor(text), options))


def _values(cursor: Cursor, options: ReadOptions) -> Iterator[Entry]:
    found = False
    foreign: NotRecipes | None = None
    while cursor.peek():
        try:
            for entry in _top_value(cursor, options, is_first=not (found or foreign)):
                found = True
                yield entry
        except NotRecipes as problem:
            foreign = problem
            if cursor.peek() not in ("", "{", "["):
                raise Unreadable(f"line {cursor.line}: not valid JSON (unexpected text after the value)") from None
        cursor.take(",")
    if not found and foreign:
        raise foreign


def _top_value(cursor: Cursor, options: ReadOptions, is_first: bool) -> Iterator[Entry]:
    opening, place = cursor.peek(), f"line {cursor.line}"
    if opening == "[":
        yield from _array(cursor, options)
        return
    try:
        value = cursor.value()
    except Unreadable as problem:
        if opening != "{":
            raise
        if is_first:
            yield from _envelope(cursor, options, problem)
        else:
            yield Entry(error=str(problem))
            cursor.skip()
        return
    if entries := recipes_in(value, options):
        yield from (entry.at(place) for entry in entries)
    elif not is_first or (cursor.peek() == "{" and not is_other_node(value)):
        yield why_not(value, options).at(place)
    elif isinstance(value, dict) and value:
        raise NotRecipes("JSON that is not a recipe", str(why_not(value, options).error))
    else:
        raise Unreadable(why_not(value, options).at(place).error)


def _array(cursor: Cursor, options: ReadOptions) -> Iterator[Entry]:
    """Strays become error rows only once a recipe shows that this is an array of recipes."""
    cursor.take("[")
    waiting: list[Entry] = []
    broken: str | None = None
    found = False
    while not cursor.take("]"):
        if cursor.peek() in ("", "}"):
            ending = f"line {cursor.line}: not valid JSON (the list has no closing bracket; is the file cut off?)"
            raise Unreadable(ending if found else broken or ending)
        place = f"line {cursor.line}"
        try:
            value = cursor.value()
        except Unreadable as problem:
            broken = broken or str(problem)
            waiting.append(Entry(error=str(problem)))
            cursor.skip()
            if not cursor.peek():
                raise Unreadable(str(problem) if found else broken) from None
        else:
            entries = recipes_in(value, options)
            found = found or bool(entries)
            if entries or not is_other_node(value):
                waiting += [entry.at(place) for entry in entries or [why_not(value, options)]]
        if found:
            yield from waiting
            waiting.clear()
        elif len(waiting) > limits.STRAY_ELEMENTS:
            raise Unreadable(f"no recipe among the first {limits.STRAY_ELEMENTS:,} elements; {waiting[0].error}")
        cursor.take(",")
    if not found and broken:
        raise Unreadable(broken)
    if not found:
        raise NotRecipes("a JSON list with no recipe", str(waiting[0].error) if waiting else "")


def _envelope(cursor: Cursor, options: ReadOptions, problem: Unreadable) -> Iterator[Entry]:
    """Reads an object that failed as a whole member by member: it may be a large `{"recipes": [...]}`."""
    found = False
    cursor.take("{")
    try:
        while not cursor.take("}"):
            key = cursor.value()
            if not cursor.take(":"):
                raise Unreadable(f"line {cursor.line}: not valid JSON (expecting ':')")
            if not found and _is_recipe_field(key, options):
                raise problem  # the object is itself a recipe
            for entry in _member(cursor, options):
                found = True
                yield entry
            cursor.take(",")
    except Unreadable:
        if found:
            raise
    if not found:
        raise problem


def _is_recipe_field(key: object, options: ReadOptions) -> bool:
    layout = layout_of([str(key)], options)
    return layout.has_content or bool(layout.ingredients)


def _member(cursor: Cursor, options: ReadOptions) -> Iterator[Entry]:
    place = f"line {cursor.line}"
    if cursor.peek() == "[":
        try:
            yield from _array(cursor, options)
        except NotRecipes:
            return
    elif isinstance(value := cursor.value(), dict):
        yield from (entry.at(place) for entry in recipes_in(value, options))
