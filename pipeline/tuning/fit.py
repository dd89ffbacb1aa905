"""Tunes an encoder's layers and its head. The embeddings stay as they are, which keeps its languages aligned."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch

from pipeline.engines.encoder import encode
from pipeline.model import tagger
from pipeline.model.locate import Model, fetch, fetch_config
from pipeline.tagging import head, heats, quotes
from pipeline.tuning.examples import Example
from pipeline.tuning.losses import losses

_BATCH_TOKENS = 900
_FEWEST_BATCHES = 10  # in an epoch, or a few labels would move the weights too seldom to be learnt
_HIDDEN_WORDS = 0.06  # of the tokens: their embeddings are blanked, so that no link rests on one known word
_HEAD_PACE, _TABLE_PACE = 8, 60  # times the learning rate


class Learner:
    def __init__(self, start: Model, layers: int, seed: int) -> None:
        """`start` is an encoder, of which `layers` are kept, or a tagger to go on from."""
        torch.manual_seed(seed)
        self._base, self._chance, folder = start.base, random.Random(seed), fetch(start.base)
        if isinstance(start.tuned, tagger.Tagger):
            manifest, self._model = start.tuned.manifest, start.tuned.load(folder)
            tables = [manifest["quote_biases"], manifest["heat_biases"]]
        else:
            self._model = tagger.load_base(folder, min(layers, fetch_config(start)["num_hidden_layers"]), head.WIDTH)
            torch.nn.init.normal_(self._model.classifier.weight, std=0.02)
            self._model.classifier.bias.data[head.HIDES] = self._model.classifier.bias.data[head.ENDS] = -3
            self._model.classifier.bias.data[head.CLASS.start] = 4  # most tokens are no measure, and hide nothing
            tables = [quotes.first_biases(), np.zeros((len(head.DEVICES), heats.TRAITS))]
        self._tables = [torch.tensor(table, dtype=torch.float32, requires_grad=True) for table in tables]
        self._model.to("cuda" if torch.cuda.is_available() else "cpu")
        embeddings = self._model.base_model.embeddings.requires_grad_(False)
        embeddings.word_embeddings.register_forward_hook(_hide_words)

    def fit(self, epochs: Sequence[list[Example]], rate: float, report: Callable[[int, int, Counter], None]) -> None:
        from transformers import get_linear_schedule_with_warmup

        batches = [batch for examples in epochs for batch in self._batches(examples)]
        groups: list[dict[str, Any]] = [
            {"params": list(self._model.base_model.encoder.parameters())},
            {"params": list(self._model.classifier.parameters()), "lr": rate * _HEAD_PACE},
            {"params": self._tables, "lr": rate * _TABLE_PACE},
        ]
        optimizer = torch.optim.AdamW(groups, rate, betas=(0.9, 0.98), weight_decay=0, fused=True)
        schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 25, len(batches))
        self._model.train()
        for number, batch in enumerate(batches, 1):
            found = [losses(example, logits, *self._tables) for example, logits in self._logits(batch)]
            torch.stack([loss for terms in found for loss in terms.values()]).sum().backward()
            torch.nn.utils.clip_grad_norm_([weight for group in groups for weight in group["params"]], 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            report(number, len(batches), sum((Counter({k: v.item() for k, v in t.items()}) for t in found), Counter()))

    def logits(self, windows: Sequence[list[int]]) -> np.ndarray:
        with torch.inference_mode():
            return torch.cat([rows[1:] for rows in encode(self._model.eval(), windows)]).cpu().numpy()

    def result(self, about: dict[str, Any]) -> tagger.Tagger:
        """`about` joins the manifest."""
        layers = self._model.config.num_hidden_layers
        before = dict(tagger.load_base(fetch(self._base), layers, head.WIDTH).named_parameters())
        tuned = [(name, weight) for name, weight in self._model.named_parameters() if weight.requires_grad]
        changes = {name: (weight.cpu() - before[name]).detach().numpy() for name, weight in tuned}
        quote_biases, heat_biases = (table.detach().double().round(decimals=3).tolist() for table in self._tables)
        manifest = about | {
            "tagger_format": tagger.FORMAT,
            "base": self._base.name,
            "revision": self._base.revision,
            "layers": layers,
            "outputs": head.WIDTH,
            "quote_biases": quote_biases,
            "heat_biases": heat_biases,
        }
        return tagger.Tagger.of(manifest, tagger.pack_changes(changes))

    def _batches(self, examples: list[Example]) -> Iterator[list[Example]]:
        batch: list[Example] = []
        size = min(_BATCH_TOKENS, sum(len(example.classes) for example in examples) // _FEWEST_BATCHES)
        for example in self._chance.sample(examples, len(examples)):
            batch.append(example)
            if sum(len(each.classes) for each in batch) >= size:
                yield batch
                batch = []
        if batch:
            yield batch

    def _logits(self, batch: Sequence[Example]) -> Iterator[tuple[Example, torch.Tensor]]:
        windows = iter(encode(self._model, [window for example in batch for window in example.inputs]))
        for example in batch:
            yield example, torch.cat([next(windows)[1:] for _ in example.inputs]).cpu()


def _hide_words(layer: Any, _: Any, vectors: torch.Tensor) -> torch.Tensor:
    return vectors * (torch.rand_like(vectors[..., :1]) >= _HIDDEN_WORDS * layer.training)
