"""A transformers model as a backend: waiting requests are run together, on one thread."""

import asyncio
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import torch

from pipeline.engines import hardware
from pipeline.engines.decoding import Row, Vocabulary, decode
from pipeline.engines.types import Completion, Request
from pipeline.errors import EngineError, UsageError
from pipeline.settings import Settings


class TorchBackend:
    dead = False

    def __init__(self, model: Any, tokenizer: Any, settings: Settings) -> None:
        on_cpu = model.device.type in ("cpu", "meta")
        places = sorted({str(place) for place in getattr(model, "hf_device_map", {}).values()})
        self.model, self.tokenizer = model.eval(), tokenizer
        self.context = hardware.context_length(settings, model.config)
        self.description = f"transformers on {' and '.join(places) or model.device.type}, {str(model.dtype)[6:]}"
        self.capacity = 128 if on_cpu else 512
        self._batch_tokens = 1024 if on_cpu else 16384
        self._vocabulary = Vocabulary(model, tokenizer)
        self._waiting: list[tuple[Request, asyncio.Future[Completion]]] = []
        self._runner: asyncio.Future[None] | None = None
        self._thread = ThreadPoolExecutor(1, initializer=torch.set_num_threads, initargs=(torch.get_num_threads(),))
        self._scratch: tempfile.TemporaryDirectory[str] | None = None

    @classmethod
    def load(cls, folder: Path, settings: Settings, threads: int) -> "TorchBackend":
        from transformers import AutoModelForCausalLM, AutoTokenizer

        torch.set_num_threads(threads)
        device = _best_device() if settings.device != "cpu" else "cpu"
        options: dict[str, Any] = {"dtype": torch.float32, "device_map": device}
        if device == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
            options["dtype"] = torch.bfloat16
        scratch = None
        if settings.device_map or settings.max_memory:
            scratch = tempfile.TemporaryDirectory(prefix="recipe-measures-offload-")
            options |= {"device_map": "auto", "max_memory": _memory(settings, device), "offload_folder": scratch.name}
        trust = {"trust_remote_code": settings.trust_remote_code}
        model = AutoModelForCausalLM.from_pretrained(folder, **options, **trust)
        backend = cls(model, AutoTokenizer.from_pretrained(folder, **trust), settings)
        backend._scratch = scratch
        return backend

    async def complete(self, request: Request) -> Completion:
        future: asyncio.Future[Completion] = asyncio.get_running_loop().create_future()
        self._waiting.append((request, future))
        if self._runner is None or self._runner.done():
            self._runner = asyncio.ensure_future(self._run())
        return await future

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)
        if self._scratch:
            self._scratch.cleanup()

    async def _run(self) -> None:
        loop = asyncio.get_running_loop()
        while batch := self._next_batch():
            try:
                rows = [Row(request, self._vocabulary, future.cancelled) for request, future in batch]
                results = await loop.run_in_executor(self._thread, decode, self.model, rows)
            except Exception as error:
                for _, future in batch:
                    if not future.done():
                        future.set_exception(EngineError(f"The model failed: {error}"))
                continue
            for (_, future), result in zip(batch, results, strict=True):
                if not future.done():
                    future.set_result(result)

    def _next_batch(self) -> list[tuple[Request, asyncio.Future[Completion]]]:
        """The oldest request, and those nearest to it in length, since padding is computed like any token."""
        self._waiting = [entry for entry in self._waiting if not entry[1].done()]
        if not self._waiting:
            return []
        oldest = self._waiting[0][0]
        length = _new_tokens(oldest)
        # One-token answers cost only their prompts; longer ones gain more from company than they lose to padding.
        slack, budget = (0.2, 1) if oldest.sampling.max_tokens == 1 else (2.0, 4)
        near = [entry for entry in self._waiting if abs(_new_tokens(entry[0]) - length) <= slack * length + 1]
        near.sort(key=lambda entry: abs(_new_tokens(entry[0]) - length))
        batch = near[: max(budget * self._batch_tokens // length, 1)]
        taken = {future for _, future in batch}
        self._waiting = [entry for entry in self._waiting if entry[1] not in taken]
        return batch


def _new_tokens(request: Request) -> int:
    return max(len(request.tokens) - (request.past.length if request.past else 0), 1)


def _best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def _memory(settings: Settings, device: str) -> dict[int | str, int]:
    """What accelerate may put on each device. The rest of the model goes to disk."""
    from accelerate.utils import convert_file_size_to_int, get_max_memory

    free = {place: size for place, size in get_max_memory().items() if device != "cpu" or place == "cpu"}
    if settings.device_map not in (None, "auto"):
        wanted = [int(index) for index in str(settings.device_map).split(",")]
        if missing := [index for index in wanted if index not in free]:
            raise UsageError(f"--device-map names GPU {missing[0]}, which this machine does not have.")
        free = {place: free[place] for place in [*wanted, "cpu"]}
    if settings.max_memory:
        try:
            cap = convert_file_size_to_int(settings.max_memory)
        except ValueError:
            raise UsageError(f"--max-memory takes a size such as 20GB, not {settings.max_memory!r}.") from None
        free = {place: min(size, cap) for place, size in free.items()}
    return free
