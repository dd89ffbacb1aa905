"""What a model may quote from a text, and where it stands there."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from pipeline.tasks.keys import literal

Span = tuple[int, int]

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, kana and Han, where a word may end anywhere
_PIECE = re.compile(rf"\d+|[^\W\d{_UNSPACED}]+|\S")  # a value starts and ends at the edge of one of these
_MOST_PIECES = 16
_DEEPEST = 64  # a pattern's groups cannot be nested without end

Run = tuple[int, list[int]]  # where passages start, and each place where one may end


@lru_cache(1)  # each question about a text asks for the same one
def passages(text: str) -> str:
    """A pattern for every run of up to _MOST_PIECES pieces of the text."""
    found = pieces(text)
    return pattern_of(text, runs(found, [start for start, _ in found], _MOST_PIECES))


def pieces(text: str) -> list[Span]:
    return [piece.span() for piece in _PIECE.finditer(text)]


def starts(text: str, found: Sequence[Span], taken: Sequence[str]) -> list[int]:
    """Where a value may start: at any piece, but not within what is already taken."""
    places = (re.finditer(rf"{re.escape(words)}(?![a-z]{{3}})", text, re.IGNORECASE) for words in taken)
    barred = {at for matches in places for match in matches for at in range(*match.span())}
    return [start for start, _ in found if start not in barred]


def beginning(text: str, among: Sequence[int], token: str) -> list[int]:
    """The starts at which the text goes on as a string's first token does, in whatever case."""
    if token.startswith("\ufffd"):  # some bytes of a character
        return [start for start in among if not text[start].isascii()]
    wanted = token.rstrip("\ufffd").lower()
    if not any(map(str.isalnum, wanted)) and (not wanted.strip() or wanted[0] in '",.\\'):
        return []
    return [start for start in among if text[start : start + len(wanted)].lower() == wanted]


def runs(found: Sequence[Span], among: Iterable[int], length: int) -> list[Run]:
    """Of up to `length` pieces, from each of those starts."""
    wanted = set(among)
    return [(start, [end for _, end in found[n : n + length]]) for n, (start, _) in enumerate(found) if start in wanted]


def pattern_of(text: str, found: Sequence[Run]) -> str:
    def nested(edges: list[int]) -> str:
        return "(".join(literal(text[last:end]) for last, end in pairwise(edges)) + ")?" * (len(edges) - 2)

    parts = (nested([start, *ends[n : n + _DEEPEST]]) for start, ends in found for n in range(0, len(ends), _DEEPEST))
    return "|".join(dict.fromkeys(parts))


def span_of(words: str, text: str) -> Span | None:
    """The first occurrence; one that stands alone comes first."""
    match = re.search(rf"(?<!\w){re.escape(words)}(?!\w)", text) or re.search(re.escape(words), text)
    return match.span() if match else None
