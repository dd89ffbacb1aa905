"""What a recipe says of its oven and its nights without stating a measure."""

import re
from collections.abc import Iterator, Sequence

from pipeline.measures.languages.wordlists import load
from pipeline.measures.mending import Mended
from pipeline.measures.recipe import Recipe
from pipeline.measures.selection import find_spans
from pipeline.measures.sentences import Sentence, Span
from pipeline.measures.text import fold
from pipeline.measures.types import Change, Place

_DIGIT = re.compile(r"\d")
_REACH = 12  # tokens between an amount and the word for its direction


def oven_changes(steps: Sequence[str], language: str | None) -> list[Change]:
    """Each "lower the oven by 40°C". `language` is the one that `select` told."""
    changes = []
    for recipe, s in _sentences(steps, language, ("lower", "raise"), with_degrees=True):
        for span in find_spans(s).spans:
            if span.is_amount and span.low and (sign := _direction(s, span)) and _is_of_oven(s, span):
                restated = next((other.low for other in span.restated if other.unit == "celsius"), None)
                scale = span.unit or recipe.scale or s.language.scale
                celsius = restated or (round(span.low / 1.8, 1) if scale == "fahrenheit" else span.low)
                place = recipe.place(s, span.start, span.end)
                changes.append(
                    Change(s.step, *place, sign * abs(celsius), sign * abs(span.low), span.unit, _is_advice(s, span))
                )
    return changes


def nights(steps: Sequence[str], language: str | None) -> list[Place]:
    """Each "the night before" and "next morning". "Overnight" is a measure, and is not among them."""
    places = []
    for recipe, s in _sentences(steps, language, ("night",)):
        done = 0
        for i in range(s.size):
            if i >= done and (done := s.skip("night", i)) > i and not _is_aside(s, i):
                places.append(Place(s.step, *recipe.place(s, i, done)))
    return places


def _sentences(
    steps: Sequence[str], code: str | None, keys: tuple[str, ...], with_degrees: bool = False
) -> Iterator[tuple[Recipe, Sentence]]:
    """The sentences that may hold a phrase of those lists. Most recipes have none, and cost one search."""
    language = load(code)
    words = language.key_words(keys)

    def has_words(text: str) -> bool:
        return (not with_degrees or _DIGIT.search(text) is not None) and words.search(fold(text)) is not None

    def may_hold(mended: str) -> bool:
        if not has_words(mended):
            return False
        folded = fold(mended)
        has_phrase = any(all(map(folded.__contains__, phrase)) for phrase in language.plain_phrases(keys))
        return has_phrase and (not with_degrees or language.degree_marks.search(folded) is not None)

    if not any(map(has_words, steps)) or not any(may_hold(Mended(step).text) for step in steps):
        return
    recipe = Recipe(steps, None, code, is_told=True)
    for index, (step, start, end) in enumerate(recipe.spans):
        if may_hold(recipe.steps[step][start:end]):
            yield recipe, recipe.sentence(index)


def _direction(s: Sentence, span: Span) -> int:
    """The word nearest to the amount decides: "turn up the fan and lower the heat by 20°C"."""
    around = range(max(span.start - _REACH, 0), min(span.end + _REACH, s.size))
    for at in sorted(around, key=lambda at: span.start - at if at < span.start else at - span.end + 1):
        if s.starts("lower", at) or s.starts("raise", at):
            return -1 if s.starts("lower", at) else 1
    return 0


def _is_advice(s: Sentence, span: Span) -> bool:
    around = range(max(span.start - 30, 0), min(span.end + 8, s.size))
    return any(s.starts("fan", at) or s.starts("if", at) for at in around)


def _is_of_oven(s: Sentence, span: Span) -> bool:
    return s.near("oven", span, _REACH, 4) or not any(s.near(tag, span, 6, 2) for tag in ("oil", "core", "probe"))


def _is_aside(s: Sentence, i: int) -> bool:
    """As in "it can be made the day before" and "leftovers keep until the next day"."""
    tags = frozenset().union(*s.cues_before(i, 12), *s.cues_after(i, 4))
    return "can" in tags or ("store" in tags and "keep" not in tags and "wait" not in tags)
