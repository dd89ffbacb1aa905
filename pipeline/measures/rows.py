"""Measures as they stand in a row, and back."""

from dataclasses import fields
from operator import attrgetter
from typing import Any

from pipeline.measures.types import QUOTES, Measure, Quote, Written

_NAMES = {kind: [field.name for field in fields(kind)] for kind in (Measure, Quote, Written)}
_VALUES = {kind: attrgetter(*names) for kind, names in _NAMES.items()}


def to_row(measure: Measure) -> dict[str, Any]:
    """Many times faster than `dataclasses.asdict`."""
    row = _plain(measure)
    row.update({name: _plain(row[name]) for name in QUOTES if row[name]})
    return row | {"written": [_plain(figure) for figure in measure.written]}


def from_row(row: dict[str, Any]) -> Measure:
    nested: dict[str, Any] = {name: Quote(**row[name]) for name in QUOTES if row[name]}
    nested.update(flags=tuple(row["flags"]), written=tuple(Written(**figure) for figure in row["written"]))
    return Measure(**row | nested)


def _plain(value: Any) -> dict[str, Any]:
    return dict(zip(_NAMES[type(value)], _VALUES[type(value)](value), strict=True))
