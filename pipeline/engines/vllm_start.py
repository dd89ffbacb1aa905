"""What the backends on vLLM share: its start, a tagger's requests, and the words for its faults."""

import itertools
import os
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.engines import hardware
from pipeline.engines.options import EngineOptions
from pipeline.engines.types import Rejected, Window
from pipeline.engines.vllm_log import ErrorLog
from pipeline.errors import EngineError

_SET_BY_THE_USER = frozenset(os.environ)  # as against what an earlier engine of this process set


class Vllm(ABC):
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

    @abstractmethod
    def _from_engine_args(self, wanted: Any, usage_context: Any) -> Any: ...

    def _start(self, **arguments: Any) -> None:
        from vllm import AsyncEngineArgs
        from vllm.config.logging import LoggingConfig
        from vllm.usage.usage_lib import UsageContext

        self._log, logging = ErrorLog(), LoggingConfig()
        if logging.configure_logging and not logging.pylogging_config_file:  # the user's own logging stands
            logging = LoggingConfig(pylogging_config_file=str(self._log.config))
        wanted = AsyncEngineArgs(**self._arguments | arguments, logging_config=logging, use_tqdm_on_load=False)
        try:
            # Only with a usage context does vLLM size its batches by the card.
            self._llm = self._from_engine_args(wanted, UsageContext.LLM_CLASS)
        except Exception as error:
            cause = self._log.cause()
            self._log.close()
            if cause:
                raise RuntimeError(cause) from error
            raise

    def _death(self, otherwise: str) -> EngineError:
        return EngineError(f"The vLLM engine died: {(self._log.cause() or otherwise)[:400]}")


def tagging_request(window: Window) -> tuple[dict[str, Any], Any]:
    from vllm import PoolingParams

    return {"type": "token", "prompt_token_ids": window}, PoolingParams(task="token_classify", use_activation=False)


def logits(result: Any) -> np.ndarray | Rejected:
    return refusal(result.error.message) if result.error else result.outputs.data.half().numpy()


def refusal(error: object) -> Rejected:
    return Rejected(f"vLLM refused the prompt: {str(error)[:200]}")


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
