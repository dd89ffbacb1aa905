"""Links a time to its action, its food and its sign, among the tokens of its step."""

import math

import numpy as np

from pipeline.measures.types import QUOTES, Quote
from pipeline.tagging import head
from pipeline.tagging.tokens import Tokens, whole_words

REACH = 128  # tokens on each side of a time
LINK_SCALE = head.LINK_WIDTH**-0.5
_SLIGHT = 0.1  # a quote with less of a chance is not looked for
_LONGEST = (6, 30, 45)  # tokens of each kind of quote

# An encoder knows little of distance, so each kind of quote learns a bias for each of these ways to lie from its time.
_STRIDES = np.array([2, 3, 4, 6, 9, 14, 21, 35, 60])
_SIZES = (len(_STRIDES) + 1, 4, 4, 3)  # steps of distance; sentences, clauses and other times in between
_FIRSTS = np.cumsum([0, *_SIZES[:-1]])[:, None]
_PER_SIDE = sum(_SIZES)


def first_biases() -> np.ndarray:
    """Before training, near is better than far."""
    side = np.concatenate([-slope * np.arange(size) for slope, size in zip((0.3, 0.8, 0.2, 0.7), _SIZES, strict=True)])
    return np.tile(side, (len(QUOTES), 2)).astype(np.float32)


def surroundings(tokens: Tokens, step: int, time: range, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that a time may link to, and the places of each. `times` are the first rows of all times, in order."""
    whole = tokens.steps[step]
    before = np.arange(max(whole.start, time.start - REACH), time.start)
    rows = np.concatenate([before, np.arange(time.stop, min(whole.stop, time.stop + REACH))])
    after = rows >= time.stop
    edge = np.where(after, time.stop - 1, time.start)
    between = np.searchsorted(times, rows, "right") - np.searchsorted(times, time.start, "right")
    gaps = [
        _STRIDES.searchsorted(abs(rows - edge), "right"),
        abs(tokens.sentences[rows] - tokens.sentences[edge]),
        abs(tokens.clauses[rows] - tokens.clauses[edge]),
        np.where(after, between, np.maximum(-between - 1, 0)),
    ]
    return rows, np.minimum(gaps, np.array(_SIZES)[:, None] - 1) + _FIRSTS + after * _PER_SIDE


def find_quotes(
    text: str, step: int, time: range, times: np.ndarray, tokens: Tokens, logits: np.ndarray, biases: np.ndarray
) -> list[Quote | None]:
    """In the order of QUOTES. `text` is that of the step."""
    rows, places = surroundings(tokens, step, time, times)
    if not len(rows):
        return [None] * len(QUOTES)
    own, near = logits[time.start : time.stop].mean(0), logits[rows]
    fits = (near[:, head.KEY] * own[head.QUERY]).reshape(len(rows), len(QUOTES), -1).sum(2) * LINK_SCALE
    scores = (fits + near[:, head.SALIENCE] - _hidden(near, int(rows.searchsorted(time.start)))).T + biases[
        :, places
    ].sum(1)
    found: list[Quote | None] = []
    whole = tokens.steps[step]
    for kind, (unsaid, each) in enumerate(zip(own[head.UNSAID], scores, strict=True)):
        chances = np.exp(each - np.logaddexp.reduce(each, initial=unsaid))
        # A quote of several tokens shares its chance among them, so quotes are compared, and not tokens.
        best, most, left = None, 1 - chances.sum(), chances.sum()
        while left > max(most, _SLIGHT):
            anchor = int(rows[chances.argmax()])
            side = range(whole.start, time.start) if anchor < time.start else range(time.stop, whole.stop)
            first, last = _extent(anchor, side, kind, tokens, logits)
            inside = slice(*rows.searchsorted([first, last + 1]))
            chance, chances[inside] = chances[inside].sum(), 0
            best, most = ((first, last), chance) if chance > most else (best, most)
            left -= chance
        if best is None:
            found.append(None)
            continue
        first, last = best
        start, end = whole_words(text, tokens.starts[first], tokens.ends[last])
        found.append(Quote(start, end, text[start:end]) if any(map(str.isalnum, text[start:end])) else None)
    return found


def _hidden(near: np.ndarray, before: int) -> np.ndarray:
    """How far each token is hidden by those between it and the time, which stands after the first `before`."""
    cost = np.logaddexp(near[:, head.HIDES], 0)
    back, ahead = cost[:before, : len(QUOTES)], cost[before:, len(QUOTES) :]
    return np.concatenate([back.sum(0) - back.cumsum(0), ahead.cumsum(0) - ahead])


def _extent(anchor: int, side: range, kind: int, tokens: Tokens, logits: np.ndarray) -> tuple[int, int]:
    """The likeliest first and last token of the quote that holds the anchor, within its sentence."""

    def walk(rows: range, column: int) -> int:
        best, best_chance, going_on = anchor, 0.0, 1.0
        for row in rows[: _LONGEST[kind]]:
            if tokens.sentences[row] != tokens.sentences[anchor] or going_on <= best_chance:
                break
            chance = going_on / (1 + math.exp(min(-float(logits[row, column]), 50)))
            best, best_chance = (row, chance) if chance > best_chance else (best, best_chance)
            going_on -= chance
        return best

    back, on = range(anchor, side.start - 1, -1), range(anchor, side.stop)
    return walk(back, head.OPENS.start + kind), walk(on, head.CLOSES.start + kind)
