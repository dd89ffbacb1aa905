"""Read one amount of time: a number, its unit, and the smaller parts after it."""

import re
from typing import NamedTuple

from pipeline.measures.languages.wordlists import Unit
from pipeline.measures.numbers import PARTS, Number, read_number, read_part
from pipeline.measures.sentences import Sentence
from pipeline.measures.text import is_unspaced

SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800, "month": 2592000, "year": 31536000}
_SIXTIETHS = {"hour": "minute", "minute": "second"}
_STRAY_STOPS = (".10", ".15", ".20", ".30", ".40", ".45")  # "stir .10 minutes later"
_DECIMAL = re.compile(r"([0-9]+)([.,])([0-9]{1,2})")


class Amount(NamedTuple):
    end: int
    value: float | None
    unit: str
    approximate: bool = False

    @property
    def seconds(self) -> float:
        return (self.value or 0) * SECONDS[self.unit]


def read_amount(s: Sentence, number: Number) -> Amount | None:
    if s.words[number.end] == ":" and (amount := _with_colons(s, number)):
        return amount
    found = unit_after(s, number)
    if found is None:
        return None
    at, end, (name, size, _) = found
    if s.skip("short_unit", at) == end and (number.in_words or (s.words[at] in "'\"" and not s.touches(at))):
        return None
    if number.value is None:
        return Amount(end, None, name)
    if number.in_words and number.value < 1 and size < 1:  # "a fuego medio media hora"
        return None
    if s.words[number.end - 1] in _STRAY_STOPS:
        return None
    if name in _SIXTIETHS and (written := _DECIMAL.fullmatch(s.words[number.end - 1])):
        if written[3] == "30":  # "1.30 h" is how a clock writes it
            return Amount(end, int(number.value) * 60 + 30, _SIXTIETHS[name])
        if _may_be_no_decimal(written, name):
            return None
    return _with_parts(s, Amount(end, number.value * size, name, number.approximate), size)


def read_alone(s: Sentence, i: int) -> Amount | None:
    """A unit that is an amount by itself: "Viertelstunde", "hora y media"."""
    unit = s.language.units.at(s.words, i)
    if unit is None:
        return None
    end, (name, size, alone) = unit
    if alone or (any(s.starts(key, end) for key, _ in PARTS) and not s.starts("short_unit", i)):
        return _with_parts(s, Amount(end, size, name), size)
    longer = (
        _with_parts(s, Amount(end, size, name), size) if s.starts("bare_hour", i) and s.starts("and", end) else None
    )
    return longer if longer and longer.end > end else None


def unit_after(s: Sentence, number: Number) -> tuple[int, int, Unit] | None:
    """The start and end of the number's unit, past the words that may stand between them."""
    words, units, at = s.words, s.language.units, number.end
    unit = units.at(words, at)
    if unit is None or (words[at] == "'" and s.starts("padding", at)):
        if (number.value or 0) % 1:
            at = s.skip("of_a", at)
        at = s.skip("padding", s.skip("padding", at + (words[at] in ("-", "+", "("))))
        unit = units.at(words, at := s.skip("of", at + (words[at] == ")")))
    return unit and (at, *unit)


def _may_be_no_decimal(written: re.Match[str], unit: str) -> bool:
    """Both "1.45 h" and "2,3 minutes" more often mean something else: a clock's minutes, or a range."""
    whole, rest = int(written[1]), int(written[3])
    if whole and written[3] in ("10", "15", "20", "40", "45"):
        return True
    return written[2] == "," and unit != "hour" and whole > 0 and rest != 5 and rest - whole in (1, 2, 5)


def _sixtieths(s: Sentence, colon: int) -> int | None:
    digits = s.words[colon + 1]
    is_written = s.words[colon] == ":" and s.touches(colon) and s.touches(colon + 1)
    return int(digits) if is_written and len(digits) == 2 and digits.isdigit() and int(digits) < 60 else None


def _with_colons(s: Sentence, number: Number) -> Amount | None:
    """Read "1:30 h", "04:30 min" and "00:20:00"."""
    at, second = number.end, _sixtieths(s, number.end)
    if second is None or number.value is None or not s.words[at - 1].isdigit() or s.follows("label", at - 1):
        return None
    value = number.value * 60 + second
    if (third := _sixtieths(s, at + 2)) is not None:
        unit = s.language.units.at(s.words, at + 4)
        end = unit[0] if unit else at + 4
        return Amount(end, value * 60 + third, "second") if third else Amount(end, value, "minute")
    unit = s.language.units.at(s.words, at + 2)
    return Amount(unit[0], value, _SIXTIETHS[unit[1].name]) if unit and unit[1].name in _SIXTIETHS else None


def goes_on(s: Sentence, end: int) -> bool:
    """Whether the word after a time may belong to it. Most cannot."""
    return s.words[end] in s.language.time_joints or s.words[end][:1].isdigit()


def _with_parts(s: Sentence, whole: Amount, size: float) -> Amount:
    """`size` is that of the unit as it is written. Each part's is smaller, so there are few."""
    value, words = whole.value or 0, s.words
    if words[whole.end] in (":", "-") and s.touches(whole.end) and s.touches(whole.end + 1):  # "1hr:15min"
        return _with_glued_part(s, whole, size)
    if words[whole.end] == ":" and (part := set_off_part(s, whole.end, whole.unit)) and not value % 1:
        return _plus(s, whole, part) or whole
    if not goes_on(s, whole.end):
        return whole
    is_clause = words[whole.end] == "," and words[whole.end + 1].isalpha()
    if is_clause and (words[whole.end + 1] not in s.language.numbers.by_first or s.starts("article", whole.end + 1)):
        return whole
    other_word = s.language.states.at(words, whole.end)  # Korean's word for dough starts with that for a half
    if other_word and other_word[1] == "none":
        return whole
    for key, share in PARTS:
        if (end := s.skip(key, whole.end)) > whole.end and not _counts_something(s, Number(end, share)):
            return whole._replace(end=end, value=value + share)
    if value % 1 or whole.unit == "second":
        return whole
    if (at := s.skip("less", whole.end)) > whole.end:
        return _less(s, whole, at)
    at = whole.end + 1 if words[whole.end] in (",", "+", "&") else s.skip("and", whole.end)
    if words[at] == "00" and s.touches(at) and not s.language.units.at(words, at + 1):  # 2h00
        return whole._replace(end=at + 1)
    number = read_number(s, at)
    if number is None:
        alone = s.language.units.at(words, at) if at > whole.end else None
        return (alone and _is_smaller(alone[1], whole, size) and _plus(s, whole, read_alone(s, at))) or whole
    if number.value is None or number.value >= 60 or s.starts("degrees", number.end):
        return whole
    if unit := unit_after(s, number):
        is_share = number.value < 1 and unit[2].name == whole.unit and s.follows("and", at)  # as Arabic has it
        is_part = _is_smaller(unit[2], whole, size) or (is_share and not s.language.has_role_rules)
        return (is_part and _plus(s, whole, read_amount(s, number))) or whole
    return _with_bare_part(s, whole, at, number) if words[whole.end] != "," else whole


def set_off_part(s: Sentence, sign: int, unit: str) -> Amount | None:
    """The minutes of "1 h : 15 min". Those of "1 h : 15 min covered, 45 min open" are a share of the hour."""
    number = read_number(s, sign + 1) if unit in _SIXTIETHS and s.words[sign + 1].isdigit() else None
    found = number and unit_after(s, number)
    if not number or not found or found[2].name != _SIXTIETHS[unit] or (number.value or 0) >= 60:
        return None
    end = found[1]
    is_last = end == s.size or s.words[end] in ",;)" or s.starts("at_setting", end) or s.starts("or", end)
    is_last = is_last or any("until" in tags for tags in s.cues_after(end, 1))
    is_only = s.language.units.by_first.keys().isdisjoint(s.words[end:])
    return Amount(end, number.value, found[2].name) if is_last and is_only else None


def _with_glued_part(s: Sentence, whole: Amount, size: float) -> Amount:
    number = read_number(s, whole.end + 1) if whole.unit == "hour" and not (whole.value or 0) % 1 else None
    if number is None or number.value is None:
        return whole
    if unit := unit_after(s, number):
        return (_is_smaller(unit[2], whole, size) and _plus(s, whole, read_amount(s, number))) or whole
    is_clock = s.words[whole.end] == ":" and number.value < 60
    return _with_bare_part(s, whole, whole.end + 1, number) if is_clock else whole


def _less(s: Sentence, whole: Amount, at: int) -> Amount:
    """Read "une heure moins le quart" and "une heure moins dix (minutes)"."""
    if (share := read_part(s, at)) and share.value:
        return whole._replace(end=share.end, value=(whole.value or 0) - share.value)
    number = read_number(s, at)
    part = read_amount(s, number) if number else read_alone(s, at)
    if part is None and number and number.value in (5, 10, 20, 25) and _ends_figure(s, number.end):
        part = Amount(number.end, number.value, "minute")
    if whole.unit != "hour" or part is None or not 0 < part.seconds < SECONDS["hour"] / 2:
        return whole
    return Amount(part.end, (whole.seconds - part.seconds) / 60, "minute")


def _is_smaller(unit: Unit, whole: Amount, size: float) -> bool:
    return SECONDS[unit.name] * unit.size < SECONDS[whole.unit] * min(size, 1)


def _counts_something(s: Sentence, share: Number) -> bool:
    """As in "1 hour and a half hour more" and "10 minutes and a quarter cup"."""
    return unit_after(s, share) is not None or s.starts("weight", share.end) or s.starts("imperial", share.end)


def _plus(s: Sentence, whole: Amount, part: Amount | None) -> Amount | None:
    """Add the "20 minutes" of "1 hour 20 minutes"."""
    if part is None or part.value is None or part.seconds >= SECONDS[whole.unit] * (2 if whole.unit == "day" else 1):
        return None
    is_next_size = SECONDS[whole.unit] <= 60 * SECONDS[part.unit]
    is_usual = is_next_size and whole.unit in ("day", "hour", "minute")
    if s.words[whole.end] == "," and not is_usual and part.end < s.size:
        return None  # "keeps 3 months, 1 week once opened"
    unit = _SIXTIETHS.get(whole.unit, "hour") if part.unit == whole.unit else part.unit
    return Amount(part.end, (whole.seconds + part.seconds) / SECONDS[unit], unit, whole.approximate)


def _with_bare_part(s: Sentence, whole: Amount, at: int, number: Number) -> Amount:
    """Read "1 h 1/2", "1h30" and "an hour and ten"."""
    value, part = whole.value or 0, number.value or 0
    if 0 < part < 1:
        is_own = _ends_figure(s, number.end) and not s.starts("counted", number.end)
        is_own = is_own and (whole.unit == "hour" or number.end == s.size)
        return whole._replace(end=number.end, value=value + part) if is_own else whole
    if whole.unit not in _SIXTIETHS or not part or part % 1:
        return whole
    is_glued = s.touches(at) and len(s.words[at]) == 2 and not number.in_words
    is_usual = at > whole.end or s.follows("takes_bare_part", at)  # some sites number their photos in the text
    if number.in_words:
        is_usual = (whole.unit == "hour" or is_usual) and not is_unspaced(s.words[at])
    is_closed = _ends_figure(s, number.end) or (s.words[at - 1] == "h" and not s.starts("weight", number.end))
    if is_glued or (is_usual and part % 5 == 0 and s.words[at] != "5" and is_closed):
        return Amount(number.end, value * 60 + part, _SIXTIETHS[whole.unit])
    return whole


def _ends_figure(s: Sentence, i: int) -> bool:
    return (
        s.is_gap(i)
        or s.starts("or_so", i)
        or s.starts("or_more", i)
        or bool(s.language.verb_last and s.cues_after(i, 1))
    )
