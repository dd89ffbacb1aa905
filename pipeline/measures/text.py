"""Fold text to one spelling, and cut it into tokens, without moving any offset."""

import re
import unicodedata
from itertools import accumulate

FRACTIONS = {char: unicodedata.numeric(char) for char in "½¼¾⅓⅔⅕⅖⅗⅘⅙⅚⅐⅛⅜⅝⅞⅑⅒"}
# These tell words and languages apart (kok and kök, lag and låg), so they keep their marks.
_KEPT = "åäöüøæß℃℉" + "".join(FRACTIONS)
_LOOK_ALIKES = (
    dict.fromkeys("º˚⁰ᵒ◦∘", "°")
    | dict.fromkeys("‐‑‒–—―−－➖", "-")
    | dict.fromkeys("’‘′´`ʼ", "'")
    | dict.fromkeys("”″", '"')
    | dict.fromkeys("⁄∕", "/")
    | dict.fromkeys("〜～∼", "~")
    | dict.fromkeys("،٬", ",")
    | {"٫": ".", "؛": ";", "ة": "ه", "ى": "ي", "ँ": "ं"}
)
_STROKED = {"ł": "l", "ı": "i", "đ": "d"}  # Unicode gives these no plain form
_MARKS = re.compile("[\u0300-\u036f\u064b-\u065f\u093c]")
_LATIN = "a-zß-öø-\u024f\u1e00-\u1eff"
_CYRILLIC = "\u0400-\u052f"
_UNSPACED = "\u3041-\u30ff\u3400-\u9fff\uac00-\ud7af"  # kana, Han and Hangul, where each character is a token
_JOINED = _LATIN + _CYRILLIC
# Full stops are no tokens, nor is a hyphen or an apostrophe inside a word: "demi-heure" reads as "demi heure".
_TOKEN = re.compile(
    rf"([{_LATIN}]+|[0-9]+(?:[.,][0-9]+)*|(?<![\w.)°\u0900-\u0963])\.[0-9]+|[\u0900-\u0963]+|[^\s\w.'-]"
    rf"|(?<![{_JOINED}])['-]|['-](?![{_JOINED}])|[{''.join(FRACTIONS)}{_UNSPACED}]|[{_CYRILLIC}]+|[^\W\d_]+)"
)
# The same for ASCII text, and faster.
_ASCII_TOKEN = re.compile(r"([a-z]+|[0-9]+(?:[.,][0-9]+)*|[^\s\w.'-]|(?<![\w.)])\.[0-9]+|(?<![a-z])['-]|['-](?![a-z]))")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_REMEMBERED = 0x10000  # code points; keeps the tables small whatever the input
PADDING = 6  # empty tokens after the last, so that looking ahead (or at index -1) needs no bounds check


class _Folding(dict[int, str]):
    def __init__(self, accents: bool) -> None:
        self._accents = accents

    def __missing__(self, code: int) -> str:
        char = chr(code)
        folded = " " if 0x80 <= code < 0xA0 else _LOOK_ALIKES.get(char) or char.lower()[0]
        if folded.isdecimal():
            folded = str(int(folded))
        elif folded.isdigit():  # a footnote's ² or a step's ③ is no part of the figure beside it
            folded = "•"
        elif folded not in _KEPT and not (self._accents and folded.isalpha()):
            plain = unicodedata.normalize("NFKD", _STROKED.get(folded, folded))
            folded = plain[0] if len(_MARKS.sub("", plain)) == 1 else folded
        if code < _REMEMBERED:
            self[code] = folded
        return folded


class _Letters(dict[int, str]):
    def __missing__(self, code: int) -> str:
        char = chr(code)
        kept = f" {char} " if is_unspaced(char) else char if unicodedata.category(char)[0] in "LM" else " "
        if code < _REMEMBERED:
            self[code] = kept
        return kept


_FOLDINGS, _LETTERS = (_Folding(accents=False), _Folding(accents=True)), _Letters()
_ASCII_LETTERS = bytes(code if chr(code).isalpha() else 32 for code in range(256))


def fold(text: str, accents: bool = False) -> str:
    """Lower case, ASCII digits, one form of each sign, and no accents unless they are asked for. The length stays."""
    return text.lower() if text.isascii() else text.translate(_FOLDINGS[accents])


def is_unspaced(word: str) -> bool:
    return _IS_UNSPACED.match(word) is not None


def letters(folded: str) -> str:
    """The text with a space for all but its letters. In scripts that have spaces, the length stays."""
    return folded.encode().translate(_ASCII_LETTERS).decode() if folded.isascii() else folded.translate(_LETTERS)


def plain_words(folded: str) -> list[str]:
    """The words alone. Many times faster than `tokenize`."""
    return letters(folded).split()


def tokenize(folded: str) -> tuple[list[str], list[int]]:
    """Return the tokens and their edges: token i runs from edges[2 * i] to edges[2 * i + 1]."""
    parts = (_ASCII_TOKEN if folded.isascii() else _TOKEN).split(folded)
    return parts[1::2], list(accumulate(map(len, parts)))
