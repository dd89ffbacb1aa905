"""A recipe as the rules see it: its language, its sentences, and what the others say about one of them."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from pipeline.measures.languages.detection import detect, detect_sentence
from pipeline.measures.languages.wordlists import Language, Tags, load
from pipeline.measures.mending import Mended
from pipeline.measures.sentences import Sentence, split
from pipeline.measures.text import fold, letters, plain_words

# It opens with one character class, which lets the search skip ahead.
_FIGURE = re.compile(
    r"[0-9½¼¾°℃℉](?:(?<=[°℃℉])|[0-9](?:[0-9,)]|\.?$| or| unt|o\b)|['\"]|:[0-9]| ?[?\ufffd]| ?[cfhjmstu](?![a-z]))"
)
_SCALE = re.compile(r"(?:°|degrees?|[0-9][0-9]) ?([cf])(?:\b|elsius|ahrenheit)")
_LOOK_BACK = 8  # sentences


def _has_level(words: list[str], language: Language) -> bool:
    """Most sentences with "medium" in them speak of a bowl."""
    if language.level_words.isdisjoint(words):
        return False
    levels, on = language.level_words, language.grammar["on"].by_last
    if not language.level_nouns.isdisjoint(words):
        return True
    verbs = language.grammar["cook_verb"].by_last
    return any(b in on or b in levels or b in verbs for b, word in pairwise(words) if word in levels)


class Recipe:
    def __init__(self, steps: Sequence[str], title: str | None, declared: str | None, is_told: bool = False) -> None:
        """`is_told`: the declared language is what an earlier reading found."""
        self.given, self._mended = steps, [Mended(step) for step in steps]
        self.steps = steps = [mended.text for mended in self._mended]
        self._title, self._declared = title or "", (declared or "").lower()
        self._folded = [fold(step) for step in steps]
        self._letters = list(map(letters, self._folded))
        self._word_list = " ".join(self._letters).split()
        self._words = set(self._word_list)
        self.code, self._others = (declared, []) if is_told else detect(steps, self._words, declared)
        self.language = load(self.code)
        self.names_speed = not self._words.isdisjoint(self.language.gears)
        self.spans = [(n, *span) for n, step in enumerate(steps) for span in split(step, self.language)]
        self._sentences: dict[int, Sentence] = {}

    def origin(self, step: int, start: int, end: int) -> tuple[int, int]:
        """Those offsets in the step as it was given."""
        return (start, end) if self.steps[step] is self.given[step] else self._mended[step].origin(start, end)

    def place(self, s: Sentence, start: int, end: int) -> tuple[int, int]:
        """Where those tokens stand in the step as it was given."""
        return self.origin(s.step, s.start + s.edges[2 * start], s.start + s.edges[2 * end - 1])

    def _language_of(self, words: list[str]) -> Language:
        return (
            load(detect_sentence(set(words), self.code, self._others)) if self.code and self._others else self.language
        )

    def sentence(self, index: int, language: Language | None = None) -> Sentence:
        if index not in self._sentences:
            step, start, end = self.spans[index]
            folded = self._folded[step][start:end]
            language = language or self._language_of(plain_words(folded) if self._others else [])
            self._sentences[index] = Sentence(step, start, self.steps[step][start:end], folded, language)
        return self._sentences[index]

    def candidates(self) -> Iterator[tuple[int, Sentence]]:
        """The sentences that may hold a measure. The rest are tokenized only if a role needs them."""
        language, is_mixed = self.language, bool(self._others)
        for index, (step, start, end) in enumerate(self.spans):
            folded, spaced = self._folded[step], self._letters[step]
            words = spaced[start:end].split() if len(spaced) == len(folded) else plain_words(folded[start:end])
            if is_mixed:
                language = self._language_of(words)
            is_likely = not language.has_role_rules or not language.triggers.isdisjoint(words)
            if is_likely or _has_level(words, language) or _FIGURE.search(folded, start, end):
                yield index, self.sentence(index, language)

    def earlier(self, index: int) -> Iterator[Sentence]:
        """The sentences before that one, nearest first."""
        return (self.sentence(n) for n in range(index - 1, max(index - 1 - _LOOK_BACK, -1), -1))

    @cached_property
    def title_tags(self) -> Tags:
        title = self._title[:200]
        return frozenset().union(*Sentence(0, 0, title, fold(title), self.language).tags)

    @cached_property
    def tags(self) -> Tags:
        """The ovens, grills and appliances that the recipe names anywhere."""
        title, devices = plain_words(fold(self._title)), self.language.devices
        text = " ".join(["", *title, *self._word_list, ""])
        keys = ["", *filter(devices.__contains__, title), *filter(devices.__contains__, self._words)]
        return frozenset().union(*[tags for key in keys for needle, tags in devices[key] if needle in text])

    @cached_property
    def scale(self) -> str | None:
        """The scale that the recipe's other temperatures, its weights or its region point to."""
        written = set(_SCALE.findall(" ".join(self._folded)))
        if len(written) == 1:
            return "celsius" if "c" in written else "fahrenheit"
        metric, imperial = (
            len(self._words & self.language.grammar[key].by_first.keys()) for key in ("metric", "imperial")
        )
        if metric != imperial:
            return "celsius" if metric > imperial else "fahrenheit"
        region = self._declared.replace("_", "-").partition("-")[2]
        return {"us": "fahrenheit", "gb": "celsius", "au": "celsius", "nz": "celsius", "ie": "celsius"}.get(region)
