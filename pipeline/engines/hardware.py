"""What to pass to vLLM for each class of card."""

from pathlib import Path
from typing import Any

from pipeline.engines.options import EngineOptions
from pipeline.errors import UsageError

Capability = tuple[int, int]
DEFAULT_CONTEXT = 4096  # a model's own limit can be 128k tokens, whose cache would crowd out the batch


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


def vllm_arguments(options: EngineOptions, capability: Capability | None, quantized: bool) -> dict[str, Any]:
    """`capability` is the card's CUDA compute capability, None on a CPU. `quantized` describes the checkpoint."""
    fp8_works = capability is not None and capability >= (7, 5)
    if options.quantization == "fp8" and not fp8_works:
        found = "has no usable GPU" if capability is None else "has {}.{}".format(*capability)
        raise UsageError(f"fp8 needs compute capability 7.5 or more, and this worker {found}; drop --quantization fp8.")
    arguments: dict[str, Any] = {
        "tensor_parallel_size": options.tensor_parallel,
        "trust_remote_code": options.trust_remote_code,
        "generation_config": "vllm",  # a model's own sampling defaults would make the two engines differ
        "structured_outputs_config": {"backend": "guidance"},
        "disable_log_stats": True,
    }
    if options.tensor_parallel > 1:
        arguments["distributed_executor_backend"] = "mp"  # the actor already holds all its GPUs, on one node
    if capability is None:
        dtype = "bfloat16" if cpu_has_bf16() else "float32"
        # Prefixes are cached by whole blocks, and the CPU default of 128 tokens is longer than most of ours.
        return arguments | {"dtype": dtype, "enforce_eager": True, "block_size": 32}
    if fp8_works and options.quantization != "none" and not quantized:
        arguments["quantization"] = "fp8_per_tensor"  # below 8.9, vLLM quantizes the weights alone
    return arguments | {"dtype": "bfloat16" if capability >= (8, 0) else "float16"}


def tagging_arguments(on_cpu: bool) -> dict[str, Any]:
    """For the pooling runner, which is sent token ids. Its own limits for one step would leave a card idle."""
    sequences, tokens = (64, 1024) if on_cpu else (1024, 65536)
    limits = {"max_model_len": 512, "max_num_seqs": sequences, "max_num_batched_tokens": tokens}
    return {"runner": "pooling", "skip_tokenizer_init": True} | limits


def describe(arguments: dict[str, Any], capability: Capability | None) -> str:
    if capability is None:
        return f"vLLM on the CPU, {arguments['dtype']}"
    precision = arguments["dtype"]
    if "quantization" in arguments:
        precision = "fp8" if capability >= (8, 9) else "fp8 weights"
    return f"vLLM on a GPU, {precision}"
