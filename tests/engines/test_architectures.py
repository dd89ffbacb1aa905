"""The transformers backend gives each kind of model's own results, on tiny ones with random weights."""

import platform

import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

import pipeline
from pipeline.engines import onednn
from pipeline.engines.text_engine import _SLOT, _chat_frame
from pipeline.engines.torch_backend import prompts_that_fit
from pipeline.model.locate import fetch, find_named
from tests.support.samples import SMALL_MODEL

SHAPE = {"vocab_size": 64, "hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "initializer_range": 0.3}
HEADS = {"num_attention_heads": 2, "num_key_value_heads": 2, "head_dim": 16}


def tiny(kind, **options):
    torch.manual_seed(0)
    return AutoModelForCausalLM.from_config(AutoConfig.for_model(kind, **SHAPE | options)).eval()


def test_onednn_layers_give_the_same_logits():
    model, tokens = tiny("llama", attention_bias=True, **HEADS), torch.tensor([[5, 6, 7], [8, 9, 10]])
    with torch.inference_mode():
        before = model(tokens).logits
    onednn.speed_up(model)
    assert platform.machine() != "x86_64" or model.model.layers[0].mlp.up_proj.weight.is_mkldnn
    with torch.inference_mode():
        assert torch.allclose(model(tokens).logits, before, atol=1e-4)


@pytest.fixture
def tokenizer():
    return AutoTokenizer.from_pretrained(fetch(find_named(SMALL_MODEL)))


HYBRID = {"layer_types": ["mamba", "attention"], "mamba_n_heads": 4, "mamba_d_state": 8, "num_local_experts": 0}


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("mistral", HEADS | {"sliding_window": 4}),
        ("mamba", {"tie_word_embeddings": False}),
        ("granitemoehybrid", HEADS | HYBRID),
    ],
)
def test_a_cache_that_cannot_be_cut_by_row_still_gives_the_models_own_text(tokenizer, kind, options):
    model, prompts = tiny(kind, vocab_size=len(tokenizer), **options), ["one, two", "red, green, blue, and then"]
    expected = []
    for prompt in prompts:
        tokens = tokenizer.encode(f"Go on.\n{prompt}")
        for _ in range(6):
            tokens.append(int(model(torch.tensor([tokens]), use_cache=False).logits[0, -1].argmax()))
        expected.append(tokenizer.decode(tokens[-6:]))
    settings = {"prefix": "Go on.", "temperature": 0, "max_new_tokens": 6}
    assert [row.text for row in pipeline.generate(prompts, model=model, tokenizer=tokenizer, **settings)] == expected


@pytest.mark.parametrize("otherwise", ["{{ raise_exception('No system role') }}", ""])
def test_a_template_without_a_system_role_gets_the_prefix_from_the_user(tokenizer, otherwise):
    turn = "{% if m.role == 'user' %}<{{ m.content }}>{% else %}" + otherwise + "{% endif %}"
    tokenizer.chat_template = "{% for m in messages %}" + turn + "{% endfor %}"
    assert _chat_frame(tokenizer, has_prefix=True) == f"<{_SLOT}\n\n{_SLOT}>"


@pytest.mark.parametrize(("free", "prompts"), [(0, 1), (60 << 20, 10), (120 << 20, 20)])
def test_no_more_prompts_are_under_way_than_their_caches_have_room_for(free, prompts):
    assert prompts_that_fit(tiny("llama", **HEADS), free) == prompts  # of 6 MB each
