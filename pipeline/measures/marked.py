"""Read a span that a model marked. Every value still comes from the recipe's own characters."""

from collections.abc import Sequence
from dataclasses import replace

from pipeline.measures.amounts import read_amount
from pipeline.measures.durations import finish
from pipeline.measures.edges import whole_figure
from pipeline.measures.numbers import FIGURE_STARTS, Number, read_number
from pipeline.measures.recipe import Recipe
from pipeline.measures.selection import find_spans, to_measure
from pipeline.measures.sentences import Sentence, Span
from pipeline.measures.text import is_unspaced
from pipeline.measures.types import ROLES, Measure, Selection

_LONGEST = 120  # characters
_CONTEXT = 60  # characters on either side, which is more than any figure has
_FILLERS = 3  # unknown words allowed between a figure and its unit


def read_quote(
    steps: Sequence[str], step: int, start: int, end: int, role: str, selection: Selection
) -> Measure | None:
    """The measure of the role's kind that the quote holds or cuts into. None where there is none to read whole."""
    kind = next((kind for kind, roles in ROLES.items() if role in roles), None)
    if kind is None or not 0 <= step < len(steps) or not 0 <= start < end <= min(len(steps[step]), start + _LONGEST):
        return None
    offset = max(start - _CONTEXT, 0)
    recipe = Recipe([steps[step][offset : end + _CONTEXT]], None, selection.language, is_told=True)
    recipe.scale = _scale_of(selection)
    for index, place in enumerate(recipe.spans):
        first, last = recipe.origin(*place)
        if first < end - offset and start - offset < last:
            s = recipe.sentence(index)
            places = (recipe.place(s, i, i + 1) for i in range(s.size))
            quoted = [i for i, (a, b) in enumerate(places) if a < end - offset and start - offset < b]
            if quoted and (span := _read(s, quoted[0], quoted[-1] + 1, kind)):
                span.role = role
                m = to_measure(recipe, s, span, "model")
                flags = tuple(flag for flag in m.flags if flag != "alternative")
                return replace(
                    m, step=step, char_start=m.char_start + offset, char_end=m.char_end + offset, flags=flags
                )
    return None


def _scale_of(selection: Selection) -> str | None:
    """The scale of the recipe's other temperatures, where they agree."""
    scales = {p.measure.unit for p in selection.proposals if p.keep} & {"celsius", "fahrenheit"}
    return scales.pop() if len(scales) == 1 else None


def _read(s: Sentence, start: int, end: int, kind: str) -> Span | None:
    found = find_spans(s)
    touched = [span for span in found.spans if span.start < end and start < span.end]
    if own := [span for span in touched if span.kind == kind]:
        return max(own, key=lambda span: min(span.end, end) - max(span.start, start))
    floor = max((span.end for span in found.spans if span.end <= start), default=0)
    span = None if touched else _loose(s, start, end, kind, floor)
    if span is None or any(
        a < span.end and span.start < b and not span.start <= a < b <= span.end for a, b in found.unread
    ):
        return None
    return None if any(other.start < span.end and span.start < other.end for other in found.spans) else span


def _loose(s: Sentence, start: int, end: int, kind: str, floor: int) -> Span | None:
    """The grammar found nothing there, so the model's word counts for what the grammar asks of the company."""
    for i in (*range(start, end), *range(floor, start)[-1:]):
        first = read_number(s, i)
        if first is None and s.words[i][0] in FIGURE_STARTS:
            return None
        if first is None or (first.in_words and first.value == 1):
            continue
        at = max(s.skip("to", first.end), s.skip("or", first.end))
        last = (read_number(s, at) if at > first.end else None) or first
        if (first.value or 0) > (last.value or 0):
            return None
        span = Span(i, last.end, kind, first.value, last.value)
        read = _with_unit(s, span, last) if kind == "duration" else _with_degrees(s, span, end)
        if read is None or whole_figure(s, read, i, floor):
            return None
        return finish(s, read, floor) if kind == "duration" else read
    return _level(s, start, end) if kind == "temperature" else None


def _fillers(s: Sentence, start: int) -> range:
    """Where the unit of the figure that ends there may stand. Anything that may add to the figure ends the search."""
    end = start
    while end < start + (_FILLERS if s.language.is_listed else 1) and s.words[end][:1].isalpha():
        is_glued = s.touches(end) and not is_unspaced(s.words[end])  # "1O minutes"
        is_long = not s.language.is_listed and len(s.words[end]) > 2
        if is_glued or is_long or read_number(s, end) or s.starts("and", end) or s.starts("weight", end):
            break
        end += 1
    return range(start, end + 1)


def _with_unit(s: Sentence, span: Span, last: Number) -> Span | None:
    for at in _fillers(s, span.end):
        if unit := s.language.units.at(s.words, at):
            amount = read_amount(s, last._replace(end=at)) if at > span.end else None
            if amount is None or amount.end != unit[0]:
                return None
            low, high = (None if value is None else value * unit[1].size for value in (span.low, span.high))
            return Span(span.start, unit[0], "duration", low, high, unit[1].name)
    return None


def _with_degrees(s: Sentence, span: Span, end: int) -> Span | None:
    is_signed = s.words[span.start - 1] == "-" or s.follows("minus", span.start)
    if span.low is None or (span.high or 0) > 600 or (is_signed and span.low <= 60):
        return None
    for at in _fillers(s, span.end):
        scale = s.language.scales.at(s.words, s.skip("degrees", at))
        if s.starts("degrees", at) or (scale and len(s.words[at]) > 1):
            span.end, span.unit = scale or (s.skip("degrees", at), None)
            return span
    following = s.words[span.end]
    if s.starts("weight", span.end) or s.language.units.at(s.words, span.end) or following in ("%", "w"):
        return None
    is_open = (s.touches(span.end) or following[:1].isdigit()) and s.words[span.end + 1][:1].isdigit()
    return span if span.low >= 30 and end <= span.end + 2 and not is_open else None


def _level(s: Sentence, start: int, end: int) -> Span | None:
    for i in range(start, end):
        level = s.language.levels.at(s.words, i)
        if (
            level
            and level[1] != "hot"
            and not s.starts("not_heat", level[0])
            and (level[0] >= end or s.is_gap(level[0]))
        ):
            return Span(i, level[0], "temperature", level=level[1])
    return None
