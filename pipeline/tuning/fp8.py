"""The effect of vLLM's per-tensor fp8 on accuracy, on hardware that has none."""

from typing import Any

import torch

_LARGEST = torch.finfo(torch.float8_e4m3fn).max


def rounded(tensor: torch.Tensor) -> torch.Tensor:
    scale = tensor.abs().max().clamp(min=1e-12) / _LARGEST
    return (tensor / scale).clamp(-_LARGEST, _LARGEST).to(torch.float8_e4m3fn).to(tensor.dtype) * scale


def simulate(model: Any) -> None:
    """Round the weights and the inputs of each linear layer. Like vLLM, this leaves the output layer alone."""
    for layer in model.base_model.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.weight = torch.nn.Parameter(rounded(layer.weight.to_dense()), requires_grad=False)
            layer.register_forward_pre_hook(lambda _, inputs: (rounded(inputs[0]),))
