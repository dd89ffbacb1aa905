"""Fold text to one spelling, and cut it into tokens, without moving any offset."""

import re
import unicodedata
from itertools import accumulate

# These tell words and languages apart (kok and kök, lag and låg), so they keep their marks.
_KEPT = "åäöüøæß½¼¾⅓⅔⅛℃℉"
_LOOK_ALIKES = (
    dict.fromkeys("º˚⁰ᵒ◦∘", "°")
    | dict.fromkeys("‐‑‒–—―−－", "-")
    | dict.fromkeys("’‘′´`", "'")
    | dict.fromkeys("⁄∕", "/")
    | dict.fromkeys("〜～", "~")
    | dict.fromkeys("\u200b\u200c\u200d\u2060\ufeff\u00ad", " ")
)
_MARKS = re.compile("[\u0300-\u036f]")
# Full stops are no tokens, nor is a hyphen or an apostrophe inside a word: "demi-heure" reads as "demi heure".
_TOKEN = re.compile(
    r"([a-zß-öø-ÿ\u0300-\u036f]+|[0-9]+(?:[.,][0-9]+)?|(?<![\w.])\.[0-9]+|&;?deg;|[^\s\w.'-]"
    r"|(?<![a-zß-ÿ])['-]|['-](?![a-zß-ÿ])|[½¼¾⅓⅔⅛]|[^\W\d_]+)"
)
PADDING = 4  # empty tokens after the last, so that looking ahead (or at index -1) needs no bounds check


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        char = chr(code)
        folded = " " if 0x80 <= code < 0xA0 else _LOOK_ALIKES.get(char) or char.lower()[0]
        if folded not in _KEPT:
            plain = unicodedata.normalize("NFKD", folded)
            folded = plain[0] if len(_MARKS.sub("", plain)) == 1 else folded
        if code < 0x3000:  # keeps the table small whatever the input
            self[code] = folded
        return folded


class _Letters(dict[int, str]):
    def __missing__(self, code: int) -> str:
        char = chr(code)
        kept = char if char.isalpha() or _MARKS.match(char) else " "
        if code < 0x3000:
            self[code] = kept
        return kept


_FOLDING, _LETTERS = _Folding(), _Letters()
_ASCII_LETTERS = bytes(code if chr(code).isalpha() else 32 for code in range(256))


def fold(text: str) -> str:
    """Lower case, no accents and one form of each sign. The length stays."""
    return text.lower() if text.isascii() else text.translate(_FOLDING)


def plain_words(folded: str) -> list[str]:
    """The words alone. Many times faster than `tokenize`."""
    if folded.isascii():
        return folded.encode().translate(_ASCII_LETTERS).decode().split()
    return _joined(folded, folded.translate(_LETTERS).split())


def tokenize(folded: str) -> tuple[list[str], list[int]]:
    """Return the tokens and their edges: token i runs from edges[2 * i] to edges[2 * i + 1]."""
    parts = _TOKEN.split(folded)
    return parts[1::2] if folded.isascii() else _joined(folded, parts[1::2]), list(accumulate(map(len, parts)))


def _joined(folded: str, words: list[str]) -> list[str]:
    """Mend words whose accents are separate code points, as in text that came through macOS."""
    if not _MARKS.search(folded):
        return words
    return [fold(unicodedata.normalize("NFC", word)) for word in words]
