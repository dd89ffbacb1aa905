"""A recipe's steps as token ids, cut into windows that fit the model."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from pipeline.tagging.words import Words

WINDOW = 384  # tokens; the bases have 512 positions, but training seldom reaches the last
_LONGEST_WORD = 60

# Not the grammar's sentences: the weights must outlive a change to those.
SENTENCE_END = re.compile(r"[.!?]+\s+(?![a-z\d(])|[。！？।\n]")
_CLAUSE_END = re.compile(r"[,;，；、،](?!\d)")


class Placed(Protocol):
    @property
    def step(self) -> int: ...
    @property
    def char_start(self) -> int: ...
    @property
    def char_end(self) -> int: ...


@dataclass(frozen=True)
class Tokens:
    """The steps that are read, end to end, each followed by a separator. The logits have a row for each token."""

    ids: list[int]
    starts: list[int]  # in its step
    ends: list[int]
    sentences: np.ndarray  # the number of each token's sentence, which only grows
    clauses: np.ndarray
    steps: dict[int, range]  # the rows of each step, without its separator

    def rows(self, span: Placed) -> range:
        return self.rows_at(span.step, span.char_start, span.char_end)

    def rows_at(self, step: int, start: int, end: int) -> range:
        """Never empty, even for characters that the tokenizer drops."""
        whole = self.steps[step]
        first = min(bisect_right(self.ends, start, whole.start, whole.stop), whole.stop - 1)
        return range(first, max(bisect_left(self.starts, end, whole.start, whole.stop), first + 1))

    def windows(self) -> list[range]:
        """Of whole steps where they fit, and otherwise of whole sentences."""
        step_ends, windows, start = [rows.stop + 1 for rows in self.steps.values()], [], 0
        while start < len(self.ids):
            limit = start + WINDOW - 1
            fitting = bisect_right(step_ends, limit)
            end = step_ends[fitting - 1] if fitting else 0
            if end <= start:
                end = int(self.sentences.searchsorted(self.sentences[limit]))
            windows.append(range(start, end if end > start else limit))
            start = windows[-1].stop
        return windows


class Tokenizer:
    def __init__(self, file: Path) -> None:
        import tokenizers

        library = tokenizers.Tokenizer.from_file(str(file))
        library.no_truncation()
        library.no_padding()
        self._opening, self._separator = library.encode("").ids
        library.encode_special_tokens = True  # the name of a control token in a step is plain text
        self._words = Words(library)

    def read(self, steps: Sequence[str] | Mapping[int, str], numbers: Iterable[int]) -> Tokens:
        ids: list[int] = []
        starts: list[int] = []
        ends: list[int] = []
        sentence_starts, clause_starts, rows = [], [], {}
        for number in numbers:
            step, first = steps[number], len(ids)
            found = self._words.encode(step)
            own_ids, own_starts, own_ends = found if found[0] else ([self._separator], [0], [len(step)])
            ids += *own_ids, self._separator
            starts += *own_starts, len(step)
            ends += *own_ends, len(step)
            rows[number] = range(first, len(ids) - 1)
            sentence_starts += [first, *(bisect_right(ends, m.end(), first) for m in SENTENCE_END.finditer(step))]
            clause_starts += [bisect_right(ends, m.end(), first) for m in _CLAUSE_END.finditer(step)]
        every = np.arange(len(ids))
        sentences, clauses = (np.array(each).searchsorted(every, "right") for each in (sentence_starts, clause_starts))
        return Tokens(ids, starts, ends, sentences, clauses, rows)

    def inputs(self, tokens: Tokens) -> list[list[int]]:
        """What the model is given. Its logits for each opening token are left out of the rows."""
        return [[self._opening, *tokens.ids[window.start : window.stop]] for window in tokens.windows()]


def mean(logits: np.ndarray, rows: range) -> np.ndarray:
    """On so few rows, NumPy's own spends most of its time on its arguments."""
    return logits[rows.start] if len(rows) == 1 else np.add.reduce(logits[rows.start : rows.stop]) / len(rows)


def overlap(one: Placed, other: Placed) -> bool:
    return one.step == other.step and one.char_start < other.char_end and other.char_start < one.char_end


def whole_words(step: str, start: int, end: int) -> tuple[int, int]:
    """A run of tokens, without the space around it, and widened to whole words where the script has spaces."""
    while start < end - 1 and (step[start].isspace() or step[start] in ",.;:(，。；：、"):
        start += 1
    while start < end - 1 and (step[end - 1].isspace() or step[end - 1] in ",.;:!，。；：、！"):
        end -= 1
    for _ in range(_LONGEST_WORD):
        if start > 0 and _joins(step[start - 1]) and _joins(step[start]):
            start -= 1
        elif end < len(step) and _joins(step[end - 1]) and _joins(step[end]):
            end += 1
        else:
            break
    return start, end


def _joins(character: str) -> bool:
    """A letter or a mark, in a script below those of East Asia. Korean has spaces, but its particles stay outside."""
    return character < "\u2e80" and unicodedata.category(character)[0] in "LM"
