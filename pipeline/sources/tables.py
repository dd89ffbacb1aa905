"""CSV and TSV, as spreadsheets save them."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

from pipeline.records import ReadOptions
from pipeline.sources import limits
from pipeline.sources.charsets import lines_of
from pipeline.sources.entries import Entry, Unreadable
from pipeline.sources.fields import Layout, layout_of, missing_field
from pipeline.sources.recipes import entry_of
from pipeline.sources.values import plain_name

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"  # in a table of one column, a comma is part of the text
_ROWS_ABOVE_HEADER = 50
_PADDING = " \t\r\n\xa0\ufeff\x1a"
_LAST_ROW = re.compile(r"(?:grand |sub)?totals?:?|sum(?:me)?:?|gesamt:?|```", re.IGNORECASE)
_UNIT = re.compile(r"\W+|[(\[].{1,15}[)\]]|min(?:ute)?s?|h|hours|s|k?g|ml|kcal|°?[CF]", re.IGNORECASE)
_SPACE_AFTER_QUOTE = re.compile(r'" +(?=[,;\t|\r\n]|$)')


@dataclass(frozen=True, slots=True)
class Header:
    names: tuple[str, ...]
    layout: Layout
    delimiter: str
    last_line: int

    @property
    def is_certain(self) -> bool:
        """Whether this is a table, whatever the file is called."""
        return self.layout.has_content and len(self.layout.used) > 1


def find_header(head: str, options: ReadOptions) -> Header:
    """The row, and the delimiter, that give the most known column names. Titles and notes may stand above it."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_SIZE))
    best = Header((), layout_of((), options), ",", 0)
    best_score = (False, 0, 0)
    for delimiter in _DELIMITERS:
        reader = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter, skipinitialspace=True)
        widest = 0
        for row in islice(reader, _ROWS_ABOVE_HEADER):
            names = tuple(cell.strip(_PADDING) for cell in row)
            layout = layout_of(names, options)
            width = sum(map(bool, names))
            known = len(layout.used)
            if known < 2 <= width <= widest:  # data that happens to say "text" or "method"
                continue
            widest = max(widest, width)
            score = (layout.has_content, known, min(width, 2) if not known else 0)
            if score > best_score or (score == best_score and known and _is_wider(names, reader.line_num, best)):
                best_score = score
                best = Header(names, layout, delimiter if len(names) > 1 else _NO_DELIMITER, reader.line_num)
    return best


def _is_wider(names: tuple[str, ...], line: int, best: Header) -> bool:
    """Whether the best row so far is the same line split less well, or a title that is a column's name."""
    is_title = sum(map(bool, best.names)) == 1 and all(len(name) <= 30 for name in names) and best.last_line < line
    same_names = any(plain_name(name) in map(plain_name, best.layout.used) for name in names)
    return sum(map(bool, names)) > sum(map(bool, best.names)) and (line == best.last_line or (is_title and same_names))


def read_table(text: TextIO, header: Header, options: ReadOptions) -> Iterator[Entry]:
    names, layout = header.names, header.layout
    if not layout.has_content:
        raise Unreadable(missing_field(filter(None, names), options, "column"))
    content = layout.text or layout.steps or layout.numbered_steps
    if sum(plain_name(name) == plain_name(content[0]) for name in names) > 1 and (
        names.count(content[0]) > 1 or content[0] not in (options.steps_field, options.text_field)
    ):
        raise Unreadable(f"line {header.last_line}: two columns are named {content[0]!r}; rename one")
    columns = {name: names.index(name) for name in layout.columns}
    for line, row in _Rows(text, header):
        if isinstance(row, str):
            yield Entry(error=f"line {line}: {row}")
            continue
        cells = tuple(cell.strip(_PADDING) for cell in row)
        if not any(cells) or cells == names:  # files joined end to end repeat their header
            continue
        fields = {name: row[index] if index < len(row) else "" for name, index in columns.items()}
        has_content = any(fields[name].strip() for name in content)
        if not has_content and _is_furniture(cells, is_first=line == header.last_line + 1):
            continue
        entry = entry_of(fields, layout, options)
        if any(cells[len(names) :]):
            advice = f"put quotes round any cell that holds {header.delimiter!r}"
            entry = Entry(entry.id, error=f"{len(row)} cells under {len(names)} columns; {advice}")
        elif len(row) <= columns[content[0]]:
            entry = entry._replace(error=f"the row ends before its {content[0]!r} column")
        yield entry.at(f"line {line}")


def _is_furniture(cells: tuple[str, ...], is_first: bool) -> bool:
    """A row of totals, a row of units under the header, or the end of a code fence."""
    filled = list(filter(None, cells))
    return bool(_LAST_ROW.fullmatch(filled[0])) or (is_first and all(map(_UNIT.fullmatch, filled)))


class _Rows:
    """The rows under the header, each with its first line's number. A row that cannot be split is a message."""

    def __init__(self, text: TextIO, header: Header) -> None:
        self._header = header
        self._lines = islice(lines_of(text), header.last_line, None)
        self._again: deque[tuple[int, str | None]] = deque()
        self._row: list[tuple[int, str | None]] = []
        self._replayed_to = 0

    def __iter__(self) -> Iterator[tuple[int, list[str] | str]]:
        while True:
            try:
                for cells in self._split(self._feed()):
                    yield self._row[0][0], cells
                    self._row = []
                return
            except csv.Error:
                yield self._row[0][0], self._recover()
                self._row = []

    def _split(self, lines: Iterator[str]) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self._header.delimiter, skipinitialspace=True, strict=True)

    def _feed(self) -> Iterator[str]:
        size = 0
        while item := (self._again.popleft() if self._again else next(self._lines, None)):
            size = (size if self._row else 0) + len(item[1] or "")
            self._row.append(item)
            if item[1] is None or size > limits.RECORD_SIZE:
                raise csv.Error
            yield item[1]

    def _recover(self) -> list[str] | str:
        (first, line), *rest = self._row
        if line is None:
            return limits.record_too_large()
        raw = "".join(text or "" for _, text in self._row)
        too_large = len(raw) > limits.RECORD_SIZE or self._row[-1][1] is None
        if not too_large:
            try:
                (cells,) = self._split(io.StringIO(_SPACE_AFTER_QUOTE.sub('"', raw), newline=""))
                return cells
            except (csv.Error, ValueError):
                pass
        # An open quote swallows the rows below it. They get a second reading, but only one, to keep the time linear.
        if rest and rest[-1][0] > self._replayed_to >= first:
            return f"a quote is not closed where it should be, so lines {first} to {rest[-1][0]} cannot be read"
        self._again.extendleft(reversed(rest))
        self._replayed_to = max(self._replayed_to, self._row[-1][0] - 1)
        cells = line.rstrip("\r\n").split(self._header.delimiter)
        may_be_unquoted = self._header.delimiter in ("\t", _NO_DELIMITER) and line.count('"') % 2 == 0
        if may_be_unquoted and len(cells) == len(self._header.names):
            return cells  # many programs write TSV with no quoting at all
        if too_large:
            return f"{limits.record_too_large()}, or a quote is never closed"
        return 'a quote is not closed where it should be; inside a quoted cell, write a quote as ""'
