"""An export as Parquet, JSON Lines or CSV, and how to know one again."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.store.schema import FLAT, FORMAT_KEY, PER_RECIPE, PER_RECORD

# What a spreadsheet would run as a formula, or turn into a date or another number: 6-8, 1/2, 1:30, 007, 1e5, a long id.
_NOT_KEPT_AS_TEXT = re.compile(
    r"[\t\r]|\s*[-=+@]|\s*(\d{1,4}(\s?[-/:]\s?\d{1,4}){1,2}|0\d+|\d+e[-+]?\d+|\d{12,})\s*\Z", re.IGNORECASE
)
# A spreadsheet that splits at ; or tabs takes our quotes for text, since they open no cell there.
_FORMULA_WITHIN = re.compile(r'(?<=[;\t\r\n])(?=[ "]{0,8}[-=+@])')
_NEEDS_QUOTES = re.compile(r'[,;|"\t\r\n]')
_FORMAT_1_COLUMNS = FLAT.names[: FLAT.names.index("action")]


def write_parquet(tables: Iterable[pa.Table], schema: pa.Schema, path: Path) -> None:
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        for table in tables:
            writer.write_table(table)


def write_jsonl(tables: Iterable[pa.Table], schema: pa.Schema, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for table in tables:
            file.writelines(to_json(row) + "\n" for row in _rows(table))


def write_csv(tables: Iterable[pa.Table], schema: pa.Schema, path: Path, kept: Sequence[str] = ()) -> None:
    """Each of the `kept` fields gets a column of its own."""
    names = [name for name in schema.names if name != "kept"]
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # without the BOM, Excel garbles ° and é
        file.write(_line([*names, *(f"kept_{name}" if name in names else name for name in kept)]))
        for table in tables:
            for row in _rows(table):
                cells = [_joined(name, row[name]) for name in names]
                file.write(_line([*cells, *(row["kept"].get(name) for name in kept)]))


BY_SUFFIX = {".parquet": write_parquet, ".jsonl": write_jsonl, ".csv": write_csv}


def is_export(stream: BinaryIO) -> bool:
    """Whether it has the very columns that this release or an earlier one exports."""
    names = _columns(stream)
    per_recipe = [name for name in PER_RECIPE.names if name != "kept"]
    if names[: len(PER_RECORD)] == PER_RECORD:
        return "extractor" not in names
    return names in (FLAT.names, _FORMAT_1_COLUMNS, PER_RECIPE.names) or names[: len(per_recipe)] == per_recipe


def is_derived(stream: BinaryIO) -> bool:
    """Whether it began as an export, whatever was done to it since. A part of an output is none: it may be an input."""
    names = _columns(stream)
    return names[:4] in (FLAT.names[:4], PER_RECORD[:4]) and "fingerprint" not in names


def _columns(stream: BinaryIO) -> list[str]:
    head = stream.read(4096).removeprefix(b"\xef\xbb\xbf")
    stream.seek(0)
    try:
        if head.startswith(b"PAR1"):
            schema = pq.read_schema(stream)
            return schema.names if FORMAT_KEY in (schema.metadata or {}) else []
        if head.startswith(b'{"source_uri"'):
            return list(json.loads(stream.readline(32 << 20)))
    except (ValueError, OSError, RecursionError):
        return []
    finally:
        stream.seek(0)
    if not head.lstrip(b'"').startswith(b"source_uri"):
        return []
    return re.split("[,;\t]", head.splitlines()[0].decode(errors="replace").replace('"', ""))


def _rows(table: pa.Table) -> Iterable[dict[str, Any]]:
    for batch in table.to_batches(2000):
        yield from (row | {"kept": dict(row["kept"])} if "kept" in row else row for row in batch.to_pylist())


def _joined(name: str, value: Any) -> object:
    if not isinstance(value, list):
        return value
    joint = {"flags": ";", "steps": "\n"}.get(name)  # a key of fill may have such a name too
    return joint.join(value) if joint and all(isinstance(item, str) for item in value) else to_json(value)


def to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=lambda moment: moment.isoformat())


def _line(values: Iterable[object]) -> str:
    """The csv module quotes either every empty cell or no text that holds a semicolon."""
    return ",".join(map(_cell, values)) + "\r\n"


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value)
    text = "'" * bool(_NOT_KEPT_AS_TEXT.match(value)) + _FORMULA_WITHIN.sub("'", value)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
