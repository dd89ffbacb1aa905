"""vLLM's AsyncLLM as a backend."""

import itertools
import os
from pathlib import Path
from typing import Any

from pipeline.engines import hardware
from pipeline.engines.options import EngineOptions
from pipeline.engines.types import Completion, Rejected, Request
from pipeline.errors import EngineError

_SET_BY_THE_USER = frozenset(os.environ)  # as against what an earlier engine of this process set


class VllmBackend:
    def __init__(self, folder: Path, options: EngineOptions, threads: int) -> None:
        _prepare_environment(options.tensor_parallel, threads)
        from transformers import AutoConfig, AutoTokenizer
        from vllm import AsyncEngineArgs
        from vllm.platforms import current_platform
        from vllm.v1.engine.async_llm import AsyncLLM

        found = None if current_platform.is_cpu() else current_platform.get_device_capability()
        capability = None if found is None else (found.major, found.minor)
        if options.device == "cpu" and capability is not None:
            raise EngineError("This build of vLLM runs on GPUs only; use --engine transformers on a CPU.")
        if capability is None:
            # One rank then runs in the engine's core. A process of its own would spend 15 s on importing vLLM again.
            os.environ.setdefault("VLLM_ENABLE_V1_MULTIPROCESSING", "0")
        config = AutoConfig.from_pretrained(folder, trust_remote_code=options.trust_remote_code)
        arguments = hardware.vllm_arguments(options, capability, bool(getattr(config, "quantization_config", None)))
        self.tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=options.trust_remote_code)
        self.context = hardware.context_length(options, config)
        self.description = hardware.describe(arguments, capability)
        self.capacity = 512 if capability is None else 4096
        self._ids = itertools.count()
        self._llm = AsyncLLM.from_engine_args(AsyncEngineArgs(str(folder), max_model_len=self.context, **arguments))

    @property
    def dead(self) -> bool:
        return bool(self._llm.errored)

    async def complete(self, request: Request) -> Completion:
        from vllm.exceptions import VLLMValidationError
        from vllm.v1.engine.exceptions import EngineDeadError

        said = 0
        try:
            async for result in self._llm.generate(
                {"type": "token", "prompt_token_ids": request.tokens}, _parameters(request), str(next(self._ids))
            ):
                output = result.outputs[0]
                if request.listener:
                    request.listener(output.text[said:])
                    said = len(output.text)
        except EngineDeadError as error:
            raise EngineError("The vLLM engine died; its log is with the worker's.") from error
        except (VLLMValidationError, ValueError) as error:
            raise Rejected(f"vLLM refused the prompt: {str(error)[:200]}") from error
        tokens, reason = list(output.token_ids), output.finish_reason
        if reason not in ("stop", "length"):
            raise Rejected(f"vLLM ended the answer with the reason {reason!r}")
        if reason == "stop" and not isinstance(output.stop_reason, str):
            tokens, reason = tokens if request.allowed else tokens[:-1], "end"
        return Completion(output.text, tokens, reason, len(request.tokens) - (result.num_cached_tokens or 0))

    def close(self) -> None:
        self._llm.shutdown()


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
