"""Read a span that a model quoted. Every value still comes from the recipe's own characters."""

from collections.abc import Sequence
from dataclasses import replace

from pipeline.measures.durations import finish
from pipeline.measures.languages.wordlists import load
from pipeline.measures.numbers import read_number
from pipeline.measures.recipe import Recipe
from pipeline.measures.selection import find_spans, to_measure
from pipeline.measures.sentences import Sentence, Span
from pipeline.measures.text import fold
from pipeline.measures.types import ROLES, Measure, Selection

_LONGEST = 120  # characters
_FILLERS = 3  # unknown words allowed between a figure and its unit


def read_quote(
    steps: Sequence[str], step: int, start: int, end: int, role: str, selection: Selection
) -> Measure | None:
    """None where the quote holds no value of the role's kind."""
    kind = next((kind for kind, roles in ROLES.items() if role in roles), None)
    if kind is None or not 0 <= step < len(steps) or not 0 <= start < end <= min(len(steps[step]), start + _LONGEST):
        return None
    text = steps[step]
    if _cuts_a_token(text, start) or _cuts_a_token(text, end):
        return None
    for code in dict.fromkeys((selection.language, "en")):
        s = Sentence(step, start, text[start:end], fold(text[start:end]), load(code))
        spans = find_spans(s)[0]
        span = next((span for span in spans if span.kind == kind), None)
        if span is None and not spans:
            span = _loose_duration(s) if kind == "duration" else _loose_temperature(s)
        if span:
            span.role = role
            measure = to_measure(Recipe(steps, None, selection.language), s, span, "model")
            return replace(measure, flags=tuple(flag for flag in measure.flags if flag != "alternative"))
    return None


def _cuts_a_token(text: str, at: int) -> bool:
    """A quote of "5 minutes" is not in "15 minutes" or "1.5 minutes"."""
    before, after = text[max(at - 2, 0) : at].rjust(2), text[at : at + 2].ljust(2)
    in_word = before[1].isalpha() and after[0].isalpha() and before[1].isascii()
    in_figure = before[1].isdigit() and (after[0].isdigit() or (after[0] in ".,/" and after[1].isdigit()))
    return in_word or in_figure or (before[0].isdigit() and before[1] in ".,/" and after[0].isdigit())


def _figures(s: Sentence) -> Span | None:
    """The quote's first figure or range."""
    for i in range(s.size):
        if (first := read_number(s, i)) and not (first.in_words and first.value == 1):
            at = max(s.skip("to", first.end), s.skip("or", first.end))
            last = (read_number(s, at) if at > first.end else None) or first
            if (first.value or 0) <= (last.value or 0):
                return Span(i, last.end, "", first.value, last.value)
    return None


def _loose_duration(s: Sentence) -> Span | None:
    span = _figures(s)
    if span is None:
        return None
    for at in range(span.end, min(span.end + _FILLERS + 1, s.size)):
        if unit := s.language.units.at(s.words, at):
            low, high = (None if value is None else value * unit[1].size for value in (span.low, span.high))
            return finish(s, Span(span.start, unit[0], "duration", low, high, unit[1].name), 0)
        if s.words[at][0].isdigit():
            break
    return None


def _loose_temperature(s: Sentence) -> Span | None:
    span = _figures(s)
    if span and span.low is not None and (span.high or 0) <= 600:
        span.kind = "temperature"
        for at in range(span.end, min(span.end + _FILLERS + 1, s.size)):
            scale = s.language.scales.at(s.words, s.skip("degrees", at))
            if s.starts("degrees", at) or (scale and len(s.words[at]) > 1):
                span.end, span.unit = scale or (s.skip("degrees", at), None)
                return span
        return span if span.end == s.size and span.low >= 30 else None
    for i in range(s.size):
        level = s.language.levels.at(s.words, i)
        if level and level[1] != "hot" and not s.starts("not_heat", level[0]) and s.is_gap(level[0]):
            return Span(i, level[0], "temperature", level=level[1])
    return None
