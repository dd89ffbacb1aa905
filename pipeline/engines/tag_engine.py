"""Sends windows of tokens to a tagger in batches."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext

import numpy as np

from pipeline.engines.engine import Engine
from pipeline.engines.types import Rejected, TagBackend, Window

_OVERFLOWED = Rejected("the model's numbers overflowed")


class TagEngine(Engine):
    backend: TagBackend

    def __init__(self, backend: TagBackend) -> None:
        super().__init__(backend)
        self._slots = asyncio.Semaphore(backend.capacity)

    async def answer_all(self, prompts: Sequence[Window]) -> list[np.ndarray | Rejected]:
        """Large calls wait their turn, and one of a single batch goes past them."""
        batches = list(_batches(prompts, self.backend.batch_tokens))
        turn = self._slots if len(batches) > 1 else nullcontext()
        answered = await asyncio.gather(*(self._tag(batch, turn) for batch in batches))
        return [answer for batch in answered for answer in batch]

    async def _tag(self, batch: list[Window], turn: AbstractAsyncContextManager) -> Sequence[np.ndarray | Rejected]:
        async with turn:
            found = await self.backend.tag(batch)
        self.counts.update(prompts=len(batch), prompt_tokens=sum(map(len, batch)))
        return [rows if isinstance(rows, Rejected) or _is_finite(rows) else _OVERFLOWED for rows in found]


def _is_finite(rows: np.ndarray) -> bool:
    """Of float16, by the bits of its exponent: numpy's own test takes them one at a time."""
    return (rows.view(np.uint16) & 0x7FFF).max() < 0x7C00


def _batches(windows: Sequence[Window], limit: int) -> Iterator[list[Window]]:
    batch: list[Window] = []
    tokens = 0
    for window in windows:
        if batch and tokens + len(window) > limit:
            yield batch
            batch, tokens = [], 0
        batch.append(window)
        tokens += len(window)
    if batch:
        yield batch
