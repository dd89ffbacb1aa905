"""Tells a text file's format from its content, with its name as the tie-breaker."""

import io
import re
from collections.abc import Iterable
from typing import IO

from pipeline.records import ReadOptions
from pipeline.sources import json_files, names, plain, tables, web_pages
from pipeline.sources.charsets import ERRORS, check_script, encoding_of, is_binary
from pipeline.sources.entries import Entry, NotRecipes, Unreadable
from pipeline.sources.streams import HEAD_SIZE, Rejoined

_EMPTY_LIST = re.compile(r"\[\s*\]\s*")


def read_text_file(head: bytes, rest: IO[bytes], path: str, options: ReadOptions, named: bool) -> Iterable[Entry]:
    suffix = names.suffix_of(path)
    encoding = encoding_of(head)
    start = head.decode(encoding, ERRORS).lstrip("\ufeff \t\r\n")
    is_whole = len(head) < HEAD_SIZE
    is_json = json_files.looks_like_json(start)
    if not is_json and is_binary(start):
        if suffix in names.DATA:
            raise Unreadable(f"the content is not what a .{suffix} file holds; the file is damaged or misnamed")
        raise NotRecipes("a binary file of no known format")
    check_script(head, encoding)
    if is_whole and (not start or _EMPTY_LIST.fullmatch(start)):
        raise Unreadable("the file holds an empty list" if start else "the file is empty")
    if is_whole and is_json and start[0] == "{" and (entries := json_files.read_small(start, options)):
        return entries

    def text(newline: str | None = None) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BufferedReader(Rejoined(head, rest), HEAD_SIZE), encoding, ERRORS, newline)

    if not is_json:
        if suffix in names.PAGES or (web_pages.looks_like_page(start) and _may_be_page(suffix, start)):
            return web_pages.read_page(text(), options)
        header = tables.find_header(head.decode(encoding, ERRORS), options)
        is_table = header.is_certain and not start.startswith(("{", "["))
        if options.wants_text and suffix in names.PROSE and not options.text_field:
            is_table &= (header.delimiter, header.last_line) == ("\t", 1)  # a prompt may well list "title, steps"
        if suffix in names.TABLES or is_table:
            return tables.read_table(text(newline=""), header, options)
    if json_files.looks_like_lines(start, claimed=suffix in names.JSON_LINES):
        return json_files.read_lines(text(), options)
    if is_json or suffix in names.JSON:
        return json_files.read_document(text(), options)
    if suffix in names.DATA:
        raise Unreadable(f"the content is not what a .{suffix} file holds; the file is damaged or misnamed")
    if options.wants_text and (named or suffix in names.PROSE):
        return plain.read_texts(text(), options)
    if named and plain.looks_like_list(head):
        name = path.rpartition("/")[2]
        raise NotRecipes("a list of paths", f"to read the files in it, pass it as @FILE: @{name}")
    if named and suffix in names.PROSE and not names.is_paperwork(path):
        return plain.read_prose(text(), options)
    raise NotRecipes("not a recipe file", "expected JSON, JSON Lines, CSV, TSV, Parquet, a web page or an archive")


def _may_be_page(suffix: str, start: str) -> bool:
    """A server's error page saved as `.json` is a failed download, and Markdown may open with a tag."""
    return "ld+json" in start or not (suffix in names.DATA or (suffix and suffix in names.PROSE))
