"""Links a time to its action, its food and its sign, among the tokens of its step."""

import math
from bisect import bisect_left, bisect_right

import numpy as np

from pipeline.measures.types import QUOTES, Quote
from pipeline.tagging import head
from pipeline.tagging.tokens import Tokens, mean, whole_words

REACH = 128  # tokens on each side of a time
LINK_SCALE = head.LINK_WIDTH**-0.5
_SLIGHT = 0.1  # a quote with less of a chance is not looked for
_LONGEST = (6, 30, 45)  # tokens of each kind of quote

# An encoder knows little of distance, so each kind of quote learns a bias for each of these ways to lie from its time.
_STRIDES = np.array([2, 3, 4, 6, 9, 14, 21, 35, 60])
_SIZES = (len(_STRIDES) + 1, 4, 4, 3)  # steps of distance; sentences, clauses and other times in between
_FIRSTS = np.cumsum([0, *_SIZES[:-1]])[:, None]
_MOST = np.array(_SIZES)[:, None] - 1
_PER_SIDE = sum(_SIZES)


def first_biases() -> np.ndarray:
    """Before training, near is better than far."""
    side = np.concatenate([-slope * np.arange(size) for slope, size in zip((0.3, 0.8, 0.2, 0.7), _SIZES, strict=True)])
    return np.tile(side, (len(QUOTES), 2)).astype(np.float32)


def surroundings(tokens: Tokens, step: int, time: range, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that a time may link to, and the places of each. `times` are the first rows of all times, in order."""
    whole = tokens.steps[step]
    first, stop = max(whole.start, time.start - REACH), min(whole.stop, time.stop + REACH)
    every = np.arange(first, stop)
    passed = times.searchsorted(every, "right")
    marks = np.array([every, tokens.sentences[first:stop], tokens.clauses[first:stop], passed])
    before, last = time.start - first, time.stop - 1 - first
    marks[3, last] = passed[before]
    gaps = np.concatenate([marks[:, before, None] - marks[:, :before], marks[:, last + 1 :] - marks[:, last, None]], 1)
    gaps[0] = _STRIDES.searchsorted(gaps[0], "right")
    gaps[3, :before] = np.maximum(gaps[3, :before] - 1, 0)  # the time itself is not in between
    places = np.minimum(gaps, _MOST) + _FIRSTS
    places[:, before:] += _PER_SIDE
    return np.concatenate([every[:before], every[last + 1 :]]), places


def find_quotes(
    text: str, step: int, time: range, times: np.ndarray, tokens: Tokens, logits: np.ndarray, biases: np.ndarray
) -> list[Quote | None]:
    """In the order of QUOTES. `text` is that of the step."""
    rows, places = surroundings(tokens, step, time, times)
    if not len(rows):
        return [None] * len(QUOTES)
    around = rows.tolist()
    chances_of = _chances(mean(logits, time), logits.take(rows, 0), bisect_left(around, time.start), places, biases)
    found: list[Quote | None] = []
    whole = tokens.steps[step]
    for kind, chances in enumerate(chances_of.tolist()):
        # A quote of several tokens shares its chance among them, so quotes are compared, and not tokens.
        best, most = None, chances.pop()
        left = sum(chances)
        while left > max(most, _SLIGHT):
            anchor = around[chances.index(max(chances))]
            side = range(whole.start, time.start) if anchor < time.start else range(time.stop, whole.stop)
            first, last = _extent(anchor, side, kind, tokens, logits)
            low, high = bisect_left(around, first), bisect_right(around, last)
            chance, chances[low:high] = sum(chances[low:high]), [0] * (high - low)
            best, most = ((first, last), chance) if chance > most else (best, most)
            left -= chance
        if best is None:
            found.append(None)
            continue
        first, last = best
        start, end = whole_words(text, tokens.starts[first], tokens.ends[last])
        found.append(Quote(start, end, text[start:end]) if any(map(str.isalnum, text[start:end])) else None)
    return found


def _chances(own: np.ndarray, near: np.ndarray, before: int, places: np.ndarray, biases: np.ndarray) -> np.ndarray:
    """For each kind of quote, the chance of each token near a time, and last that of there being none."""
    keys, queries = near[:, head.KEY].reshape(len(near), len(QUOTES), -1), own[head.QUERY].reshape(len(QUOTES), -1, 1)
    fits = (keys.swapaxes(0, 1) @ queries)[:, :, 0] * LINK_SCALE
    scores = fits + (near[:, head.SALIENCE] - _hidden(near, before)).T + biases.take(places, 1).sum(1)
    scores = np.concatenate([scores, own[head.UNSAID, None]], 1)
    weights = np.exp(scores - scores.max(1, keepdims=True))
    return weights / weights.sum(1, keepdims=True)


def _hidden(near: np.ndarray, before: int) -> np.ndarray:
    """How far each token is hidden by those between it and the time, which stands after the first `before`."""
    cost = np.logaddexp(near[:, head.HIDES], 0)
    back, ahead = cost[:before, : len(QUOTES)], cost[before:, len(QUOTES) :]
    return np.concatenate([back.sum(0) - back.cumsum(0), ahead.cumsum(0) - ahead])


def _extent(anchor: int, side: range, kind: int, tokens: Tokens, logits: np.ndarray) -> tuple[int, int]:
    """The likeliest first and last token of the quote that holds the anchor, within its sentence."""
    sentence = tokens.sentences.item(anchor)

    def walk(rows: range, column: int) -> int:
        best, best_chance, going_on = anchor, 0.0, 1.0
        for row in rows[: _LONGEST[kind]]:
            if going_on <= best_chance or tokens.sentences.item(row) != sentence:
                break
            chance = going_on / (1 + math.exp(min(-logits.item(row, column), 50)))
            best, best_chance = (row, chance) if chance > best_chance else (best, best_chance)
            going_on -= chance
        return best

    back, on = range(anchor, side.start - 1, -1), range(anchor, side.stop)
    return walk(back, head.OPENS.start + kind), walk(on, head.CLOSES.start + kind)
