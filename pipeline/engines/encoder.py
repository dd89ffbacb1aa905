"""Runs a transformers encoder on several windows at once, laid end to end so that no padding is computed."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AttentionInterface, AutoModelForTokenClassification

ATTENTION = "within_windows"


def _attend(_: Any, query: Any, key: Any, value: Any, mask: Any, scaling: float, lengths: list[int], **__: Any) -> Any:
    if query.requires_grad:  # on a CPU, its gradient takes four times as long in bfloat16
        query, key, value = query.float(), key.float(), value.float()
    windows = zip(*(states.split(lengths, 2) for states in (query, key, value)), strict=True)
    with torch.autocast("cpu", enabled=False):
        attended = [torch.nn.functional.scaled_dot_product_attention(*window, scale=scaling) for window in windows]
    return torch.cat([states.transpose(1, 2) for states in attended], 1), None


AttentionInterface.register(ATTENTION, _attend)


def load_encoder(folder: Path, **options: Any) -> Any:
    options = {"dtype": torch.float32, "attn_implementation": ATTENTION} | options
    return AutoModelForTokenClassification.from_pretrained(folder, **options)


def encode(model: Any, windows: Sequence[Sequence[int]]) -> tuple[torch.Tensor, ...]:
    """For each window, a row of logits a token."""
    lengths = [len(window) for window in windows]
    ids = torch.tensor([[token for window in windows for token in window]], device=model.device)
    first = 0 if model.config.model_type == "bert" else model.config.pad_token_id + 1  # RoBERTa counts from there
    positions = torch.cat([torch.arange(first, first + length) for length in lengths])[None].to(model.device)
    found = model(input_ids=ids, position_ids=positions, token_type_ids=torch.zeros_like(ids), lengths=lengths)
    return found.logits[0].split(lengths)
