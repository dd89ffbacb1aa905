"""What `fill --grounded` may take from a text, and where it stands there."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from pipeline.tasks.keys import literal

Span = tuple[int, int]

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, kana and Han, where a word may end anywhere
_PIECE = re.compile(rf"\d+|[^\W\d{_UNSPACED}]+|\S")  # a value starts and ends at the edge of one of these
_MOST_PIECES = 16
_FIGURES = re.compile(r"[0-9]+(?:[.,][0-9]+)*")
# Each is a way to write a number, with the sign that groups its thousands. 1,200 fits both.
_NOTATIONS = [
    (re.compile(rf"([1-9][0-9]{{0,2}}([{group}][0-9]{{3}})+|[0-9]+)([{point}][0-9]+)?"), group)
    for group, point in (",.", ".,")
]


@lru_cache(1)  # each key of a record asks for the same one
def passages(text: str) -> str:
    """A pattern for every run of up to _MOST_PIECES pieces of the text."""
    pieces = list(_PIECE.finditer(text))
    onward = [literal(text[last.end() : piece.end()]) for last, piece in pairwise(pieces)]
    runs = []
    for first, piece in enumerate(pieces):
        rest = onward[first : first + _MOST_PIECES - 1]
        runs.append("(".join([literal(piece[0]), *rest]) + ")?" * len(rest))
    return "|".join(dict.fromkeys(runs))


def numbers(text: str) -> Iterator[tuple[str, Span]]:
    """Each reading of each number in the text, as JSON writes it."""
    for figures in _FIGURES.finditer(text):
        start, end = figures.span()
        readings = [figures[0].replace(group, "") for notation, group in _NOTATIONS if notation.fullmatch(figures[0])]
        for reading in dict.fromkeys(map(_plain, readings)):
            yield reading, (start, end)
            if re.search(r"(?<!\w)[-−]\Z", text[max(start - 2, 0) : start]):
                yield f"-{reading}", (start - 1, end)
        if not readings:  # a date, or a list
            for part in re.finditer("[0-9]+", figures[0]):
                yield _plain(part[0]), (start + part.start(), start + part.end())


def span_of(value: str | float, text: str) -> Span | None:
    """The first occurrence; for words, one that stands alone comes first."""
    if not isinstance(value, str):
        return next((span for reading, span in numbers(text) if float(reading) == value), None)
    match = re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text) or re.search(re.escape(value), text)
    return match.span() if match else None


def _plain(figures: str) -> str:
    return re.sub("^0+(?=[0-9])", "", figures.replace(",", "."))
