"""The tagger without vLLM."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from pipeline.engines import hardware, onednn
from pipeline.engines.options import EngineOptions
from pipeline.engines.plain_encoder import PlainEncoder
from pipeline.engines.tag_thread import ThreadedTagger
from pipeline.engines.types import Window
from pipeline.errors import EngineError

_TOKENS_A_THREAD = 256  # with fewer, waking another thread for each sum takes longer than the sum


class TorchTagger(ThreadedTagger):
    dead = False

    def __init__(self, folder: Path, options: EngineOptions, threads: int) -> None:
        torch.set_num_threads(threads)
        device = hardware.torch_device(options)
        super().__init__(threads, device == "cpu")
        self._most_threads = threads
        dtype = "bfloat16" if device == "cpu" and hardware.cpu_has_bf16() else "float32"
        self.description = f"torch on {device}, {dtype}"
        self.batch_tokens = 2048 if device == "cpu" else 16384
        if device == "cuda" and options.spread_over:  # it is too small to be worth spreading
            device = f"cuda:{options.spread_over[0]}"
        self.model = PlainEncoder(folder, device, getattr(torch, dtype))
        if device == "cpu":
            onednn.speed_up(self.model)

    def _encode(self, windows: Sequence[Window]) -> list[np.ndarray]:
        threads = min(max(sum(map(len, windows)) // _TOKENS_A_THREAD, 1), self._most_threads)
        if threads != torch.get_num_threads():  # setting it empties caches
            torch.set_num_threads(threads)
        try:
            logits = self.model(windows).half().cpu()
        except RuntimeError as error:
            self.dead |= isinstance(error, torch.AcceleratorError)  # CUDA does not recover within a process
            raise EngineError(f"The model failed: {error}") from error
        return [rows.numpy() for rows in logits.split([len(window) for window in windows])]
