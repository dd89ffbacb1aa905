"""Rows of cells under a header, whether from CSV or from a sheet."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pipeline.records import ReadOptions
from pipeline.sources.entries import Entry, Unreadable
from pipeline.sources.fields import Layout, layout_of, missing_field
from pipeline.sources.recipes import entry_of
from pipeline.sources.scalars import plain_name
from pipeline.sources.steps import unquoted

ROWS_ABOVE_HEADER = 50
_PADDING = " \t\r\n\xa0\ufeff\x1a"
_LAST_ROW = re.compile(r"(?:grand |sub)?totals?:?|sum(?:me)?:?|gesamt:?|```", re.IGNORECASE)
_UNIT = re.compile(r"\W+|[(\[].{1,15}[)\]]|min(?:ute)?s?|h|hours|s|k?g|ml|kcal|°?[CF]", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Header:
    names: tuple[str, ...]
    layout: Layout
    delimiter: str  # empty in a sheet
    last_line: int

    @property
    def is_certain(self) -> bool:
        """Whether this is a table, whatever the file is called."""
        return self.layout.has_content and len(self.layout.used) > 1


def find_header(readings: Iterable[tuple[str, Iterable[tuple[int, list[str]]]]], options: ReadOptions) -> Header:
    """Of the numbered rows that each delimiter gives, the one with the most known names. Titles may stand above it."""
    best = Header((), layout_of((), options), ",", 0)
    best_score = (False, 0, 0)
    for delimiter, rows in readings:
        widest = 0
        for line, row in rows:
            names = tuple(cell.strip(_PADDING) for cell in row)
            layout = layout_of(names, options)
            width = sum(map(bool, names))
            known = len(layout.used)
            if known < 2 <= width <= widest:  # data that happens to say "text" or "method"
                continue
            widest = max(widest, width)
            score = (layout.has_content, known, min(width, 2) if not known else 0)
            if score > best_score or (score == best_score and known and _is_wider(names, line, best)):
                best_score, best = score, Header(names, layout, delimiter, line)
    return best


def _is_wider(names: tuple[str, ...], line: int, best: Header) -> bool:
    """Whether the best row so far is the same line split less well, or a title that is a column's name."""
    is_title = sum(map(bool, best.names)) == 1 and all(len(name) <= 30 for name in names) and best.last_line < line
    same_names = any(plain_name(name) in map(plain_name, best.layout.used) for name in names)
    return sum(map(bool, names)) > sum(map(bool, best.names)) and (line == best.last_line or (is_title and same_names))


def read_rows(
    rows: Iterable[tuple[int, list[str] | str]], header: Header, options: ReadOptions, place: str = "line"
) -> Iterator[Entry]:
    """A row that could not be split comes as a message."""
    names, layout = header.names, header.layout
    if not layout.has_content:
        raise Unreadable(missing_field(filter(None, names), options, "column"))
    content = layout.text or layout.steps or layout.numbered_steps
    if sum(plain_name(name) == plain_name(content[0]) for name in names) > 1 and (
        names.count(content[0]) > 1 or content[0] not in (options.steps_field, options.text_field)
    ):
        raise Unreadable(f"{place} {header.last_line}: two columns are named {content[0]!r}; rename one")
    columns = {name: names.index(name) for name in layout.columns}
    from_r = [name for name in layout.steps if plain_name(name) == "recipeinstructions"]  # the Food.com table
    for line, row in rows:
        if isinstance(row, str):
            yield Entry(error=f"{place} {line}: {row}")
            continue
        cells = tuple(cell.strip(_PADDING) for cell in row)
        if not any(cells) or cells == names:  # files joined end to end repeat their header
            continue
        fields = {name: row[index] if index < len(row) else "" for name, index in columns.items()}
        has_content = any(fields[name].strip() for name in content)
        if not has_content and _is_furniture(cells, is_first=line == header.last_line + 1):
            continue
        entry = entry_of(fields | {name: unquoted(fields[name]) for name in from_r}, layout, options)
        if header.delimiter and any(cells[len(names) :]):
            advice = f"put quotes round any cell that holds {header.delimiter!r}"
            entry = Entry(entry.id, error=f"{len(row)} cells under {len(names)} columns; {advice}")
        elif header.delimiter and len(row) <= columns[content[0]]:
            entry = entry._replace(error=f"the row ends before its {content[0]!r} column")
        yield entry.at(f"{place} {line}")


def _is_furniture(cells: tuple[str, ...], is_first: bool) -> bool:
    """A row of totals, a row of units under the header, or the end of a code fence."""
    filled = list(filter(None, cells))
    return bool(_LAST_ROW.fullmatch(filled[0])) or (is_first and all(map(_UNIT.fullmatch, filled)))
