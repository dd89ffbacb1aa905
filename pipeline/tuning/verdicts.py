"""What a tagger's logits say of a batch of examples, in torch. It scores links as `pipeline.tagging` does."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from pipeline.measures.types import QUOTES
from pipeline.tagging import head, heats, quotes
from pipeline.tuning.examples import Example

_NEVER = -1e4


class Verdicts(NamedTuple):
    """Logits. In `links` and `heats`, the first choice is none."""

    classes: Tensor  # token, class
    edges: Tensor  # token, kind of quote, opens or closes
    roles: Tensor  # measure, class but none
    forms: Tensor  # measure, form
    links: Tensor  # timer, kind of quote, choice
    heats: Tensor  # timer, choice
    flags: Tensor  # timer, in the oven and then each flag


class Batch:
    """Examples laid end to end, so that each kind of verdict takes a few operations on all of them."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples
        first_rows = accumulate((len(example.classes) for example in examples), initial=0)
        first_labels = accumulate((len(example.labels) for example in examples), initial=0)
        placed = list(zip(examples, first_rows, first_labels, strict=False))
        self.labels = [label for example in examples for label in example.labels]
        self.spans = [range(rows.start + row, rows.stop + row) for example, row, _ in placed for rows in example.rows]
        # Each with the first row and the first label of its example
        self.timers = [(timer, row, label) for example, row, label in placed for timer in example.timers]
        shape = len(self.timers), max((len(timer.around) for timer, *_ in self.timers), default=0)
        self.around, places, sides = np.zeros(shape, int), np.zeros((4, *shape), int), np.zeros(shape, int)
        for n, (timer, row, _) in enumerate(self.timers):
            count = len(timer.around)
            self.around[n, :count], places[:, n, :count] = timer.around + row, timer.places
            sides[n, : timer.before], sides[n, timer.before : count] = -1, 1
        self._places, self._sides = torch.from_numpy(places), torch.from_numpy(sides)[:, None]

    def verdicts(self, logits: Tensor, quote_biases: Tensor, heat_biases: Tensor) -> Verdicts:
        pooling = np.zeros((len(self.spans), len(logits)), np.float32)
        for n, rows in enumerate(self.spans):
            pooling[n, rows.start : rows.stop] = 1 / len(rows)
        means = torch.from_numpy(pooling) @ logits
        own = means[[label + timer.measure for timer, _, label in self.timers]]
        return Verdicts(
            logits[:, head.CLASS],
            torch.stack([logits[:, head.OPENS], logits[:, head.CLOSES]], 2),
            means[:, head.CLASS][:, 1:],
            means[:, head.FORM],
            self._links(logits, own, quote_biases),
            self._heats(logits, means, own, heat_biases),
            torch.cat([own[:, head.IN_OVEN, None], own[:, head.FLAG]], 1),
        )

    def _links(self, logits: Tensor, own: Tensor, biases: Tensor) -> Tensor:
        kinds, around = len(QUOTES), torch.from_numpy(self.around)
        queries, keys = own[:, head.QUERY].unflatten(1, (kinds, -1)), logits[:, head.KEY].unflatten(1, (kinds, -1))
        fits = torch.einsum("tkw,nkw->tkn", queries, keys) * quotes.LINK_SCALE + logits[:, head.SALIENCE].T
        costs = _rows(softplus(logits[:, head.HIDES]), around).transpose(1, 2)
        back, ahead = costs[:, :kinds] * (self._sides < 0), costs[:, kinds:] * (self._sides > 0)
        hidden = back.sum(2, keepdim=True) - back.cumsum(2) + ahead.cumsum(2) - ahead
        distances = _rows(biases.T, self._places).sum(0).transpose(1, 2)
        scores = fits.gather(2, around[:, None].expand(-1, kinds, -1)) - hidden + distances
        return torch.cat([own[:, head.UNSAID, None], scores.masked_fill(self._sides == 0, _NEVER)], 2)

    def _heats(self, logits: Tensor, means: Tensor, own: Tensor, biases: Tensor) -> Tensor:
        options = [
            (n, slot, option, row, label)
            for n, (timer, row, label) in enumerate(self.timers)
            for slot, option in enumerate(timer.options)
        ]
        if not options:
            return own[:, head.DEVICE.start, None]
        traits = np.zeros((len(options), heats.TRAITS), np.float32)
        ends, facts = logits[:, head.ENDS].detach().numpy(), []
        for number, (n, slot, option, row, label) in enumerate(options):
            traits[number, option.traits] = 1
            start, stop = row + option.between.start, row + option.between.stop
            ender = start + ends[start:stop, option.device].argmax()
            facts.append((n, slot, option.device, option.follows, label + option.measure, ender))
        timers, slots, devices, follows, settings, enders = torch.from_numpy(np.array(facts)).T
        scores = (
            own[timers, head.DEVICE.start + devices]
            + own[timers, head.HEAT_FOLLOWS] * follows
            + means[settings, head.LASTS]
            + (biases[devices] * torch.from_numpy(traits)).sum(1)
            - softplus(logits[:, head.ENDS][enders, devices])
        )
        table = torch.full((len(own), int(slots.max()) + 1), _NEVER).index_put((timers, slots), scores)
        return torch.cat([own[:, head.DEVICE.start, None], table], 1)


def _rows(table: Tensor, numbers: Tensor) -> Tensor:
    """As `table[numbers]`, whose gradient is several times slower."""
    return table.index_select(0, numbers.flatten()).view(*numbers.shape, table.shape[1])
