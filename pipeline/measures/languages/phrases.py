"""The notation of the word lists, and longest-match look-up of their phrases."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, Generic, TypeVar

from pipeline.measures.mending import without_optional
from pipeline.measures.text import fold, tokenize

T = TypeVar("T")
Phrase = tuple[str, ...]
_CHOICE = re.compile(r"\(([^()]*)\)")


def expand(entries: str, accents: bool = False) -> Iterator[str]:
    """Spell out a comma-separated list: "bak(e|ing), roast" is bake, baking and roast."""
    pending = fold(entries if entries.isascii() else without_optional(entries), accents).split(",")
    while pending:
        entry = pending.pop()
        if choice := _CHOICE.search(entry):
            pending += [entry[: choice.start()] + option + entry[choice.end() :] for option in choice[1].split("|")]
        elif entry.strip():
            yield entry.strip()


def to_phrase(entry: str) -> Phrase:
    """A stem keeps its star, which tells it from a whole word that is spelt the same."""
    if "*" in entry:
        return tuple(token for word in entry.split() for token in ((word,) if word[-1] == "*" else to_phrase(word)))
    return (entry,) if entry.isascii() and entry.isalpha() else tuple(tokenize(entry)[0])


class Phrases(Generic[T]):
    """Phrases with a value each, in two tries of words: one from the first word and one from the last."""

    def __init__(self, values: Mapping[Phrase, T]) -> None:
        self.values = values
        self.by_first: dict[Any, Any] = {}
        self.by_last: dict[Any, Any] = {}
        for phrase, value in values.items():
            for node, words in (self.by_first, phrase), (self.by_last, phrase[::-1]):
                for word in words:
                    node = node.setdefault(word, {})
                node[None] = value

    def at(self, words: Phrase, i: int) -> tuple[int, T] | None:
        """The end and the value of the longest phrase that starts at token i."""
        node, found = self.by_first.get(words[i]), None
        while node:
            i += 1
            if None in node:
                found = i, node[None]
            node = node.get(words[i])
        return found

    def before(self, words: Phrase, i: int) -> tuple[int, T] | None:
        """The start and the value of the longest phrase that ends just before token i."""
        node, found = self.by_last.get(words[i - 1]), None
        while node:
            i -= 1
            if None in node:
                found = i, node[None]
            node = node.get(words[i - 1])
        return found
