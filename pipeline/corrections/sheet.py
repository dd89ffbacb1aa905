"""A corrections file, read by the readers of any other table."""

import io
from collections.abc import Mapping
from dataclasses import dataclass

from pipeline import filesystem
from pipeline.errors import UsageError
from pipeline.records import ReadOptions, Record
from pipeline.sources import read_records

NAMING = ("id", "step", "text")
EDITABLE = ("role", "level", "per", "flags", "value_min", "value_max", "unit", "action", "food", "until", "heat_text")
DERIVED = tuple(f"{name}_{end}" for name in ("celsius", "seconds", "heat_celsius") for end in ("min", "max"))
_COLUMNS = (*NAMING, "source_uri", "record", "title", "char_start", "kind", *EDITABLE, *DERIVED)
_HOLDS_NOTHING = ("the file is empty", "the file holds no records", "the file holds an empty list")
_NEEDS = f"It needs the columns id, step and text, as `export` writes them, and any of {', '.join(EDITABLE)}."


class Misfit(Exception):
    """Why a line cannot be applied."""


@dataclass(frozen=True, eq=False)
class Line:
    number: int  # among the file's, from 0
    place: str  # as a person would look for it
    cells: Mapping[str, str]  # those that are not empty
    fault: str | None = None  # why it cannot be read

    def __str__(self) -> str:
        id, step, text = (self.cells.get(name, "?")[:60] for name in NAMING)
        return f"{self.place} ({id}, step {step}, {text!r})"


def read_lines(name: str, encoding: str | None = None) -> list[Line]:
    uri = filesystem.absolute(name)
    try:
        content = filesystem.read(uri)
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
        raise UsageError(f"--corrections {name} is not a file.") from None
    options = ReadOptions(text_field="text", wants_text=True, encoding=encoding, keep=_COLUMNS)
    records = list(read_records(io.BytesIO(content), uri, options, named=True))
    if len(records) == 1 and records[0].error in _HOLDS_NOTHING:
        return []
    for record in records:
        if record.error and (record.record is None or "read no further" in record.error):
            cause = record.error.partition("; name the ")[0]  # the advice there is about another option
            raise UsageError(f"{name} cannot be read as corrections: {cause}. {_NEEDS}")
    present = {column for record in records for column, _ in record.kept if column not in record.lacks}
    if lacking := [column for column in NAMING if column not in present]:
        raise UsageError(f"{name} has no column {lacking[0]!r}. {_NEEDS}")
    if present.isdisjoint((*EDITABLE, *DERIVED)):
        raise UsageError(f"{name} has no column that can be corrected. {_NEEDS}")
    return [_line(number, record) for number, record in enumerate(records)]


def _line(number: int, record: Record) -> Line:
    cells = {column: cell.strip() for column, cell in record.kept if cell and cell.strip()}
    place = record.place or f"entry {number + 1}"
    empty = [column for column in NAMING if column not in cells]
    fault = f"its {empty[0]} is empty" if cells and empty else record.error
    return Line(number, place, cells, fault and fault.removeprefix(f"{place}: "))
