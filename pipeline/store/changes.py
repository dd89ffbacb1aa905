"""Each run's list of changes.

Before a part is written, its changes go into a small journal, whose name the part then carries as its stamp. So
whatever ends a run, only its last journal is in doubt, and the part settles that. The journals become one list when
the run ends or, after a kill, when the next one begins.
"""

import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pipeline import filesystem
from pipeline.store.parts import MARKS, Part, describe
from pipeline.store.runs import record_uri, write_record
from pipeline.store.schema import CHANGES, Key, key_hashes, keys_of

_JOURNAL = re.compile(r"/_([^/]+)\.\d{9}\.journal$")
_PLACES_KEY = b"recipe_measures.places"
_STRETCH = 100  # rows, on average
_PLACE = CHANGES.names[:-1]
_UNCOMPARED = ("source_uri", "record", "extractor", "run", *MARKS)


def changes_between(old: pa.Table, new: pa.Table) -> pa.Table:
    """`old` are the rows that leave a part, and `new` those that enter it."""
    if not len(old):
        return _listed("added", new)
    before: dict[Key, int] = {key: index for index, key in enumerate(keys_of(old))}
    earlier = [before.pop(key, None) for key in keys_of(new)]
    added = [index for index, was in enumerate(earlier) if was is None]
    replacing = [index for index, was in enumerate(earlier) if was is not None]
    differ = differing(take(old, [was for was in earlier if was is not None]), take(new, replacing))
    kinds = [("added", new, added), ("changed", new, [replacing[n] for n in differ]), ("removed", old, before.values())]
    return pa.concat_tables(_listed(kind, take(rows.select(_PLACE), list(at))) for kind, rows, at in kinds)


def _listed(kind: str, rows: pa.Table) -> pa.Table:
    return pa.table([*rows.select(_PLACE).columns, pa.repeat(kind, len(rows))], schema=CHANGES)


def take(table: pa.Table, indexes: Sequence[int] | np.ndarray) -> pa.Table:
    """Rows mostly stay together as they came, and long stretches need no copy."""
    at = np.asarray(indexes, np.int64)
    breaks = np.flatnonzero(np.diff(at) != 1) + 1
    if len(at) < _STRETCH * (len(breaks) + 1):
        return table.take(at)
    return pa.concat_tables(table.slice(stretch[0], len(stretch)) for stretch in np.split(at, breaks))


def differing(old: pa.Table, new: pa.Table) -> list[int]:
    """The indexes at which two tables of the same keys say something else."""
    same = list(range(len(new)))
    # The dear columns come last, when most rows that differ are known.
    for name in sorted(set(new.column_names) - set(_UNCOMPARED), key=lambda name: new[name].nbytes):
        a, b = (take(side.select([name]), same)[name] for side in (old, new))
        if not a.equals(b):
            same = [index for index, x, y in zip(same, a.to_pylist(), b.to_pylist(), strict=True) if x == y]
    return sorted(set(range(len(new))).difference(same))


class Journal:
    def __init__(self, root: str, run: str, guard: Callable[[], None]) -> None:
        self._root, self._run, self._guard = root, run, guard
        self._written: list[str] = []
        self._listed = [np.array([], np.int64)]  # hashes of keys

    def unlisted(self, changes: pa.Table) -> pa.Table:
        """A row that this run has added or changed stands in its list once, whatever else is done to it."""
        return changes.filter(~np.isin(key_hashes(changes), np.concatenate(self._listed)))

    def note(self, changes: pa.Table, places: Sequence[str], emptied: bool) -> str:
        """Returns the stamp for the part, which will be at the first of `places` that exists, unless it is emptied."""
        stamp = f"_{self._run}.{len(self._written):09}.journal"
        where = json.dumps({"places": [uri.removeprefix(f"{self._root}/") for uri in places], "emptied": emptied})
        content = _encode([changes], CHANGES.with_metadata({_PLACES_KEY: where}))
        filesystem.write(f"{self._root}/runs/{stamp}", content, scratch=self._root, guard=self._guard)
        self._written.append(f"{self._root}/runs/{stamp}")
        self._listed.append(key_hashes(changes))
        return stamp

    def close(self) -> Counter[str]:
        """Write the run's list, and count it by kind."""
        return _write_list(self._root, self._run, self._written, self._guard)

    def discard(self) -> None:
        """Once the run's record is written too: until then, the journals show that there was a run."""
        for uri in self._written:
            filesystem.delete(uri)


def killed_runs(files: Iterable[str]) -> dict[str, list[str]]:
    """The journals among the files of OUT/runs, by their run."""
    found = sorted((match[1], uri) for uri in files if (match := _JOURNAL.search(uri)))
    return {run: [uri for _, uri in group] for run, group in groupby(found, lambda pair: pair[0])}


def recover(root: str, guard: Callable[[], None]) -> None:
    """Give each killed run its list of changes and a record. It must come before any part is written."""
    files = {entry.uri for entry in filesystem.walk(f"{root}/runs")}
    for run, journals in killed_runs(files).items():
        if f"{root}/runs/{run}.changes.parquet" not in files:
            _write_list(root, run, journals, guard)
        if record_uri(root, run) not in files:
            write_record(root, run, {"run": run, "started": run.rpartition("-")[0], "outcome": "killed"})
        for uri in journals:
            filesystem.delete(uri)


def _write_list(root: str, run: str, journals: Sequence[str], guard: Callable[[], None]) -> Counter[str]:
    counts: Counter[str] = Counter()

    def committed() -> Iterable[pa.Table]:
        for uri in journals:
            table = pq.read_table(pa.BufferReader(filesystem.read(uri)))
            if uri != journals[-1] or _took_effect(root, uri, json.loads(table.schema.metadata[_PLACES_KEY])):
                counts.update({n["values"]: n["counts"] for n in table["change"].value_counts().to_pylist()})
                yield table

    filesystem.write(f"{root}/runs/{run}.changes.parquet", _encode(committed(), CHANGES), scratch=root, guard=guard)
    return counts


def _took_effect(root: str, journal: str, where: dict) -> bool:
    entry = next(filter(None, (filesystem.stat(f"{root}/{place}") for place in where["places"])), None)
    part: Part | None = describe(entry)[0] if entry else None
    return part.stamp == journal.rpartition("/")[2] if part else where["emptied"]


def _encode(tables: Iterable[pa.Table], schema: pa.Schema) -> bytes:
    sink = io.BytesIO()
    with pq.ParquetWriter(sink, schema, compression="zstd") as writer:
        for table in tables:
            writer.write_table(table)
    return sink.getvalue()
