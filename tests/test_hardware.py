"""The GPU branch, as far as it goes without a GPU."""

import pytest

from pipeline.cluster import Cluster
from pipeline.engines.hardware import describe, vllm_arguments
from pipeline.errors import UsageError
from pipeline.model.locate import fetch, find_model
from pipeline.pool import plan_pool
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

    arguments = vllm_arguments(Settings(), CARDS[card], quantized=False)
    config = AsyncEngineArgs(str(fetch(find_model(Settings()))), **arguments).create_model_config()
    assert str(config.dtype) == f"torch.{dtype}"
    assert config.quantization == ("fp8_per_tensor" if "fp8" in precision else None)
    assert describe(arguments, CARDS[card]) == f"vLLM on a GPU, {precision}"


def test_fp8_is_left_out_when_declined_or_already_applied():
    assert "quantization" not in vllm_arguments(Settings(quantization="none"), CARDS["H100"], quantized=False)
    assert "quantization" not in vllm_arguments(Settings(quantization="fp8"), CARDS["H100"], quantized=True)


@pytest.mark.parametrize("capability", [None, CARDS["V100"]])
def test_fp8_is_refused_where_it_cannot_run(capability):
    with pytest.raises(UsageError, match="fp8"):
        vllm_arguments(Settings(quantization="fp8"), capability, quantized=False)


@pytest.mark.parametrize(
    ("nodes", "options", "expected"),
    [
        ([(8, 0)], {}, ("transformers", 0, 1, 1)),
        ([(8, 0), (8, 0)], {"engine": "vllm"}, ("vllm", 0, 1, 2)),
        ([(8, 0), (16, 4)], {}, ("vllm", 1, 1, 4)),
        ([(8, 0), (16, 4)], {"device": "cpu"}, ("transformers", 0, 1, 2)),
        ([(8, 0)], {"device": "gpu"}, ("vllm", 1, 1, 8)),
        ([(8, 0)], {"device": "gpu", "workers": (2, 30)}, ("vllm", 1, 2, 30)),
        ([(16, 3), (16, 3)], {"tensor_parallel": 2}, ("vllm", 2, 1, 2)),
        ([(16, 4)], {"device_map": "auto"}, ("transformers", 4, 1, 1)),
        ([(8, 0)], {"device_map": "0,1", "device": "gpu"}, ("transformers", 2, 1, 8)),
    ],
)
def test_auto_chooses_for_the_cluster(nodes, options, expected):
    pool = plan_pool(Settings(**options), Cluster(tuple(nodes), private=False))
    assert (pool.settings.engine, pool.gpus, pool.low, pool.high) == expected


@pytest.mark.parametrize("options", [{"device": "gpu"}, {"quantization": "fp8"}])
def test_a_private_ray_does_not_wait_for_gpus(options, monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    with pytest.raises(UsageError, match="GPU"):
        plan_pool(Settings(**options), Cluster(((2, 0),), private=True))


def test_auto_does_not_wait_for_a_larger_node():
    with pytest.raises(UsageError, match="--device gpu to wait"):
        plan_pool(Settings(tensor_parallel=2), Cluster(((8, 1), (8, 1)), private=False))
