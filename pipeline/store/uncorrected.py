"""A corrected row carries the results that it had, so that they can come back, or be copied, without the model."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.store.changes import take
from pipeline.store.parts import UNCORRECTED


def set_aside(rows: pa.Table, corrected: Mapping[int, Mapping[str, Any]]) -> pa.Table:
    """The rows with these new results, by their indexes."""
    if not corrected:
        return rows
    found = zip(take(rows, list(corrected)).to_pylist(), corrected.values(), strict=True)
    new = [{**row, **results, UNCORRECTED: json.dumps({name: row[name] for name in results})} for row, results in found]
    return _exchanged(rows, list(corrected), new)


def restored(rows: pa.Table) -> pa.Table:
    at = np.flatnonzero(pc.is_valid(rows[UNCORRECTED]).to_numpy()).tolist()
    new = [row | json.loads(row[UNCORRECTED]) | {UNCORRECTED: None} for row in take(rows, at).to_pylist()]
    return _exchanged(rows, at, new) if at else rows


def _exchanged(rows: pa.Table, at: list[int], new: list[dict[str, Any]]) -> pa.Table:
    order = np.arange(len(rows))
    order[at] = np.arange(len(rows), len(rows) + len(at))
    return pa.concat_tables([rows, pa.Table.from_pylist(new, rows.schema)]).take(order)
