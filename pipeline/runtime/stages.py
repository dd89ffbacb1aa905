"""select, infer and parse, as the batch job, the endpoint and the Python API all run them."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import pyarrow as pa

from pipeline.engines.engine import Engine
from pipeline.errors import JobError
from pipeline.measures.kitchen.declared import read_declared
from pipeline.records import Record
from pipeline.store.schema import DECLARED
from pipeline.tasks.task import Task

_LARGE = 20_000  # characters: about ten milliseconds of the grammar


@dataclass(slots=True)
class Item:
    """A record on its way to becoming a row."""

    record: Record
    fingerprint: str | None = None
    known: bool = False  # the output holds a row with this fingerprint, whose results the store will copy
    state: Any = None
    asked: int = 0  # how many prompts it has


def identify(task: Task, records: Iterable[Record]) -> list[Item]:
    return [Item(record, None if record.error else task.fingerprint(record)) for record in records]


def select(task: Task, items: Iterable[Item]) -> list[Any]:
    """The prompts of all items, end to end: a text engine's, or a tagger's windows."""
    prompts: list[Any] = []
    for item in items:
        if not item.record.error and not item.known:
            with _contained(item):
                item.state, own = task.select(item.record)
                item.asked = len(own)
                prompts += own
    return prompts


def parse(task: Task, items: Iterable[Item], answers: Iterable[Any], counts: Counter[str]) -> list[dict[str, Any]]:
    """`answers` are in the order of `select`'s prompts."""
    blank = {column.name: _blank(column.type) for column in task.schema}
    copied = [name for name in Record.__slots__ if name in blank and name != "text"]
    rows, left = [], iter(answers)
    for item in items:
        own = list(islice(left, item.asked))
        results: dict[str, Any] = {}
        with _contained(item):
            if any(item.record.declared) and DECLARED[0] in blank:
                declared = (read_declared(text, item.record.language) for text in item.record.declared)
                results.update(zip(DECLARED, declared, strict=True))
            if not item.record.error and not item.known:
                results |= task.parse(item.record, item.state, own, counts)
        row = blank | {name: getattr(item.record, name) for name in copied}
        row |= {"status": "error", "fingerprint": item.fingerprint, "extractor": task.version} | results
        counts["records"] += 1
        counts["reused" if item.known else row["status"]] += 1
        rows.append(row)
    return rows


async def run(task: Task, engine: Engine | None, records: Iterable[Record], counts: Counter[str]) -> pa.Table:
    """All three stages, in this process. A large input's CPU work is done on a thread, to hold up no other caller."""
    records, own = list(records), Counter[str]()
    is_large = sum(len(record.text or "") + sum(map(len, record.steps)) + 100 for record in records) > _LARGE

    def selected() -> tuple[list[Item], list[Any]]:
        items = identify(task, records)
        return items, select(task, items)

    def parsed() -> pa.Table:
        return pa.Table.from_pylist(parse(task, items, answers, own), task.schema)

    items, prompts = await asyncio.to_thread(selected) if is_large else selected()
    answers = await engine.answer_all(prompts) if engine else []
    rows = await asyncio.to_thread(parsed) if is_large else parsed()
    counts.update(own)
    return rows


@contextmanager
def _contained(item: Item) -> Iterator[None]:
    """One record in millions must not end every rerun at the same place, so a fault of ours becomes its error."""
    try:
        yield
    except JobError:
        raise
    except Exception as error:
        item.record = replace(item.record, error=f"a fault in recipe-measures: {error!r}")


def _blank(column: pa.DataType) -> Any:
    """Lists are empty and structs hold nulls, so that neither is ever null itself."""
    return () if pa.types.is_list(column) or pa.types.is_map(column) else {} if pa.types.is_struct(column) else None
