"""What both taggers share: the model runs on one thread, which joins the small calls that wait for it."""

import asyncio
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice

import numpy as np
import torch

from pipeline.engines.types import Rejected, Window

Logits = np.ndarray | Rejected
_ROUND = 32  # tokens


class ThreadedTagger(ABC):
    capacity = 2  # one batch is computed, and the next is at hand
    batch_tokens: int

    def __init__(self, threads: int, on_cpu: bool) -> None:
        self._on_cpu = on_cpu
        self._thread = ThreadPoolExecutor(1, initializer=torch.set_num_threads, initargs=(threads,))
        self._waiting: deque[tuple[Sequence[Window], Future[list[Logits]]]] = deque()

    async def tag(self, windows: Sequence[Window]) -> list[Logits]:
        answer: Future[list[Logits]] = Future()
        self._waiting.append((windows, answer))
        self._thread.submit(self._take_turn)
        return await asyncio.wrap_future(answer)

    def close(self) -> None:
        self._thread.shutdown()

    @abstractmethod
    def _encode(self, windows: Sequence[Window]) -> Sequence[Logits]:
        """One pass of the model."""

    def _take_turn(self) -> None:
        calls: list[tuple[Sequence[Window], Future[list[Logits]]]] = []
        tokens = 0
        while self._waiting:
            size = sum(map(len, self._waiting[0][0]))
            if calls and tokens + size > self.batch_tokens:
                break
            if (call := self._waiting.popleft())[1].set_running_or_notify_cancel():
                calls.append(call)
                tokens += size
        if not calls:
            return
        # oneDNN compiles its kernels anew for each number of tokens, so a window that nobody reads rounds it up.
        filler = [[0] * (-tokens % _ROUND)] if self._on_cpu and tokens % _ROUND else []
        try:
            found = iter(self._encode([window for windows, _ in calls for window in windows] + filler))
        except Exception as error:
            for _, answer in calls:
                answer.set_exception(error)
        else:
            for windows, answer in calls:
                answer.set_result(list(islice(found, len(windows))))
