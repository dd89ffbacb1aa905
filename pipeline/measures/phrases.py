"""The notation of the word lists, and longest-match look-up of their phrases."""

import re
from collections.abc import Iterator, Mapping
from typing import Generic, TypeVar

from pipeline.measures.text import fold, tokenize

T = TypeVar("T")
Phrase = tuple[str, ...]
_CHOICE = re.compile(r"\(([^()]*)\)")


def expand(entries: str) -> Iterator[str]:
    """Spell out a comma-separated list: "bak(e|ing), roast" is bake, baking and roast."""
    pending = fold(entries).split(",")
    while pending:
        entry = pending.pop()
        if choice := _CHOICE.search(entry):
            pending += [entry[: choice.start()] + option + entry[choice.end() :] for option in choice[1].split("|")]
        elif entry.strip():
            yield entry.strip()


def to_phrase(entry: str) -> Phrase:
    return (entry,) if entry.isalpha() else tuple(tokenize(entry)[0])


class Phrases(Generic[T]):
    """Phrases with a value each, found by their first or their last word."""

    def __init__(self, values: Mapping[Phrase, T]) -> None:
        self.values = values
        self.by_first: dict[str, list[int]] = {}
        self.by_last: dict[str, list[int]] = {}
        for phrase in sorted(values, key=len, reverse=True):
            for sizes in self.by_first.setdefault(phrase[0], []), self.by_last.setdefault(phrase[-1], []):
                if len(phrase) not in sizes:
                    sizes.append(len(phrase))

    def at(self, words: Phrase, i: int) -> tuple[int, T] | None:
        """The end and the value of the longest phrase that starts at token i."""
        for size in self.by_first.get(words[i], ()):
            phrase = words[i : i + size]
            if phrase in self.values:
                return i + size, self.values[phrase]
        return None

    def before(self, words: Phrase, i: int) -> tuple[int, T] | None:
        """The start and the value of the longest phrase that ends just before token i."""
        for size in self.by_last.get(words[i - 1], ()):
            if size <= i and (phrase := words[i - size : i]) in self.values:
                return i - size, self.values[phrase]
        return None
