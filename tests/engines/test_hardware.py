"""The GPU branch, as far as it goes without a GPU."""

import pytest

from pipeline.engines.hardware import describe, tagging_arguments, vllm_arguments
from pipeline.engines.options import EngineOptions
from pipeline.errors import UsageError
from pipeline.model.locate import fetch
from pipeline.runtime.resolve import find_model
from pipeline.settings import Settings

CARDS = {"V100": (7, 0), "T4": (7, 5), "A100": (8, 0), "A10": (8, 6), "L40S": (8, 9), "H100": (9, 0), "B200": (10, 0)}


@pytest.mark.parametrize(
    ("card", "dtype", "precision"),
    [
        ("V100", "float16", "float16"),
        ("T4", "float16", "fp8 weights"),
        ("A100", "bfloat16", "fp8 weights"),
        ("A10", "bfloat16", "fp8 weights"),
        ("L40S", "bfloat16", "fp8"),
        ("H100", "bfloat16", "fp8"),
        ("B200", "bfloat16", "fp8"),
    ],
)
def test_vllm_accepts_the_arguments_for_each_card(vllm, card, dtype, precision):
    from vllm import AsyncEngineArgs

    arguments = vllm_arguments(EngineOptions(), CARDS[card], quantized=False)
    config = AsyncEngineArgs(
        str(fetch(find_model(Settings()))), **arguments | tagging_arguments(False)
    ).create_model_config()
    assert str(config.dtype) == f"torch.{dtype}"
    assert config.runner_type == "pooling"
    assert config.quantization == ("fp8_per_tensor" if "fp8" in precision else None)
    assert describe(arguments, CARDS[card]) == f"vLLM on a GPU, {precision}"


def test_fp8_is_left_out_when_declined_or_already_applied():
    assert "quantization" not in vllm_arguments(EngineOptions(quantization="none"), CARDS["H100"], quantized=False)
    assert "quantization" not in vllm_arguments(EngineOptions(quantization="fp8"), CARDS["H100"], quantized=True)


@pytest.mark.parametrize("capability", [None, CARDS["V100"]])
def test_fp8_is_refused_where_it_cannot_run(capability):
    with pytest.raises(UsageError, match="fp8"):
        vllm_arguments(EngineOptions(quantization="fp8"), capability, quantized=False)
