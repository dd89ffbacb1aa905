"""Undo what copying and markup did to a step, and keep the way back to its own offsets."""

import html
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from operator import itemgetter

from pipeline.measures.text import FRACTIONS

_Edit = tuple[int, int, int, int]  # its start and end in the mended text, then in the text before
_BYTES = {bytes([byte]).decode("cp1252", "ignore") or chr(byte): byte for byte in range(0x80, 0x100)}
_BYTES |= {chr(byte): byte for byte in range(0x80, 0xA0)}  # as Latin-1 has them
_TRAILING = "".join(char for char, byte in _BYTES.items() if byte < 0xC0)
_MOJIBAKE = re.compile(rf"[ÂÃÄÅËÐÑ][{_TRAILING}]|[âï][{_TRAILING}]{{2}}|Â(?<=\dÂ)(?= )")
_MISREAD = {  # the signs of a figure, as other encodings misread them
    sign.encode().decode(encoding, "replace"): sign
    for encoding in ("mac_roman", "cp437", "cp1250", "cp1251")
    for sign in "°º–—\u00a0" + "".join(FRACTIONS)
}
_ENTITY = re.compile(r"&(?:amp;|;)?(#?\w{2,8};)")
_INVISIBLE = "\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0e\ufe0f\ufeff"
_OPTIONAL = "\u0640\u064b-\u0652\u0670\u093c"  # Arabic's vowels and stretching, and Hindi's nukta
_COMBINING = "\u0300-\u036f\u0653-\u0655\u1160-\u11ff\u3099\u309a"
_LINK = re.compile(
    r"(?:https?://|www\.)[!-~]+(?<![.,;:!?)])|(?<![\w.@/-])[\w.@/-]{1,200}?\."
    r"(?:(?:com|org|net)\b|(?:jpe?g|png|gif|webp|html?|pdf|mp4)\b|[a-z]{2}/(?=[a-z]))(?:[/?][!-~]*(?<![.,;:!?)]))?",
    re.ASCII,
)
_TAG = re.compile(r"</?(br|p|su[bp]|b|i|u|em|strong|span)(?: [^<>]{0,200})?/?>", re.IGNORECASE)
_TAG_SPACES = {"br": "\n", "p": "\n", "sup": " "}
# "1'5 horas", "10...15 minutes", "1/3rd of an hour", "180-ти градусах"
_ODD_MARK = re.compile(r"(?<=\d)(?:['’](?=5 ?[hm])| ?\.{2,3} ?(?=\+?\d)|(?<=\d/\d)(?:rd|th)s?\b|-[тм]и\b)")
_STEP_NUMBER = re.compile(r"\.(?<=\d\.)(?=(\d\d?)[.)] ?[^\W\d_])")
_RUN_ON = re.compile(r"minut(?<=\d minut)(?:e[sn]|os|i)(?=[a-z]{3})")
_UNUSUAL = re.compile("[^\x00-\x7f\xa0°º½¼¾⅓⅔⅛–—‘’“”®™ß-öø-ÿ]|[âï]")
# Most steps need none of this. One character class in front lets the search skip ahead.
_SUSPECT = re.compile(
    r"[A-Z&%*_<./025](?:(?<=[&%*_<])|(?<=[a-z][A-Z])|(?<=[CF])[A-Z][a-z]|(?<=\.)(?:[a-z.]|\d+[.)])|(?<=//)|(?<=u[02])"
    r"|(?<=['’]5)|(?<=/)\d[rt])"
)


def without_optional(text: str) -> str:
    """For a word list, which must be spelt as mended text is."""
    return re.sub(f"[{_OPTIONAL}]", "", unicodedata.normalize("NFC", text))


def _decoded(found: re.Match[str]) -> str:
    """UTF-8 that was read as Windows-1252: "1Â½"."""
    return bytes(_BYTES[char] for char in found[0]).decode(errors="ignore")


def _step_number(found: re.Match[str]) -> str:
    """In "to 425.2. Mix" the 2 numbers the next step. Its neighbours say so, or a round heat before it."""
    text, at, number = found.string, found.start(), int(found[1])
    nearby = text[max(at - 600, 0) : at] + " " + text[found.end(1) : at + 600]
    is_listed = re.search(rf"(?<!\d)(?:{number - 1}|{number + 1})[.)] ?[^\W\d_]", nearby)
    return ". " if is_listed or re.fullmatch(r"[1-5]\d[05]", text[max(at - 3, 0) : at]) else "."


_MENDS: tuple[tuple[re.Pattern[str], Callable[[re.Match[str]], str]], ...] = (
    (
        re.compile("|".join(re.escape(text) for text in _MISREAD if "\ufffd" not in text)),
        lambda found: _MISREAD[found[0]],
    ),
    (_MOJIBAKE, _decoded),
    (_MOJIBAKE, _decoded),  # it often happens twice
    (_ENTITY, lambda found: html.unescape("&" + found[1].lower())),
    (re.compile(r"\\?u(00[a-fA-F][0-9a-fA-F]|2[01][0-9a-fA-F]{2})"), lambda found: chr(int(found[1], 16))),
    (re.compile(rf"[{_INVISIBLE}{_OPTIONAL}*_](?:(?<![*_])|[*_]+)"), lambda _: ""),  # and Markdown's bold
    (re.compile(rf".[{_COMBINING}]+"), lambda found: unicodedata.normalize("NFC", found[0][:4])),
    (_TAG, lambda found: _TAG_SPACES.get(found[1].lower(), "") if found[0][1] != "/" or found[1] == "p" else ""),
    (_LINK, lambda _: "•"),
    (_ODD_MARK, lambda found: {"'": ".", "’": ".", ".": "-", " ": "-"}.get(found[0][0], "")),
    (re.compile(r"~[^~{}\n.,]{0,40}\{(?=[^{}%]{1,20}%)"), lambda _: " "),  # Cooklang: "~eggs{3%minutes}"
    (re.compile(r"%(?=[^\W\d_]{1,12}\})"), lambda _: " "),
    (re.compile("[¹²³⁴-⁹][⁄/][₁-₉]"), lambda found: " " + unicodedata.normalize("NFKC", found[0])),
    (re.compile(r"[Сс](?:(?<=[\d°º˚]С)|(?<=[\d°º˚] С)|(?<=[°º˚]с))\b"), lambda _: "C"),  # Cyrillic, for Celsius
    (re.compile(r"，(?=\d)"), lambda _: ", "),  # never a decimal comma
    (_STEP_NUMBER, _step_number),
    (_RUN_ON, lambda found: found[0] + " "),
    # Sentences that lost what stood between them: "25 minutesGrate", "200°CHalve". "KitchenAid" is one word.
    (
        re.compile(r"(?:\b[a-zß-ÿа-я]{3,20}|(?<=\d )[A-Z][a-z]{2,9})(?=[A-ZÀ-ÞА-Я][^\WA-ZА-Я]|[AI] )"),
        lambda found: found[0] + ". ",
    ),
    (re.compile(r"[CF](?:(?<=[\d°º].)|(?<=[\d°ºs] .))(?=[A-Z][a-z])"), lambda found: found[0] + ". "),
)


class Mended:
    __slots__ = ("_rounds", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        self._rounds: list[list[_Edit]] = []
        if _SUSPECT.search(text) or _RUN_ON.search(text) or (not text.isascii() and _UNUSUAL.search(text)):
            for pattern, mend in _MENDS:
                if pattern.search(self.text):
                    self._apply(pattern, mend)

    def _apply(self, pattern: re.Pattern[str], mend: Callable[[re.Match[str]], str]) -> None:
        edits: list[_Edit] = []

        def replace(found: re.Match[str]) -> str:
            new, shift = mend(found), edits[-1][1] - edits[-1][3] if edits else 0
            kept = len(found[0]) if new.startswith(found[0]) else 0  # an addition leaves the rest in its place
            start = found.start() + shift
            edits.append((start + kept, start + len(new), found.start() + kept, found.end()))
            return new

        self.text = pattern.sub(replace, self.text)
        self._rounds.append(edits)

    def origin(self, start: int, end: int) -> tuple[int, int]:
        """Where that part of the mended text stands in the text as it was given."""
        for edits in reversed(self._rounds):
            if n := bisect_right(edits, start, key=itemgetter(0)):
                _, new_end, old_start, old_end = edits[n - 1]
                start = old_start if start < new_end else old_end + start - new_end
            if n := bisect_left(edits, end, key=itemgetter(0)):
                _, new_end, _, old_end = edits[n - 1]
                end = old_end + max(end - new_end, 0)
        return start, end
