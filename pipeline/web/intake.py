"""How a replica takes requests in, so that no slow or large one holds up the others.

A request joins a queue only once its whole body has arrived, and large ones have a queue of their own.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import ParamSpec, TypeVar

from starlette.requests import Request

from pipeline.web.messages import MAX_BODY_BYTES, Refusal

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

BODY_SECONDS = 10  # for a body to arrive, and one more for each BYTES_A_SECOND of it that has
BYTES_A_SECOND = 100_000
LARGE_BYTES = 16 << 10  # a few recipes are less
ARRIVING_BYTES = 256 << 20  # of all the large bodies that are not yet whole

HELD = 128  # requests in each queue, at work or waiting
AT_ONCE = 64  # enough to feed a batching engine
LARGE_AT_ONCE = 2  # one in the engine and one on the CPU; more threads would only fight over the interpreter

_BUSY = "The server is busy; try again."


class Intake:
    def __init__(self) -> None:
        self._arriving = 0
        self._small, self._large = Queue(AT_ONCE), Queue(LARGE_AT_ONCE)

    async def read(self, request: Request) -> bytes:
        too_large = Refusal(413, f"The body is larger than {MAX_BODY_BYTES >> 20} MiB; send less at once.", "body")
        if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
            raise too_large
        body, limit = bytearray(), asyncio.timeout(None)
        watch = asyncio.create_task(_end_when_overdue(limit, body))
        try:
            async with limit:
                async for chunk in request.stream():
                    body += chunk
                    self._arriving += len(chunk)
                    if len(body) > MAX_BODY_BYTES:
                        raise too_large
                    if len(body) > LARGE_BYTES and self._arriving > ARRIVING_BYTES:
                        raise Refusal(503, _BUSY)
        except TimeoutError:
            raise Refusal(408, "The body took too long to arrive; send it again.", "body") from None
        finally:
            watch.cancel()
            self._arriving -= len(body)
        return bytes(body)

    def queue_for(self, body: bytes) -> "Queue":
        return self._large if len(body) > LARGE_BYTES else self._small


async def _end_when_overdue(limit: asyncio.Timeout, body: bytearray) -> None:
    """Counts naps and not the clock, so that a caller is not blamed for the time that the loop spent on others."""
    nap, waited = BODY_SECONDS / 40, 0.0
    while waited < BODY_SECONDS + len(body) / BYTES_A_SECOND:
        await asyncio.sleep(nap)
        waited += nap
    limit.reschedule(0)


class Queue:
    def __init__(self, at_once: int) -> None:
        self._places, self._held = asyncio.Semaphore(at_once), 0

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        if self._held >= HELD:
            raise Refusal(503, _BUSY)
        self._held += 1
        try:
            async with self._places:
                yield
        finally:
            self._held -= 1


async def work_on(
    body: bytes, function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """Off the event loop if the body is large. For a small one the thread would cost more than the work."""
    if len(body) > LARGE_BYTES:
        return await asyncio.to_thread(function, *args, **kwargs)
    return function(*args, **kwargs)
