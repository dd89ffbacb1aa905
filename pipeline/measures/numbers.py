"""Read one number: digits, a fraction, words or a mix of them."""

from typing import NamedTuple

from pipeline.measures.sentences import Sentence

FRACTIONS = {"½": 1 / 2, "¼": 1 / 4, "¾": 3 / 4, "⅓": 1 / 3, "⅔": 2 / 3, "⅛": 1 / 8}
FIGURE_STARTS = frozenset("0123456789.") | frozenset(FRACTIONS)
_LONGEST = 7  # characters; nothing in a kitchen needs more, and it keeps every value finite


class Number(NamedTuple):
    end: int
    value: float | None  # None for "a few"
    in_words: bool = False
    approximate: bool = False


def read_number(s: Sentence, i: int) -> Number | None:
    word = s.words[i]
    if word[:1] in FIGURE_STARTS:
        if (s.words[i + 1] == "/" or word in FRACTIONS) and (fraction := _fraction(s, i)):
            return fraction
        if len(word) > _LONGEST:
            return None
        number = Number(i + 1, float(word.replace(",", ".")))
    elif found := s.language.numbers.at(s.words, i):
        number = Number(found[0], found[1].value, True, found[1].approximate)
    else:
        return None
    following = s.words[number.end]
    if number.value is None or number.value % 1 or (following.isalpha() and following not in s.language.halves):
        return number
    if (end := s.skip("and_a_half", number.end)) > number.end:
        return number._replace(end=end, value=number.value + 0.5)
    at = number.end + 1 if s.words[number.end] == "-" else s.skip("and", number.end)
    part = _fraction(s, at)
    if part and part.value and part.value < 1 and not (number.in_words and at == number.end):
        return Number(part.end, number.value + part.value)
    return Number(part.end, part.value) if part and number.in_words and number.value == 1 else number  # "a 1/2 hour"


def _fraction(s: Sentence, i: int) -> Number | None:
    top = s.words[i]
    if top in FRACTIONS:
        return Number(i + 1, FRACTIONS[top])
    if s.words[i + 1] != "/" or (bottom := s.words[i + 2]) not in ("2", "3", "4", "8"):
        return None
    if not top.isdecimal() or len(top) > 2 or not 0 < int(top[-1]) < int(bottom):
        return None
    if (top, bottom) in (("2", "3"), ("2", "4")) or (bottom == "8" and top != "1"):
        return None if s.language.units.at(s.words, i + 3) else Number(i + 3, int(top) / int(bottom))  # a range
    may_be_range = (top, bottom) == ("3", "4") or ((top, bottom) == ("1", "2") and s.language.slash_ranges)
    unit = may_be_range and s.language.units.at(s.words, i + 3)
    if unit and unit[1].name != "hour" and not s.words[i - 1].isdigit():
        return None  # "3/4 minuti" is three to four
    return Number(i + 3, int(top[:-1] or 0) + int(top[-1]) / int(bottom))  # "11/2" is 1 1/2 that lost its space
