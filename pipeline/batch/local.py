"""A small job in this process, since starting Ray would take longer than the work."""

import os
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np

from pipeline.batch import parcels
from pipeline.batch.parcels import Parcel, Reply, Worker
from pipeline.cluster import connection
from pipeline.cluster.pool import Pool, plan_pool
from pipeline.model.locate import Model
from pipeline.records import ReadOptions
from pipeline.runtime import start
from pipeline.runtime.engine_thread import EngineThread
from pipeline.settings import Settings
from pipeline.sources.fetch import make_groups
from pipeline.sources.listing import Source
from pipeline.tasks.task import Task

SMALL = 4 << 20  # bytes to read: a few thousand recipes


def is_small(sources: Iterable[Source]) -> bool:
    """It stops at the limit, since there may be millions."""
    return all(total <= SMALL for total in accumulate(source.size for source in sources))


def plan_here(sources: Iterable[Source], settings: Settings) -> Pool | None:
    """None where the job is for Ray. vLLM always is: its own start dwarfs Ray's, and Ray replaces one that dies."""
    if settings.workers or connection.is_given(settings.address) or not is_small(sources):
        return None
    gpus = 0 if settings.engine == "rules" or settings.device == "cpu" else start.gpus()
    pool = plan_pool(settings.engine_options, None, connection.Cluster(((start.cores(), gpus),), private=True))
    return replace(pool, in_process=True) if pool.options.engine != "vllm" and pool.high == 1 else None


def run_here(
    sources: Iterable[Source], options: ReadOptions, known: np.ndarray, task: Task, model: Model | None, pool: Pool
) -> Generator[Parcel | None, None, None]:
    """Finished parcels, and None for each half second of waiting for the engine.

    Only the engine has threads of its own, so Ctrl-C ends any other work at once.
    """
    under_way: deque[tuple[Parcel, Future[Reply]]] = deque()

    @cache
    def started() -> Callable[[list[Any]], Future[Reply]]:
        """At the first prompt: a rerun that only moves rows loads no model."""
        assert model
        engine = start.start_resident_engine(pool.options, model, pool.sharing)
        thread, ready = stack.enter_context(EngineThread(engine)), time.time()
        worker = Worker(str(os.getpid()), "local", int(pool.gpus), engine.backend.description)
        return lambda prompts: thread.submit(parcels.infer(prompts, engine, worker, ready))

    def finished(leaving: int) -> Iterator[Parcel | None]:
        while len(under_way) > leaving or (under_way and under_way[0][1].done()):
            parcel, reply = under_way[0]
            if wait([reply], 0.5).done:
                under_way.popleft()
                yield parcels.parse(parcel, task, reply.result())
            else:
                yield None

    with ExitStack() as stack:
        for group in make_groups(sources):
            for parcel in parcels.read(group, task, options, parcels.parcel_size(task, pool)):
                if prompts := parcels.select(parcel, task, known):
                    under_way.append((parcel, started()(prompts)))
                else:
                    yield parcels.parse(parcel, task, None)
                yield from finished(leaving=parcels.parcels_at_once(task) - 1)
        yield from finished(leaving=0)
