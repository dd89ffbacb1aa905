"""What to pass to vLLM for each class of card."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipeline.engines.options import EngineOptions
from pipeline.errors import EngineError, UsageError

DEFAULT_CONTEXT = 4096  # a model's own limit can be 128k tokens, whose cache would crowd out the batch
_MOST_MEMORY = 0.92  # vLLM's default
_CUDA_OVERHEAD = 3 << 29  # bytes that vLLM's process takes for CUDA and NCCL before it looks at what is free


@dataclass(frozen=True)
class Card:
    capability: tuple[int, int]
    free: int  # bytes
    total: int


def find_card(count: int) -> Card:
    """The oldest and the fullest of an engine's GPUs decide for all of them."""
    import torch

    indexes = range(min(count, torch.cuda.device_count()) or 1)
    free, total = min(map(torch.cuda.mem_get_info, indexes), key=lambda memory: memory[0] / memory[1])
    return Card(min(map(torch.cuda.get_device_capability, indexes)), free, total)


def context_length(options: EngineOptions, config: Any) -> int:
    limit = getattr(config.get_text_config(), "max_position_embeddings", None) or DEFAULT_CONTEXT
    return min(options.seq_length or DEFAULT_CONTEXT, limit)


def torch_device(options: EngineOptions) -> str:
    import torch

    if options.device == "cpu":
        return "cpu"
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def cpu_has_bf16() -> bool:
    info = Path("/proc/cpuinfo")
    return info.exists() and "avx512_bf16" in info.read_text()


def vllm_arguments(options: EngineOptions, card: Card | None, config: Any) -> dict[str, Any]:
    """`card` is None on a CPU. `config` is the checkpoint's."""
    arguments: dict[str, Any] = {
        "tensor_parallel_size": options.tensor_parallel,
        "trust_remote_code": options.trust_remote_code,
        "generation_config": "vllm",  # a model's own sampling defaults would make the two engines differ
        "structured_outputs_config": {"backend": "guidance"},
        "disable_log_stats": True,
    }
    if options.tensor_parallel > 1:
        arguments["distributed_executor_backend"] = "mp"  # the actor already holds all its GPUs, on one node
    if card is None:
        if options.quantization == "fp8":
            raise UsageError("fp8 needs a GPU, and this worker has no usable one; drop --quantization fp8.")
        dtype = "bfloat16" if cpu_has_bf16() else "float32"
        # Prefixes are cached by whole blocks, and the CPU default of 128 tokens is longer than most of ours.
        return arguments | {"dtype": dtype, "enforce_eager": True, "block_size": 32}
    return arguments | _precision(options, card, config) | {"gpu_memory_utilization": _share(options, card)}


def _precision(options: EngineOptions, card: Card, config: Any) -> dict[str, str]:
    found = "this worker's card has {}.{}".format(*card.capability)
    if card.capability < (7, 5):
        raise EngineError(
            f"vLLM and torch are built for compute capability 7.5 or more, and {found}; "
            "use a T4 or a later card, or --device cpu."
        )
    quantized = bool(getattr(config, "quantization_config", None))
    if card.capability >= (8, 0):
        dtype = "bfloat16"
    else:  # A model that was made in bfloat16 can overflow in float16, but quantized layers take no float32.
        dtype = "float16" if quantized or str(config.dtype).removeprefix("torch.") == "float16" else "float32"
    if dtype == "float32" and options.quantization == "fp8":
        raise UsageError(f"fp8 needs compute capability 8.0 for this model, and {found}; drop --quantization fp8.")
    if dtype == "float32" or quantized or options.quantization == "none":
        return {"dtype": dtype}
    return {"dtype": dtype, "quantization": "fp8_per_tensor"}  # below 8.9, vLLM quantizes the weights alone


def _share(options: EngineOptions, card: Card) -> float:
    """Engines on one card divide its share, and each pays from its part for what vLLM does not count."""
    if options.per_card == 1:
        return options.gpu_memory_utilization or _free_share(card)
    own = (options.gpu_memory_utilization or _MOST_MEMORY) / options.per_card - _CUDA_OVERHEAD / card.total
    if own <= 0:
        size = f"{card.total / 2**30:.1f} GiB"
        raise UsageError(f"{options.per_card} engines do not fit on a GPU of {size}; ask for fewer --workers.")
    return min(own, _free_share(card))


def _free_share(card: Card) -> float:
    """vLLM refuses to start unless its whole share is free, so its own default fails on a card that is in use."""
    share = min(_MOST_MEMORY, int(100 * (card.free - _CUDA_OVERHEAD) / card.total) / 100)
    if share <= 0:
        free = f"{card.free / 2**30:.1f} of {card.total / 2**30:.1f} GiB"
        raise EngineError(f"This worker's GPU has only {free} free; end what else runs on it.")
    return share


def tagging_arguments(on_cpu: bool) -> dict[str, Any]:
    """For the pooling runner, which is sent token ids. Its own limits for one step would leave a card idle."""
    sequences, tokens = (128, 2048) if on_cpu else (1024, 65536)
    limits = {"max_model_len": 512, "max_num_seqs": sequences, "max_num_batched_tokens": tokens}
    head = {"hf_overrides": {"head_dtype": "model"}} if on_cpu else {}  # in float32 it is a twentieth of the work
    return {"runner": "pooling", "skip_tokenizer_init": True} | limits | head


def describe(arguments: dict[str, Any], card: Card | None) -> str:
    if card is None:
        return f"vLLM on the CPU, {arguments['dtype']}"
    precision = arguments["dtype"]
    if "quantization" in arguments:
        precision = "fp8" if card.capability >= (8, 9) else "fp8 weights"
    return f"vLLM on a GPU, {precision}"
