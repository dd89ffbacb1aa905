"""Weighs the rules' verdict against the model's scores, on spans that the model was not trained on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_HEAD_STARTS = [quarters / 4 for quarters in range(49)]
_TEMPERATURES = (1, 1.25, 1.5, 2, 3, 4)


class Trial(NamedTuple):
    scores: list[float]  # the model's log-probability of each answer
    verdict: int  # the rules' answer
    answer: int  # the right one


def best_head_start(trials: Sequence[Trial]) -> float:
    """The bonus on the verdict's logit that makes the right answers likeliest.

    Likelihood is steadier than a count of mistakes, of which a few hundred spans hold few. The temperature allows
    for a model that is too sure of itself; it does not change which answer wins.
    """

    def likelihood(lead: float, temperature: float) -> float:
        logits = _with_head_start(trials, lead) / temperature
        right = logits[np.arange(len(trials)), [trial.answer for trial in trials]]
        return float((right - np.logaddexp.reduce(logits, axis=1)).sum())

    return max(_HEAD_STARTS, key=lambda lead: max(likelihood(lead, t) for t in _TEMPERATURES))


def mistakes(trials: Sequence[Trial], lead: float) -> int:
    return int((_with_head_start(trials, lead).argmax(1) != [trial.answer for trial in trials]).sum())


def _with_head_start(trials: Sequence[Trial], lead: float) -> np.ndarray:
    logits = np.array([trial.scores for trial in trials])
    logits[np.arange(len(trials)), [trial.verdict for trial in trials]] += lead
    return logits
