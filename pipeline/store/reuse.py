"""Finds earlier results by fingerprint, wherever their record has moved since."""

import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline import filesystem
from pipeline.store import uncorrected
from pipeline.store.parts import MARKS, OUTDATED, Part
from pipeline.store.schema import PLACE

# A fingerprint and then the number of its row, so that one array, sorted in place, serves for both.
_ENTRY = np.dtype([("fingerprint", "S16"), ("row", ">u8")])
_SORTED_AS = f"S{_ENTRY.itemsize}"


def index_of(batches: Iterable[Sequence[str | None]], rows: int) -> np.ndarray:
    """Of so many rows in all. Those that have no fingerprint are left out."""
    index, filled, start = np.empty(rows, _ENTRY), 0, 0
    for batch in batches:
        at = np.flatnonzero([bool(fingerprint) for fingerprint in batch])
        entries = index[filled : filled + len(at)]
        entries["fingerprint"], entries["row"] = _binary(filter(None, batch)), at + start
        filled, start = filled + len(at), start + len(batch)
    index = index[:filled].view(_SORTED_AS)
    index.sort()
    return index


def contains(known: np.ndarray, fingerprints: Sequence[str | None]) -> list[bool]:
    """`known` is EarlierRows.fingerprints. As one flat array, it is searched where it lies in a node's object store."""
    if not len(known):
        return [False] * len(fingerprints)
    wanted = _binary(filter(None, fingerprints))
    found = iter((_nearest(known, wanted)["fingerprint"] == wanted).tolist())
    return [bool(fingerprint) and next(found) for fingerprint in fingerprints]


def _binary(fingerprints: Iterable[str]) -> np.ndarray:
    return np.frombuffer(bytes.fromhex("".join(fingerprints)), _ENTRY["fingerprint"])


def _nearest(index: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return index[np.minimum(index.searchsorted(wanted.astype(_SORTED_AS)), len(index) - 1)].view(_ENTRY)


def _fingerprints(part: Part) -> list[str | None]:
    rows = part.read(["fingerprint", OUTDATED])
    return pc.if_else(rows[OUTDATED], None, rows["fingerprint"]).to_pylist()


class EarlierRows:
    """The output as it stood when the run began. In memory it is 24 bytes a row."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts = [part for part in parts if not part.awaits_redo]
        self._starts = np.cumsum([0] + [part.rows for part in self._parts])
        self.fingerprints = index_of(map(_fingerprints, self._parts), self._starts[-1])
        self._copies = tempfile.TemporaryDirectory(prefix="recipe-measures-")

    def preserve(self, part: Part) -> None:
        """Call before a part is rewritten: a shifted record may still need a row that is about to be replaced."""
        if part in self._parts and not (copy := self._copy(part)).exists():
            content = filesystem.read(part.uri)
            with filesystem.naming(str(copy)):
                copy.write_bytes(content)

    def complete(self, rows: pa.Table) -> pa.Table:
        """Rows that have only their place and fingerprint, with the rest filled in. Corrections are not copied."""
        at = _nearest(self.fingerprints, _binary(rows["fingerprint"].to_pylist()))["row"].astype(np.int64)
        owners = self._starts.searchsorted(at, side="right") - 1
        pieces = []
        for number in np.unique(owners):
            part = self._parts[number]
            as_it_was = (
                replace(part, uri=filesystem.absolute(str(copy))) if (copy := self._copy(part)).exists() else part
            )
            found = uncorrected.restored(as_it_was.read_marked().take(at[owners == number] - self._starts[number]))
            pieces.append(found.drop_columns(list(MARKS)).cast(rows.schema))
        earlier = pa.concat_tables(pieces).take(np.argsort(np.argsort(owners, kind="stable")))
        return pa.table([(rows if name in PLACE else earlier)[name] for name in rows.column_names], schema=rows.schema)

    def close(self) -> None:
        self._parts = []
        self._copies.cleanup()

    def _copy(self, part: Part) -> Path:
        return Path(self._copies.name, f"{self._parts.index(part)}.parquet")
