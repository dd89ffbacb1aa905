"""How far a tagger's verdicts are from the labels, or from a teacher's verdicts. Each loss is a weighted sum."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, kl_div

from pipeline.measures.types import QUOTES
from pipeline.tagging import head
from pipeline.tuning.examples import UNKNOWN, form_of
from pipeline.tuning.verdicts import Batch, Verdicts

_WEIGHTS = {"tokens": 0.5, "role": 0.6, "form": 0.4, "edges": 0.4, "flags": 0.6, "heat": 1.5}
_SOFTER = 2  # logits are divided by it, so that a teacher's second choices show too
_EDGES_ELSEWHERE = 0.03  # the weight of a token's edges where the teacher links no time to it


def against_labels(batch: Batch, found: Verdicts) -> dict[str, Tensor]:
    # Among the roles alone: whether a span is a measure is left to its tokens, which see the others too.
    roles = [head.CLASSES.index(label.role) - 1 if label.kind and label.role else UNKNOWN for label in batch.labels]
    right, flags = np.zeros(found.links.shape, bool), np.full(found.flags.shape, np.nan, np.float32)
    edges = np.full(found.edges.shape, np.nan, np.float32)
    for n, (timer, row, first_label) in enumerate(batch.timers):
        label = batch.labels[first_label + timer.measure]
        for kind, places in timer.quotes.items():
            right[n, kind, 0] = not places
            for rows in places:
                right[n, kind, slice(*timer.around.searchsorted([rows.start, rows.stop]) + 1)] = True
            for rows in places[:1]:
                edges[row + rows.start : row + rows.stop, kind] = 0
                edges[[row + rows[0], row + rows[-1]], kind, [0, 1]] = 1
        if label.in_oven is not None:
            flags[n, 0] = label.in_oven
        if label.flags is not None:
            flags[n, 1:] = [flag in label.flags for flag in head.FLAGS]
    labelled = right.any(2, keepdims=True)
    links = found.links.log_softmax(2).masked_fill(torch.from_numpy(labelled & ~right), -torch.inf).logsumexp(2)
    return _weighted(
        tokens=_choice(found.classes, np.concatenate([example.classes for example in batch.examples])),
        role=_choice(found.roles, roles),
        form=_choice(found.forms, list(map(form_of, batch.labels))),
        edges=_yes_or_no(found.edges, edges),
        heat=_choice(found.heats, [timer.heat for timer, *_ in batch.timers]),
        flags=_yes_or_no(found.flags, flags),
        **dict(zip(QUOTES, -links.sum(0), strict=True)),
    )


def against_teacher(batch: Batch, found: Verdicts, taught: Verdicts) -> dict[str, Tensor]:
    linked = taught.links.softmax(2)[:, :, 1:].transpose(1, 2).flatten(0, 1)
    quoted = torch.full(taught.edges.shape[:2], _EDGES_ELSEWHERE)
    quoted.index_add_(0, torch.from_numpy(batch.around).flatten(), linked)
    return _weighted(
        tokens=_divergence(found.classes, taught.classes).sum(),
        role=_divergence(found.roles, taught.roles).sum(),
        form=_divergence(found.forms, taught.forms).sum(),
        edges=(_divergence(_either(found.edges), _either(taught.edges)).sum(2) * quoted).sum(),
        heat=_divergence(found.heats, taught.heats).sum(),
        flags=_divergence(_either(found.flags), _either(taught.flags)).sum(),
        **dict(zip(QUOTES, _divergence(found.links, taught.links).sum(0), strict=True)),
    )


def _weighted(**losses: Tensor) -> dict[str, Tensor]:
    return {name: _WEIGHTS.get(name, 1) * loss for name, loss in losses.items()}


def _choice(logits: Tensor, right: np.ndarray | list[int]) -> Tensor:
    return cross_entropy(logits, torch.as_tensor(right, dtype=torch.long), ignore_index=UNKNOWN, reduction="sum")


def _yes_or_no(logits: Tensor, right: np.ndarray) -> Tensor:
    """NaN is not labelled."""
    wanted, known = torch.from_numpy(np.nan_to_num(right)), torch.from_numpy(~np.isnan(right))
    return binary_cross_entropy_with_logits(logits, wanted, known.float(), reduction="sum")


def _either(logits: Tensor) -> Tensor:
    return torch.stack([logits, torch.zeros_like(logits)], -1)


def _divergence(logits: Tensor, taught: Tensor) -> Tensor:
    found, wanted = ((each / _SOFTER).log_softmax(-1) for each in (logits, taught))
    return kl_div(found, wanted, reduction="none", log_target=True).sum(-1) * _SOFTER
