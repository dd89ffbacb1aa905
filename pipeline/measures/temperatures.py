"""Read a temperature that has a figure, with its restatements in other units."""

import re

from pipeline.measures.bounds import add_bounds
from pipeline.measures.durations import after_bracket
from pipeline.measures.numbers import Number, read_number
from pipeline.measures.roles.programmes import SEPARATORS, has_speed
from pipeline.measures.scales import DIALS, GAS_MARKS, to_celsius
from pipeline.measures.sentences import GUESS, LIKELY, Figure, Sentence, Span
from pipeline.measures.text import is_unspaced

_ANGLES = (30, 45, 60, 90, 120, 180, 270, 360)
_GLUE = frozenset("()[]/,-=:|;~*、")
_LETTERS = ("c", "f", "م")  # of scales, and of cups and spoons
_DIGIT = re.compile("[0-9]")
_HOTTEST = 1000  # "1800C" is 180°C with a zero for its sign
_COLDEST = 60  # below zero; a dash before more is only a dash


def read_temperature(s: Sentence, i: int, number: Number | None, floor: int) -> Span | None:
    figure = _figure(s, i, number, s.follows("between", i - (s.words[i - 1] == "-"))) if number else _dial(s, i)
    if figure is None:
        return None
    span = Span(i, figure.end, "temperature", figure.low, figure.high, figure.unit)
    if not figure.marked and s.words[figure.end] == "(" and (shared := _with_shared_mark(s, span, floor)):
        return shared
    if not figure.marked and figure.low < 50:
        return None
    if number:
        _add_sign(s, span, floor, is_range=figure.end > _mark(s, number.end)[0])
        if not span.unit and s.follows("scale_first", span.start):  # "攝氏200度"
            span.start, span.unit = s.language.scales.before(s.words, span.start) or (span.start, None)
    if (span.low or 0) > (span.high or 0):
        span.low, span.high = span.high, span.low
    span.figure = Figure(i, figure.end, span.low or 0, span.high or 0, figure.unit, figure.marked)
    _add_restatements(s, span)
    if span.restated and span.low == span.high:
        _add_upper_end(s, span)
    if not figure.marked and not _is_bare_temperature(s, span):
        return None
    if number and figure.marked and not _is_heat(s, span):
        return Span(i, figure.end, "")
    add_bounds(s, span, floor)
    return span


def _with_shared_mark(s: Sentence, span: Span, floor: int) -> Span | None:
    """A figure whose mark stands after another in brackets: "350 (or 375) degrees", "180 (160 fan) °C"."""
    i, opening, low = span.start, span.end, span.low or 0
    closing = next((at for at in range(opening, min(opening + 8, s.size)) if s.words[at] == ")"), opening)
    end, unit = _mark(s, closing + 1)
    if end == closing + 1 or not any(word[0].isdigit() for word in s.words[opening:closing]):
        return None
    if not _is_heat(s, whole := Span(i, end, "temperature", low, low, unit)) or not whole.keep:
        return Span(i, end, "")
    span.unit, span.figure = unit, Figure(i, opening, low, span.high or 0, unit)
    at = after_bracket(s, i, opening)
    upper = read_number(s, at) if at else None
    if upper and upper.value and abs(upper.value - low) <= 50:
        span.low, span.high = min(low, upper.value), max(span.high or 0, upper.value)
    else:
        _add_restatements(s, span)
        span.unclear = not span.restated
    span.end = end
    span.unclear = span.unclear or s.words[i - 1] == "-" or s.follows("minus", i)
    add_bounds(s, span, floor)
    return span


def _add_sign(s: Sentence, span: Span, floor: int, is_range: bool) -> None:
    i, low, high = span.start, span.low or 0, span.high or 0
    if s.follows("tolerance", i):
        return
    if s.words[i - 1] == "+" and i > floor:
        span.start -= 1
    elif (start := s.back("minus", i) if s.words[i - 1] != "-" else i - 1) < i and start >= floor:
        is_minus = True if s.words[start] != "-" else _is_minus(s, span, floor)
        span.unclear = is_minus is None
        if is_minus:
            span.start, span.low, span.high = start, -low, high if is_range else -low
            span.unclear = 10 <= low < high and (s.words[i + 1] == "-" or high <= low + 6)  # "-18-20°C"
    if span.start == i and (s.starts("below_zero", span.end) or s.follows("below_zero", span.end)):
        span.end, span.low, span.high = s.skip("below_zero", span.end), -low, -high
        if not span.unit and (scale := s.language.scales.at(s.words, span.end)):
            span.end, span.unit = scale


def _is_minus(s: Sentence, span: Span, floor: int) -> bool | None:
    """Whether the dash before the span is its sign. None where the text does not tell."""
    dash, value = span.start - 1, span.low or 0
    if s.words[dash - 1][:1].isdigit() or (dash == floor > 0 and s.touches(dash)):
        return False
    is_led = any(s.follows(key, dash) for key in ("at_setting", "to", "about", "between")) and s.words[dash - 1] != "-"
    is_led = is_led or s.language.bounds.before(s.words, dash) is not None
    is_frozen = any(s.starts("freezer", at) for at in range(max(dash - 8, 0), min(span.end + 4, s.size)))
    if value > _COLDEST:
        return is_frozen or (None if is_led and s.touches(span.start) else False)
    is_free = not s.touches(dash) or s.words[dash - 1] in "(/:~" or is_unspaced(s.words[dash - 1])
    if is_led or is_frozen or (s.touches(span.start) and is_free):
        return True
    return None if value <= 30 and (dash == 0 or s.words[dash - 1] in "(:") else False


def _mark(s: Sentence, i: int) -> tuple[int, str | None]:
    """The degree sign and the scale after a number: where they end, and the scale."""
    at = s.skip("degrees", i + (s.words[i] == "-" and s.starts("degrees", i + 1)))
    at = s.skip("degrees", at) if at > i else i  # "180° Grad"
    if at == i and s.words[i] in ("*", "'", '"', "o", "^", "?", "\ufffd") and s.words[i + 1] in ("c", "f"):
        at += 1
    elif at == i and s.words[i] == "o" and s.touches(i) and len(s.words[i - 1]) == 3:  # "170o", but not "2o disco"
        return i + 1, None
    scale = s.language.scales.at(s.words, at)
    if scale is None or (s.words[at + 1] in ("est", "etait", "e") and s.text[s.edges[2 * at + 1]] in "'’"):  # "c'est"
        return at, None
    return s.skip("degrees", scale[0]), scale[1]


def _is_too_hot(s: Sentence, i: int, value: float) -> bool:
    return value > (_HOTTEST if s.words[i].isdigit() and len(s.words[i]) > 3 else 2 * _HOTTEST)


def _figure(s: Sentence, i: int, number: Number, between: bool) -> Figure | None:
    """One figure or a range, with or without a mark."""
    value = number.value
    if number.in_words and value == _HOTTEST and is_unspaced(s.words[i]):  # how Korean's nectarine starts
        return None
    if value is None or (value > _HOTTEST and _is_too_hot(s, i, value)):
        return None
    end, unit = _mark(s, number.end)
    if end == number.end and (shortened := _shortened(s, i, number)):
        return shortened
    if number.in_words and value < 10 and (value < 2 or end == number.end or is_unspaced(s.words[i])):
        return None
    first = Figure(i, end, value, value, unit, end > number.end)
    at = s.skip("to", end)
    if at == end:
        if first.marked and not between:
            return first
        at = s.skip("and", end) if between else end + 1 if s.words[end] == "/" else s.skip("or", end)
    elif s.words[end:at] == ("-", "-") and s.touches(at) and (not s.touches(at - 1) or s.words[i - 1] == "-"):
        at -= 1  # "-22 - -18"
    if at == end:
        return first
    signed = at + 1 if s.words[at] in ("-", "+") else s.skip("minus", at)
    negative = signed > at and s.words[at] != "+"
    upper = read_number(s, signed)
    if upper is None or upper.value is None or _is_too_hot(s, signed, upper.value):
        return first
    last_end, last_unit = _mark(s, upper.end)
    high = -upper.value if negative else upper.value
    if last_end == upper.end and (not s.is_gap(last_end) or high < value or _starts_time(s, last_end)):
        return first
    if unit and last_unit and unit != last_unit:
        return first
    is_wide = 100 <= value < high <= 600 and not any("change" in tags for tags in s.cues_before(i, 8))
    if (abs(high - value) > 110 and (first.marked or not is_wide)) or (value < 10 and high > 30):
        return first
    if not first.marked and value <= 60 < high - value and s.starts("at_setting", end):  # "y luego 10 a 100 °C"
        return first
    is_cold = s.words[i - 1] == "-" or s.follows("minus", i)
    if (
        high < value
        and not negative
        and (s.words[end] == "/" or (first.marked and s.words[end] != "-" and not is_cold))
    ):
        return first
    return Figure(i, last_end, value, high, unit or last_unit, first.marked or last_end > upper.end)


def _shortened(s: Sentence, i: int, number: Number) -> Figure | None:
    """A range whose ends share their hundreds or their tens: "170-80°C", "7~80도"."""
    low, at = number.value or 0, number.end + (s.words[number.end] in ("-", "~", "、"))
    upper = read_number(s, at) if at > number.end or is_unspaced(s.words[i]) else None
    if not upper or not upper.value or not 40 <= upper.value < 100 or not s.touches(at):
        return None
    end, unit = _mark(s, upper.end)
    if end > upper.end and low > 100 and 0 < upper.value - low % 100 <= 25:
        return Figure(i, end, low, low // 100 * 100 + upper.value, unit)
    if end > upper.end and upper.value == (low + 1) * 10 and is_unspaced(s.words[upper.end]):
        return Figure(i, end, low * 10, upper.value, unit)
    return None


def _starts_time(s: Sentence, end: int) -> bool:
    """Whether the figure that ends there is a time, or the lower end of one."""
    at = s.skip("to", end)
    return s.language.units.at(s.words, at + (at > end)) is not None


def _skip_oven_kind(s: Sentence, i: int) -> int:
    if s.words[i] not in s.language.oven_kinds:
        return i
    return max(s.skip("fan", i), s.skip("conventional", i), s.skip("plain_oven", i))


def _follows_oven_kind(s: Sentence, i: int) -> bool:
    return s.follows("fan", i) or s.follows("conventional", i) or s.follows("plain_oven", i)


def _dial(s: Sentence, i: int) -> Figure | None:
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
        return Figure(i, last.end, number.value, high, unit, True)
    return None


def _add_restatements(s: Sentence, span: Span) -> None:
    """Take in "(175 degrees C)" and "/180C fan/gas 6"."""
    for _ in range(5):
        if span.end >= s.size or not _DIGIT.search("".join(s.words[span.end : span.end + 12])):
            break
        at, fan, signs = span.end, _follows_oven_kind(s, span.start - (s.words[span.start - 1] == ":")), False
        for _ in range(12):
            if (end := _skip_oven_kind(s, at)) > at:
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
        ahead = range(0) if s.language.oven_kinds.isdisjoint(s.words[other.end : other.end + 7]) else ahead
        fan_after = (not span.unit or other.unit in (None, span.unit)) and any(_skip_oven_kind(s, n) > n for n in ahead)
        is_signed = s.words[at - 1] == "-" and s.touches(at) and (not s.touches(at - 1) or s.words[at - 2] in "(/")
        if (is_signed or s.starts("below_zero", other.end)) and (span.low or 0) < 33:
            other = other._replace(low=-other.low, high=-other.low if other.low == other.high else other.high)
        if not _restates(span, other, fan or fan_after, signs and s.is_gap(other.end)):
            break
        span.restated.append(other)
        span.end = other.end
    if span.restated:
        span.end = _skip_oven_kind(s, span.end)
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
        for n, (lower, other) in enumerate(zip(span.restated, rest.restated, strict=False)):
            span.restated[n] = lower._replace(high=other.high)


def _restates(span: Span, other: Figure, fan: bool, set_off: bool) -> bool:
    first = span.low or 0
    converted = min(abs(to_celsius(a, "fahrenheit") - b) for a, b in ((first, other.low), (other.low, first))) <= 12
    if not other.marked:
        return other.low >= 50 and ((fan and abs(first - other.low) <= 50) or (converted and set_off))
    if other.unit in DIALS or span.unit in DIALS:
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
    if s.follows("degrees_before", s.back("about", span.start)) and not s.starts("weight", span.end):
        span.doubted(LIKELY)
        return True
    if low >= 100 and (
        _skip_oven_kind(s, span.end) > span.end or (_follows_oven_kind(s, span.start) and s.is_gap(span.end))
    ):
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
    is_timed = s.words[span.end].isdigit() and _starts_time(s, span.end + 1)
    is_closed = s.is_gap(span.end) or s.follows_stop(span.end) or is_timed
    if not is_closed and not s.starts("maybe_degrees", span.end) and not s.near("preheat", span, 0, 1):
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


def _is_turned_by(s: Sentence, span: Span, at: int) -> bool:
    """As in "lower the oven 50 degrees" and "raise it by 100°F": no "to" makes the figure a setting."""
    if s.follows("to", at) or s.follows("at_setting", at) or s.language.bounds.before(s.words, at):
        return False
    if (span.low or 0) > 75 and (span.unit or s.language.scale) == "celsius":
        return False
    is_led = any(s.follows(key, at) for key in ("by", "heat", "fire", "lower", "raise"))
    turns = (i for i in range(max(at - 6, 0), at) if s.starts("lower", i) or s.starts("raise", i))
    first = next(turns, None) if is_led else None
    if first is None or any(s.starts("to", i) or s.words[i] in ",;:(" for i in range(first, at)):
        return False
    return s.follows("by", at) or not s.follows("article", first)  # "in the lower oven 150 degrees"


def _is_angle(s: Sentence, span: Span) -> bool:
    """As in "a 135 degree angle", or "转90度", whose verb may also switch to another heat, where none is spoken of."""
    low = span.low or 0
    is_named = low <= 135 and s.starts("angle", span.end + (s.words[span.end] == "-"))
    if not is_named and not (low in _ANGLES and s.follows("turn_or_switch", span.start)):
        return False
    if any(s.near(tag, span, 12, 8) for tag in ("cook", "oven", "appliance")):
        return False
    others = (*range(max(span.start - 12, 0), span.start), *range(span.end, min(span.end + 6, s.size)))
    return is_named or not any(s.starts("degrees", at) or s.language.units.at(s.words, at) for at in others)


def _is_heat(s: Sentence, span: Span) -> bool:
    """Strike out cups, angles, the strength of spirits and changes by an amount."""
    low, high, at = span.low or 0, span.high or 0, s.back("about", span.start)
    is_bound = s.language.bounds.before(s.words, at) is not None
    is_aim = is_bound or s.follows("at", at)
    if 10 <= low <= 150 and _is_turned_by(s, span, at):
        span.is_amount = True
        span.doubted(GUESS, keep=False)
        return True
    if span.unit is None and not span.restated and _is_angle(s, span):
        return False
    if low > 75 and (span.unit or (low not in _ANGLES and low > 96)):
        return True
    is_cold = s.near("cold", span, 10, 5) or s.near("place", span, 10, 5)
    letter = span.end - 1
    if 0 < low < 25 and not span.restated and s.words[letter] in _LETTERS and not s.follows("degrees", letter):
        is_place = any(tags & {"cold", "place"} for tags in s.cues_after(span.end, 1))  # "a 19C kitchen"
        if not s.written(letter).isupper() or not (is_place or s.is_gap(span.end)) or s.starts("counted", span.end):
            return False  # "2 c milk"
        span.doubted(GUESS, keep=is_cold or (s.touches(letter) and (is_aim or low >= 15)))
    if span.unit is None and not span.restated:
        if s.starts("angle", span.end + (s.words[span.end] == "-")) or s.follows("angle", at):
            return False
        if low in _ANGLES and s.near("rotate", span, 8, 4):
            is_set = is_aim and low > 90 and not s.follows("by", at)
            span.doubted(GUESS, keep=is_set or s.near("preheat", span, 6, 4) or s.near("oven", span, 2))
        elif s.near("spirit", span, 3, 2 * is_unspaced(s.words[letter])) and high < 97:
            is_set = s.follows("at_setting", at) or (is_aim and not s.language.has_role_rules)  # "proof at 80 degrees"
            span.doubted(GUESS, keep=is_set)
    if 0 < high <= 75:
        is_amount = not is_aim or s.back("maybe_by", at) <= s.back("at", at)  # the longer phrase wins
        is_changed = s.near("change", span, 7, 2 * s.words[span.end].isalpha())  # not "45°C, down to 27°C"
        is_slack = s.follows("tolerance", span.start) or (high <= 2 and s.follows("within", span.start))
        if is_slack and high <= 15 and not (is_cold and is_aim):
            span.doubted(GUESS, keep=False)
        elif s.follows("by", at) or s.starts("difference", span.end):
            span.is_amount = not s.follows("by", at) or s.near("change", span, 8, 4) or high <= 30
            span.doubted(GUESS, keep=not span.is_amount)
        elif is_changed and high <= 50 and not is_bound and is_amount:
            span.is_amount = True
            span.doubted(GUESS, keep=False)
        elif span.unit is None and high <= 10 and low > 0 and not is_aim:  # "it rises 3 degrees", "il 2° giorno"
            span.doubted(GUESS, keep=is_cold)
    return True
