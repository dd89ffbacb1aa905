"""A transformers model as a backend: waiting requests are run together, on one thread."""

import asyncio
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import psutil
import torch

from pipeline.engines import attention, hardware, onednn
from pipeline.engines.options import EngineOptions
from pipeline.engines.token_loop import Row, Vocabulary, decode
from pipeline.engines.types import Completion, Request
from pipeline.errors import EngineError, UsageError

Waiting = tuple[Row, asyncio.Future[None]]

_TURN_SECONDS = 3.0
_BATCHES_AT_ONCE = 3
# Tokens. A prompt of many turns has a copy of its past in each batch that it was in, until that batch ends.
_CACHE_PER_PROMPT = 12 * 1024
_CACHE_PER_TOKEN = 16  # a batch's cache holds this many times the tokens that it computes in one step


class TorchBackend:
    dead = False

    def __init__(self, model: Any, tokenizer: Any, options: EngineOptions) -> None:
        on_cpu = model.device.type in ("cpu", "meta")
        places = sorted({str(place) for place in getattr(model, "hf_device_map", {}).values()})
        self.model, self.tokenizer = model.eval(), tokenizer
        self.context = hardware.context_length(options, model.config)
        self.description = f"transformers on {' and '.join(places) or model.device.type}, {str(model.dtype)[6:]}"
        self.capacity = min(128 if on_cpu else 512, prompts_that_fit(model, _free_bytes(model.device)))
        self._batch_tokens = 1024 if on_cpu else 16384
        self._vocabulary = Vocabulary(model, tokenizer)
        self._waiting: list[Waiting] = []
        self._runner: asyncio.Future[None] | None = None
        self._thread = ThreadPoolExecutor(1, initializer=torch.set_num_threads, initargs=(torch.get_num_threads(),))
        self._scratch: tempfile.TemporaryDirectory[str] | None = None

    @classmethod
    def load(cls, folder: Path, options: EngineOptions, threads: int) -> "TorchBackend":
        from transformers import AutoModelForCausalLM, AutoTokenizer

        torch.set_num_threads(threads)
        device = hardware.torch_device(options)
        loading: dict[str, Any] = {"dtype": torch.float32, "device_map": device}
        if device == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
            loading["dtype"] = torch.bfloat16
        scratch = None
        if options.is_spread:
            scratch = tempfile.TemporaryDirectory(prefix="recipe-measures-offload-")
            loading |= {"device_map": "auto", "max_memory": _memory(options, device), "offload_folder": scratch.name}
        trust = {"trust_remote_code": options.trust_remote_code}
        model = AutoModelForCausalLM.from_pretrained(folder, **loading, **trust)
        if device == "cpu" and not scratch:
            attention.share_the_past(model)
            onednn.speed_up(model)
        backend = cls(model, AutoTokenizer.from_pretrained(folder, **trust), options)
        backend._scratch = scratch
        return backend

    async def complete(self, request: Request) -> Completion:
        future: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        row = Row(request, self._vocabulary, future.cancelled)
        self._waiting.append((row, future))
        if self._runner is None or self._runner.done():
            self._runner = asyncio.ensure_future(self._run())
        await future
        return row.completion()

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)
        if self._scratch:
            self._scratch.cleanup()

    async def _run(self) -> None:
        """Batches take turns, so that one long answer holds up neither its own batch nor later ones."""
        turns: deque[tuple[Iterator[None], list[Waiting]]] = deque()
        while True:
            self._waiting = [entry for entry in self._waiting if not entry[1].done()]
            if self._waiting and len(turns) < _BATCHES_AT_ONCE:
                batch = self._next_batch()
                taken = {future for _, future in batch}
                self._waiting = [entry for entry in self._waiting if entry[1] not in taken]
                rows = [row for row, _ in batch]
                turns.appendleft((decode(self.model, rows), batch))
            if not turns:
                return
            steps, batch = turns.popleft()
            failure = None
            try:
                if await asyncio.get_running_loop().run_in_executor(self._thread, _advance, steps):
                    turns.append((steps, batch))
            except Exception as error:
                self.dead |= isinstance(error, torch.AcceleratorError)  # CUDA does not recover within a process
                failure = EngineError(f"The model failed: {error}")
            for row, future in batch:
                if not future.done() and (row.reason or failure):
                    future.set_exception(failure) if failure and not row.reason else future.set_result(None)

    def _next_batch(self) -> list[Waiting]:
        """The oldest request, and those nearest to it in length, since padding is computed like any token."""
        oldest = self._waiting[0][0]
        # One-token answers cost only their prompts; longer ones gain more from company than they lose to padding.
        slack, budget = (0.2, 1) if oldest.request.sampling.max_tokens == 1 else (2.0, 4)
        near = [entry for entry in self._waiting if abs(entry[0].new - oldest.new) <= slack * oldest.new + 1]
        near.sort(key=lambda entry: abs(entry[0].new - oldest.new))
        batch: list[Waiting] = []
        longest = 0
        for row, future in near[: max(budget * self._batch_tokens // oldest.new, 1)]:
            longest = max(longest, len(row.request.tokens) + row.request.sampling.max_tokens)
            if batch and longest * (len(batch) + 1) > _CACHE_PER_TOKEN * self._batch_tokens:
                break
            batch.append((row, future))
        return batch


def prompts_that_fit(model: Any, free_bytes: int) -> int:
    """Each prompt under way holds its keys and values, which for some models is gigabytes."""
    config = model.config.get_text_config()
    heads = getattr(config, "num_attention_heads", None) or 1
    width = getattr(config, "head_dim", None) or config.hidden_size // heads
    numbers = 2 * config.num_hidden_layers * (getattr(config, "num_key_value_heads", None) or heads) * width
    return max(free_bytes // (numbers * model.dtype.itemsize * _CACHE_PER_PROMPT), 1)


def _free_bytes(device: torch.device) -> int:
    return torch.cuda.mem_get_info(device)[0] if device.type == "cuda" else psutil.virtual_memory().available


def _advance(steps: Iterator[None]) -> bool:
    """Decode for one turn, and say whether there is more to do."""
    ends = time.monotonic() + _TURN_SECONDS
    return any(time.monotonic() > ends for _ in steps)


def _memory(options: EngineOptions, device: str) -> dict[Any, int]:
    """What accelerate may put on each device. The rest of the model goes to disk."""
    from accelerate.utils import convert_file_size_to_int, get_max_memory

    free: dict[Any, int] = {"cpu": psutil.virtual_memory().available} if device == "cpu" else get_max_memory()
    if wanted := options.spread_over:
        if missing := [index for index in wanted if index not in free]:
            raise UsageError(f"--device-map names GPU {missing[0]}, which this machine does not have.")
        free = {place: free[place] for place in [*wanted, "cpu"] if place in free}
    if options.max_memory:
        try:
            cap = convert_file_size_to_int(options.max_memory)
        except ValueError:
            raise UsageError(f"--max-memory takes a size such as 20GB, not {options.max_memory!r}.") from None
        free = {place: min(size, cap) for place, size in free.items()}
    return free
