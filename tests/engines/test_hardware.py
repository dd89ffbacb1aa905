"""The GPU branch, as far as it goes without a GPU: our backends' arguments, through vLLM's own configuration code."""

import json
import os
import shutil
import socket
from itertools import chain, repeat
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from pipeline.engines import hardware
from pipeline.engines.hardware import Card, vllm_arguments
from pipeline.engines.options import EngineOptions
from pipeline.engines.vllm_backend import VllmBackend, VllmTagger
from pipeline.engines.vllm_resident import ResidentTagger
from pipeline.errors import EngineError, UsageError
from pipeline.model.locate import fetch, find_named
from pipeline.runtime.resolve import find_model
from pipeline.runtime.start import start_engine
from pipeline.settings import Settings
from tests.support.samples import SMALL_MODEL

GIB = 2**30
CARDS = {
    name: Card(capability, size * GIB - GIB // 2, size * GIB)
    for name, capability, size in [
        ("V100", (7, 0), 16),
        ("T4", (7, 5), 15),
        ("A100", (8, 0), 80),
        ("L40S", (8, 9), 45),
        ("H100", (9, 0), 80),
        ("B200", (10, 0), 180),
    ]
}


@pytest.fixture
def configured(vllm, monkeypatch):
    """Starts a backend as on that card, up to the point where vLLM would start its process."""
    from vllm import LLMEngine
    from vllm.engine import arg_utils
    from vllm.platforms.interface import DeviceCapability
    from vllm.v1.engine.async_llm import AsyncLLM

    def start(kind, name, card=None, **options):
        card = card or CARDS[name]
        platform = SimpleNamespace(
            is_cpu=lambda: False,
            is_tpu=lambda: False,
            get_device_name=lambda: name,
            get_device_total_memory=lambda: card.total,
            get_device_capability=lambda: DeviceCapability(*card.capability),
        )
        folder = fetch(find_model(Settings()) if kind is not VllmBackend else find_named(SMALL_MODEL))
        with (  # Only our backend, which asks first, is told that this is no CPU.
            patch("vllm.platforms.current_platform.is_cpu", side_effect=chain([False], repeat(True))),
            patch.object(hardware, "find_card", lambda _: card),
            patch.object(LLMEngine if kind is ResidentTagger else AsyncLLM, "from_engine_args") as started,
        ):
            backend = kind(folder, EngineOptions(**options), 1)
        (arguments,), usage = started.call_args.args, started.call_args.kwargs["usage_context"]
        model = arguments.create_model_config()
        arguments._set_default_chunked_prefill_and_prefix_caching_args(model)
        with patch.object(arg_utils, "current_platform", platform):
            parallel = SimpleNamespace(use_batched_dp_moe=False)
            arguments._set_default_max_num_seqs_and_batched_tokens_args(usage, model, parallel)
        backend.close()
        return SimpleNamespace(arguments=arguments, model=model, description=backend.description, platform=platform)

    with patch.dict(os.environ):
        yield start


@pytest.mark.parametrize(("kind", "runner"), [(ResidentTagger, "pooling"), (VllmBackend, "generate")])
@pytest.mark.parametrize(
    ("card", "dtype", "precision", "limits"),
    [
        ("T4", "float32", "float32", (256, 8192)),
        ("A100", "bfloat16", "fp8 weights", (256, 8192)),
        ("L40S", "bfloat16", "fp8", (256, 8192)),
        ("H100", "bfloat16", "fp8", (1024, 16384)),
        ("B200", "bfloat16", "fp8", (1024, 16384)),
    ],
)
def test_vllm_accepts_the_arguments_for_each_card(configured, kind, runner, card, dtype, precision, limits):
    from vllm.config import LoadConfig, VllmConfig

    found = configured(kind, card)
    assert (str(found.model.dtype), found.model.runner_type) == (f"torch.{dtype}", runner)
    assert found.description == f"vLLM on a GPU, {precision}"
    # This refuses a type or a card that fp8 cannot use.
    with patch("vllm.platforms.current_platform.get_device_capability", found.platform.get_device_capability):
        assert bool(VllmConfig._get_quantization_config(found.model, LoadConfig())) == ("fp8" in precision)
    sizes = found.arguments.max_num_seqs, found.arguments.max_num_batched_tokens
    assert sizes == (limits if runner == "generate" else (1024, 65536))


@pytest.mark.parametrize(("size", "engines", "asked"), [(80, 8, None), (22, 4, None), (80, 3, 0.5)])
def test_engines_start_side_by_side_on_one_card(vllm, size, engines, asked):
    from vllm.config import CacheConfig
    from vllm.v1.worker.utils import request_memory

    options, free, taken = EngineOptions(gpu_memory_utilization=asked, per_card=engines), size * GIB, set()
    for _ in range(engines):
        card = Card((9, 0), free, size * GIB)
        share = vllm_arguments(options, card, SimpleNamespace())["gpu_memory_utilization"]
        free -= GIB  # for CUDA itself
        seen_by_vllm = SimpleNamespace(free_memory=free, total_memory=card.total, device_="cuda:0")
        taken.add(own := request_memory(seen_by_vllm, CacheConfig(gpu_memory_utilization=share)))
        free -= own
    assert len(taken) == 1 and 0.8 * (asked or 0.92) < 1 - free / card.total <= (asked or 0.92)


def test_more_engines_than_a_card_can_hold_are_refused():
    with pytest.raises(UsageError, match="fewer --workers"):
        vllm_arguments(EngineOptions(per_card=16), CARDS["T4"], SimpleNamespace(dtype="float32"))


@pytest.mark.parametrize("kind", [VllmTagger, VllmBackend])
def test_an_engine_fits_on_a_card_that_is_in_use(configured, kind):
    from vllm.config import CacheConfig
    from vllm.v1.worker.utils import request_memory

    half_full = Card((9, 0), 40 * GIB, 80 * GIB)
    seen_by_vllm = SimpleNamespace(free_memory=39 * GIB, total_memory=80 * GIB, device_="cuda:0")

    def taken(card, **options):
        share = configured(kind, "H100", card, **options).arguments.gpu_memory_utilization
        return request_memory(seen_by_vllm, CacheConfig(gpu_memory_utilization=share)) / GIB

    assert 38 < taken(half_full) <= 39
    assert taken(half_full, gpu_memory_utilization=0.25) == 20
    with pytest.raises(ValueError, match="Free memory"):
        taken(CARDS["H100"])
    with pytest.raises(EngineError, match=r"only 1\.0 of 80\.0 GiB free"):
        taken(Card((9, 0), GIB, 80 * GIB))


def test_the_sampler_needs_no_compiler(configured):
    from vllm import envs

    configured(VllmBackend, "H100")
    assert envs.environment_variables["VLLM_USE_FLASHINFER_SAMPLER"]() is False


@pytest.mark.parametrize(
    ("card", "checkpoint", "quantization", "expected"),
    [
        ("H100", {}, "none", ("bfloat16", None)),
        ("H100", {"quantization_config": {"quant_method": "awq"}}, "fp8", ("bfloat16", None)),
        ("T4", {"quantization_config": {"quant_method": "awq"}}, "auto", ("float16", None)),
        ("T4", {"dtype": "torch.float16"}, "auto", ("float16", "fp8_per_tensor")),
    ],
)
def test_the_checkpoint_has_a_say(card, checkpoint, quantization, expected):
    config = SimpleNamespace(**{"dtype": "torch.bfloat16"} | checkpoint)
    arguments = vllm_arguments(EngineOptions(quantization=quantization), CARDS[card], config)
    assert (arguments["dtype"], arguments.get("quantization")) == expected


@pytest.mark.parametrize(
    ("card", "error", "words"), [(None, UsageError, "fp8"), ("T4", UsageError, "fp8"), ("V100", EngineError, "has 7.0")]
)
def test_what_cannot_run_is_refused(card, error, words):
    with pytest.raises(error, match=words):
        vllm_arguments(EngineOptions(quantization="fp8"), CARDS.get(card), SimpleNamespace(dtype="torch.bfloat16"))


def test_an_engine_that_cannot_start_gives_the_cause_from_its_own_process(vllm, tmp_path):
    shutil.copytree(fetch(find_named(SMALL_MODEL)), tmp_path / "model", ignore=shutil.ignore_patterns("*.safetensors"))
    config = json.loads((tmp_path / "model/config.json").read_text())
    (tmp_path / "model/config.json").write_text(json.dumps(config | {"num_hidden_layers": 1}))
    with patch.dict(os.environ), pytest.raises(EngineError, match=r"could not load .*Cannot find any model weights"):
        start_engine(EngineOptions("vllm"), find_named(str(tmp_path / "model")))


def test_a_cached_model_needs_no_network(monkeypatch):
    def refuse(*_):
        raise AssertionError("it went to the network")

    folder = fetch(find_named(SMALL_MODEL))
    monkeypatch.setattr(socket.socket, "send", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr("ssl.SSLSocket.send", refuse)
    assert fetch(find_named(SMALL_MODEL)) == folder
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", refuse)  # the pin decides, whatever is cached
    assert find_model(Settings("generate")).label == "ibm-granite/granite-4.0-350m@bd8a1497065c"
