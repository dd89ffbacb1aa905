"""Tunes an encoder's layers and its head. The embeddings stay as they are, which keeps its languages aligned."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pipeline.engines.encoder import encode
from pipeline.engines.hardware import cpu_has_bf16
from pipeline.model import tagger
from pipeline.model.locate import Model, fetch, fetch_config
from pipeline.tagging import head, heats, quotes
from pipeline.tuning.examples import Example
from pipeline.tuning.losses import against_labels
from pipeline.tuning.verdicts import Batch

_FEWEST_BATCHES = 10  # in an epoch, or a few labels would move the weights too seldom to be learnt
_HIDDEN_WORDS = 0.06  # of the tokens: their embeddings are blanked, so that no link rests on one known word
_ROUND = 128  # tokens: oneDNN compiles its bfloat16 kernels anew for each size of batch


class Learner:
    batch_tokens = 900
    head_pace, table_pace = 8, 60  # times the learning rate

    def __init__(self, start: Model, layers: int, seed: int) -> None:
        """`start` is an encoder, of which `layers` are kept, or a tagger to go on from."""
        torch.manual_seed(seed)
        self.base, self.chance, folder = start.base, random.Random(seed), fetch(start.base)
        self.shape = start.tuned.manifest.get("shape") if start.tuned else None
        if isinstance(start.tuned, tagger.Tagger):
            manifest, model = start.tuned.manifest, start.tuned.load(folder)
            tables = [manifest["quote_biases"], manifest["heat_biases"]]
        else:
            model = tagger.load_base(folder, min(layers, fetch_config(start)["num_hidden_layers"]), head.WIDTH)
            torch.nn.init.normal_(model.classifier.weight, std=0.02)
            model.classifier.bias.data[head.HIDES] = model.classifier.bias.data[head.ENDS] = -3
            model.classifier.bias.data[head.CLASS.start] = 4  # most tokens are no measure, and hide nothing
            tables = [quotes.first_biases(), np.zeros((len(head.DEVICES), heats.TRAITS))]
        self.tables = [torch.tensor(table, dtype=torch.float32, requires_grad=True) for table in tables]
        model.base_model.embeddings.requires_grad_(False)
        self.take(model)

    def take(self, model: Any) -> None:
        self.model = model.to("cuda" if torch.cuda.is_available() else "cpu")
        model.get_input_embeddings().register_forward_hook(_hide_words)

    def fit(
        self, epochs: Sequence[Sequence[Example]], rate: float, report: Callable[[int, int, Counter], None]
    ) -> None:
        from transformers import get_linear_schedule_with_warmup

        batches = [batch for examples in epochs for batch in self.batches(examples)]
        optimizer = self.optimizer(rate)
        schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 25, len(batches))
        for number, examples in enumerate(batches, 1):
            report(number, len(batches), self.step(examples, optimizer))
            schedule.step()

    def optimizer(self, rate: float) -> torch.optim.Optimizer:
        groups: list[dict[str, Any]] = [
            {"params": [weight for weight in self.model.base_model.parameters() if weight.requires_grad]},
            {"params": list(self.model.classifier.parameters()), "lr": rate * self.head_pace},
            {"params": self.tables, "lr": rate * self.table_pace},
        ]
        return torch.optim.AdamW(groups, rate, betas=(0.9, 0.98), weight_decay=0, fused=True)

    def step(self, examples: Sequence[Example], optimizer: torch.optim.Optimizer) -> Counter:
        losses = self.losses(Batch(examples), read(self.model.train(), self.windows(examples)))
        torch.stack(list(losses.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_([weight for group in optimizer.param_groups for weight in group["params"]], 1.0)
        optimizer.step()
        optimizer.zero_grad()
        return Counter({name: loss.item() for name, loss in losses.items()})

    def windows(self, examples: Sequence[Example]) -> list[list[int]]:
        return [window for example in examples for window in example.inputs]

    def losses(self, batch: Batch, logits: Tensor) -> dict[str, Tensor]:
        return against_labels(batch, batch.verdicts(logits, *self.tables))

    def logits(self, windows: Sequence[list[int]]) -> np.ndarray:
        with torch.no_grad():
            return read(self.model.eval(), windows).numpy()[:, : head.WIDTH]

    def result(self, about: dict[str, Any]) -> tagger.Tagger:
        """`about` joins the manifest."""
        layers, weights = self.model.config.num_hidden_layers, self.weights()
        if self.shape:
            packed = tagger.pack({name: weight.half().numpy() for name, weight in weights.items()})
        else:
            before = tagger.load_base(fetch(self.base), layers, head.WIDTH).state_dict()
            tuned = [name for name, weight in self.model.named_parameters() if weight.requires_grad]
            packed = tagger.pack_changes({name: (weights[name] - before[name]).numpy() for name in tuned})
        quote_biases, heat_biases = (table.detach().double().round(decimals=3).tolist() for table in self.tables)
        manifest = about | {
            "tagger_format": tagger.FORMAT,
            "base": self.base.name,
            "revision": self.base.revision,
            "layers": layers,
            "outputs": head.WIDTH,
            "quote_biases": quote_biases,
            "heat_biases": heat_biases,
        }
        return tagger.Tagger.of(manifest | ({"shape": self.shape} if self.shape else {}), packed)

    def weights(self) -> dict[str, Tensor]:
        return {name: weight.cpu() for name, weight in self.model.state_dict().items()}

    def batches(self, examples: Sequence[Example]) -> Iterator[list[Example]]:
        batch: list[Example] = []
        size = min(self.batch_tokens, sum(len(example.classes) for example in examples) // _FEWEST_BATCHES)
        for example in self.chance.sample(examples, len(examples)):
            batch.append(example)
            if sum(len(each.classes) for each in batch) >= size:
                yield batch
                batch = []
        if batch:
            yield batch


def read(model: Any, windows: Sequence[list[int]]) -> Tensor:
    """The logits of these windows end to end, less those of their opening tokens."""
    filler = windows[0][:1] * (_ROUND - sum(map(len, windows)) % _ROUND)
    with torch.autocast("cpu", enabled=cpu_has_bf16()):
        found = encode(model, [*windows, filler])
    return torch.cat([rows[1:] for rows in found[:-1]]).float().cpu()


def _hide_words(layer: Any, _: Any, vectors: Tensor) -> Tensor:
    return vectors * (torch.rand_like(vectors[..., :1]) >= _HIDDEN_WORDS * layer.training)
