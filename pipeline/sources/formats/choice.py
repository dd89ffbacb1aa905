"""Tells a text file's format from its content, with its name as the tie-breaker.

The readers of formats other than JSON are imported when one is met, so that a run over JSON starts without them.
"""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import IO, TextIO

from pipeline.records import ReadOptions
from pipeline.sources import limits, names
from pipeline.sources.charsets import decoded, is_binary, lines_of
from pipeline.sources.entries import Entry, NotRecipes, Unreadable
from pipeline.sources.formats import csv_files, json_files, plain
from pipeline.sources.streams import HEAD_SIZE, rejoined, text_stream

_EMPTY_LIST = re.compile(r"\[\s*\]\s*")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


def read_text_file(
    head: bytes, rest: IO[bytes], path: str, options: ReadOptions, named: bool, found: Callable[[str], object]
) -> Iterable[Entry]:
    """`found` is told of any encoding other than UTF-8."""
    if head.startswith(_OLD_OFFICE):
        raise NotRecipes("an old or password-protected Office file", "save a spreadsheet as CSV or .xlsx")
    is_whole = len(head) < HEAD_SIZE
    pieces = [head] if is_whole else rejoined(head, rest)
    chunks = decoded(pieces, options.encoding, found)
    try:
        first = "".join(chunks) if is_whole else next(chunks)
    except Unreadable:
        if not is_binary(first := head.decode("latin-1")):
            raise
    start = first.lstrip("\ufeff \t\r\n")
    is_json = json_files.looks_like_json(start)
    if is_whole and is_json and start[0] == "{" and (entries := json_files.read_small(start, options)):
        return entries
    suffix = names.suffix_of(path)
    if not is_json and is_binary(start):
        raise _misnamed(suffix) if suffix in names.DATA else NotRecipes("a binary file of no known format")
    if is_whole and (not start or _EMPTY_LIST.fullmatch(start)):
        raise Unreadable("the file holds an empty list" if start else "the file is empty")

    def text(newline: str | None = None) -> TextIO:
        return text_stream(chain([first.removeprefix("\ufeff")], chunks), newline)

    if not is_json:
        if (other := _by_its_signs(start, text, path, options, named)) is not None:
            return other
        header = csv_files.header_of(first, options)
        is_table = header.is_certain and not start.startswith(("{", "["))
        if options.wants_text and suffix in names.PROSE and not options.text_field:
            is_table &= (header.delimiter, header.last_line) == ("\t", 1)  # a prompt may well list "title, steps"
        if suffix in names.TABLES or is_table:
            return csv_files.read_table(text(newline=""), header, options)
    if json_files.looks_like_lines(start, claimed=suffix in names.JSON_LINES):
        return json_files.read_lines(text(), options)
    if is_json or suffix in names.JSON:
        return json_files.read_document(text(), options)
    if suffix in names.DATA:
        raise _misnamed(suffix)
    if options.wants_text and (named or suffix in names.PROSE):
        return plain.read_texts(text(), options)
    if named and plain.looks_like_list(head):
        name = path.rpartition("/")[2]
        raise NotRecipes("a list of paths", f"to read the files in it, pass it as @FILE: @{name}")
    if suffix not in names.PROSE or names.is_paperwork(path):
        raise NotRecipes("not a recipe file", "docs/inputs.md lists the formats")
    from pipeline.sources.formats import prose

    read = prose.read_prose if named else prose.find_recipes
    return read(text().read(limits.RECORD_SIZE + 1), options, suffix in names.MARKDOWN)


def _by_its_signs(
    start: str, text: Callable[[], TextIO], path: str, options: ReadOptions, named: bool
) -> Iterable[Entry] | None:
    """The formats that are known by their first characters or their extension."""
    from pipeline.sources.formats import cooklang, mealmaster, web_pages, xml_files

    suffix = names.suffix_of(path)
    # A server's error page saved as `.json` is a failed download, and Markdown may open with a tag.
    may_be_page = "ld+json" in start or not (suffix in names.DATA or (suffix and suffix in names.PROSE))
    if suffix in names.PAGES or (may_be_page and web_pages.looks_like_page(start) and not _is_xml(start, suffix)):
        return web_pages.read_page(_whole(text()), options)
    if suffix in names.DATA or (options.wants_text and suffix in names.PROSE):
        return None
    if suffix == "xml" or (suffix not in names.MARKDOWN and xml_files.looks_like_xml(start)):
        return xml_files.read_xml(text(), options)
    if suffix == "cook":
        return cooklang.read_cooklang(_whole(text()), names.stem_of(path), options)
    if suffix in names.YAML:
        return _yaml_or_lines(_whole(text()), options, named)
    if mealmaster.looks_like_mealmaster(start):
        return mealmaster.read_mealmaster(lines_of(text()), options)
    return None


def _is_xml(start: str, suffix: str) -> bool:
    return suffix == "xml" and "<html" not in start.lower()


def _yaml_or_lines(text: str, options: ReadOptions, named: bool) -> Iterator[Entry]:
    """To `fill` and `generate`, a named file with no recipe in it is a text a line."""
    from pipeline.sources.formats.yaml_files import read_yaml

    try:
        yield from read_yaml(text, options)
    except NotRecipes:
        if not (named and options.wants_text):
            raise
        yield from plain.read_texts(io.StringIO(text), options)


def _whole(text: TextIO) -> str:
    content = text.read(limits.RECORD_SIZE + 1)
    if len(content) > limits.RECORD_SIZE:
        raise Unreadable(limits.record_too_large())
    return content


def _misnamed(suffix: str) -> Unreadable:
    return Unreadable(f"the content is not what a .{suffix} file holds; the file is damaged or misnamed")
