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
from pipeline.engines.types import LIKELIEST, Completion, Rejected, Request, Window
from pipeline.engines.vllm_log import ErrorLog
from pipeline.errors import EngineError

_SET_BY_THE_USER = frozenset(os.environ)  # as against what an earlier engine of this process set


class _Vllm:
    """An engine that suits this worker's card."""

    def __init__(self, folder: Path, options: EngineOptions, threads: int) -> None:
        _prepare_environment(options.tensor_parallel, threads)
        from transformers import AutoConfig
        from vllm.platforms import current_platform

        self._on_cpu = current_platform.is_cpu()
        if options.device == "cpu" and not self._on_cpu:
            raise EngineError("This build of vLLM runs on GPUs only; use --engine transformers on a CPU.")
        if self._on_cpu:
            # One rank then runs in the engine's core. A process of its own would spend 15 s on importing vLLM again.
            os.environ.setdefault("VLLM_ENABLE_V1_MULTIPROCESSING", "0")
        card = None if self._on_cpu else hardware.find_card(options.tensor_parallel)
        self._config = AutoConfig.from_pretrained(folder, trust_remote_code=options.trust_remote_code)
        self._arguments = {"model": str(folder)} | hardware.vllm_arguments(options, card, self._config)
        self._ids = map(str, itertools.count())
        self.description = hardware.describe(self._arguments, card)

    @property
    def dead(self) -> bool:
        return bool(self._llm.errored)

    def close(self) -> None:
        self._llm.shutdown()
        self._log.close()

    def _start(self, **arguments: Any) -> None:
        from vllm import AsyncEngineArgs
        from vllm.config.logging import LoggingConfig
        from vllm.usage.usage_lib import UsageContext
        from vllm.v1.engine.async_llm import AsyncLLM

        self._log, logging = ErrorLog(), LoggingConfig()
        if logging.configure_logging and not logging.pylogging_config_file:  # the user's own logging stands
            logging = LoggingConfig(pylogging_config_file=str(self._log.config))
        wanted = AsyncEngineArgs(**self._arguments | arguments, logging_config=logging)
        try:
            # Only with a usage context does vLLM size its batches by the card.
            self._llm = AsyncLLM.from_engine_args(wanted, usage_context=UsageContext.LLM_CLASS)
        except Exception as error:
            cause = self._log.cause()
            self._log.close()
            if cause:
                raise RuntimeError(cause) from error
            raise

    @contextmanager
    def _faults(self) -> Iterator[None]:
        from vllm.exceptions import VLLMValidationError
        from vllm.v1.engine.exceptions import EngineDeadError

        try:
            yield
        except EngineDeadError as error:
            cause = self._log.cause() or "its log is with the worker's."
            raise EngineError(f"The vLLM engine died: {cause[:400]}") from error
        except (VLLMValidationError, ValueError) as error:
            raise Rejected(f"vLLM refused the prompt: {str(error)[:200]}") from error


class VllmTagger(_Vllm):
    def __init__(self, folder: Path, options: EngineOptions, threads: int) -> None:
        super().__init__(folder, options, threads)
        self.batch_tokens, self.capacity = (1024, 4) if self._on_cpu else (16384, 8)
        self._start(**hardware.tagging_arguments(self._on_cpu))

    async def tag(self, windows: Sequence[Window]) -> list[np.ndarray]:
        with self._faults():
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
        with self._faults():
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
        likeliest = {token: rank.logprob for token, rank in output.logprobs[0].items()} if request.rank else None
        computed = len(request.tokens) - (result.num_cached_tokens or 0)
        return Completion(output.text, tokens, reason, computed, likeliest=likeliest)


def _parameters(request: Request) -> Any:
    from vllm.sampling_params import RequestOutputKind, SamplingParams, StructuredOutputsParams

    sampling = request.sampling
    form = {"regex": sampling.pattern, "grammar": sampling.grammar}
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
        detokenize=request.allowed is None and not request.rank,
        structured_outputs=StructuredOutputsParams(**form) if any(form.values()) else None,
        logprobs=LIKELIEST if request.rank else None,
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
        "VLLM_USE_FLASHINFER_SAMPLER": "0",  # it compiles at first use, with an nvcc that most images lack
        "VLLM_CPU_KVCACHE_SPACE": "2",
        "VLLM_CPU_OMP_THREADS_BIND": bind if share and threads >= len(cores) else "nobind",
    }
    os.environ.update({name: value for name, value in defaults.items() if name not in _SET_BY_THE_USER})
    os.environ["OMP_NUM_THREADS"] = str(max(threads // ranks, 1))  # Ray sets it to the actor's token share of a CPU
