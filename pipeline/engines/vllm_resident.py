"""vLLM's LLMEngine as a backend that tags, within this process: a batch of windows is one step of the engine."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pipeline.engines import hardware
from pipeline.engines.options import EngineOptions
from pipeline.engines.tag_thread import Logits, ThreadedTagger
from pipeline.engines.types import Window
from pipeline.engines.vllm_start import Vllm, logits, refusal, tagging_request


class ResidentTagger(Vllm, ThreadedTagger):
    """For a worker's process alone, since vLLM patches torch and takes over torch.distributed.

    It spares each request two trips between processes, which cost more than all else that vLLM does for it.
    """

    dead = False

    def __init__(self, folder: Path, options: EngineOptions, threads: int) -> None:
        os.environ["VLLM_ENABLE_V1_MULTIPROCESSING"] = "0"
        Vllm.__init__(self, folder, options, threads)
        ThreadedTagger.__init__(self, threads, self._on_cpu)
        arguments = hardware.tagging_arguments(self._on_cpu)
        self.batch_tokens = min(arguments["max_num_batched_tokens"], 16384)  # a small call may wait for two batches
        self._thread.submit(self._start, **arguments).result()
        # For a rank that is lost while no call is under way.
        self._llm.model_executor.register_failure_callback(partial(setattr, self, "dead", True))

    def close(self) -> None:
        super().close()
        self._llm.engine_core.shutdown()
        self._log.close()

    def _from_engine_args(self, wanted: Any, usage_context: Any) -> Any:
        from vllm import LLMEngine

        return LLMEngine.from_engine_args(wanted, usage_context=usage_context)

    def _encode(self, windows: Sequence[Window]) -> list[Logits]:
        from vllm.exceptions import VLLMValidationError

        if self.dead:  # its scheduler still holds the step that failed, and would never finish
            raise self._death("an earlier step failed")
        names, found = [next(self._ids) for _ in windows], dict[str, Logits]()
        try:
            for name, window in zip(names, windows, strict=True):
                try:
                    self._llm.add_request(name, *tagging_request(window))
                except (VLLMValidationError, ValueError) as error:
                    found[name] = refusal(error)
            while self._llm.has_unfinished_requests():
                found |= {result.request_id: logits(result) for result in self._llm.step()}
        except Exception as error:
            self.dead = True
            raise self._death(str(error)) from error
        return [found[name] for name in names]
