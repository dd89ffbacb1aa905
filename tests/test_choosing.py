"""The short cuts of the transformers backend give the model's own logits, or are not taken."""

import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from pipeline.engines import choosing, onednn

SHAPE = {"vocab_size": 64, "hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "initializer_range": 0.3}
HEADS = {"num_attention_heads": 2, "num_key_value_heads": 2, "head_dim": 16}


def tiny(kind, **options):
    torch.manual_seed(0)
    return AutoModelForCausalLM.from_config(AutoConfig.for_model(kind, **SHAPE, **options)).eval()


@pytest.mark.parametrize(
    ("kind", "options", "works"),
    [
        ("llama", HEADS, True),
        ("granite", HEADS | {"logits_scaling": 4.0}, True),
        ("gemma2", HEADS | {"final_logit_softcapping": 1.0}, False),
        ("mistral", HEADS | {"sliding_window": 8}, False),
        ("mamba", {}, False),
    ],
)
def test_prompts_are_packed_only_where_that_changes_nothing(kind, options, works):
    assert choosing.works_with(tiny(kind, **options), tokens=64) == works


def test_onednn_layers_give_the_same_logits():
    model, tokens = tiny("llama", attention_bias=True, **HEADS), torch.tensor([[5, 6, 7], [8, 9, 10]])
    with torch.inference_mode():
        before = model(tokens).logits
    onednn.speed_up(model)
    with torch.inference_mode():
        assert torch.allclose(model(tokens).logits, before, atol=1e-4)
