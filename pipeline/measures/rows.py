"""Measures as they stand in a row, and back."""

from typing import Any

from pipeline.measures.types import QUOTES, Measure, Quote, Written


def to_row(measure: Measure) -> dict[str, Any]:
    """Many times faster than `dataclasses.asdict`."""
    row = vars(measure) | {"written": [vars(figure).copy() for figure in measure.written]}
    for name in QUOTES:
        if row[name]:
            row[name] = vars(row[name]).copy()
    return row


def from_row(row: dict[str, Any]) -> Measure:
    nested: dict[str, Any] = {name: Quote(**row[name]) for name in QUOTES if row[name]}
    nested.update(flags=tuple(row["flags"]), written=tuple(Written(**figure) for figure in row["written"]))
    return Measure(**row | nested)
