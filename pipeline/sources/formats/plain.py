"""Plain text: one text a line, or a list of paths given by mistake."""

import re
from collections.abc import Iterator
from typing import TextIO

from pipeline.records import ReadOptions
from pipeline.sources import limits, names
from pipeline.sources.charsets import decoded, lines_of
from pipeline.sources.entries import Entry, Unreadable
from pipeline.sources.recipes import entry_of_text

_ROOTED = re.compile(r"[a-z][a-z0-9]*://\S|(?:~|\.\.?)?/[^\s/*]|[a-z]:\\|\\\\\w", re.IGNORECASE)
_BARE_PATH = re.compile(r"[\w.*?~@+-]+(?:/[\w.*?~@+-]*)+")


def looks_like_list(head: bytes) -> bool:
    """Whether a file that starts with these bytes is a list of paths or URIs, one a line."""
    *lines, last = re.split(r"[\r\n]+", _start_of(head))
    if len(head) < 256 or not lines:  # a longer head may stop in the middle of its last line
        lines.append(last)
    paths = [path for line in lines if (path := line.strip()) and not path.startswith("#")]
    return bool(paths) and all(map(_is_path, paths))


def _start_of(head: bytes) -> str:
    try:
        return next(decoded([head], None, lambda _: None)).removeprefix("\ufeff")
    except Unreadable:
        return ""


def _is_path(line: str) -> bool:
    if any(char in line for char in '"<>\t') or line.startswith(("{", "[")):
        return False
    if _ROOTED.match(line):
        return True
    if names.suffix_of(line) in names.DATA | names.PAGES:
        return "," not in line and ";" not in line
    return _BARE_PATH.fullmatch(line) is not None


def read_texts(text: TextIO, options: ReadOptions) -> Iterator[Entry]:
    for number, line in lines_of(text):
        if line is None:
            yield Entry(error=f"line {number}: {limits.record_too_large()}")
        elif not line.isspace():
            yield entry_of_text(line.rstrip("\r\n"), options).at(f"line {number}")
