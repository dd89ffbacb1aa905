"""Makes each cook, prep and wait time a timer: its quotes, its heat and its flags."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pipeline.measures.types import TIMER_ROLES, Measure
from pipeline.tagging import head, heats, quotes
from pipeline.tagging.tokens import Tokens, mean

# In logits: on held-out recipes, where a flag that no plain word gave begins to be right at least half of the time.
_LEAST = {"meanwhile": 3.0, "preheat": 1.0, "restated": 0.5, "alternative": 2.5}
_IN_OVEN = 2.0  # for a time with no heat, since a stage too many would have a cook set the oven for nothing


class Biases(NamedTuple):
    quotes: np.ndarray
    heats: np.ndarray


def link(
    steps: Sequence[str], measures: Sequence[Measure], tokens: Tokens, logits: np.ndarray, biases: Biases
) -> tuple[list[Measure], set[int]]:
    """The measures with their timers filled in, and the indexes of those that run in the oven."""
    rows = [tokens.rows(measure) for measure in measures]
    means = [mean(logits, span) for span in rows]
    times = np.array([span.start for measure, span in zip(measures, rows, strict=True) if measure.kind == "duration"])
    linked, in_oven, is_first = list(measures), set(), True
    for n, options in heats.options(measures, rows, tokens):
        time = measures[n]
        if time.role not in TIMER_ROLES:
            continue
        action, food, until = quotes.find_quotes(
            steps[time.step], time.step, rows[n], times, tokens, logits, biases.quotes
        )
        heat = heats.choose(n, options, logits, means, biases.heats)
        flags = tuple(dict.fromkeys((*time.flags, *_flags(time, means[n], is_first))))
        linked[n], is_first = time.but(action=action, food=food, until=until, heat=heat, flags=flags), False
        if time.role == "cook" and (
            means[n][head.IN_OVEN] > _IN_OVEN if heat is None else measures[heat].role == "oven"
        ):
            in_oven.add(n)
    return linked, in_oven


def _flags(time: Measure, own: np.ndarray, is_first: bool) -> list[str]:
    """All but `preheat` speak of an earlier time."""
    said = [flag for flag, logit in zip(head.FLAGS, own[head.FLAG].tolist(), strict=True) if logit > _LEAST[flag]]
    return [flag for flag in said if (time.role == "cook" if flag == "preheat" else not is_first)]
