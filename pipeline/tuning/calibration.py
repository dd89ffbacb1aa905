"""Weighs the rules' verdict against the tagger's logits, on recipes that the tagger was not trained on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pipeline.measures.types import ROLES, Selection
from pipeline.tagging import spans
from pipeline.tagging.head import NONE
from pipeline.tagging.tokens import Tokens, overlap
from pipeline.tuning.labels import Labelled

_HEAD_STARTS = [quarters / 4 for quarters in range(49)]
_TEMPERATURES = (1, 1.25, 1.5, 2, 3, 4)
_SPREAD = 1.5  # logits by which a class's best head start is expected to differ from the usual one
_FEWEST = 30  # trials; a class with fewer keeps its usual head start


class Trial(NamedTuple):
    logits: Sequence[float]  # the tagger's, for each answer
    verdict: int  # the rules' answer
    answer: int  # the right one


def gather(read: Iterator[tuple[Labelled, Selection, Tokens, np.ndarray]]) -> dict[str, list[Trial]]:
    """For each class of span, whether it is a measure, and which role it has."""
    trials = defaultdict(list)
    for recipe, selection, tokens, logits in read:
        for proposal in selection.proposals:
            measure, group = proposal.measure, spans.standing(proposal, selection.language)
            label = next((label for label in recipe.labels if overlap(label, measure)), None)
            role = label.role if label else NONE if recipe.exhaustive else None
            if role is None:
                continue
            (odds, roles), names = spans.opinion(measure, tokens, logits), ROLES[measure.kind]
            if not proposal.is_explicit:
                trials[f"span: {group}"].append(Trial([0, odds], int(proposal.keep), int(role != NONE)))
            if role in names:
                padded = [*roles, *[-1e4] * (len(ROLES["temperature"]) - len(roles))]
                trials[f"role: {group}"].append(Trial(padded, names.index(measure.role), names.index(role)))
    return {group: found for group, found in sorted(trials.items()) if len(found) >= _FEWEST}


def best_head_start(trials: Sequence[Trial], usual: float) -> float:
    """The bonus on the verdict's logit that makes the right answers likeliest.

    Likelihood is steadier than a count of mistakes, of which a few hundred spans hold few. Where the rules made none
    it would grow without end, so it is drawn towards the usual bonus. The temperature allows for a model that is too
    sure of itself; it does not change which answer wins.
    """

    def likelihood(lead: float, temperature: float) -> float:
        logits = _with_head_start(trials, lead) / temperature
        right = logits[np.arange(len(trials)), [trial.answer for trial in trials]]
        return float((right - np.logaddexp.reduce(logits, axis=1)).sum())

    return max(
        _HEAD_STARTS,
        key=lambda lead: max(likelihood(lead, t) for t in _TEMPERATURES) - ((lead - usual) / _SPREAD) ** 2 / 2,
    )


def mistakes(trials: Sequence[Trial], lead: float) -> int:
    return int((_with_head_start(trials, lead).argmax(1) != [trial.answer for trial in trials]).sum())


def _with_head_start(trials: Sequence[Trial], lead: float) -> np.ndarray:
    logits = np.array([trial.logits for trial in trials], float)
    logits[np.arange(len(trials)), [trial.verdict for trial in trials]] += lead
    return logits
