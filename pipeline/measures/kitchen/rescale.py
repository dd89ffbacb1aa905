"""Rewrite the temperatures of a recipe's steps in one scale."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipeline.measures.kitchen.conversions import SCALES, celsius_of, converted, converted_amount, figures_of, in_scale
from pipeline.measures.kitchen.rewording import SIGNS, digits, reword, reword_whole
from pipeline.measures.recipe import Recipe
from pipeline.measures.selection import find_spans
from pipeline.measures.sentences import Sentence, Span
from pipeline.measures.types import Measure, Written
from pipeline.measures.written import written


class Rewrite(NamedTuple):
    step: int
    char_start: int
    char_end: int
    text: str  # what stands there instead


def rescale_steps(steps: Sequence[str], measures: Sequence[Measure], scale: str) -> list[str]:
    """`scale` is "celsius" or "fahrenheit"."""
    parts: list[list[str]] = [[] for _ in steps]
    done = [0] * len(steps)
    for step, start, end, text in rewrites(steps, measures, scale):
        parts[step] += steps[step][done[step] : start], text
        done[step] = end
    return ["".join(part) + step[end:] for part, step, end in zip(parts, steps, done, strict=True)]


def rewrites(steps: Sequence[str], measures: Sequence[Measure], scale: str) -> list[Rewrite]:
    """The edits that `rescale_steps` makes, in reading order and never overlapping."""
    if scale not in SCALES:
        raise ValueError(f"The scale must be 'celsius' or 'fahrenheit', not {scale!r}.")
    heats = {(m.step, at): m for m in measures if figures_of(m) for at in range(m.char_start, m.char_end)}
    unplaced = {(m.step, m.char_start): m for m in heats.values()}
    found = []
    # A row holds no place for each figure, and no change by an amount, so the grammar reads the steps again.
    recipe = Recipe(steps, None, None)
    custom = recipe.scale or recipe.language.scale  # an amount with no scale is in that of the figure before it
    for s, span in _figured_spans(recipe):
        start, end = recipe.place(s, span.start, span.end)
        measure = next((heats[s.step, at] for at in range(start, end) if (s.step, at) in heats), None)
        if measure:
            unplaced.pop((measure.step, measure.char_start), None)
            custom = measure.unit if measure.unit in SCALES else custom
            edit = _of_measure(s, span, measure, scale)
        else:
            edit = _of_amount(s, span, custom, scale) if span.is_amount else None
        if edit:
            found.append(Rewrite(s.step, *recipe.place(s, edit[0], edit[1]), edit[2]))
    found += filter(None, (_of_quote(measure, scale) for measure in unplaced.values()))
    return sorted(edit for edit in found if edit.text != steps[edit.step][edit.char_start : edit.char_end])


def oven_degrees(celsius: float, measures: Sequence[Measure], scale: str) -> float:
    """A stage's heat, or `oven_celsius`, as the rewritten steps give it."""
    for figures in (figures_of(measure) for measure in measures if measure.role == "oven"):
        for index, figure in enumerate(figures):
            if celsius_of(figure) == celsius:
                return _lower_end(in_scale(figures, index, "oven", scale))
    if scale == "celsius" and celsius % 5 == 0:
        return celsius
    return _lower_end(converted(Written(celsius, celsius, "celsius"), "oven", scale))


def _lower_end(figure: Written) -> float:
    return figure.value_max or 0 if figure.value_min is None else figure.value_min


def _figured_spans(recipe: Recipe) -> Iterator[tuple[Sentence, Span]]:
    for _, s in recipe.candidates():
        yield from ((s, span) for span in find_spans(s).spans if span.kind == "temperature" and span.figure)


def _of_measure(s: Sentence, span: Span, measure: Measure, scale: str) -> tuple[int, int, str] | None:
    own = figures_of(measure)[0]
    is_corrected = "corrected" in measure.flags
    if is_corrected and ((span.low, span.high) != (own.value_min, own.value_max) or span.unit not in (None, own.unit)):
        return reword_whole(s, span, in_scale([own], 0, measure.role, scale))
    return reword(s, span, written(s, span, span.unit or own.unit), measure.role, scale)


def _of_amount(s: Sentence, span: Span, custom: str, scale: str) -> tuple[int, int, str] | None:
    """As in "lower the oven by 25 degrees"."""
    if span.unit == scale and not span.restated:
        return None
    own = next((other for other in span.restated if other.unit == scale), None)
    ends = [own.low, own.high] if own else [span.low or span.high or 0, span.high or span.low or 0]
    if not own and (span.unit or custom) != scale:
        ends = [converted_amount(abs(end), scale) for end in ends]
    return reword_whole(s, span, Written(ends[0], ends[1], scale))


def _of_quote(measure: Measure, scale: str) -> Rewrite | None:
    """A measure that the grammar does not find unaided: a model or a correction pointed to it."""
    figures = figures_of(measure)
    if [figure.unit for figure in figures] == [scale] and "scale_inferred" not in measure.flags:
        return None
    new = in_scale(figures, 0, measure.role, scale)
    low, high = new.value_min, new.value_max
    bound = "≥ " if high is None else "≤ " if low is None else ""  # its words are in the text that goes
    ends = dict.fromkeys(digits(end) for end in (low, high) if end is not None)
    return Rewrite(measure.step, measure.char_start, measure.char_end, bound + " – ".join(ends) + SIGNS[scale])
