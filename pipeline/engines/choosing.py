"""A short cut for prompts whose answer is one of a few tokens.

They are laid end to end with no padding, and only those tokens' rows of the output layer are used. For a model cut to
a few layers, that layer is larger than all the others together.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import torch

from pipeline.engines.token_loop import Row
from pipeline.engines.types import Request

_TRIAL = ([11, 12, 13, 14, 15], [21, 22, 23])


def suits(request: Request) -> bool:
    return bool(request.allowed) and request.past is None and not request.keep_past


@torch.inference_mode()
def works_with(model: Any, tokens: int) -> bool:
    """Whether the short cut gives the model's own logits for prompts of up to `tokens`.

    State-space layers, capped logits and a narrow attention window would each spoil them.
    """
    if (getattr(model.config, "sliding_window", None) or tokens) < tokens:
        return False
    allowed = list(range(30, 40))
    try:
        wanted = model(input_ids=torch.tensor(_TRIAL[-1:], device=model.device)).logits[0, -1, allowed].float().cpu()
        found = _logits(model, _TRIAL, [allowed] * len(_TRIAL))[-1]
        return torch.allclose(found, wanted, atol=1e-3 if model.dtype == torch.float32 else 0.1)
    except Exception:  # such as weights that are on disk, or an attention that takes no mask of ours
        return False


@torch.inference_mode()
def choose(model: Any, rows: list[Row]) -> Iterator[None]:
    """Like `decode`, in one step."""
    found = _logits(model, [row.request.tokens for row in rows], [row.request.allowed or [] for row in rows])
    for row, logits in zip(rows, found, strict=True):
        row.accept(row.best_allowed(logits))
    yield from ()


def _logits(model: Any, prompts: Sequence[list[int]], allowed: Sequence[list[int]]) -> list[torch.Tensor]:
    lengths = torch.tensor([len(prompt) for prompt in prompts], device=model.device)
    owner = torch.repeat_interleave(lengths)
    ends = lengths.cumsum(0)
    unseen = ~(owner[:, None] == owner).tril()
    mask = torch.zeros_like(unseen, dtype=model.dtype).masked_fill(unseen, torch.finfo(model.dtype).min)
    states = model.get_decoder()(
        input_ids=torch.tensor([[token for prompt in prompts for token in prompt]], device=model.device),
        position_ids=(torch.arange(len(owner), device=model.device) - (ends - lengths)[owner])[None],
        attention_mask=mask[None, None],
        use_cache=False,
    ).last_hidden_state[0, ends - 1]
    head, scaling = model.get_output_embeddings().weight, getattr(model.config, "logits_scaling", 1)
    return [(head[tokens] @ state / scaling).float().cpu() for tokens, state in zip(allowed, states, strict=True)]
