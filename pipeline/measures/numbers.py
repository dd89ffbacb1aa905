"""Read one number: digits, a fraction, words or a mix of them."""

import re
from typing import NamedTuple

from pipeline.measures.sentences import Sentence
from pipeline.measures.text import FRACTIONS, is_unspaced

FIGURE_STARTS = frozenset("0123456789.") | frozenset(FRACTIONS)
PARTS = (("and_a_half", 1 / 2), ("and_a_quarter", 1 / 4), ("and_a_third", 1 / 3))
_LONGEST = 7  # characters; nothing in a kitchen needs more, and it keeps every value finite
_DECIMAL = re.compile(r"([0-9]*)([.,])([0-9]+)")
_THREE_DECIMALS = ("125", "167", "333", "375", "625", "666", "667", "833", "875")


class Number(NamedTuple):
    end: int
    value: float | None  # None for "a few"
    in_words: bool = False
    approximate: bool = False
    upper: float | None = None  # of a range in one word, as Korean has for "three or four"


def read_number(s: Sentence, i: int) -> Number | None:
    number = _read_once(s, i)
    if number and number.value and s.words[number.end] == "(":  # "five (5)"
        again = _read_once(s, number.end + 1)
        if again and again.value == number.value and s.words[again.end] == ")":
            return number._replace(end=again.end + 1, in_words=number.in_words and again.in_words)
    return number


def _read_once(s: Sentence, i: int) -> Number | None:
    number = _in_digits(s, i) if s.words[i][:1] in FIGURE_STARTS else _in_words(s, i)
    if number is None or number.value is None:
        return number
    following = s.words[number.end]
    if following not in s.language.number_joints and not following.isdigit():
        return number
    at = s.skip("tolerance", number.end)
    if at > number.end and (slack := _in_digits(s, at)) and (slack.value or 0) * 2 <= number.value:  # "180 ± 5 °C"
        return number._replace(end=slack.end, approximate=True)
    return number if number.value % 1 else _with_fraction(s, number, number.value)


def _with_fraction(s: Sentence, number: Number, whole: float) -> Number:
    """Read on over "and a half", "1/2", "and three quarters", or the "quarters" of "three quarters"."""
    if s.words[number.end] == "-" and s.words[number.end + 1].isdigit() and s.words[number.end + 2] != "/":
        return number  # a range
    if part := _shares(s, number):
        return part
    at = s.skip("point", number.end)
    digits = (_in_digits if s.words[at].isdigit() else _in_words)(s, at) if at > number.end else None
    if digits and is_unspaced(s.words[number.end]) and (digits.value or 0) >= 10:  # the point is also "o'clock"
        return number
    if digits and digits.value and digits.value % 1 == 0 and digits.value < 100:  # "one point five"
        return number._replace(end=digits.end, value=float(f"{whole:.0f}.{digits.value:.0f}"))
    for key, share in PARTS:
        if (end := s.skip(key, number.end)) > number.end:
            return number._replace(end=end, value=whole + share)
    if s.words[number.end] == "(" and (part := _fraction(s, number.end + 1, is_part=True)):  # "1 (1/2) hours"
        return Number(part.end + 1, whole + (part.value or 0)) if s.words[part.end] == ")" else number
    is_hyphened = s.words[number.end] == "-"
    at = number.end + 1 if s.words[number.end] in ("-", "+", "&") else s.skip("and", number.end)
    is_joined = at > number.end
    if number.in_words and not is_joined:
        part = _fraction(s, at) if whole == 1 else None  # "a 1/2 hour"
        if part and s.starts("plural_unit", part.end):  # "one 1/2 hours"
            return part._replace(value=1 + (part.value or 0))
        return part or number
    if is_hyphened and s.words[at + 2] not in ("2", "3", "4", "8") and s.words[at] not in FRACTIONS:
        return number
    part = read_part(s, at) if is_joined and not is_hyphened else _fraction(s, at, is_part=not is_hyphened)
    return Number(part.end, whole + part.value) if part and part.value and part.value < 1 else number


def read_part(s: Sentence, i: int) -> Number | None:
    """A fraction that adds to what stands before it: "1/2", "a 1/2", "half", "three quarters"."""
    part = _fraction(s, i, is_part=True) or (_in_digits if s.words[i].isdigit() else _in_words)(s, i)
    if part and part.value and part.value >= 1:
        part = _shares(s, part) or (_fraction(s, part.end, is_part=True) if part.value == 1 else None)
    return part if part and part.value and part.value < 1 else None


def _shares(s: Sentence, count: Number) -> Number | None:
    """As in "three quarters"."""
    found = s.language.numbers.at(s.words, count.end)
    if not found or not found[1].is_share or s.language.units.at(s.words, count.end):
        return None
    value = (count.value or 0) * (found[1].value or 0)
    return Number(found[0], value, True) if value < 1 else None


def _in_digits(s: Sentence, i: int) -> Number | None:
    word, following = s.words[i], s.words[i + 1]
    if (following == "/" or word in FRACTIONS) and (fraction := _fraction(s, i)):
        return fraction
    if len(word) > _LONGEST:
        return None
    if not word.isdigit():
        value = _with_mark(word, s.language.decimal_mark)
        return None if value is None else Number(i + 1, value)
    at = i + 1 + (following == "'" and s.touches(i + 2))
    if s.words[at].isdigit() and len(word) <= 2 and len(s.words[at]) == 3 and _is_thousands(s, i, at):
        return Number(at + 1, float(word + s.words[at]))
    return Number(i + 1, float(word))


def _is_thousands(s: Sentence, i: int, at: int) -> bool:
    """As in "1 000" and "1 440 minutes", but not "step 1 200°C"."""
    if s.follows_stop(at) or s.follows("label", i):
        return False
    unit = s.language.units.at(s.words, at + 1)
    many = ("second", "minute") if len(s.words[i]) == 1 else ("second",)
    return s.words[at][0] == "0" or bool(unit and unit[1].name in many)


def _with_mark(word: str, decimal_mark: str) -> float | None:
    """Three digits after a mark are thousands or decimals. Where the language leaves a doubt, there is no value."""
    found = _DECIMAL.fullmatch(word)
    if found is None:
        return None
    whole, mark, rest = found.groups()
    if len(rest) != 3 or not whole.strip("0") or (mark == decimal_mark and rest in _THREE_DECIMALS):
        return float(f"0{whole}.{rest}")
    is_grouped = decimal_mark not in ("", mark) and not (mark == "." and rest in _THREE_DECIMALS)
    return float(whole + rest) if is_grouped or rest == "000" else None


def _fraction(s: Sentence, i: int, is_part: bool = False) -> Number | None:
    """`is_part`: it follows a whole number, so its slash makes no range."""
    top, bottom = s.words[i], s.words[i + 2]
    if top in FRACTIONS:
        return Number(i + 1, FRACTIONS[top])
    if s.words[i + 1] != "/" or not top.isdigit() or not bottom.isdigit() or len(top) > 2 or len(bottom) > 2:
        return None
    if len(top) == 2 and bottom in ("2", "3", "4", "8") and 0 < int(top[1]) < int(bottom):
        return Number(i + 3, int(top[0]) + int(top[1]) / int(bottom))  # "11/2" is 1 1/2 that lost its space
    if not 0 < int(top) < int(bottom) <= 12 or (not is_part and _is_range(s, i)):
        return None
    return Number(i + 3, int(top) / int(bottom))


def _is_range(s: Sentence, i: int) -> bool:
    """As in "3/4 minuti" and "5/6 hours", but not "3/4 hour" or "2/3 of an hour"."""
    written = s.words[i], s.words[i + 2]
    unit = s.language.units.at(s.words, i + 3)
    if unit is None:
        is_usual = written[0] == "1" or written in (("2", "3"), ("3", "4"))
        return not is_usual and not s.starts("of_a", i + 3)
    is_hour = unit[1].name == "hour"
    if written == ("1", "2"):
        return s.language.slash_ranges and not is_hour and not s.starts("one_hour", i + 3)
    if written == ("3", "4"):
        return not is_hour
    return written[0] != "1" and not (is_hour and s.starts("one_hour", i + 3))


def _in_words(s: Sentence, i: int) -> Number | None:
    found = s.language.numbers.at(s.words, i)
    if found is None or (s.language.numbers_start_words and s.touches(i) and is_unspaced(s.words[i - 1])):
        return None
    end, count = found
    value = count.value
    if value is not None and count.is_offset:  # Hindi's "less a quarter, two"; by itself it is said of one
        whole = s.language.numbers.at(s.words, end)
        if s.words[end].isdigit() and len(s.words[end]) < 4:
            return Number(end + 1, int(s.words[end]) + value, True)
        if not whole or not whole[1].value:
            return Number(end, 1 + value)
        return Number(whole[0], whole[1].value + value * (1 if whole[1].value % 100 else 100), True)
    if value and value > 1 and value % 1 and (hundred := s.language.numbers.at(s.words, end)):  # two and a half hundred
        end, value = (hundred[0], value * 100) if hundred[1].value == 100 else (end, value)
    while value and value % 1 == 0 and (longer := _composed(s, end, value) or _ones_first(s, i, end, value)):
        end, value = longer
    return Number(end, value, True, count.approximate, count.upper)


def _ones_first(s: Sentence, start: int, end: int, value: float) -> tuple[int, float] | None:
    """As in "fünf und zwanzig", but not "between five and twenty"."""
    at = s.skip("and", end)
    tens = s.language.numbers.at(s.words, at) if at > end and 0 < value % 100 < 10 else None
    if not tens or tens[1].value not in range(20, 100, 10):
        return None
    is_range = s.follows("between", start) and not s.starts("to", tens[0])
    return None if is_range else (tens[0], value + (tens[1].value or 0))


def _composed(s: Sentence, end: int, value: float) -> tuple[int, float] | None:
    """The lists hold whole numbers up to 99 and round ones above. This adds "and twenty" to "one hundred"."""
    at = s.skip("and", end) if value >= 100 else end
    found = s.language.numbers.at(s.words, at)
    rest = found and found[1].value
    if not found or not rest or rest % 1 or (s.starts("article", at) and s.language.units.at(s.words, found[0])):
        return None
    if rest in (100, 1000) and value < 20 and at == end:
        return found[0], value * rest
    room = next((size for size in (1000, 100, 10) if value % size == 0), 0)
    if room == 100 and rest < 10 and is_unspaced(s.words[at]):
        return None  # 180 in Chinese, 108 in Japanese
    return (found[0], value + rest) if rest < room and value >= 20 else None
