"""A narrow tagger's first weights, cut from a wide one's.

The states are turned onto the directions in which they vary most, and each layer keeps its busiest heads and neurons.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from pipeline.engines.encoder import encode


@torch.no_grad()
def shrink(wide: Any, narrow: Any, windows: Sequence[list[int]]) -> nn.Linear:
    """Fills in `narrow`, and returns the layer that turns its last states into those of `wide`."""
    seen = _inputs(wide, windows)
    layers, width = wide.base_model.encoder.layer, narrow.config.hidden_size
    readers = [*(layer.attention.self.query for layer in layers), wide.classifier]
    spread = torch.stack([(states := seen[reader].T.cov()) / states.trace() for reader in readers]).sum(0)
    turn = torch.linalg.eigh(spread).eigenvectors[:, -width:]

    def scale(reader: nn.Linear) -> Tensor:
        return (seen[reader] @ turn).var(0).mean().sqrt()

    def copy_reader(old: nn.Linear, new: nn.Linear, kept: Tensor) -> None:
        new.weight.copy_(old.weight[kept] @ turn * scale(old))
        new.bias.copy_(old(seen[old].mean(0))[kept])

    def copy_writer(old: nn.Linear, new: nn.Linear, kept: Tensor, reader: nn.Linear) -> None:
        new.weight.copy_(turn.T @ old.weight[:, kept] / scale(reader))
        new.bias.copy_(-new.weight @ seen[old].mean(0)[kept])

    def busiest(writer: nn.Linear, count: int, group: int) -> Tensor:
        work = (seen[writer].var(0) * writer.weight.square().sum(0)).view(-1, group).sum(1)
        return (work.topk(count // group).indices[:, None] * group + torch.arange(group)).flatten()

    head_size, new_layers = wide.config.hidden_size // wide.config.num_attention_heads, narrow.base_model.encoder.layer
    for number, new in zip(np.linspace(0, len(layers) - 1, len(new_layers)).astype(int), new_layers, strict=True):
        old = layers[number]
        heads = busiest(old.attention.output.dense, width, head_size)
        for name in ("query", "key", "value"):
            copy_reader(getattr(old.attention.self, name), getattr(new.attention.self, name), heads)
        copy_writer(old.attention.output.dense, new.attention.output.dense, heads, old.attention.self.query)
        neurons = busiest(old.output.dense, narrow.config.intermediate_size, 1)
        copy_reader(old.intermediate.dense, new.intermediate.dense, neurons)
        copy_writer(old.output.dense, new.output.dense, neurons, old.intermediate.dense)
    copy_reader(wide.classifier, narrow.classifier, torch.arange(wide.classifier.out_features))
    _copy_embeddings(wide.base_model.embeddings, narrow.base_model.embeddings, turn, seen)
    widen = nn.Linear(width, len(turn))
    widen.weight.copy_(turn * scale(wide.classifier))
    widen.bias.copy_(seen[wide.classifier].mean(0))
    return widen


def _copy_embeddings(old: Any, new: Any, turn: Tensor, seen: dict[nn.Module, Tensor]) -> None:
    words, onto = new.word_embeddings, old.LayerNorm.weight[:, None] * turn
    words.straight.weight.copy_(onto.T)
    words.straight.bias.copy_((old.token_type_embeddings.weight[0] - seen[old.LayerNorm].mean(0)) @ onto * words.scale)
    words.bent[-1].weight.zero_()
    new.position_embeddings.weight.copy_(old.position_embeddings.weight @ onto * words.scale)


def _inputs(model: Any, windows: Sequence[list[int]]) -> dict[nn.Module, Tensor]:
    """What each layer is given for these windows: a row for each token."""
    seen: dict[nn.Module, Tensor] = {}
    layers = [layer for layer in model.modules() if isinstance(layer, nn.Linear | nn.LayerNorm)]
    hooks = [layer.register_forward_pre_hook(lambda me, given: seen.update({me: given[0][0]})) for layer in layers]
    encode(model.eval(), windows)
    for hook in hooks:
        hook.remove()
    return seen
