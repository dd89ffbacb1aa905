"""CSV and TSV, as spreadsheets save them."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import TextIO

from pipeline.records import ReadOptions
from pipeline.sources import limits
from pipeline.sources.charsets import lines_of
from pipeline.sources.entries import Entry
from pipeline.sources.tables import ROWS_ABOVE_HEADER, Header, find_header, read_rows

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"  # in a table of one column, a comma is part of the text
_SPACE_AFTER_QUOTE = re.compile(r'" +(?=[,;\t|\r\n]|$)')


def header_of(head: str, options: ReadOptions) -> Header:
    """The delimiter is the one that gives known column names. Sniffers go by counts, which titles and prose upset."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_SIZE))

    def top(delimiter: str) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter, skipinitialspace=True)
        return ((reader.line_num, row) for row in islice(reader, ROWS_ABOVE_HEADER))

    header = find_header(((delimiter, top(delimiter)) for delimiter in _DELIMITERS), options)
    return header if len(header.names) > 1 else replace(header, delimiter=_NO_DELIMITER)


def read_table(text: TextIO, header: Header, options: ReadOptions) -> Iterator[Entry]:
    return read_rows(_Rows(text, header), header, options)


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
