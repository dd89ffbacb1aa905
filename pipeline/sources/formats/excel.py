"""Excel workbooks: each sheet that has a column of steps, a row at a time."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import time, timedelta
from itertools import chain, islice
from typing import Any, BinaryIO

import openpyxl
from defusedxml import DefusedXmlException
from openpyxl.utils.escape import unescape

from pipeline.records import ReadOptions
from pipeline.sources import limits, tables
from pipeline.sources.entries import Entry, NotRecipes, Unreadable
from pipeline.sources.fields import missing_field
from pipeline.sources.scalars import verbatim
from pipeline.sources.streams import Allowance, check_ratio

_LAST_ROW = 1 << 20
_PARSED = re.compile(r"(?:worksheets/[^/]+|sharedStrings|styles|workbook)\.xml$")
_NEXT_ITEM = re.compile(rb"[<:](?:row|si)\b")


def read_workbook(
    file: BinaryIO, archive: zipfile.ZipFile, allowance: Allowance, options: ReadOptions
) -> Iterator[Entry]:
    for part in archive.infolist():  # zipfile reads no more of a part than its stated size
        if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or part.flag_bits & 1:
            raise Unreadable("the workbook is not packed as Excel packs it; open it and save it again")
        check_ratio(part.file_size, part.compress_size)
        allowance.spend(part.file_size)
        if _PARSED.search(part.filename):
            _check_tags(archive, part)
    try:
        yield from _sheets(file, options)
    except (SyntaxError, LookupError, TypeError, AttributeError, ValueError) as error:  # openpyxl has none of its own
        if isinstance(error, DefusedXmlException) or isinstance(error.__cause__, DefusedXmlException):
            raise Unreadable("the workbook declares XML entities, which are refused") from None
        raise Unreadable(f"the workbook is damaged ({error.__cause__ or error})") from None


def _check_tags(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> None:
    """openpyxl builds a whole row before it gives a cell, at many times the size of its XML."""
    held = 0
    with archive.open(part) as xml:
        while chunk := xml.read(limits.MIB):
            held = 0 if _NEXT_ITEM.search(chunk) else held + chunk.count(b"<")
            if held > limits.SHEET_TAGS:
                raise Unreadable(f"{part.filename} has more than the limit of {limits.SHEET_TAGS:,} tags in one piece")


def _sheets(file: BinaryIO, options: ReadOptions) -> Iterator[Entry]:
    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which are not read
    book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    headers = []
    for sheet in book.worksheets:
        rows = _rows(sheet)
        top = list(islice(rows, tables.ROWS_ABOVE_HEADER))
        headers.append(header := tables.find_header([("", top)], options))
        if header.layout.has_content:
            below = (row for row in chain(top, rows) if row[0] > header.last_line)
            yield from tables.read_rows(below, header, options, f"sheet {sheet.title!r}, row")
    if headers and not any(header.layout.has_content for header in headers):
        header = max(headers, key=lambda header: len(header.names))
        problem = missing_field(filter(None, header.names), options, "column")
        if header.layout.hints_at_recipe or header.layout.ingredients or options.steps_field or options.text_field:
            raise Unreadable(problem)
        raise NotRecipes("a workbook with no recipes", problem)


def _rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # many programs state them wrongly
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        if number > _LAST_ROW:
            raise Unreadable(f"the sheet has more than Excel's limit of {_LAST_ROW:,} rows")
        if cells := ["" if value is None else _text(value) for value in row[: limits.COLUMNS]]:
            yield number, cells


def _text(value: object) -> str:
    if isinstance(value, time):
        value = timedelta(hours=value.hour, minutes=value.minute, seconds=value.second)
    if isinstance(value, timedelta):
        return f"{value.total_seconds() / 60:g} minutes"
    return unescape(value) if isinstance(value, str) else verbatim(value) or ""
