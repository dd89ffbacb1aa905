"""Bytes to text, in the encodings that editors and spreadsheets save."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import TextIO

from pipeline.errors import UsageError
from pipeline.sources import limits
from pipeline.sources.entries import Unreadable

ERRORS = "recipe-measures-windows-1252"

_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Excel's "CSV (Macintosh)" and "CSV (MS-DOS)" give themselves away by their degree sign.
_DEGREE_SIGNS = (
    (re.compile(rb"\d ?\xc2?[\xb0\xba]"), "utf-8"),
    (re.compile(rb"\d ?\xa1 ?[CF]\b"), "mac-roman"),
    (re.compile(rb"\d ?\xf8 ?[CF]\b"), "cp850"),
)
_STRAY_RUN = re.compile("[\udc80-\udcff]{4,}")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Reads what is not UTF-8 as Windows-1252, so that a file joined from both kinds reads too."""
    assert isinstance(error, UnicodeDecodeError)
    if error.encoding != "utf-8":
        return "\ufffd", error.end
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(ERRORS, _as_windows_1252)


def encoding_of(head: bytes) -> str:
    if not head.isascii():
        for mark, encoding in _MARKS:
            if head.startswith(mark):
                return encoding
    start = head[:200]
    if b"\0" in start:
        even, odd = start[0::2].count(0), start[1::2].count(0)
        if max(even, odd) > len(start) / 4 > 8 * min(even, odd):
            return "utf-16-be" if even > odd else "utf-16-le"
    if head.isascii():
        return "utf-8"
    try:
        codecs.utf_8_decode(head)  # lets the head end inside a character
    except UnicodeDecodeError:
        return next((encoding for sign, encoding in _DEGREE_SIGNS if sign.search(head)), "utf-8")
    return "utf-8"


def check_encoding(name: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except (LookupError, ValueError):
        raise UsageError(f"{name!r} is not an encoding; try utf-8, windows-1252, mac-roman or shift-jis.") from None


def text_of(data: bytes, encoding: str | None = None) -> str:
    """A whole file, decoded as any input is."""
    return data.decode(encoding or encoding_of(data), ERRORS).removeprefix("\ufeff")


def is_binary(text: str) -> bool:
    start = text[:1024]
    return start.startswith("%PDF") or len(_CONTROL.findall(start)) > len(start) / 50


def check_script(head: bytes, encoding: str) -> None:
    """Refuses Cyrillic, Greek or CJK text in a legacy encoding, which Windows-1252 would turn to nonsense."""
    if head.isascii() or encoding.startswith(("utf-16", "utf-32")):
        return
    runs = _STRAY_RUN.findall(head.decode("utf-8", "surrogateescape"))
    if len(runs) >= 3 and sum(map(len, runs)) > len(head) / 10:
        raise Unreadable("the text is not in UTF-8, UTF-16 or Windows-1252; save the file as UTF-8")


def lines_of(text: TextIO) -> Iterator[tuple[int, str | None]]:
    """Numbered lines with their endings. None stands for a line over the size limit, which is never held whole."""
    number = blanks = 0
    while line := text.readline(limits.RECORD_SIZE + 1):
        number += 1
        blanks = blanks + 1 if line.isspace() else 0
        if blanks > limits.BLANK_LINES:
            raise Unreadable(f"line {number}: more than the limit of {limits.BLANK_LINES:,} blank lines in a row")
        if len(line) <= limits.RECORD_SIZE:
            yield number, line
            continue
        while line and not line.endswith(("\n", "\r")):
            line = text.readline(limits.MIB)
        yield number, None
