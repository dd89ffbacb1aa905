"""Attention for a few new tokens after a long past, as in most of fill's steps.

Given a mask, transformers copies the whole past once for each query head that shares it. Here those heads are lined up
as further queries, so the past is read where it lies.
"""

from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

_NAME = "sdpa_by_groups"
_FEW_TOKENS = 64  # with more, it is the mask that is costly to copy


def _attend(layer: Any, query: Any, key: Any, value: Any, attention_mask: Any, **options: Any) -> Any:
    rows, heads, tokens, _ = query.shape
    group, mask = heads // key.shape[1], attention_mask
    if mask is None or group == 1 or tokens > _FEW_TOKENS or mask.shape[1:3] != (1, tokens):
        return sdpa_attention_forward(layer, query, key, value, mask, **options)
    lined_up, mask = query.reshape(rows, key.shape[1], group * tokens, -1), mask.repeat(1, 1, group, 1)
    found = torch.nn.functional.scaled_dot_product_attention(lined_up, key, value, mask, scale=options.get("scaling"))
    return found.reshape(rows, heads, tokens, -1).transpose(1, 2).contiguous(), None


AttentionInterface.register(_NAME, _attend)
AttentionMaskInterface.register(_NAME, sdpa_mask)


def share_the_past(model: Any) -> None:
    if model.config._attn_implementation == "sdpa" and model.is_backend_compatible():
        model.set_attn_implementation(_NAME)
