"""vLLM's LLMEngine as a backend that tags: a batch of windows is one step of the engine."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from pipeline.engines import hardware
from pipeline.engines.options import EngineOptions
from pipeline.engines.tag_thread import Logits, ThreadedTagger
from pipeline.engines.types import Window
from pipeline.engines.vllm_start import Vllm, refusal


class VllmTagger(Vllm, ThreadedTagger):
    dead = False

    def __init__(self, folder: Path, options: EngineOptions, threads: int, resident: bool = False) -> None:
        """A `resident` engine runs in this process, which spares every request two trips between processes.

        vLLM then patches torch and takes over torch.distributed, so in a user's program it gets a process of its own.
        """
        Vllm.__init__(self, folder, options, threads)
        ThreadedTagger.__init__(self, threads, self._on_cpu)
        if resident:
            os.environ["VLLM_ENABLE_V1_MULTIPROCESSING"] = "0"  # its default overrules `enable_multiprocessing`
        from vllm import LLMEngine, PoolingParams

        arguments = hardware.tagging_arguments(self._on_cpu)
        self.batch_tokens = min(arguments["max_num_batched_tokens"], 16384)
        self._wanted = PoolingParams(task="token_classify", use_activation=False)
        make = partial(LLMEngine.from_engine_args, enable_multiprocessing=not resident)
        self._thread.submit(self._start, make, **arguments).result()
        if resident:  # a rank that is lost while no call is under way
            self._llm.model_executor.register_failure_callback(partial(setattr, self, "dead", True))

    def close(self) -> None:
        super().close()
        self._llm.engine_core.shutdown()
        self._log.close()

    def _encode(self, windows: Sequence[Window]) -> list[Logits]:
        from vllm.exceptions import VLLMValidationError

        names, found = [next(self._ids) for _ in windows], dict[str, Logits]()
        try:
            for name, window in zip(names, windows, strict=True):
                try:
                    self._llm.add_request(name, {"type": "token", "prompt_token_ids": window}, self._wanted)
                except (VLLMValidationError, ValueError) as error:
                    found[name] = refusal(error)
            while self._llm.has_unfinished_requests():
                for result in self._llm.step():
                    rows = refusal(result.error.message) if result.error else result.outputs.data.half().numpy()
                    found[result.request_id] = rows
        except Exception as error:
            self.dead = True  # its scheduler still holds the step that failed
            raise self._death(str(error)) from error
        return [found[name] for name in names]
