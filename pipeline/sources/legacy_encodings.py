"""The encoding of text that is not UTF-8."""

import codecs
import re

import chardet

# What chardet may choose from. Of two that it cannot tell apart, the earlier is taken.
_ENCODINGS = (
    *("windows-1252", "mac-roman", "cp850", "windows-1250", "iso-8859-2", "windows-1251", "koi8-r", "cp866"),
    *("windows-1253", "windows-1254", "windows-1255", "windows-1256", "windows-1257", "cp874"),
    *("cp932", "euc-jp", "gb18030", "big5", "cp949"),
    *("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
)
_HEAD_START = {"windows-1252": 0.01, "windows-1250": 0.005}  # far more common than their look-alikes
# chardet weighs letters, and is blind to signs: to it `350°F`, `350¡F` and `350øF` are equally likely.
_COOKS_SIGNS = re.compile(
    r"""(?<=\d)\s?[°º](?=\s?[CFcf]\b|[ -@]) | (?<![^\s\d("-])[¼½¾](?=[ -~])(?![CF]\b) | (?<=\d)\ ?×(?=\ ?\d)
    | (?<=[ \da-z])[–—](?=[ \d]) | (?<=[a-z])—(?=[a-z]{2}) | (?<=\d)\xa0 | \xa0(?=\ ) | (?<=[a-zA-Z\d])[®™](?=[ -@])
    | (?<=[a-zA-Z])’(?=(?:[stdm]|ll|re|ve)\b) | (?<=\b[cdjlmnsLDC])’(?=[a-z]) | (?<=qu)’
    | (?<=\ )[«“](?=[^«»“”]{1,80}[»”]) | (?<=[ -~])[»”](?=[ .,])
    | (?<=[Ss]aut)é | (?<=[Pp]ur)é | (?<=[Cc]r)[èê] | (?<=alape)ñ
    | (?<=\d)[分度] | (?<=[一-龥])[をにでのが] | (?<=[ぁ-ん])[をる]""",
    re.VERBOSE,
)
_CAPITAL_IN_A_WORD = re.compile("(?<=[a-z])[À-ÖØ-ÞŠŽŒŸ‚ˆ‡¡](?=[a-z ])")  # `canapŽ`, or a sign that no word has
_LONG_ASCII = re.compile(rb"(?<![\0-\x7f])[\0-\x7f]{500,}")
_DECLARATION = re.compile(rb"<(?:meta [^<>]{0,99}charset|\?xml [^<>]{0,99}encoding)[^<>]{0,99}>", re.IGNORECASE)


def guess_encoding(sample: bytes) -> str:
    # It looks at the start of a sample only, which a long stretch of ASCII would fill.
    sample = (sample if b"\0" in sample[:200] else _LONG_ASCII.sub(_shortened, sample))[: 1 << 14]
    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_ENCODINGS, compat_names=False)
    odds = {codecs.lookup(name).name: guess["confidence"] for guess in guesses if (name := guess["encoding"])}
    if "\ufffd" not in sample.decode("cp932", "replace")[:-1]:
        odds.setdefault("cp932", -0.01)  # chardet leaves it out for a short text that is mostly kana
    unusual = len(sample) - len(sample.decode("ascii", "ignore"))

    def merit(encoding: str) -> float:
        text = sample.decode(encoding, "replace")
        signs = (len(_COOKS_SIGNS.findall(text)) - len(_CAPITAL_IN_A_WORD.findall(text)) / 10) / (unusual or 1)
        return odds[codecs.lookup(encoding).name] + signs / 2 + _HEAD_START.get(encoding, 0)

    return max((name for name in _ENCODINGS if codecs.lookup(name).name in odds), key=merit, default="utf-8")


def _shortened(run: re.Match[bytes]) -> bytes:
    declared = _DECLARATION.search(run[0])
    return run[0][:20] + (b" " + declared[0] if declared else b" ") + run[0][-20:]
