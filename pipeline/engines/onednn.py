"""Linear layers through oneDNN, with their weights laid out once. torch's default lays them out in every call.

These operators are private to torch, whose public way to them is a compiler that needs a C++ toolchain and a minute at
each start. They are used here alone, and a test fails when an upgrade changes them.
"""

import platform
from typing import Any

import torch

# Layers that models only ever call. Others may have their weights sliced, which this layout does not allow.
_NAMES = (
    *("q_proj", "k_proj", "v_proj", "qkv_proj", "o_proj", "gate_proj", "up_proj", "down_proj"),
    *("input_linear", "output_linear"),
)
_USUAL_TOKENS = 128


class _Linear(torch.nn.Linear):
    def forward(self, states: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._linear_pointwise(states, self.weight, self.bias, "none", [], "")


def speed_up(model: Any) -> None:
    """For a model that is whole in the memory of an x86 CPU. It can no longer be trained or saved."""
    if platform.machine() != "x86_64" or not torch.backends.mkldnn.is_available():
        return
    for name, layer in model.named_modules():
        if type(layer) is torch.nn.Linear and name.endswith(_NAMES):
            weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), _USUAL_TOKENS)
            layer.weight, layer.__class__ = torch.nn.Parameter(weight, requires_grad=False), _Linear
