"""A tagger's forward pass in plain torch. Importing transformers would take most of a small job's time."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

Weights = dict[str, Tensor]


class PlainEncoder(nn.Module):
    """A BERT or a RoBERTa under a linear head. The layers multiply in `dtype`, and all else is in float32."""

    def __init__(self, folder: Path, device: str, dtype: torch.dtype) -> None:
        super().__init__()
        config = json.loads((folder / "config.json").read_text())
        weights = {
            _plain_name(name): weight.to(device, torch.float32)
            for file in folder.glob("*.safetensors")
            for name, weight in load_file(file).items()
        }
        first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1  # RoBERTa counts from there
        self.words = weights["embeddings.word_embeddings.weight"]  # mapped from the file, and read only where used
        self.places = weights["embeddings.position_embeddings.weight"][first:]
        self.kind = weights["embeddings.token_type_embeddings.weight"][0]
        self.normalize = _normalizer(weights, "embeddings", config)
        names = (f"encoder.layer.{number}" for number in range(config["num_hidden_layers"]))
        self.base_model = nn.ModuleList(_Layer(weights, name, config, dtype) for name in names)
        self.classifier = _linear(weights, torch.float32, "classifier")

    @torch.inference_mode()
    def forward(self, windows: Sequence[Sequence[int]]) -> Tensor:
        """A row of logits for each token of the windows, end to end."""
        lengths = [len(window) for window in windows]
        ids = torch.tensor([token for window in windows for token in window], device=self.words.device)
        states = self.normalize(self.words[ids] + self.kind + torch.cat([self.places[:length] for length in lengths]))
        for layer in self.base_model:
            states = layer(states, lengths)
        return self.classifier(states)


class _Layer(nn.Module):
    def __init__(self, weights: Weights, name: str, config: dict[str, Any], dtype: torch.dtype) -> None:
        super().__init__()
        self.heads, self.dtype, self.activate = config["num_attention_heads"], dtype, _activation(config["hidden_act"])
        self.qkv_proj = _linear(weights, dtype, *(f"{name}.attention.self.{p}" for p in ("query", "key", "value")))
        self.o_proj = _linear(weights, dtype, f"{name}.attention.output.dense")
        self.up_proj = _linear(weights, dtype, f"{name}.intermediate.dense")
        self.down_proj = _linear(weights, dtype, f"{name}.output.dense")
        self.normalize_attended = _normalizer(weights, f"{name}.attention.output", config)
        self.normalize = _normalizer(weights, f"{name}.output", config)

    def forward(self, states: Tensor, lengths: list[int]) -> Tensor:
        heads = self.qkv_proj(states.to(self.dtype)).view(1, len(states), 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        windows = (functional.scaled_dot_product_attention(*window) for window in heads.split(lengths, 3))
        attended = torch.cat([window[0].transpose(0, 1) for window in windows]).flatten(1)
        states = self.normalize_attended(states + self.o_proj(attended))
        return self.normalize(states + self.down_proj(self.activate(self.up_proj(states.to(self.dtype)))))


def _plain_name(name: str) -> str:
    """The first BERTs call a norm's weight and bias gamma and beta, and transformers saves them so again."""
    return name.removeprefix("roberta.").removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias")


def _linear(weights: Weights, dtype: torch.dtype, *names: str) -> nn.Linear:
    """One layer that gives the outputs of all the named ones, side by side."""
    layer = nn.Linear(1, 1, device="meta")
    layer.weight, layer.bias = (
        nn.Parameter(torch.cat([weights[f"{name}.{part}"] for name in names]).to(dtype), requires_grad=False)
        for part in ("weight", "bias")
    )
    return layer


def _normalizer(weights: Weights, name: str, config: dict[str, Any]) -> Callable[[Tensor], Tensor]:
    weight, bias = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]
    return lambda states: functional.layer_norm(states, weight.shape, weight, bias, config["layer_norm_eps"])


def _activation(name: str) -> Callable[[Tensor], Tensor]:
    if name == "gelu":
        return functional.gelu
    from transformers.activations import ACT2FN

    return ACT2FN[name]
