"""The stages as Ray Data runs them.

A Dataset row is a parcel of whole records. Ray cuts blocks by bytes and repeats a lost task by skipping the blocks
that it already gave; a parcel cannot be cut, so a repeat neither loses a record nor doubles one.
"""

import asyncio
import os
import pickle
import tempfile
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import ray

from pipeline.cluster.pool import Pool
from pipeline.engines.engine import Engine
from pipeline.errors import EngineError, JobError
from pipeline.model.locate import Model
from pipeline.records import ReadOptions
from pipeline.runtime import stages, start
from pipeline.runtime.stages import Item
from pipeline.sources.fetch import Notice, read_group
from pipeline.store import reuse, writers
from pipeline.store.output import Delivery
from pipeline.tasks.task import Task, digest

PARCEL_CHARACTERS = 2 << 20
ENGINE_STARTS = 3  # in a row, with no parcel finished in between


class NodeError(JobError):
    """The engine cannot start on this node. It may on others."""

    def __init__(self, message: str, node: str, exit_status: int) -> None:
        super().__init__(message, node, exit_status)
        self.node, self.exit_status = node, exit_status

    def __str__(self) -> str:
        return self.args[0]


@dataclass(frozen=True)
class Worker:
    """The inference actor that answered a parcel."""

    name: str
    node: str
    gpus: int
    engine: str


@dataclass
class Parcel:
    items: list[Item] = field(default_factory=list)
    delivery: Delivery = field(default_factory=Delivery)
    notices: list[Notice] = field(default_factory=list)
    lacking: Counter[str] = field(default_factory=Counter)  # records without a field that an option names
    positions: dict[str, int] = field(default_factory=dict)  # how far into each source its records reach
    counts: Counter[str] = field(default_factory=Counter)
    worker: Worker | None = None
    carried: pa.RecordBatch | None = None  # the columns of a user's Dataset, a row for each item
    name: str = ""  # the same each time that these records are read
    began: float = field(default_factory=time.time)  # when reading began or, if later, an engine was ready

    @contextmanager
    def timed(self, stage: str, clock: Callable[[], float] = time.thread_time) -> Iterator[None]:
        """In CPU time, unless the stage waits: on shared cores the wall clock counts other stages' work too."""
        began = clock()
        yield
        self.counts[f"{stage}_ms"] += round(1000 * (clock() - began))


def pack(value: object) -> pa.Table:
    return pa.table({"parcel": pa.array([pickle.dumps(value, pickle.HIGHEST_PROTOCOL)], pa.large_binary())})


def unpack(block: pa.Table) -> Iterator[Any]:
    return (pickle.loads(value.as_buffer()) for value in block["parcel"]) if len(block) else iter(())


def read(block: pa.Table, task: Task, options: ReadOptions, size: int, done: Container[str] = ()) -> Iterator[pa.Table]:
    """The parcels named in `done` are left out."""

    def finished(parcel: Parcel) -> Iterator[pa.Table]:
        records = [(item.record.source_uri, item.record.record, item.fingerprint) for item in parcel.items]
        parcel.name = digest(records, parcel.positions, parcel.delivery.totals)
        parcel.counts["read_ms"] += round(1000 * (time.time() - parcel.began))
        if parcel.name not in done:
            yield pack(parcel)

    for group in unpack(block):
        parcel, characters = Parcel(), 0
        for reading in read_group(group, options, writers.is_derived):
            if len(parcel.items) == size or characters > PARCEL_CHARACTERS:
                yield from finished(parcel)
                parcel, characters = Parcel(), 0
            if record := reading.record:
                parcel.items += stages.identify(task, [record])
                parcel.delivery.sources.append(reading.source)
                parcel.delivery.own_ids.append(record.own_id)
                if not record.error:
                    parcel.counts["readable"] += 1
                    parcel.lacking.update(set(record.lacks))
                characters += len(record.text or "") + sum(map(len, record.steps))
            parcel.notices += reading.notices
            parcel.positions[reading.source] = reading.position
            if reading.total is not None:
                parcel.delivery.totals[reading.source] = reading.total
            if reading.unavailable:
                parcel.delivery.unavailable.add(reading.source)
        yield from finished(parcel)


def select(block: pa.Table, task: Task, known: np.ndarray) -> Iterator[pa.Table]:
    for parcel in unpack(block):
        with parcel.timed("select"):
            parcel.delivery.known = reuse.contains(known, [item.fingerprint for item in parcel.items])
            for item, is_known in zip(parcel.items, parcel.delivery.known, strict=True):
                item.known = is_known
            stages.select(task, parcel.items)
        yield pack(parcel)


class Infer:
    """Holds one engine, started at the first prompt: a rerun that only moves rows loads no model."""

    def __init__(self, pool: Pool, model: Model) -> None:
        self._pool, self._model = pool, model
        self._starting: asyncio.Future[Engine] | None = None
        self._ready = 0.0
        # An actor keeps its id when Ray restarts it, so this counts its engine's starts since it last finished work.
        # It counts them on this node: a node that was taken away says nothing against the engine.
        self._starts = Path(tempfile.gettempdir(), f"recipe-measures-starts-{ray.get_runtime_context().get_actor_id()}")

    async def __call__(self, block: pa.Table) -> AsyncIterator[pa.Table]:
        for parcel in unpack(block):
            if any(item.prompts for item in parcel.items):
                await self._answer(parcel)
            yield pack(parcel)

    async def _answer(self, parcel: Parcel) -> None:
        self._starting = self._starting or asyncio.ensure_future(asyncio.to_thread(self._start))
        try:
            engine = await self._starting
        except JobError as error:
            raise NodeError(str(error), ray.get_runtime_context().get_node_id(), error.exit_status) from error
        try:
            with parcel.timed("infer", time.perf_counter):
                await stages.infer(engine, parcel.items)
        except EngineError:
            if engine.backend.dead:
                os._exit(1)  # it would fail every call from now on; Ray replaces the actor and repeats its tasks
            raise
        self._starts.unlink(missing_ok=True)
        parcel.counts.update(engine.take_counts())
        context = ray.get_runtime_context()
        parcel.worker = Worker(
            context.get_worker_id()[:12], context.get_node_id(), len(ray.get_gpu_ids()), engine.backend.description
        )
        parcel.began = self._ready

    def _start(self) -> Engine:
        starts = self._starts.stat().st_size if self._starts.exists() else 0
        if starts >= ENGINE_STARTS:
            raise EngineError(f"The engine died {starts} times in a row; finished work is kept. Its log is with Ray's.")
        with self._starts.open("a") as tally:
            tally.write("|")
        # Nodes that share a disk unpack the job's folder over one another, and torch fails in a folder that is gone.
        os.chdir(tempfile.gettempdir())
        engine = start.start_resident_engine(self._pool.options, self._model, self._pool.sharing)
        self._ready = time.time()
        return engine


class Parse:
    def __init__(self, task: Task) -> None:
        self._task = task

    def __call__(self, block: pa.Table) -> Iterator[pa.Table]:
        for parcel in unpack(block):
            with parcel.timed("parse"):
                rows = stages.parse(self._task, parcel.items, parcel.counts)
                parcel.items, parcel.delivery.rows = [], pa.Table.from_pylist(rows, self._task.schema)
            yield pack(parcel)
