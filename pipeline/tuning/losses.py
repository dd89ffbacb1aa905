"""How far a tagger's logits are from an example's labels. It scores links as `pipeline.tagging` does."""

from collections import defaultdict

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, softplus

from pipeline.measures.types import QUOTES
from pipeline.tagging import head, quotes
from pipeline.tuning.examples import UNKNOWN, Example, Timer, form_of

_WEIGHTS = {"tokens": 0.5, "role": 0.6, "form": 0.4, "edges": 0.4, "flags": 0.6, "heat": 1.5}


def losses(example: Example, logits: Tensor, quote_biases: Tensor, heat_biases: Tensor) -> dict[str, Tensor]:
    """Each is a weighted sum over the example."""
    terms = defaultdict(list)
    terms["tokens"].append(_choice(logits[:, head.CLASS], example.classes))
    if example.labels:
        pooling = np.zeros((len(example.rows), len(logits)), np.float32)
        for n, rows in enumerate(example.rows):
            pooling[n, rows] = 1 / len(rows)
        means = torch.from_numpy(pooling) @ logits
        # Among the roles alone: whether a span is a measure is left to its tokens, which see the others too.
        roles = [
            head.CLASSES.index(label.role) - 1 if label.kind and label.role else UNKNOWN for label in example.labels
        ]
        terms["role"].append(_choice(means[:, head.CLASS][:, 1:], roles))
        terms["form"].append(_choice(means[:, head.FORM], list(map(form_of, example.labels))))
    for timer in example.timers:
        label, own = example.labels[timer.measure], means[timer.measure]
        for name, loss in _quote_losses(timer, own, logits, quote_biases):
            terms[name].append(loss)
        if timer.options and timer.heat != UNKNOWN:
            terms["heat"].append(_heat_loss(timer, logits, means, heat_biases))
        if label.in_oven is not None:
            terms["flags"].append(_yes_or_no(own[[head.IN_OVEN]], [label.in_oven]))
        if label.flags is not None:
            terms["flags"].append(_yes_or_no(own[head.FLAG], [flag in label.flags for flag in head.FLAGS]))
    return {name: _WEIGHTS.get(name, 1) * torch.stack(each).sum() for name, each in terms.items()}


def _quote_losses(timer: Timer, own: Tensor, logits: Tensor, biases: Tensor) -> list[tuple[str, Tensor]]:
    if not len(timer.around):
        return []
    near = logits[timer.around]
    fits = (near[:, head.KEY] * own[head.QUERY]).reshape(len(near), len(QUOTES), -1).sum(2) * quotes.LINK_SCALE
    cost = softplus(near[:, head.HIDES])
    back, ahead = cost[: timer.before, : len(QUOTES)], cost[timer.before :, len(QUOTES) :]
    hidden = torch.cat([back.sum(0) - back.cumsum(0), ahead.cumsum(0) - ahead])
    scores = (fits + near[:, head.SALIENCE] - hidden).T + biases[:, torch.from_numpy(timer.places)].sum(1)
    chances = torch.cat([own[head.UNSAID, None], scores], 1).log_softmax(1)
    found = []
    for kind, places in timer.quotes.items():
        right = np.flatnonzero(np.isin(timer.around, [row for rows in places for row in rows])) + 1
        if len(right) or not places:
            found.append((QUOTES[kind], -chances[kind, right if places else [0]].logsumexp(0)))
        for rows in places[:1]:
            edges = logits[rows.start : rows.stop, [head.OPENS.start + kind, head.CLOSES.start + kind]]
            found.append(("edges", _yes_or_no(edges, [[row == rows[0], row == rows[-1]] for row in rows])))
    return found


def _heat_loss(timer: Timer, logits: Tensor, means: Tensor, biases: Tensor) -> Tensor:
    own = means[timer.measure]
    scores = [
        own[head.DEVICE.start + option.device]
        + own[head.HEAT_FOLLOWS] * option.follows
        + means[option.measure, head.LASTS]
        + biases[option.device, option.traits].sum()
        - softplus(logits[option.between, head.ENDS.start + option.device].max())
        for option in timer.options
    ]
    return -torch.stack([own[head.DEVICE.start], *scores]).log_softmax(0)[timer.heat]


def _choice(logits: Tensor, right: np.ndarray | list[int]) -> Tensor:
    return cross_entropy(logits, torch.as_tensor(right), ignore_index=UNKNOWN, reduction="sum")


def _yes_or_no(logits: Tensor, right: list) -> Tensor:
    return binary_cross_entropy_with_logits(logits, torch.tensor(right, dtype=logits.dtype), reduction="sum")
