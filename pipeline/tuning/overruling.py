"""A correction is learnt only once the tagger outvotes the rules, whose verdict has a head start in use.

So a corrected recipe is taught with that head start added to the wrong answer.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch

from pipeline.measures.types import ROLES, Proposal, Selection
from pipeline.tagging import head, spans
from pipeline.tagging.tokens import overlap
from pipeline.tuning.examples import Example
from pipeline.tuning.fit import Learner
from pipeline.tuning.labels import Label
from pipeline.tuning.verdicts import Batch

_ALONE = 3.5  # the logits by which the tagger must be sure of a span that the grammar passed over


@dataclass(frozen=True)
class Contested(Example):
    handicaps: np.ndarray  # to add to the logits


class Contender(Learner):
    def losses(self, batch: Batch, logits: torch.Tensor) -> dict[str, torch.Tensor]:
        handicaps = [
            each.handicaps if isinstance(each, Contested) else np.zeros((len(each.classes), head.WIDTH), np.float32)
            for each in batch.examples
        ]
        return super().losses(batch, logits + torch.from_numpy(np.concatenate(handicaps)))


def contested(example: Example, selection: Selection, head_starts: Mapping[str, float]) -> Contested:
    handicaps = np.zeros((len(example.classes), head.WIDTH), np.float32)
    for label, rows in zip(example.labels, example.rows, strict=True):
        proposal = next((proposal for proposal in selection.proposals if overlap(label, proposal.measure)), None)
        for wrong, lead in _rivals(label, proposal, selection.language, head_starts).items():
            handicaps[rows.start : rows.stop, head.CLASS.start + head.CLASSES.index(wrong)] = lead
    return Contested(**vars(example), handicaps=handicaps)


def _rivals(
    label: Label, proposal: Proposal | None, language: str | None, head_starts: Mapping[str, float]
) -> dict[str, float]:
    if proposal is None:
        return {head.NONE: _ALONE} if label.kind else {}
    group, found = spans.standing(proposal, language), proposal.measure
    of_span, of_role = (spans.head_start(f"{what}: {group}", head_starts) for what in ("span", "role"))
    if label.kind is None:  # an explicit figure is kept whatever the tagger thinks
        return dict.fromkeys(ROLES[found.kind], of_span) if proposal.keep and not proposal.is_explicit else {}
    rivals = {found.role: of_role} if label.role != found.role else {}
    return rivals if proposal.keep else rivals | {head.NONE: of_span}
