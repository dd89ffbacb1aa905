"""Reads an output back, and shapes it as one row a measure or one a record."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.errors import UsageError
from pipeline.store import writers
from pipeline.store.integrity import whole_parts
from pipeline.store.overwriting import replacing
from pipeline.store.parts import OWN_ID, Part
from pipeline.store.schema import FLAT, MEASURE, PER_RECIPE, PER_RECORD, RECIPES

_RECIPE_COLUMNS = ["source_uri", "record", "id", "title"]

Rewrite = Callable[[list[str], list[dict[str, Any]]], Sequence[str]]  # from steps and measures, to other steps


def read_output(out: str, columns: list[str] | None = None, folder: str = "recipes") -> Iterator[pa.Table]:
    """The rows of OUT in today's format, a part at a time."""
    return (part.read(columns) for part in whole_parts(out, folder))


def flatten(recipes: pa.Table) -> pa.Table:
    lists = recipes["measures"].combine_chunks()
    owners = pc.list_parent_indices(lists).to_numpy()
    parents = recipes.select(_RECIPE_COLUMNS).take(owners)
    fields = dict(zip(MEASURE.names, lists.flatten().flatten(), strict=True))
    heats = pc.add(fields["heat"], pa.array(np.searchsorted(owners, owners)))  # from the recipe's first measure
    fields |= {name: pc.struct_field(fields[name], "text") for name in ("action", "food", "until")}
    fields |= {f"heat_{name}": fields[name].take(heats) for name in ("text", "celsius_min", "celsius_max")}
    return pa.table([*parents.columns, *(fields[name] for name in FLAT.names if name in fields)], schema=FLAT)


def export(
    out: str,
    file: str,
    recipes: bool = False,
    latest: bool = False,
    rewrite: Rewrite | None = None,
    force: bool = False,
    folder: str = "recipes",
) -> Counter[str]:
    """Write OUT to a local file, whole or not at all. Counts its `rows`, and the `older` and `tied` ones left out."""
    suffix = Path(file).suffix.lower()
    if "://" in file or suffix not in writers.BY_SUFFIX:
        raise UsageError(f"FILE must be a local path that ends in .parquet, .csv or .jsonl, not {file}.")
    parts, counts = whole_parts(out, folder), Counter[str]()
    columns = [*PER_RECIPE.names, *["measures"] * bool(rewrite)] if recipes else [*_RECIPE_COLUMNS, "measures"]
    schema = PER_RECIPE if recipes else FLAT
    if folder != "recipes":
        schema = _per_record(parts[0])
        columns = schema.names

    def shaped() -> Iterator[pa.Table]:
        for table in _latest(parts, columns, counts) if latest else (part.read(columns) for part in parts):
            table = flatten(table) if schema is FLAT else _rewritten(table, rewrite).select(schema.names)
            counts["rows"] += len(table)
            yield table

    with replacing(file, out, parts, writers.is_export, force) as draft:
        if folder == "filled" and suffix == ".csv":
            names = _spread(schema.empty_table()).schema
            writers.write_csv(map(_spread, shaped()), names, draft, kept=_kept_names(parts))
        elif schema is not FLAT and suffix == ".csv":
            writers.write_csv(shaped(), schema, draft, kept=_kept_names(parts))
        else:
            writers.BY_SUFFIX[suffix](shaped(), schema, draft)
    return counts


def _per_record(part: Part) -> pa.Schema:
    """The columns of an export of fill or generate."""
    return part.read().drop_columns(["fingerprint", "extractor"]).schema.with_metadata(FLAT.metadata)


def _spread(filled: pa.Table) -> pa.Table:
    """For a spreadsheet: a column for each value, such as `oven.setting`, and no spans."""
    values = pa.Table.from_struct_array(filled["values"].combine_chunks())
    while any(map(pa.types.is_struct, values.schema.types)):
        values = values.flatten()
    rest = filled.drop_columns(["values", "spans"])
    for at, (name, column) in enumerate(zip(values.column_names, values.columns, strict=True), len(PER_RECORD)):
        while name in rest.column_names:
            name = f"values.{name}"
        rest = rest.add_column(at, name, column)
    return rest


def _rewritten(table: pa.Table, rewrite: Rewrite | None) -> pa.Table:
    if not rewrite:
        return table
    steps = list(map(rewrite, table["steps"].to_pylist(), table["measures"].to_pylist()))
    return table.set_column(table.column_names.index("steps"), "steps", pa.array(steps, RECIPES.field("steps").type))


def _kept_names(parts: list[Part]) -> list[str]:
    maps = (chunk for part in parts for chunk in part.read(["kept"])["kept"].chunks)
    return list(dict.fromkeys(name for chunk in maps for name in chunk.keys.unique().to_pylist()))


def _latest(parts: list[Part], columns: list[str], counts: Counter[str]) -> Iterator[pa.Table]:
    """Of the records that share an id of their own, that of the newest run; within one run, of the greatest key."""
    best: dict[str, tuple[str, str, int]] = {}
    ranking = ["id", OWN_ID, "run", "source_uri", "record"]
    for part in parts:
        for id, rank in _ranks(part.read(ranking)):
            if id is not None:
                best[id] = max(best.get(id, rank), rank)
    for part in parts:
        table, stays = part.read(list(dict.fromkeys(columns + ranking))), []
        for id, rank in _ranks(table):
            winner = rank if id is None else best.get(id, rank)
            stays.append(rank >= winner)
            if rank < winner:
                counts["tied" if rank[0] == winner[0] else "older"] += 1
        yield table.filter(pa.array(stays, pa.bool_()))


def _ranks(table: pa.Table) -> Iterable[tuple[str | None, tuple[str, str, int]]]:
    columns = (table[name].to_pylist() for name in ("id", OWN_ID, "run", "source_uri", "record"))
    for id, own, run, uri, record in zip(*columns, strict=True):
        yield id if own else None, (run or "", uri, record or 0)
