"""Bytes to text, in the encodings that editors and spreadsheets save."""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TextIO

from pipeline.errors import UsageError
from pipeline.sources import limits
from pipeline.sources.entries import Unreadable

_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_SHOWN = {"cp932": "shift-jis"}  # Windows' form of it
_STRAY = re.compile("[\udc80-\udcff]")
_AS_WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")


def check_encoding(name: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except (LookupError, ValueError):
        raise UsageError(f"{name!r} is not an encoding; try utf-8, windows-1252, mac-roman or shift-jis.") from None


def text_of(data: bytes, encoding: str | None = None) -> str:
    """A whole file, decoded as any input is."""
    return "".join(decoded([data], encoding, lambda _: None)).removeprefix("\ufeff")


def decoded(chunks: Iterable[bytes], given: str | None, found: Callable[[str], object]) -> Iterator[str]:
    """Text, chunk by chunk. The encoding is settled by the first chunk that is not plain ASCII, however late."""
    chunks = iter(chunks)
    for chunk in chunks:
        if chunk.isascii() and b"\0" not in chunk[:200] and not (given and b"\x1b" in chunk):
            yield chunk.decode()
            continue
        chunk += next(chunks, b"")
        encoding = _encoding_of(chunk, given)
        if not encoding.startswith("utf-8"):
            found(_SHOWN.get(encoding, encoding))
        # Windows-1252 is read as the stray bytes of UTF-8, so that a file joined from both kinds reads too.
        is_mixed = not given and encoding in ("utf-8", "utf-8-sig", "windows-1252")
        errors = "surrogateescape" if is_mixed else "replace" if encoding.startswith(("utf-16", "utf-32")) else "strict"
        decoder = codecs.getincrementaldecoder("utf-8" if is_mixed else encoding)(errors)
        try:
            while True:
                text = decoder.decode(chunk, final=not chunk)
                if is_mixed and _STRAY.search(text):
                    found("windows-1252")
                    text = text.translate(_AS_WINDOWS_1252)
                yield text
                if not chunk:
                    return
                chunk = next(chunks, b"")
        except UnicodeError:
            raise Unreadable(f"the text is not valid {encoding}; name its encoding with --encoding") from None


def _encoding_of(sample: bytes, given: str | None) -> str:
    """A byte-order mark, or text that is UTF-8, leaves no doubt. So `given` can serve a folder of mixed files."""
    if not sample.startswith(_MARKS[1:]) and b"\0" not in sample[:200]:
        with suppress(UnicodeError):
            codecs.utf_8_decode(sample)  # lets the sample end inside a character
            if not sample.isascii():
                return "utf-8"
        text = codecs.utf_8_decode(sample, "surrogateescape")[0]
        strays = len(_STRAY.findall(text))
        sound = len(text) - len(text.encode("ascii", "ignore")) - strays
        if sound > 2 * strays and not given:
            return "utf-8"
    if given and not sample.startswith(_MARKS):
        return given
    from pipeline.sources.legacy_encodings import guess_encoding

    return guess_encoding(sample)


def is_binary(text: str) -> bool:
    start = text[:1024]
    return start.startswith("%PDF") or len(_CONTROL.findall(start)) > len(start) / 50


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
