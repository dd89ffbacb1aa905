"""vLLM's AsyncLLM as a backend that tags, and as one that writes."""

import asyncio
import itertools
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.engines import hardware
from pipeline.engines.options import EngineOptions
from pipeline.engines.types import Completion, Rejected, Request, Window
from pipeline.errors import EngineError

_SET_BY_THE_USER = frozenset(os.environ)  # as against what an earlier engine of this process set


class _Vllm:
    """An engine that suits this worker's card."""

    def __init__(self, folder: Path, options: EngineOptions, threads: int) -> None:
        _prepare_environment(options.tensor_parallel, threads)
        from transformers import AutoConfig
        from vllm.platforms import current_platform

        found = None if current_platform.is_cpu() else current_platform.get_device_capability()
        capability = None if found is None else (found.major, found.minor)
        if options.device == "cpu" and capability is not None:
            raise EngineError("This build of vLLM runs on GPUs only; use --engine transformers on a CPU.")
        if capability is None:
            # One rank then runs in the engine's core. A process of its own would spend 15 s on importing vLLM again.
            os.environ.setdefault("VLLM_ENABLE_V1_MULTIPROCESSING", "0")
        self._config = AutoConfig.from_pretrained(folder, trust_remote_code=options.trust_remote_code)
        quantized = bool(getattr(self._config, "quantization_config", None))
        self._arguments = {"model": str(folder)} | hardware.vllm_arguments(options, capability, quantized)
        self._on_cpu = capability is None
        self._ids = map(str, itertools.count())
        self.description = hardware.describe(self._arguments, capability)

    @property
    def dead(self) -> bool:
        return bool(self._llm.errored)

    def close(self) -> None:
        self._llm.shutdown()

    def _start(self, **arguments: Any) -> None:
        from vllm import AsyncEngineArgs
        from vllm.v1.engine.async_llm import AsyncLLM

        self._llm = AsyncLLM.from_engine_args(AsyncEngineArgs(**self._arguments | arguments))


class VllmTagger(_Vllm):
    def __init__(self, folder: Path, options: EngineOptions, threads: int) -> None:
        super().__init__(folder, options, threads)
        self.batch_tokens, self.capacity = (1024, 4) if self._on_cpu else (16384, 8)
        self._start(**hardware.tagging_arguments(self._on_cpu))

    async def tag(self, windows: Sequence[Window]) -> list[np.ndarray]:
        with _faults():
            return await asyncio.gather(*map(self._tag, windows))

    async def _tag(self, window: Window) -> np.ndarray:
        from vllm import PoolingParams

        wanted = PoolingParams(task="token_classify", use_activation=False)
        async for result in self._llm.encode({"type": "token", "prompt_token_ids": window}, wanted, next(self._ids)):
            rows = result.outputs.data
        return rows.half().numpy()


class VllmBackend(_Vllm):
    def __init__(self, folder: Path, options: EngineOptions, threads: int) -> None:
        super().__init__(folder, options, threads)
        from transformers import AutoTokenizer

        self.tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=options.trust_remote_code)
        self.context = hardware.context_length(options, self._config)
        self.capacity = 512 if self._on_cpu else 4096
        self._start(max_model_len=self.context)

    async def complete(self, request: Request) -> Completion:
        said = 0
        with _faults():
            async for result in self._llm.generate(
                {"type": "token", "prompt_token_ids": request.tokens}, _parameters(request), next(self._ids)
            ):
                output = result.outputs[0]
                if request.listener:
                    request.listener(output.text[said:])
                    said = len(output.text)
        tokens, reason = list(output.token_ids), output.finish_reason
        if reason not in ("stop", "length"):
            raise Rejected(f"vLLM ended the answer with the reason {reason!r}")
        if reason == "stop" and not isinstance(output.stop_reason, str):
            tokens, reason = tokens if request.allowed else tokens[:-1], "end"
        return Completion(output.text, tokens, reason, len(request.tokens) - (result.num_cached_tokens or 0))


@contextmanager
def _faults() -> Iterator[None]:
    from vllm.exceptions import VLLMValidationError
    from vllm.v1.engine.exceptions import EngineDeadError

    try:
        yield
    except EngineDeadError as error:
        raise EngineError("The vLLM engine died; its log is with the worker's.") from error
    except (VLLMValidationError, ValueError) as error:
        raise Rejected(f"vLLM refused the prompt: {str(error)[:200]}") from error


def _parameters(request: Request) -> Any:
    from vllm.sampling_params import RequestOutputKind, SamplingParams, StructuredOutputsParams

    sampling = request.sampling
    return SamplingParams(
        max_tokens=sampling.max_tokens,
        temperature=sampling.temperature,
        top_k=sampling.top_k,
        top_p=sampling.top_p or 1.0,
        repetition_penalty=sampling.repetition_penalty,
        seed=sampling.seed,
        stop=list(sampling.stop),
        allowed_token_ids=request.allowed,
        logit_bias={t: b for t, b in zip(request.allowed or (), sampling.bias, strict=False) if b} or None,
        detokenize=request.allowed is None,
        structured_outputs=StructuredOutputsParams(regex=sampling.pattern) if sampling.pattern else None,
        output_kind=RequestOutputKind.CUMULATIVE if request.listener else RequestOutputKind.FINAL_ONLY,
        skip_clone=True,
    )


def _prepare_environment(ranks: int, threads: int) -> None:
    """Defaults for what vLLM reads at import. The VLLM_CPU ones do nothing on a GPU."""
    cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
    share = len(cores) // ranks
    bind = "|".join(",".join(map(str, cores[rank * share : (rank + 1) * share])) for rank in range(ranks))
    defaults = {
        "VLLM_NO_USAGE_STATS": "1",
        "VLLM_HOST_IP": "127.0.0.1",  # an engine never spans nodes
        "GLOO_SOCKET_IFNAME": "lo",
        "VLLM_LOGGING_LEVEL": "ERROR",
        "VLLM_LOGGING_STREAM": "ext://sys.stderr",
        "VLLM_WORKER_MULTIPROC_METHOD": "spawn",
        "VLLM_CPU_KVCACHE_SPACE": "2",
        "VLLM_CPU_OMP_THREADS_BIND": bind if share and threads >= len(cores) else "nobind",
    }
    os.environ.update({name: value for name, value in defaults.items() if name not in _SET_BY_THE_USER})
    os.environ["OMP_NUM_THREADS"] = str(max(threads // ranks, 1))  # Ray sets it to the actor's token share of a CPU
