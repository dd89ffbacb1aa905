"""The declared schemas of the output."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa

FORMAT_VERSION = "2"
FORMAT_KEY = b"recipe_measures.format"

_TEXT, _COUNT, _QUANTITY = pa.string(), pa.int32(), pa.float64()

SPAN = pa.struct([("char_start", _COUNT), ("char_end", _COUNT)])
QUOTE = pa.struct([*SPAN, ("text", _TEXT)])
WRITTEN = pa.struct([("value_min", _QUANTITY), ("value_max", _QUANTITY), ("unit", _TEXT), ("mode", _TEXT)])
MEASURE = pa.struct(
    [(name, _COUNT) for name in ("step", "char_start", "char_end")]
    + [(name, _TEXT) for name in ("text", "kind", "role", "level")]
    + [(f"{name}_{end}", _QUANTITY) for name in ("celsius", "seconds", "value") for end in ("min", "max")]
    + [("unit", _TEXT), ("per", _TEXT), ("flags", pa.list_(_TEXT)), ("found_by", _TEXT)]
    + [(name, QUOTE) for name in ("action", "food", "until")]
    + [("heat", _COUNT), ("written", pa.list_(WRITTEN))]
)
OVEN_STAGE = pa.struct(
    [("step", _COUNT)]
    + [(name, _QUANTITY) for name in ("celsius", "fan_celsius", "seconds_min", "seconds_max")]
    + [("until", _TEXT)]
)
DECLARED = tuple(f"declared_{name}_seconds" for name in ("prep", "cook", "total"))

# What belongs to a record, as against what its steps say. These columns are never copied by a fingerprint.
PLACE = ("source_uri", "record", "id", "url", *DECLARED, "kept", "run")

UPKEEP = (("kept", pa.map_(_TEXT, _TEXT)), ("run", _TEXT))

Key = tuple[str, int | None]
Columns = Sequence[tuple[str, pa.DataType]]


def _schema(about: Columns, results: Columns, since_format_2: Columns = ()) -> pa.Schema:
    """Format 1's columns keep their positions."""
    key = [("source_uri", _TEXT), ("record", _COUNT), ("id", _TEXT)]
    outcome, origin = [("status", _TEXT), ("error", _TEXT)], [("fingerprint", _TEXT), ("extractor", _TEXT)]
    columns = [*key, *about, *outcome, *results, *origin, *since_format_2, *UPKEEP]
    return pa.schema(columns, metadata={FORMAT_KEY: FORMAT_VERSION})


RECIPES = _schema(
    [("title", _TEXT), ("language", _TEXT), ("url", _TEXT), ("steps", pa.list_(_TEXT))],
    [("measures", pa.list_(MEASURE)), ("oven_celsius", _QUANTITY)]
    + [(f"{role}_seconds_{end}", _QUANTITY) for role in ("cook", "prep", "wait") for end in ("min", "max")],
    [("oven_stages", pa.list_(OVEN_STAGE))]
    + [(f"elapsed_seconds_{end}", _QUANTITY) for end in ("min", "max")]
    + [("overnight", pa.bool_())]
    + [(name, _QUANTITY) for name in DECLARED],
)
GENERATED = _schema([], [("prompt", _TEXT), ("text", _TEXT), ("finish_reason", _TEXT), ("prompt_cut", pa.bool_())])
CHANGES = pa.schema([*map(RECIPES.field, ("source_uri", "record", "id")), ("change", _TEXT)])

# The shapes of an export.
FLAT = pa.schema(
    [*map(RECIPES.field, ("source_uri", "record", "id", "title"))]
    + [
        (field.name, _TEXT) if field.type == QUOTE else field
        for field in MEASURE
        if field.name not in ("heat", "written")
    ]
    + [("heat_text", _TEXT), ("heat_celsius_min", _QUANTITY), ("heat_celsius_max", _QUANTITY)],
    RECIPES.metadata,
)
PER_RECIPE = pa.schema([f for f in RECIPES if f.name not in ("measures", "fingerprint", "extractor")], RECIPES.metadata)
PER_RECORD = GENERATED.names[:5]  # with which an export of fill or generate begins


def keys_of(table: pa.Table) -> Iterable[Key]:
    return zip(table["source_uri"].to_pylist(), table["record"].to_pylist(), strict=True)


def key_hashes(table: pa.Table) -> np.ndarray:
    """8 bytes a row. They hold within one process."""
    return np.fromiter(map(hash, keys_of(table)), np.int64)


def filled(values: pa.StructType) -> pa.Schema:
    return _schema([], [("values", values), ("spans", _spans(values))])


def _spans(values: pa.DataType) -> pa.DataType:
    """The same shape, with a span in place of each value."""
    if pa.types.is_struct(values):
        return pa.struct([(field.name, _spans(field.type)) for field in values])
    return pa.list_(_spans(values.value_type)) if pa.types.is_list(values) else SPAN
