"""Read a duration: one amount, mixed units, a range, or a figure whose unit is left out."""

from typing import NamedTuple

from pipeline.measures.bounds import add_bounds
from pipeline.measures.numbers import Number, read_number
from pipeline.measures.sentences import GUESS, LIKELY, SURE, Sentence, Span

SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800, "month": 2592000, "year": 31536000}
_SMALLER = {"hour": "minute", "minute": "second", "day": "hour"}


class _Amount(NamedTuple):
    end: int
    value: float | None
    unit: str
    approximate: bool = False


def read_duration(s: Sentence, i: int, number: Number | None, floor: int) -> Span | None:
    """The duration that starts at token i, where `number` is the number that starts there, if any."""
    span = (_amounts(s, i, number) or _range(s, i, number)) if number else _bare_unit(s, i)
    if span is None or s.starts("not_time", span.end + (s.words[span.end] == "-")):
        return None
    if s.words[i - 1] == ":" and s.touches(i) and s.words[i - 2].isdigit():
        return None
    if (span.unit == "hour" or s.words[i + 1] == "h") and _is_clock_time(s, span):
        span.doubted(SURE if s.starts("clock_after", span.end) else GUESS, keep=False)
    elif _is_age_or_name(s, span):
        span.doubted(GUESS, keep=False)
    return finish(s, span, floor)


def _is_age_or_name(s: Sentence, span: Span) -> bool:
    """As in "stagionato 24 mesi" and "5-Minuten-Brot"."""
    if span.unit and SECONDS[span.unit] >= SECONDS["day"]:
        return s.follows("aged", span.start)
    name = s.words[span.start + 1] == "-" and s.language.states.at(s.words, span.end - 1)
    return bool(name and name[1] == "none" and name[0] > span.end)


def _is_clock_time(s: Sentence, span: Span) -> bool:
    is_relative = s.starts("before", span.end) or s.starts("ahead", span.end)
    return not is_relative and (s.follows("clock_before", span.start) or s.starts("clock_after", span.end))


def finish(s: Sentence, span: Span, floor: int) -> Span:
    _add_upper_end(s, span, floor)
    table, at = s.language.per, s.skip("or_so", s.skip("padding", span.end))
    before = s.back("about", span.start)
    if per := table.at(s.words, at) or table.before(s.words, before) or table.before(s.words, s.back("during", before)):
        span.per = per[1]
    elif s.starts("per_weight", at) and (weight := read_number(s, s.skip("per_weight", at))):
        span.per = "other" if s.starts("weight", weight.end) else None
    if span.low is None and span.high is None and "overnight" not in span.flags:
        span.flags.append("vague")
        span.unit = None
    return span


def _amount(s: Sentence, number: Number) -> _Amount | None:
    """A number that has been read, its unit, and the smaller parts after it."""
    words, units = s.words, s.language.units
    at, value = number.end, number.value
    if words[at] == ":" and value is not None and len(words[at + 1]) == 2 and words[at + 1].isdecimal():  # 1:30 h
        unit = units.at(words, at + 2)
        if unit and (unit[1].name == "minute" or (unit[1].name == "hour" and value < 7)):  # later is a clock time
            return _Amount(unit[0], value * 60 + int(words[at + 1]), _SMALLER[unit[1].name])
    unit = units.at(words, at)
    if unit is None:
        at = s.skip("padding", s.skip("padding", at + (words[at] in ("-", "+", "("))))
        unit = units.at(words, at := s.skip("of", at + (words[at] == ")")))
    if unit is None:
        return None
    end, (name, size, _) = unit
    if s.skip("short_unit", at) == end and (number.in_words or (words[at] == "'" and not s.touches(at))):
        return None
    if value is None:
        return _Amount(end, None, name)
    if name == "hour" and words[number.end - 1][-3:] in (".30", ",30"):  # "1.30 h" is how a clock writes it
        return _Amount(end, int(value) * 60 + 30, "minute")
    return _with_parts(s, _Amount(end, value * size, name, number.approximate))


def _with_parts(s: Sentence, whole: _Amount) -> _Amount:
    value, words = whole.value or 0, s.words
    if whole.end >= s.size or (s.words[whole.end] == "," and s.words[whole.end + 1].isalpha()):
        return whole
    for key, part in ("and_a_half", 0.5), ("and_a_quarter", 0.25):
        if (end := s.skip(key, whole.end)) > whole.end and not s.language.units.at(words, end):
            return whole._replace(end=end, value=value + part)
    smaller = _SMALLER.get(whole.unit)
    if smaller is None or value % 1:
        return whole
    at = whole.end + 1 if words[whole.end] in (",", "+", "&") else s.skip("and", whole.end)
    number = read_number(s, at)
    if words[at] == "00" and s.touches(at):  # 2h00
        return whole._replace(end=at + 1)
    if number is None or not number.value or number.value >= 60 or s.starts("degrees", number.end):
        return whole
    ratio = SECONDS[whole.unit] // SECONDS[smaller]
    if unit := s.language.units.at(words, s.skip("padding", number.end)):
        part = number.value * unit[1].size * SECONDS[unit[1].name] / SECONDS[smaller]
        if unit[1].name == smaller or (unit[1].alone and part < ratio):
            return _Amount(unit[0], value * ratio + part, smaller)
    elif number.value < 1 and whole.unit == "hour" and s.is_gap(number.end):  # 1 h 1/2
        return whole._replace(end=number.end, value=value + number.value)
    elif whole.unit != "day" and words[whole.end] != "," and not number.in_words and len(words[at]) == 2:  # 1h30
        is_usual = at > whole.end or s.follows("takes_bare_part", at)  # some sites number their photos in the text
        if s.touches(at) or (is_usual and number.value % 5 == 0 and _ends_figure(s, number.end)):
            return _Amount(number.end, value * ratio + number.value, smaller)
    return whole


def _ends_figure(s: Sentence, i: int) -> bool:
    return (
        s.is_gap(i)
        or s.starts("or_so", i)
        or s.starts("or_more", i)
        or bool(s.language.verb_last and s.cues_after(i, 1))
    )


def _after_joiner(s: Sentence, start: int, at: int, with_or: bool) -> int:
    """The index after the "to" of a range; `at` where there is none."""
    end = s.skip("to", at)
    if end > at:
        return s.skip("about", s.skip("to", end) if s.words[at] == "-" else end)  # also "5- to 10-minute"
    if with_or and (end := at + 1 if s.words[at] == "/" else s.skip("or", at)) > at:
        upper = s.language.bounds.at(s.words, end)
        return upper[0] if upper and upper[1] == "up_to" and s.words[at - 1].isdigit() else end
    bounds = s.language.bounds
    if bounds.before(s.words, start):  # "at least 4 and at most 24 hours"
        upper = bounds.at(s.words, s.skip("linking", s.skip("and", at + (s.words[at] == ","))))
        if upper and upper[1] in ("at_most", "up_to"):
            return upper[0]
    return s.skip("and", at) if s.follows("between", s.back("about", start)) or s.follows("between", start) else at


def _span(start: int, low: _Amount, high: _Amount) -> Span:
    unit = min(low.unit, high.unit, key=SECONDS.__getitem__)
    ends = [None if a.value is None else a.value * SECONDS[a.unit] / SECONDS[unit] for a in (low, high)]
    return Span(start, high.end, "duration", ends[0], ends[1], unit, flags=["approximate"] * low.approximate)


def _seconds(amount: _Amount) -> float:
    return (amount.value or 0) * SECONDS[amount.unit]


def _amounts(s: Sentence, i: int, number: Number) -> Span | None:
    """Read "10 minutes", "45 minutes to 1 hour" or "a minute or two"."""
    first = _amount(s, number)
    if first is None:
        return None
    span = _extended(s, i, first) if first.value and first.end < s.size else None
    if span:
        return span
    span = Span(i, first.end, "duration", first.value, first.value, first.unit)
    if first.approximate:
        span.flags.append("approximate")
    if s.words[number.end] == "+":
        span.high = None
    if number.in_words and number.value == 1:
        if s.follows("also_ordinal", first.end) and not s.starts("after_time", first.end):
            return None if s.words[first.end].isalpha() else span.doubted(GUESS, keep=s.follows("during", i))
        if SECONDS[first.unit] >= SECONDS["day"]:  # "twice a day", "on a day when"
            return None if s.follows("times", i) else span.doubted(LIKELY)
    if first.unit == "year" and (first.value or 0) > 3:  # a memory, or a whisky
        return span.doubted(GUESS, keep=False)
    if s.follows("short_unit", first.end) and s.words[first.end - 1] != "h":
        is_other = s.written(first.end - 1).isupper() or s.text.startswith(("'", "’"), s.edges[2 * first.end - 1])
        span.doubted(GUESS if is_other else LIKELY, keep=not is_other)  # "a 1M tip", "10 s'mores"
    return span


def _extended(s: Sentence, i: int, first: _Amount) -> Span | None:
    at = s.skip("unit_then_number", first.end)
    number = read_number(s, at) if at > first.end and first.value == 1 else None
    if number and number.value and not s.language.units.at(s.words, number.end):  # "een minuut of tien"
        upper = read_number(s, s.skip("to", number.end)) if s.starts("to", number.end) else None
        upper = upper if upper and (upper.value or 0) > number.value else number
        return Span(i, upper.end, "duration", number.value, upper.value, first.unit, flags=["approximate"])
    at = _after_joiner(s, i, first.end, with_or=True)
    if at == first.end:
        return None
    number = read_number(s, at)
    last = _amount(s, number) if number else _alone(s, at)
    if last:
        if first.unit == last.unit == "minute" and (first.value or 0) % 60 < (last.value or 0) < 60 < (
            first.value or 0
        ):
            last = last._replace(value=(first.value or 0) // 60 * 60 + (last.value or 0))  # 1 hour 15 to 25 minutes
        is_option = s.starts("or", first.end) or s.words[first.end] == "/"
        return _span(i, first, last) if _seconds(last) > _seconds(first) and not is_option else None
    if number and first.value == 1 and number.value in (2, 3) and (number.in_words or _is_last(s, number.end)):
        return _span(i, first, _Amount(number.end, number.value, first.unit))
    return None


def _is_last(s: Sentence, end: int) -> bool:
    """Whether the figure that ends there counts nothing and starts nothing."""
    return s.is_gap(end) and s.words[end] not in ("-", "/", "°", ":", "x") and not s.starts("counted", end)


def _range(s: Sentence, i: int, first: Number) -> Span | None:
    """Read "10 to 15 minutes", where the first figure borrows its unit."""
    at = _after_joiner(s, i, first.end, with_or=True)
    if s.starts("interval", first.end) and s.words[first.end + 1] == s.words[i]:  # "de 8 em 8 horas"
        every = _amount(s, first._replace(end=first.end + 2))
        return _span(i, every, every) if every else None
    loose = at == first.end  # "two three minutes", or the hyphen of "two-three"
    if first.value is None or (loose and not (first.in_words and first.value > 1)):
        return None
    number = read_number(s, at + (loose and s.words[at] == ","))
    last = number and (number.in_words or not loose) and _amount(s, number)
    if not number or not last or not number.value or last.value is None:
        return None
    unit = s.language.units.at(s.words, number.end)
    name = unit[1].name if unit else last.unit
    low = _Amount(first.end, first.value, name)
    if _seconds(low) > _seconds(last) and name == "hour" and 10 <= first.value <= 90:  # "45 to 1 hour"
        low = low._replace(unit="minute")
    if _seconds(low) > _seconds(last) or (first.value > 100 and name != "second" and first.value * 2 < number.value):
        return None
    if s.words[first.end] == "-" and s.follows("label", i) and not s.touches(first.end):  # "step 2 - 10 minutes"
        return None
    return _span(i, low, last)


def _alone(s: Sentence, i: int) -> _Amount | None:
    """A unit that is an amount by itself: "Viertelstunde", "hora y media"."""
    unit = s.language.units.at(s.words, i)
    if unit is None:
        return None
    end, (name, size, alone) = unit
    if alone or ((s.starts("and_a_half", end) or s.starts("and_a_quarter", end)) and not s.starts("short_unit", i)):
        return _with_parts(s, _Amount(end, size, name))
    return None


def _bare_unit(s: Sentence, i: int) -> Span | None:
    """A unit with no number: "the last minute", "every hour", "for weeks"."""
    if amount := _alone(s, i):
        return _extended(s, i, amount) or _span(i, amount, amount)
    unit = s.language.units.at(s.words, i)
    if unit is None or s.starts("short_unit", i):
        return None
    end, name = unit[0], unit[1].name
    if s.starts("plural_unit", i):
        is_told = s.follows("during", i) or s.follows("timing_before", i) or s.starts("ahead", end)
        if is_told or s.language.bounds.before(s.words, i):
            return Span(i, end, "duration").doubted(GUESS)
        return None
    if not s.follows("single", i) or s.starts("also_ordinal", i) or s.words[i - 1].isdigit():
        return None
    if s.text[s.edges[2 * i] - 1] == "-" or (SECONDS[name] >= SECONDS["day"] and not s.follows("every", i)):
        return None  # "last-minute", "the next day"
    return Span(i, end, "duration", 1, 1, name).doubted(GUESS, keep=name != "day" and not s.follows("idiom", end))


def _add_upper_end(s: Sentence, span: Span, floor: int) -> None:
    """Read "at least 2 hours and up to 1 day" as one measure, or else a plain bound."""
    if span.end + 2 >= s.size:
        add_bounds(s, span, floor)
        return
    words = s.words
    at = span.end + (words[span.end] in (",", "(", "-"))
    at = s.skip("during", s.skip("linking", max(s.skip("and", at), s.skip("or", at))))
    bound = s.language.bounds.at(words, at)
    if span.low and span.unit and bound and bound[1] in ("up_to", "at_most"):
        at = s.skip("about", bound[0])
        number = read_number(s, at)
        upper = (_amounts(s, at, number) or _range(s, at, number)) if number else None
        if number and not upper and _is_unit_left_out(s, span, number.end):  # "at least 2 hours and up to 8"
            upper = Span(at, number.end, "duration", number.value, number.value, span.unit)
        if upper and s.starts("ahead", upper.end) and not s.language.bounds.before(words, span.start):
            upper = None  # "bake 10 minutes, up to 2 days ahead"
        if upper and upper.high and upper.unit and upper.high * SECONDS[upper.unit] > span.low * SECONDS[span.unit]:
            end = upper.end + (words[span.end] == "(" and words[upper.end] == ")")
            both = _span(span.start, _Amount(0, span.low, span.unit), _Amount(end, upper.high, upper.unit))
            add_bounds(s, span, floor)
            span.end, span.low, span.high, span.unit = end, both.low, both.high, both.unit
            return
    add_bounds(s, span, floor)


def _is_unit_left_out(s: Sentence, lower: Span, end: int) -> bool:
    if s.words[end] in ("", ",", ")", ";"):
        return True
    is_free = _is_last(s, end) or (s.language.verb_last and any("wait" in tags for tags in s.cues_after(end, 1)))
    return is_free and s.language.bounds.before(s.words, lower.start) is not None


def _unit_of_list(s: Sentence, number: Number) -> str | None:
    """The unit at the end of a rising list, as in "after 30, 60 and 90 minutes"."""
    for _ in range(4):
        is_last = s.starts("and", number.end)
        at = s.skip("and", number.end) if is_last else number.end + (s.words[number.end] == ",")
        following = read_number(s, at) if at > number.end else None
        if following is None or (following.value or 0) <= (number.value or 0):
            return None
        if unit := s.language.units.at(s.words, following.end):
            return unit[1].name if is_last else None
        number = following
    return None


def _is_other_case(s: Sentence, previous: Span, i: int) -> bool:
    """As in "6 minutes for soft; for hard, 10": a short clause of its own, which names a case and does nothing."""
    opening = next((at for at in range(previous.end, i) if s.words[at] in (",", ";")), None)
    if opening is None or i - opening > 7 or not s.starts("case", opening + 1):
        return False
    return all(tags.isdisjoint(("move", "mix", "prep")) for tags in s.cues_after(opening, i - opening))


def read_unitless(s: Sentence, i: int, number: Number, previous: Span | None, floor: int) -> Span | None:
    """A figure whose unit is left out: "8 minutes for rare, 10 for medium", or "bake for 20-25 until golden"."""
    if not number.value or not 1 <= number.value <= 120 or (number.in_words and (number.value < 3 or not previous)):
        return None
    before = s.back("about", i)
    lasts = s.follows("during", s.back("again", before))
    is_listed = previous is not None and previous.end == i - 1 and s.words[i - 2].isdigit()
    if (is_listed or s.follows("timing_before", before)) and (unit := _unit_of_list(s, number)):
        return Span(i, number.end, "duration", number.value, number.value, unit).doubted(GUESS)
    if not previous and not lasts:
        return None
    at = _after_joiner(s, i, number.end, with_or=True)
    last = (read_number(s, at) if at > number.end else None) or number
    has_heat = last is not number and s.starts("at_setting", number.end) and s.starts("degrees", last.end)
    if previous and previous.unit and has_heat and i - previous.end <= 12:  # "25 minutos a 140 °C y luego 10 a 200 °C"
        return finish(s, Span(i, number.end, "duration", number.value, number.value, previous.unit), floor).doubted(
            GUESS
        )
    if not last.value or last.value < number.value or not (_is_last(s, last.end) or s.starts("case", last.end)):
        return None
    end = last.end
    is_final = s.words[end] in ("", ",", ")", ";") or any("until" in tags for tags in s.cues_after(end, 1))
    if previous and previous.unit and i - previous.end <= 20:
        span = Span(i, end, "duration", number.value, last.value, previous.unit)
        opens = s.words[before - 1] in (",", ";") or s.follows("and", before) or s.follows("or", before)
        is_case = s.starts("case", end) or s.language.per.at(s.words, end) is not None
        is_told = s.follows("again", before) or s.follows("every", before) or (lasts and (is_final or is_case))
        if (opens and not is_final) or is_told or s.follows("timing_before", before) or s.starts("padding", end):
            span.flags += ["alternative"] * (opens and s.starts("case", end) and not s.follows("and", before))
            return finish(s, span.doubted(GUESS), floor)
        if is_final and _is_other_case(s, previous, i):
            return finish(s, span.doubted(GUESS), floor)
        if is_final and (opens or s.near("wait", span, 2) or s.near("cook", span, 2)):
            return finish(s, span.doubted(GUESS, keep=not opens), floor)
    elif lasts and (is_final or s.starts("or", end)) and last.value >= 2:
        span = Span(i, end, "duration", number.value, last.value, "minute")
        if s.near("cook", span, 8) or s.near("wait", span, 8):
            return finish(s, span.doubted(GUESS, keep=last.value >= 10 or last is not number), floor)
    return None
