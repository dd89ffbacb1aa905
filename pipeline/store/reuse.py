"""Finds earlier results by fingerprint, wherever their record has moved since."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline import filesystem
from pipeline.store import uncorrected
from pipeline.store.parts import MARKS, OUTDATED, Part
from pipeline.store.schema import PLACE


def contains(known: np.ndarray, fingerprints: Sequence[str | None]) -> list[bool]:
    """`known` is EarlierRows.fingerprints."""
    if not len(known):
        return [False] * len(fingerprints)
    wanted = np.array([fingerprint or "?" for fingerprint in fingerprints], "S32")
    return (known[np.minimum(known.searchsorted(wanted), len(known) - 1)] == wanted).tolist()


def _fingerprints(part: Part) -> np.ndarray:
    rows = part.read(["fingerprint", OUTDATED])
    return pc.if_else(rows[OUTDATED], "", rows["fingerprint"].fill_null("")).to_numpy().astype("S32")


class EarlierRows:
    """The output as it stood when the run began. In memory it is 40 bytes a row."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts = [part for part in parts if not part.awaits_redo]
        self._starts = np.cumsum([0] + [part.rows for part in self._parts])
        columns = list(map(_fingerprints, self._parts))
        self.fingerprints, self._rows = np.unique(np.concatenate([np.array([], "S32"), *columns]), return_index=True)
        self._copies = tempfile.TemporaryDirectory(prefix="recipe-measures-")

    def preserve(self, part: Part) -> None:
        """Call before a part is rewritten: a shifted record may still need a row that is about to be replaced."""
        if part in self._parts and not (copy := self._copy(part)).exists():
            content = filesystem.read(part.uri)
            with filesystem.naming(str(copy)):
                copy.write_bytes(content)

    def complete(self, rows: pa.Table) -> pa.Table:
        """Rows that have only their place and fingerprint, with the rest filled in. Corrections are not copied."""
        at = self._rows[self.fingerprints.searchsorted(rows["fingerprint"].to_numpy().astype("S32"))]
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
