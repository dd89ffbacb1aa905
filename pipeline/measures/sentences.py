"""Split a step into sentences, and give the grammar its view of one."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from itertools import compress, count
from operator import eq
from typing import NamedTuple

from pipeline.measures.languages.wordlists import STEM, Language, Tags
from pipeline.measures.text import FRACTIONS, PADDING, fold, tokenize

# The group marks what needs no second look: a word too long for an abbreviation, a full stop and a capital.
_END = re.compile(r"[.!?。！？।؟\n](?:(\Z|(?<=[a-z]{5}\.) +(?=[A-Z]))|[.!?)\"”\s]*)")
_LAST_WORD = re.compile(r"(?:[^\W\d_]+|\d+)$")
_WORD = re.compile(r"[^\W\d_]{1,20}")
_LIST_MARK = re.compile(r"\d+[.)]\s|[-–] (?!-)|[AaI] ")
_VERBS = frozenset({"cook", "bake", "wait", "chill", "prep", "mix", "store", "move"})
_ACTS = (_VERBS | {"stop", "then", "until", "while", "change"}) - {"store"}
SURE, LIKELY, GUESS = range(3)


def split(step: str, language: Language) -> list[tuple[int, int]]:
    """The offsets of each sentence, without the space around it."""
    spans, start = [], len(step) - len(step.lstrip())
    for end in _END.finditer(step, start):
        if end[1] is not None or _ends_sentence(step, end, language):
            spans.append((start, start + len(step[start : end.end()].rstrip())))
            start = end.end()
    if rest := step[start:].rstrip():
        spans.append((start, start + len(rest)))
    return spans


def _ends_sentence(step: str, end: re.Match[str], language: Language) -> bool:
    following = step[end.end() : end.end() + 1]
    if not following:
        return True
    stop, at = end[0], end.start()
    if stop[0] == "\n":
        return not following.islower() and not _breaks_a_figure(step, end, language)  # a wrapped line goes on
    if stop[0] == "?" and step[max(at - 2, 0) : at].strip()[-1:].isdigit() and (stop == "?" or not following.isupper()):
        return False  # a character that was lost: "10?15 minutes", "350?F"
    if stop[0] != "." or "\n" in stop:
        return True
    if not stop[-1].isspace() and not following.isupper():
        return False
    word = step[max(at - 9, 0) : at].rpartition(" ")[2]
    if not word.isalpha():
        word = last[0] if (last := _LAST_WORD.search(word)) else ""
    word = fold(word)
    kind = "final" if word.isdigit() or len(word) == 1 else language.abbreviations.get(word)
    if kind is None:
        return following != "," and not (stop[-1] == "." and following.islower())
    if kind == "inner" or not (following.isupper() or following == "("):
        return False
    upcoming = _WORD.match(step, end.end())
    next_word = fold(upcoming[0]) if upcoming else ""
    if word in ("deg", "degr", "gr") and (next_word,) in language.scales.values:
        return False
    return not language.capital_nouns or next_word in language.function_words


def _breaks_a_figure(step: str, end: re.Match[str], language: Language) -> bool:
    """As in "1 hour⏎45 minutes" and "160 degrees⏎C"."""
    rest = step[end.end() : end.end() + 40]
    if end[0].count("\n") > 1 or _LIST_MARK.match(rest):
        return False
    before, after = (language.tokens(text)[0] for text in (step[max(end.start() - 40, 0) : end.start()], rest))
    if not before or not after or step[max(end.start() - 2, 0) : end.start()].rstrip().endswith("."):
        return False
    return all(
        word[0].isdigit() or word in FRACTIONS or word in language.figure_words for word in (before[-1], after[0])
    )


class Figure(NamedTuple):
    """One figure or range of a temperature, between two token indexes."""

    start: int
    end: int
    low: float
    high: float
    unit: str | None
    marked: bool = True  # by a degree sign, a degree word or a scale


@dataclass(slots=True)
class Span:
    """A measure in the making. Its figures are as written, and its ends are token indexes."""

    start: int
    end: int
    kind: str
    low: float | None = None
    high: float | None = None
    unit: str | None = None
    level: str | None = None
    per: str | None = None
    role: str = ""
    keep: bool = True
    doubt: int = SURE
    describes: bool = False  # "boiling water" says what a liquid is, not that the heat is on
    flags: list[str] = field(default_factory=list)
    figure: Figure | None = None  # a temperature's first
    restated: list[Figure] = field(default_factory=list)  # the same heat in other words
    is_amount: bool = False  # degrees by which a heat changes
    unclear: bool = False  # its sign can be read in two ways

    def doubted(self, doubt: int, keep: bool = True) -> "Span":
        self.doubt, self.keep = max(self.doubt, doubt), self.keep and keep
        return self


class Sentence:
    """The tokens of one sentence, with look-ups in its language's word list."""

    __slots__ = (
        "_firsts",
        "_grammar",
        "_lasts",
        "edges",
        "language",
        "places",
        "size",
        "start",
        "step",
        "tags",
        "text",
        "words",
    )

    def __init__(self, step: int, start: int, text: str, folded: str, language: Language) -> None:
        self.step, self.start, self.text, self.language = step, start, text, language
        tokens, self.edges = tokenize(folded) if language.has_role_rules else language.tokens(text)
        if any(map(eq, tokens, tokens[1:])):
            self._join_doubles(tokens)
        self.size = len(tokens)
        self.words = (*tokens, *[""] * PADDING)
        self._grammar, self._firsts, self._lasts = language.look_ups
        self.tags: list[Tags] = []  # of each cue for roles, in order
        self.places: list[int] = []  # the token at which each starts
        self._find_cues()

    def _join_doubles(self, tokens: list[str]) -> None:
        """A small word that was typed twice is one token, or it would cut "half an an hour" in two."""
        for i in range(len(tokens) - 1, 0, -1):
            is_double = tokens[i] == tokens[i - 1] and tokens[i] in self.language.function_words
            if is_double and self.text[self.edges[2 * i - 1] : self.edges[2 * i]].isspace():
                del tokens[i], self.edges[2 * i - 1 : 2 * i + 1]

    def _find_cues(self) -> None:
        language, words, done = self.language, self.words, 0
        firsts, stems, endings = language.cues.by_first, language.stems, language.endings
        singles, articles = language.single_cues, self._grammar["article"].by_first
        for i in range(self.size) if stems else compress(count(), map(firsts.__contains__, words)):
            word = words[i]
            if word in singles:
                if i < done:
                    continue
                tags = singles[word]
            elif word in firsts and i >= done and (found := language.cues.at(words, i)):
                done, tags = found
            elif stems and i >= done and (word[:STEM] in stems or word[-STEM:] in endings):
                tags = language.inflected(word) or frozenset()
            else:
                continue
            if words[i - 1] in articles and done <= i + 1 and not tags.isdisjoint(_VERBS):  # "the roast" is no verb
                tags = tags - _VERBS | ({"flame"} if "bubbling" in tags else set())
            if tags:
                self.places.append(i)
                self.tags.append(tags)

    def skip(self, key: str, i: int) -> int:
        """The index after the phrase of that list which starts at i; i where there is none."""
        if self.words[i] not in self._firsts[key]:
            return i
        found = self._grammar[key].at(self.words, i)
        return found[0] if found else i

    def back(self, key: str, i: int) -> int:
        """The index of the phrase of that list which ends just before i; i where there is none."""
        if self.words[i - 1] not in self._lasts[key]:
            return i
        found = self._grammar[key].before(self.words, i)
        return found[0] if found else i

    def starts(self, key: str, i: int) -> bool:
        return self.words[i] in self._firsts[key] and self._grammar[key].at(self.words, i) is not None

    def follows(self, key: str, i: int) -> bool:
        return self.words[i - 1] in self._lasts[key] and self._grammar[key].before(self.words, i) is not None

    def is_gap(self, i: int) -> bool:
        """Whether no noun stands at i, so that the word or figure before it counts nothing."""
        word = self.words[i]
        return word in self.language.function_words or not (word[:1].isalnum() or word in ("%", '"', "'"))

    def touches(self, i: int) -> bool:
        """Whether token i follows the one before with no space."""
        return 0 < i < self.size and self.edges[2 * i] == self.edges[2 * i - 1]

    def follows_stop(self, i: int) -> bool:
        """Whether a full stop, which is no token, stands before token i."""
        return 0 < i < self.size and "." in self.text[self.edges[2 * i - 1] : self.edges[2 * i]]

    def written(self, i: int) -> str:
        return self.text[self.edges[2 * i] : self.edges[2 * i + 1]]

    def cues_before(self, i: int, reach: int = 60) -> list[Tags]:
        """The cues in the tokens before i, nearest first."""
        return self.tags[bisect_left(self.places, i - reach) : bisect_left(self.places, i)][::-1]

    def cues_after(self, i: int, reach: int = 30) -> list[Tags]:
        return self.tags[bisect_left(self.places, i) : bisect_left(self.places, i + reach)]

    def near(self, tag: str, span: Span, before: int, after: int = 0) -> bool:
        first, last = bisect_left(self.places, span.start - before), bisect_left(self.places, span.end + after)
        return first < last and any(tag in tags for tags in self.tags[first:last])

    def is_negated(self, i: int, reach: int) -> bool:
        for tags in self.cues_before(i, reach):
            if "no" in tags:
                return True
            if "stop" in tags or "and" in tags or "then" in tags or "until" in tags:
                break
        return False

    def is_forbidden(self, i: int) -> bool:
        """As in "do not allow the soup or the cream in it to boil", where nothing else is done on the way."""
        is_let = False
        cues = self.cues_before(i, 16)
        for n, tags in enumerate(cues):
            if "no" in tags:
                return is_let or any("let" in earlier for earlier in cues[n + 1 : n + 2])  # "ne laissez pas"
            if not tags.isdisjoint(_ACTS) or (is_let and "and" in tags):
                break
            is_let = is_let or "let" in tags
        return False
