"""The stages as Ray Data runs them.

A Dataset row is a parcel of whole records. Ray cuts blocks by bytes and repeats a lost task by skipping the blocks
that it already gave; a parcel cannot be cut, so a repeat neither loses a record nor doubles one.

A parcel's prompts, and then its answers, travel in a column beside it. So the actor that holds an engine passes the
records on without opening them.
"""

import asyncio
import gc
import os
import pickle
import tempfile
import time
from collections.abc import AsyncIterator, Container, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import ray

from pipeline.batch import parcels
from pipeline.batch.parcels import Reply, Worker
from pipeline.cluster.pool import Pool
from pipeline.engines.engine import Engine
from pipeline.errors import EngineError, JobError
from pipeline.model.locate import Model
from pipeline.records import ReadOptions
from pipeline.runtime import start
from pipeline.tasks.task import Task

ENGINE_STARTS = 3  # in a row, with no parcel finished in between


class NodeError(JobError):
    """The engine cannot start on this node. It may on others."""

    def __init__(self, message: str, node: str, exit_status: int) -> None:
        super().__init__(message, node, exit_status)
        self.node, self.exit_status = node, exit_status

    def __str__(self) -> str:
        return self.args[0]


def pack(value: object) -> pa.Table:
    return pa.table({"parcel": _cell(value)})


def unpack(block: pa.Table, column: str = "parcel") -> Iterator[Any]:
    for cell in block[column] if len(block) else ():
        *arrays, pickled = (part.as_buffer() for part in cell)
        yield pickle.loads(pickled, buffers=arrays)


def _cell(value: object, flat: bool = False) -> pa.Array:
    """With `flat`, the value's arrays lie end to end beside its pickle, and are read where they lie."""
    arrays: list[pickle.PickleBuffer] = []
    pickled = pickle.dumps(value, 5, buffer_callback=arrays.append if flat else None)
    parts = [*(array.raw() for array in arrays), memoryview(pickled)]
    offsets = np.cumsum([0, *map(len, parts)], dtype=np.int64)
    content = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(parts))]
    return pa.ListArray.from_arrays([0, len(parts)], pa.Array.from_buffers(pa.large_binary(), len(parts), content))


def read(block: pa.Table, task: Task, options: ReadOptions, size: int, done: Container[str] = ()) -> Iterator[pa.Table]:
    """The parcels named in `done` are left out."""
    for group in unpack(block):
        yield from (pack(parcel) for parcel in parcels.read(group, task, options, size) if parcel.name not in done)


@contextmanager
def _uncollected() -> Iterator[None]:
    """A parcel's objects all go when it is packed. Until then, they would set off collections that find nothing."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def select(block: pa.Table, task: Task, known: np.ndarray) -> Iterator[pa.Table]:
    yield from (_select(block.slice(at, 1), task, known) for at in range(len(block)))


@_uncollected()
def _select(row: pa.Table, task: Task, known: np.ndarray) -> pa.Table:
    (parcel,) = unpack(row)
    prompts = parcels.select(parcel, task, known)
    return pack(parcel).append_column("prompts", _cell(prompts))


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
        for at, prompts in enumerate(unpack(block, "prompts")):
            reply = await self._answer(prompts) if prompts else None
            yield pa.table({"parcel": block["parcel"].slice(at, 1), "reply": _cell(reply, flat=True)})

    async def _answer(self, prompts: Sequence[Any]) -> Reply:
        self._starting = self._starting or asyncio.ensure_future(asyncio.to_thread(self._start))
        context = ray.get_runtime_context()
        try:
            engine = await self._starting
        except JobError as error:
            raise NodeError(str(error), context.get_node_id(), error.exit_status) from error
        gpus, description = len(ray.get_gpu_ids()), engine.backend.description
        worker = Worker(context.get_worker_id()[:12], context.get_node_id(), gpus, description)
        try:
            reply = await parcels.infer(prompts, engine, worker, self._ready)
        except EngineError:
            if engine.backend.dead:
                os._exit(1)  # it would fail every call from now on; Ray replaces the actor and repeats its tasks
            raise
        self._starts.unlink(missing_ok=True)
        return reply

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
        yield from (self._parse(block.slice(at, 1)) for at in range(len(block)))

    @_uncollected()
    def _parse(self, row: pa.Table) -> pa.Table:
        (parcel,), (reply,) = unpack(row), unpack(row, "reply") if "reply" in row.column_names else [None]
        return pack(parcels.parse(parcel, self._task, reply))
