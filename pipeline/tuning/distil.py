"""Teaches a narrow tagger to answer as a wide one does, on labelled recipes and on many more that have no labels."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn

from pipeline import measures
from pipeline.engines.hardware import cpu_has_bf16
from pipeline.model import narrow
from pipeline.model.locate import Model, fetch
from pipeline.records import Record
from pipeline.tagging import head
from pipeline.tagging.tokens import Tokenizer
from pipeline.tuning.examples import UNKNOWN, Example, make_example
from pipeline.tuning.fit import Learner, read
from pipeline.tuning.hyperparameters import Tuning
from pipeline.tuning.labels import Label, Labelled
from pipeline.tuning.losses import against_labels, against_teacher
from pipeline.tuning.shrink import shrink
from pipeline.tuning.verdicts import Batch

_WIDTH, _FEED_FORWARD = 2 / 3, 1 / 2  # of the teacher's
_FORMS = 2  # of each labelled text, with other sentences left out or in lower case
_FEWEST_OTHERS = 500  # unlabelled texts in an epoch, where there are so many
_SAMPLE = 60  # texts that show which of the teacher's weights matter
_STATES = 0.5  # the weight of each token's squared distance from the teacher's last state
_SWAPPED, _NEIGHBOURS = 0.08, 8  # a share of the tokens give way to one of their nearest, often of another language
_COMMONEST = 60  # tokens, which stay: they are stops and small words, whose neighbours mean something else


@dataclass(frozen=True)
class Taught(Example):
    states: Tensor  # the teacher's last, for each row


class Pupil(Learner):
    """While it learns, its head also gives a guess at the teacher's last states, after the logits."""

    batch_tokens = 1400
    head_pace, table_pace = 1, 5

    def __init__(self, teacher: Model, examples: Sequence[Example], layers: int, seed: int) -> None:
        super().__init__(teacher, layers, seed)
        self._teacher, wide = self.model.cpu().eval().requires_grad_(False), self.model.config
        heads = max(round(wide.num_attention_heads * _WIDTH), 1)
        self.shape = {
            "hidden_size": wide.hidden_size // wide.num_attention_heads * heads,
            "intermediate_size": round(wide.intermediate_size * _FEED_FORWARD),
            "num_attention_heads": heads,
        }
        model = narrow.build(fetch(teacher.base), min(layers, wide.num_hidden_layers), head.WIDTH, self.shape)
        sample = self.chance.sample(examples, min(len(examples), _SAMPLE))
        widen = shrink(self._teacher, model, super().windows(sample))
        for name in ("weight", "bias"):
            setattr(
                model.classifier, name, nn.Parameter(torch.cat([getattr(x, name) for x in (model.classifier, widen)]))
            )
        for layer in model.modules():
            if isinstance(layer, nn.Dropout):
                layer.p = 0
        self._head, self._teacher.classifier = self._teacher.classifier, nn.Identity()
        self._teachers_tables = [table.detach().clone() for table in self.tables]
        self._neighbours: dict[int, list[int]] = {}
        self.take(model)
        self._teacher.to(model.device)

    @torch.no_grad()
    def prepare(self, examples: Sequence[Example]) -> list[Taught]:
        """The teacher reads each text once, however many epochs there are."""
        taught = []
        for batch in self.batches(examples):
            states = read(self._teacher, super().windows(batch)).bfloat16().split([len(e.classes) for e in batch])
            taught += [Taught(**vars(example), states=own) for example, own in zip(batch, states, strict=True)]
        counts = Counter(token for window in super().windows(examples) for token in window)
        self._neighbours |= {token: [token] for token, _ in counts.most_common(_COMMONEST)}
        new = list(counts.keys() - self._neighbours.keys())
        self._neighbours |= zip(new, _nearest(self.model.get_input_embeddings().vectors, new), strict=True)
        return taught

    def windows(self, examples: Sequence[Example]) -> list[list[int]]:
        """So that it meets the words that no text has."""
        chance, near = self.chance, self._neighbours
        return [
            [window[0], *(chance.choice(near[token]) if chance.random() < _SWAPPED else token for token in window[1:])]
            for window in super().windows(examples)
        ]

    def losses(self, batch: Batch, logits: Tensor) -> dict[str, Tensor]:
        states = torch.cat([example.states for example in batch.examples if isinstance(example, Taught)]).float()
        found = batch.verdicts(logits[:, : head.WIDTH], *self.tables)
        taught = against_teacher(batch, found, batch.verdicts(self._head(states), *self._teachers_tables))
        distance = (logits[:, head.WIDTH :] - states).square().mean(1).sum() * _STATES
        return against_labels(batch, found) | {"teacher": torch.stack(list(taught.values())).sum(), "states": distance}

    def weights(self) -> dict[str, Tensor]:
        return {name: w[: head.WIDTH] if name.startswith("classifier") else w for name, w in super().weights().items()}


def plan_epochs(
    teacher: Model, recipes: Sequence[Labelled], records: Sequence[Record], tokenizer: Tokenizer, tuning: Tuning
) -> tuple[Pupil, list[list[Taught]]]:
    """Each epoch has every labelled text in one of its forms, and a share of the others."""
    chance = random.Random(tuning.seed)
    forms = [[e for r in recipes if (e := make_example(r, tokenizer, chance)).inputs] for _ in range(_FORMS)]
    pupil = Pupil(teacher, forms[0], tuning.layers, tuning.seed)
    others = pupil.prepare([e for record in records if (e := _unlabelled(record, tokenizer, chance)).inputs])
    share, taught = min(len(others), len(recipes) // 2 + _FEWEST_OTHERS), [pupil.prepare(form) for form in forms]
    return pupil, [taught[number % _FORMS] + chance.sample(others, share) for number in range(tuning.epochs)]


def _unlabelled(record: Record, tokenizer: Tokenizer, chance: random.Random) -> Example:
    """The grammar's spans show where to ask the teacher, and are not taught themselves."""
    spans = [p.measure for p in measures.select(record.steps, record.title, record.language).proposals if p.keep]
    labels = tuple(Label(m.step, m.char_start, m.char_end, m.kind, m.role, level=m.level) for m in spans)
    example = make_example(Labelled(record, labels, exhaustive=False), tokenizer, chance)
    blank = tuple(Label(label.step, label.char_start, label.char_end, None, None) for label in labels)
    return replace(example, classes=np.full_like(example.classes, UNKNOWN), labels=blank)


def _nearest(vectors: Tensor, tokens: list[int]) -> list[list[int]]:
    directions = nn.functional.normalize(vectors)
    with torch.autocast("cpu", enabled=cpu_has_bf16()):
        chunks = (directions[part] @ directions.T for part in torch.tensor(tokens, dtype=torch.long).split(256))
        return [row for chunk in chunks for row in chunk.topk(_NEIGHBOURS + 1).indices[:, 1:].tolist()]
