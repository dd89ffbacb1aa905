"""Read a temperature that has a figure, with its restatements in other units."""

from typing import NamedTuple

from pipeline.measures.bounds import add_bounds
from pipeline.measures.numbers import Number, read_number
from pipeline.measures.roles.programmes import SEPARATORS, has_speed
from pipeline.measures.scales import GAS_MARKS, to_celsius
from pipeline.measures.sentences import GUESS, LIKELY, Sentence, Span

_ANGLES = (30, 45, 60, 90, 120, 180, 270, 360)
_GLUE = frozenset("()[]/,-=:|;~*")
_HOTTEST = 1000


class _Figure(NamedTuple):
    end: int
    low: float
    high: float
    unit: str | None
    marked: bool  # by a degree sign, a degree word or a scale


def read_temperature(s: Sentence, i: int, number: Number | None, floor: int) -> Span | None:
    figure = _figure(s, i, number, s.follows("between", i)) if number else _dial(s, i)
    if figure is None:
        return None
    span = Span(i, figure.end, "temperature", figure.low, figure.high, figure.unit)
    if number and i > floor and _is_minus(s, i - 1) and figure.low <= 60:
        span.start, span.low = i - 1, -figure.low
        span.high = span.low if figure.low == figure.high else figure.high
    elif s.words[i - 1] == "+" and i > floor:
        span.start -= 1
    elif s.starts("below_zero", span.end) or s.follows("below_zero", span.end):
        span.end, span.low, span.high = s.skip("below_zero", span.end), -figure.low, -figure.high
    if (span.low or 0) > (span.high or 0):
        span.low, span.high = span.high, span.low
    if not figure.marked and figure.low < 50:
        return None
    _add_restatements(s, span)
    if span.restated and span.low == span.high:
        _add_upper_end(s, span)
    if not figure.marked and not _is_bare_temperature(s, span):
        return None
    if number and figure.marked and not _is_heat(s, span):
        return Span(i, figure.end, "")
    add_bounds(s, span, floor)
    return span


def _is_minus(s: Sentence, i: int) -> bool:
    if s.words[i] == "-":
        return s.touches(i + 1) and (not s.touches(i) or s.words[i - 1] in ("(", "/")) and not s.words[i - 1].isdigit()
    return s.starts("minus", i)


def _mark(s: Sentence, i: int) -> tuple[int, str | None]:
    """The degree sign and the scale after a number: where they end, and the scale."""
    at = s.skip("degrees", i + (s.words[i] == "-" and s.starts("degrees", i + 1)))
    at = s.skip("degrees", at) if at > i else i  # "180° Grad"
    if at == i and s.words[i] in ("*", "'", '"', "”", "o", "^", "?", "\ufffd") and s.words[i + 1] in ("c", "f"):
        at += 1
    scale = s.language.scales.at(s.words, at)
    if scale is None or (s.text.startswith(("'", "’"), s.edges[2 * at + 1]) and s.words[at + 1].isalpha()):  # "c'est"
        return at, None
    return s.skip("degrees", scale[0]), scale[1]


def _figure(s: Sentence, i: int, number: Number, between: bool) -> _Figure | None:
    """One figure or a range, with or without a mark."""
    value = number.value
    if value is None or value > _HOTTEST or (number.in_words and value < 10):
        return None
    end, unit = _mark(s, number.end)
    first = _Figure(end, value, value, unit, end > number.end)
    at = s.skip("to", end)
    if at == end:
        if first.marked and not between:
            return first
        at = s.skip("and", end) if between else end + 1 if s.words[end] == "/" else s.skip("or", end)
    negative = at > end and _is_minus(s, at)
    upper = read_number(s, at + negative) if at > end else None
    if upper is None or upper.value is None or upper.value > _HOTTEST:
        return first
    last_end, last_unit = _mark(s, upper.end)
    high = -upper.value if negative else upper.value
    if last_end == upper.end and (not s.is_gap(last_end) or s.language.units.at(s.words, last_end) or high < value):
        return first
    if (unit and last_unit and unit != last_unit) or abs(high - value) > 110 or (value < 10 and high > 30):
        return first
    if not first.marked and value <= 60 < high - value and s.starts("at_setting", end):  # "y luego 10 a 100 °C"
        return first
    if high < value and not negative and (s.words[end] == "/" or (first.marked and s.words[end] != "-")):
        return first
    return _Figure(last_end, value, high, unit or last_unit, first.marked or last_end > upper.end)


def _dial(s: Sentence, i: int) -> _Figure | None:
    """Read "gas mark 4" or "thermostat 6-7"."""
    for key, unit in ("gas", "gas_mark"), ("thermostat", "thermostat"):
        at = s.skip(key, i)
        if at == i:
            continue
        at = s.skip("dial", at + (s.words[at] == ":"))
        number = read_number(s, at)
        if number is None or not number.value or (number.in_words and number.value == 1):
            return None
        at = number.end + 1 if s.words[number.end] == "/" else max(s.skip("to", number.end), s.skip("or", number.end))
        upper = read_number(s, at) if at > number.end else None
        last = upper if upper and upper.value == int(number.value) + 1 else number
        high = last.value or 0
        if high > (max(GAS_MARKS) if key == "gas" else 10) or s.language.units.at(s.words, last.end):
            return None
        return _Figure(last.end, number.value, high, unit, True)
    return None


def _add_restatements(s: Sentence, span: Span) -> None:
    """Take in "(175 degrees C)" and "/180C fan/gas 6"."""
    for _ in range(5):
        if span.end >= s.size or not any(word[:1].isdigit() for word in s.words[span.end : span.end + 12]):
            break
        at, fan, signs = span.end, s.follows("fan", span.start - (s.words[span.start - 1] == ":")), False
        for _ in range(12):
            if (end := s.skip("fan", at)) > at:
                fan = True
            elif s.words[at] in _GLUE:
                end, signs = at + 1, True
            elif (end := max(s.skip("restating", at), s.skip("or", at), s.skip("about", at))) == at:
                break
            at = end
        number = read_number(s, at)
        other = _figure(s, at, number, s.follows("between", span.start)) if number else _dial(s, at)
        if other is None or (
            not other.marked and (s.starts("to", other.end) or s.language.units.at(s.words, other.end))
        ):
            break
        ahead = range(other.end, min(other.end + 7, s.size))
        fan_after = (not span.unit or other.unit in (None, span.unit)) and any(s.starts("fan", n) for n in ahead)
        negative = _is_minus(s, at - 1) and (span.low or 0) < 33
        value = -other.low if negative else other.low
        if not _restates(span, other._replace(low=value), fan or fan_after, signs and s.is_gap(other.end)):
            break
        span.restated.append((value, other.unit))
        span.end = other.end
    if span.restated:
        span.end = s.skip("fan", span.end)
        opened = s.words[span.start : span.end]
        if opened.count("(") > opened.count(")"):
            for at in range(span.end, min(span.end + 4, s.size)):
                if s.words[at] == ")":
                    span.end = at + 1
                if not s.words[at].isalpha() or s.words[at] in s.language.triggers:
                    break


def _add_upper_end(s: Sentence, span: Span) -> None:
    """Read "400°F (200°C) to 450°F (230°C)" as one range."""
    at = s.skip("and", span.end) if s.follows("between", span.start) else s.skip("to", span.end)
    number = read_number(s, at) if at > span.end else None
    upper = number and _figure(s, at, number, between=False)
    if upper and upper.marked and upper.unit == span.unit and upper.low > (span.low or 0):
        rest = Span(at, upper.end, "temperature", upper.low, upper.high, upper.unit)
        _add_restatements(s, rest)
        span.end, span.high = rest.end, upper.high


def _restates(span: Span, other: _Figure, fan: bool, set_off: bool) -> bool:
    first = span.low or 0
    converted = min(abs(to_celsius(a, "fahrenheit") - b) for a, b in ((first, other.low), (other.low, first))) <= 12
    if not other.marked:
        return other.low >= 50 and ((fan and abs(first - other.low) <= 50) or (converted and set_off))
    if other.unit in ("gas_mark", "thermostat") or span.unit in ("gas_mark", "thermostat"):
        return other.unit != span.unit
    if other.unit and span.unit and other.unit != span.unit:
        return True
    return converted or (fan and (abs(first - other.low) <= 50 or bool(span.restated)))


def _is_bare_temperature(s: Sentence, span: Span) -> bool:
    """A figure with no mark, as in "bake at 350 for an hour", needs the right company."""
    low = span.low or 0
    if span.restated and low >= 50:
        return True
    if not 50 <= low <= 600 or s.language.units.at(s.words, span.end):
        return False
    if low >= 100 and (s.starts("fan", span.end) or (s.follows("fan", span.start) and s.is_gap(span.end))):
        span.doubted(LIKELY)
        return True
    if low >= 200 and any("oven" in tags for tags in s.cues_after(span.end, 1)):
        span.doubted(LIKELY)
        return True
    at = s.back("about", span.start)
    is_listed = s.words[at - 1] in SEPARATORS or s.follows("heat", at)  # "5 min/100/speed 1"
    if low <= 160 and is_listed and (s.is_gap(span.end) or s.starts("gear", span.end)) and has_speed(s, span):
        span.doubted(LIKELY)
        return True
    is_aside = s.words[at - 1] in (",", ":") and s.starts("maybe_degrees", span.end) and s.words[span.end + 1] in ",)"
    if is_aside and 140 <= low <= 250 and (s.near("oven", span, 4, 6) or s.near("appliance", span, 4, 6)):
        span.end += 1  # "in de airfryer, 180 gr, halverwege keren"
        span.doubted(GUESS)
        return True
    if not s.is_gap(span.end) and not s.starts("maybe_degrees", span.end) and not s.near("preheat", span, 0, 1):
        return False
    named = any(tags & {"oven", "core"} for tags in s.cues_before(at - (s.words[at - 1] == ":"), 1))
    if s.words[span.end] in ("x", "/", "-") or not (
        named or s.follows("at", at) or s.language.bounds.before(s.words, at)
    ):
        return False
    if s.starts("maybe_degrees", span.end):
        span.end += 1
        if not s.is_gap(span.end) and not s.words[span.end][0].isdigit() and not s.cues_after(span.end, 1):
            return False
        if s.follows("at_setting", at) and low >= 100:
            span.doubted(GUESS)
            return True
    if any(s.near(tag, span, 10, 3) for tag in ("oven", "bake", "preheat", "probe", "core", "grill", "appliance")):
        span.doubted(LIKELY if low >= 100 else GUESS)
        return True
    span.doubted(GUESS, keep=low >= 100 and (s.near("cook", span, 10) or s.near("change", span, 8)))
    return low >= 100


def _is_heat(s: Sentence, span: Span) -> bool:
    """Strike out cups, angles, the strength of spirits and changes by an amount."""
    low, high, at = span.low or 0, span.high or 0, s.back("about", span.start)
    is_bound = s.language.bounds.before(s.words, at) is not None
    is_aim = is_bound or s.follows("at", at)
    if low > 75 and (span.unit or (low not in _ANGLES and low > 96)):
        return True
    is_cold = s.near("cold", span, 10, 5) or s.near("place", span, 10, 5)
    letter = span.end - 1
    if 0 < low < 25 and not span.restated and s.words[letter] in ("c", "f") and not s.follows("degrees", letter):
        is_place = any(tags & {"cold", "place"} for tags in s.cues_after(span.end, 1))  # "a 19C kitchen"
        if not s.written(letter).isupper() or not (is_place or s.is_gap(span.end)) or s.starts("counted", span.end):
            return False  # "2 c milk"
        span.doubted(GUESS, keep=is_cold or (s.touches(letter) and (is_aim or low >= 15)))
    if span.unit is None and not span.restated:
        if s.starts("angle", span.end + (s.words[span.end] == "-")) or s.follows("angle", at):
            return False
        if low in _ANGLES and s.near("rotate", span, 8, 4):
            span.doubted(GUESS, keep=(is_aim and low > 90) or s.near("preheat", span, 6, 4) or s.near("oven", span, 2))
        elif s.near("spirit", span, 3) and high < 97:
            span.doubted(GUESS, keep=False)
    if 0 < high <= 75:
        is_amount = not is_aim or s.back("maybe_by", at) <= s.back("at", at)  # the longer phrase wins
        if s.follows("by", at) or s.starts("difference", span.end):
            span.doubted(GUESS, keep=s.follows("by", at) and not s.near("change", span, 8, 4) and high > 30)
        elif s.near("change", span, 7, 2) and high <= 50 and not is_bound and is_amount:
            span.doubted(GUESS, keep=False)
        elif span.unit is None and high <= 10 and low > 0 and not is_aim:  # "it rises 3 degrees", "il 2° giorno"
            span.doubted(GUESS, keep=is_cold)
    return True
