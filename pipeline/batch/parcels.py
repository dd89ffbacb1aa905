"""The stages as a batch job runs them, on parcels of whole records, whether on Ray or in one process."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from pipeline.cluster.pool import Pool
from pipeline.engines.engine import Engine
from pipeline.records import ReadOptions
from pipeline.runtime import stages
from pipeline.runtime.stages import Item
from pipeline.sources.fetch import Notice, read_group
from pipeline.sources.listing import Source
from pipeline.store import reuse, writers
from pipeline.store.output import Delivery
from pipeline.tasks.task import Task, digest

PARCEL_CHARACTERS = 2 << 20


@dataclass(frozen=True)
class Worker:
    """The process whose engine answered a parcel."""

    name: str
    node: str
    gpus: int
    engine: str


@dataclass(frozen=True)
class Reply:
    """An engine's answers to the prompts of a parcel."""

    answers: list[Any]
    counts: Counter[str]
    worker: Worker
    ready: float  # when the engine had started


@dataclass
class Parcel:
    items: list[Item] = field(default_factory=list)
    delivery: Delivery = field(default_factory=Delivery)
    notices: list[Notice] = field(default_factory=list)
    lacking: Counter[str] = field(default_factory=Counter)  # records without a field that an option names
    bytes_read: int = 0  # of the sources, for its records
    counts: Counter[str] = field(default_factory=Counter)
    worker: Worker | None = None
    carried: pa.RecordBatch | None = None  # the columns of a user's Dataset, a row for each item
    name: str = ""  # the same each time that these records are read
    began: float = field(default_factory=time.time)  # when reading began or, if later, an engine was ready
    selected: float = 0.0  # when selecting began

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        """In CPU time: on shared cores the wall clock counts other stages' work too."""
        began = time.thread_time()
        yield
        self.counts[f"{stage}_ms"] += round(1000 * (time.thread_time() - began))


def parcel_size(task: Task, pool: Pool) -> int:
    """Large enough to hide Ray's cost for a task, and small enough that a kill loses little."""
    if task.quick:
        return 500 if pool.gpus or pool.options.engine == "rules" else 250
    return 125 if pool.gpus else 8


def parcels_at_once(task: Task) -> int:
    """Just enough to keep an engine busy, since those that it holds cannot pass to one that comes later."""
    return 4 if task.quick else 8


def read(group: Sequence[Source], task: Task, options: ReadOptions, size: int) -> Iterator[Parcel]:
    def finished(parcel: Parcel) -> Parcel:
        records = [(item.record.source_uri, item.record.record, item.fingerprint) for item in parcel.items]
        parcel.name = digest(records, parcel.notices, parcel.delivery.totals, parcel.delivery.pieces)
        parcel.counts["read_ms"] += round(1000 * (time.time() - parcel.began))
        return parcel

    versions = {source.uri: source.version for source in group}
    parcel, characters, reached = Parcel(), 0, Counter[str]()
    for reading in read_group(group, options, writers.is_derived):
        if len(parcel.items) == size or characters > PARCEL_CHARACTERS:
            yield finished(parcel)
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
        if (further := reading.position - reached[reading.source]) > 0:
            parcel.bytes_read, reached[reading.source] = parcel.bytes_read + further, reading.position
        if reading.total is not None and reading.piece:
            parcel.delivery.pieces[reading.source, *reading.piece] = reading.total
        elif reading.total is not None:
            parcel.delivery.totals[reading.source] = reading.total
        if reading.record or reading.total is not None:
            parcel.delivery.versions[reading.source] = None if reading.unavailable else versions[reading.source]
    yield finished(parcel)


def select(parcel: Parcel, task: Task, known: np.ndarray) -> list[Any]:
    """The parcel's prompts."""
    parcel.selected = time.time()
    with parcel.timed("select"):
        parcel.delivery.known = reuse.contains(known, [item.fingerprint for item in parcel.items])
        for item, is_known in zip(parcel.items, parcel.delivery.known, strict=True):
            item.known = is_known
        return stages.select(task, parcel.items)


async def infer(prompts: Sequence[Any], engine: Engine, worker: Worker, ready: float) -> Reply:
    began = time.perf_counter()
    answers, counts = await engine.answer_all(prompts), engine.take_counts()
    counts["infer_ms"] = round(1000 * (time.perf_counter() - began))
    return Reply(answers, counts, worker, ready)


def parse(parcel: Parcel, task: Task, reply: Reply | None) -> Parcel:
    if reply:
        parcel.counts.update(reply.counts)
        parcel.counts["select_ahead_ms"] = parcel.counts["select_ms"] if parcel.selected < reply.ready else 0
        parcel.worker, parcel.began = reply.worker, reply.ready
    with parcel.timed("parse"):
        rows = stages.parse(task, parcel.items, reply.answers if reply else (), parcel.counts)
        parcel.items, parcel.delivery.rows = [], pa.Table.from_pylist(rows, task.schema)
    return parcel
