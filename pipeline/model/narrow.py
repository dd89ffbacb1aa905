"""A tagger that is narrower than its base. It takes only the vocabulary and the word vectors from there."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForTokenClassification

from pipeline.engines.encoder import ATTENTION, load_encoder

_INNER = 512
_WORDS_AT_ONCE = 4096


class Words(nn.Module):
    """Makes a narrow vector of each of the base's. The engines get the results as a table, so it costs them nothing."""

    def __init__(self, vectors: Tensor, width: int) -> None:
        super().__init__()
        self.vectors, self.scale = vectors, 1 / float(vectors[:_WORDS_AT_ONCE].std())
        self.straight = nn.Linear(vectors.shape[1], width)
        self.bent = nn.Sequential(nn.Linear(vectors.shape[1], _INNER), nn.GELU(), nn.Linear(_INNER, width))

    def forward(self, ids: Tensor) -> Tensor:
        vectors = self.vectors[ids.cpu()].to(ids.device) * self.scale
        return self.straight(vectors) + self.bent(vectors)


def build(base: Path, layers: int, outputs: int, shape: dict[str, int]) -> Any:
    """With random weights. `shape` holds the entries of the config that differ from the base's."""
    vectors = load_encoder(base, num_hidden_layers=0).get_input_embeddings().weight.detach()
    config = AutoConfig.from_pretrained(base, num_hidden_layers=layers, num_labels=outputs, vocab_size=8, **shape)
    model = AutoModelForTokenClassification.from_config(config, dtype=torch.float32, attn_implementation=ATTENTION)
    model.set_input_embeddings(Words(vectors, config.hidden_size))
    model.config.vocab_size = len(vectors)
    return model.eval()


def tabulate(model: Any) -> None:
    """Leaves a plain model, as transformers saves it and vLLM loads it."""
    words = model.get_input_embeddings()
    with torch.no_grad():
        table = torch.cat([words(ids) for ids in torch.arange(len(words.vectors)).split(_WORDS_AT_ONCE)])
    model.set_input_embeddings(nn.Embedding.from_pretrained(table))
