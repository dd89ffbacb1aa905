"""Gives the rows of format 1 the columns of format 2, null or empty."""

import numpy as np
import pyarrow as pa

from pipeline.store.schema import MEASURE, RECIPES, UPKEEP


def padded_schema(stored: pa.Schema) -> pa.Schema:
    """The schema that a file of format 1 has in format 2."""
    return RECIPES if "measures" in stored.names else pa.schema([*stored, *UPKEEP], RECIPES.metadata)


def pad(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """`schema` may be some of the columns of `padded_schema`."""
    columns = [table[f.name] if f.name in table.column_names else _empty(f.type, len(table)) for f in schema]
    if "measures" in schema.names:
        columns[schema.get_field_index("measures")] = _measures(table["measures"].combine_chunks())
    return pa.table(columns, schema=schema)


def _measures(lists: pa.ListArray) -> pa.ListArray:
    stored = lists.values
    fields = [stored.field(f.name) if f.name in stored.type.names else _empty(f.type, len(stored)) for f in MEASURE]
    return pa.ListArray.from_arrays(lists.offsets, pa.StructArray.from_arrays(fields, fields=list(MEASURE)))


def _empty(kind: pa.DataType, length: int) -> pa.Array:
    """A list or a map is never null."""
    if pa.types.is_list(kind) or pa.types.is_map(kind):
        return pa.array([[]], kind).take(np.zeros(length, np.int32))
    return pa.nulls(length, kind)
