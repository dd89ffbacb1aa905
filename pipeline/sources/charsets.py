"""Bytes to text, in the encodings that editors and spreadsheets save."""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Iterator
from typing import TextIO

from pipeline.errors import UsageError
from pipeline.sources import limits
from pipeline.sources.entries import Unreadable

_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
# What chardet may choose from. Of two that it cannot tell apart, the earlier is taken.
_ENCODINGS = (
    *("windows-1252", "mac-roman", "cp850", "windows-1250", "iso-8859-2", "windows-1251", "koi8-r", "cp866"),
    *("windows-1253", "windows-1254", "windows-1255", "windows-1256", "windows-1257", "cp874"),
    *("cp932", "euc-jp", "gb18030", "big5", "cp949"),
    *("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
)
_HEAD_START = {"windows-1252": 0.01, "windows-1250": 0.005}  # far more common than their look-alikes
_SHOWN = {"cp932": "shift-jis"}  # Windows' form of it
# chardet weighs letters, and is blind to signs: to it `350°F`, `350¡F` and `350øF` are equally likely.
_COOKS_SIGNS = re.compile(
    r"(?<=\d)\s?[°º](?=\s?[CFcf]\b|[ -@])|(?<![^\s\d(\"-])[¼½¾](?=[ -~])(?![CF]\b)"
    r"|(?<=[ \da-z])[–—](?=[ \d])|(?<=[a-z])—(?=[a-z]{2})|(?<=[a-z])’(?=[a-z])|(?<=\d)\xa0|(?<= )«(?=[^«»]{1,80}»)"
    r"|(?<=[ -~])»(?=[ .,])|(?<=[Ss]aut)é|(?<=[Pp]ur)é|(?<=[Cc]r)è|(?<=alape)ñ"
    r"|(?<=\d)[分度]|(?<=[一-龥])[をにでのが]|(?<=[ぁ-ん])[をる]"
)
_LONG_ASCII = re.compile(rb"(?<![\0-\x7f])[\0-\x7f]{500,}")
_DECLARATION = re.compile(rb"<(?:meta [^<>]{0,99}charset|\?xml [^<>]{0,99}encoding)[^<>]{0,99}>", re.IGNORECASE)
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
        text = codecs.utf_8_decode(sample, "surrogateescape")[0]
        strays = len(_STRAY.findall(text))
        sound = len(text) - len(text.encode("ascii", "ignore")) - strays
        if sound > 2 * strays and not (given and strays):
            return "utf-8"
    return given if given and not sample.startswith(_MARKS) else _guess(sample)


def _guess(sample: bytes) -> str:
    import chardet

    # It looks at the start of a sample only, which a long stretch of ASCII would fill.
    sample = (sample if b"\0" in sample[:200] else _LONG_ASCII.sub(_shortened, sample))[: 1 << 14]
    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_ENCODINGS, compat_names=False)
    odds = {codecs.lookup(name).name: guess["confidence"] for guess in guesses if (name := guess["encoding"])}
    if _STRAY.search(codecs.getincrementaldecoder("cp932")("surrogateescape").decode(sample)) is None:
        odds.setdefault("cp932", -0.01)  # chardet leaves it out for a short text that is mostly kana
    unusual = len(sample) - len(sample.decode("ascii", "ignore"))

    def merit(encoding: str) -> float:
        signs = len(_COOKS_SIGNS.findall(sample.decode(encoding, "replace"))) / (unusual or 1)
        return odds[codecs.lookup(encoding).name] + signs / 2 + _HEAD_START.get(encoding, 0)

    return max((name for name in _ENCODINGS if codecs.lookup(name).name in odds), key=merit, default="utf-8")


def _shortened(run: re.Match[bytes]) -> bytes:
    declared = _DECLARATION.search(run[0])
    return run[0][:20] + (b" " + declared[0] if declared else b" ") + run[0][-20:]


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
