"""Runs a flow on a thread, and stops it. This is the one place that uses a private part of Ray.

A thread that calls Ray after `ray.shutdown()` ends the process at once, with no message. Ray Data's own thread calls
it, and so does the one that reads from it, even while it unwinds. So both must have ended first, and Ray has no public
way to stop a flow that still waits for its first block.
"""

import queue
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import TypeVar

from ray.data import DataContext
from ray.data._internal.execution.execution_callback import ExecutionCallback

T = TypeVar("T")

PATIENCE = 30.0  # seconds for a flow to stop; one whose cluster is gone may never
_asked = threading.Event()  # a process runs one flow at a time


class _StopWhenAsked(ExecutionCallback):
    def on_execution_step(self, executor: object) -> None:
        """Ray ends its own thread on an error here, and raises it in the reader's, which then shuts the flow down."""
        if _asked.is_set():
            raise InterruptedError("the flow was asked to stop")


def allow(context: DataContext) -> None:
    """Make the flows of this context stoppable."""
    if _StopWhenAsked not in context.custom_execution_callback_classes:
        context.custom_execution_callback_classes.append(_StopWhenAsked)


def polled(flow: Iterator[T]) -> Generator[T | None, None, None]:
    """What the flow gives, and None for each half second without it, so that a stalled flow holds up no commit.

    Once this is closed, no thread of the flow is left.
    """
    arrivals: queue.Queue[T | BaseException] = queue.Queue(2)

    def pump() -> None:
        try:
            for item in flow:
                arrivals.put(item)
            arrivals.put(StopIteration())
        except BaseException as error:
            arrivals.put(error)

    _asked.clear()
    reader = threading.Thread(target=pump, daemon=True)
    reader.start()
    try:
        while not isinstance(arrival := _next(arrivals, 0.5), StopIteration):
            if isinstance(arrival, BaseException):
                raise arrival
            yield arrival
    finally:
        _asked.set()
        give_up = time.monotonic() + PATIENCE
        while reader.is_alive() and time.monotonic() < give_up:
            _next(arrivals, 0)
            reader.join(0.02)
        if not reader.is_alive():
            _asked.clear()


def _next(arrivals: "queue.Queue[T]", seconds: float) -> T | None:
    with suppress(queue.Empty):
        return arrivals.get(timeout=seconds)
    return None
