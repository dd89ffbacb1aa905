"""Reads an output back, and flattens it to one row a measure."""

import csv
import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline import filesystem
from pipeline.errors import JobError, UsageError
from pipeline.store.parts import list_parts
from pipeline.store.schema import FORMAT_KEY, FORMAT_VERSION, MEASURE, RECIPES

_RECIPE_COLUMNS = ["source_uri", "record", "id", "title"]
FLAT = pa.schema([*map(RECIPES.field, _RECIPE_COLUMNS), *MEASURE], metadata={FORMAT_KEY: FORMAT_VERSION})
# What a spreadsheet would run as a formula, or turn into a date or another number: 6-8, 1/2, 1:30, 007, 1e5, a long id.
_NOT_KEPT_AS_TEXT = re.compile(
    r"[\t\r]|\s*[-=+@]|\s*(\d{1,4}(\s?[-/:]\s?\d{1,4}){1,2}|0\d+|\d+e[-+]?\d+|\d{12,})\s*\Z", re.IGNORECASE
)


def read_output(out: str, columns: list[str] | None = None, folder: str = "recipes") -> Iterator[pa.Table]:
    """The rows of OUT, a part at a time."""
    parts = list_parts(f"{filesystem.absolute(out)}/{folder}")
    if not parts:
        raise JobError(f"{out} holds no {folder}/ folder with results; give the OUT of an earlier run.")
    return (part.read(columns) for part in parts)


def flatten(recipes: pa.Table) -> pa.Table:
    measures = recipes["measures"].combine_chunks()
    parents = recipes.select(_RECIPE_COLUMNS).take(pc.list_parent_indices(measures))
    return pa.table([*parents.columns, *measures.flatten().flatten()], schema=FLAT)


def export(out: str, file: str) -> int:
    """Write every measure of OUT to a local file, whole or not at all, and return how many."""
    writers = {".parquet": _write_parquet, ".csv": _write_csv, ".jsonl": _write_jsonl}
    target = Path(file)
    if "://" in file or target.suffix.lower() not in writers:
        raise UsageError(f"FILE must be a local path that ends in .parquet, .csv or .jsonl, not {file}.")
    if filesystem.absolute(file).startswith(f"{filesystem.absolute(out)}/recipes/"):
        raise UsageError("FILE must lie outside OUT/recipes, or readers would take it for part of the table.")
    tables, count = read_output(out, [*_RECIPE_COLUMNS, "measures"]), 0

    def flat_tables() -> Iterator[pa.Table]:
        nonlocal count
        for table in map(flatten, tables):
            count += len(table)
            yield table

    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        writers[target.suffix.lower()](flat_tables(), draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    return count


def _write_parquet(tables: Iterable[pa.Table], path: Path) -> None:
    with pq.ParquetWriter(path, FLAT, compression="zstd") as writer:
        for table in tables:
            writer.write_table(table)


def _write_jsonl(tables: Iterable[pa.Table], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for table in tables:
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in table.to_pylist())


def _write_csv(tables: Iterable[pa.Table], path: Path) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # without the BOM, Excel garbles ° and é
        writer = csv.writer(file)
        writer.writerow(FLAT.names)
        for table in tables:
            writer.writerows(map(_cell, row.values()) for row in table.to_pylist())


def _cell(value: object) -> object:
    if isinstance(value, list):
        return ";".join(value)
    return "'" + value if isinstance(value, str) and _NOT_KEPT_AS_TEXT.match(value) else value
