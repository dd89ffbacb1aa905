"""A transformers encoder as a backend, on one thread."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch

from pipeline.engines import hardware, onednn
from pipeline.engines.encoder import encode, load_encoder
from pipeline.engines.options import EngineOptions
from pipeline.engines.types import Window
from pipeline.errors import EngineError


class TorchTagger:
    dead = False
    capacity = 2

    def __init__(self, folder: Path, options: EngineOptions, threads: int) -> None:
        torch.set_num_threads(threads)
        device = hardware.torch_device(options)
        if device == "cuda" and options.spread_over:  # it is too small to be worth spreading
            device = f"cuda:{options.spread_over[0]}"
        self.model = load_encoder(folder, device_map=device).eval()
        if device == "cpu":
            onednn.speed_up(self.model)
        self.description = f"transformers on {self.model.device.type}, float32"
        self.batch_tokens = 1024 if device == "cpu" else 16384
        self._thread = ThreadPoolExecutor(1, initializer=torch.set_num_threads, initargs=(threads,))

    async def tag(self, windows: Sequence[Window]) -> list[np.ndarray]:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, self._encode, windows)
        except RuntimeError as error:
            self.dead |= isinstance(error, torch.AcceleratorError)  # CUDA does not recover within a process
            raise EngineError(f"The model failed: {error}") from error

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    def _encode(self, windows: Sequence[Window]) -> list[np.ndarray]:
        with torch.inference_mode():
            return [rows.half().cpu().numpy() for rows in encode(self.model, windows)]
