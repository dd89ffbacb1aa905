"""Read a duration: one amount or a range, with its bounds."""

from pipeline.measures.amounts import SECONDS, Amount, goes_on, read_alone, read_amount, unit_after
from pipeline.measures.bounds import add_bounds, after_closing, stands_alone
from pipeline.measures.numbers import Number, read_number
from pipeline.measures.sentences import GUESS, LIKELY, SURE, Sentence, Span
from pipeline.measures.text import is_unspaced

_KEEPING = frozenset({"store", "wait"})


def read_plain(s: Sentence, i: int) -> Span | None:
    """A short cut for "10 minutes" and "10 to 15 minutes" among words that cannot bear on them, which most are.

    It gives what `read_duration` would, and its figure is whole.
    """
    words, plain = s.words, s.language.plain
    last = i + 2 if words[i + 1] in plain.to else i
    unit, end = plain.units.get(words[last + 1]), last + 2
    if unit is None or len(words[i]) > 2 or len(words[last]) > 2 or not (words[i] + words[last]).isdigit():
        return None
    following = words[end + (words[end] in plain.joints)]
    if following in plain.sequels or not (following.isalpha() or end == s.size):
        return None
    start = i - (words[i - 1] in plain.about)
    before = words[max(start - 3, 0) : start]
    if s.touches(i) or not "".join(before).replace(",", "").isalpha() or not plain.leads.isdisjoint(before):
        return None
    low, high = int(words[i]), int(words[last])
    if not 0 < low <= high or s.language.bounds.before(words, start) or s.language.numbers.before(words, start):
        return None
    return Span(i, end, "duration", low, high, unit, flags=["approximate"] * (start < i))


def read_duration(s: Sentence, i: int, number: Number | None, floor: int) -> Span | None:
    """The duration that starts at token i, where `number` is the number that starts there, if any."""
    span = (_amounts(s, i, number) or _range(s, i, number) or _ordinal(s, i)) if number else _bare_unit(s, i)
    if span is None:
        return None
    if _is_other_phrase(s, span) or s.follows("ordinal_mark", i):
        return Span(i, span.end, "")
    if (at := s.back("clock_part", i)) < i and (s.words[at - 1].isdigit() or s.language.numbers.before(s.words, at)):
        return Span(i, span.end, "")
    if s.language.numbers_start_words and s.words[i].isalpha() and s.touches(span.end) and _is_inside_word(s, span.end):
        return None
    if s.words[span.end - 1] in ("'", '"') and (_is_inches(s, span) or _is_apostrophe(s, span.end - 1)):
        return None
    if _is_clock_time(s, span):
        span.doubted(SURE if s.starts("clock_after", span.end) else GUESS, keep=False)
    elif _is_age_or_name(s, span) or _is_date(s, span) or _is_tolerance(s, i, floor):
        span.doubted(GUESS, keep=False)
    elif s.follows("time_of_day", i) and s.starts("clock_or_length", span.end - 1):
        span.unclear = True
    return finish(s, span, floor)


def _is_other_phrase(s: Sentence, span: Span) -> bool:
    """As in "a day old". Where the character for a minute is also a tenth, it is that only in a small count."""
    at = span.end + (s.words[span.end] == "-")
    end = s.skip("not_time", at)
    if end != at + 1 or not is_unspaced(s.words[at]):
        return end > at
    if span.unit != "minute":
        return s.touches(at)
    unit = s.language.units.before(s.words, at)
    is_tenths = unit is not None and unit[0] == at - 1 and (span.low or 0) <= 10
    return is_tenths and s.touches(at) and not s.starts("or_so", at)


def _is_inside_word(s: Sentence, end: int) -> bool:
    """Whether a numeral and a unit are only the first syllables of some word: no particle follows them."""
    return s.words[end].isalpha() and s.words[end] not in s.language.after_figures


def _is_tolerance(s: Sentence, i: int, floor: int) -> bool:
    """As in "40 minutes (± 5 minutes)". With no measure just before it, the sign says "about"."""
    if not floor or (at := s.back("tolerance", i)) == i:
        return False
    is_same = s.language.units.before(s.words, floor) is not None
    return at - floor < 3 and all(word in "(," for word in s.words[floor:at]) and is_same


def _is_apostrophe(s: Sentence, i: int) -> bool:
    return s.words[i] == "'" and s.touches(i + 1) and s.words[i + 1].isalpha()


def _is_inches(s: Sentence, span: Span) -> bool:
    """The sign for seconds is more often that for inches, or closes a quotation."""
    is_signed = s.words[span.end - 1] == '"' or s.words[span.end - 2 : span.end] == ("'", "'")
    if not is_signed or (s.words[span.start + 1] == "'" and s.words[span.start + 2].isdigit()):  # 2'15"
        return False
    if s.words[span.start - 1] in ('"', "“", "„", "x"):
        return True
    if span.end - span.start == s.size or not s.language.gears.isdisjoint(s.words[span.end : span.end + 4]):
        return False
    at = s.back("about", span.start)
    is_timed = s.language.scale == "celsius" and any(tags & {"cook", "prep", "mix"} for tags in s.cues_before(at, 3))
    return not ((s.follows("during", at) or is_timed) and s.is_gap(span.end) and not s.starts("counted", span.end))


def _is_age_or_name(s: Sentence, span: Span) -> bool:
    """As in "stagionato 24 mesi", "dès 6 mois" and "5-Minuten-Brot"."""
    if span.unit and SECONDS[span.unit] >= SECONDS["day"]:
        return s.follows("aged", span.start) or (span.unit in ("month", "year") and _is_childs_age(s, span))
    name = s.words[span.start + 1] == "-" and s.language.states.at(s.words, span.end - 1)
    return bool(name and name[1] == "none" and name[0] > span.end)


def _is_date(s: Sentence, span: Span) -> bool:
    """As in "5月1日". A count of months has a counter, which a cook leaves out only where something is kept."""
    if span.unit not in ("month", "day") or s.near("store", span, 6, 3) or s.near("wait", span, 6):
        return False
    months = (read_number(s, at - 1) for at in range(span.start + 1, span.end) if s.starts("clock_part", at))
    return any(month and (month.value or 0) >= 1 for month in months)


def _is_childs_age(s: Sentence, span: Span) -> bool:
    around = range(max(span.start - 8, 0), min(span.end + 5, s.size))
    children = [at for at in around if s.starts("child", at)]
    if not children and not s.follows("age_from", span.start) and not s.starts("age_after", span.end):
        return False
    first = max((at for at in children if at < span.start), default=max(span.start - 8, 0))
    cues = s.cues_after(first, span.end - first + 5 * (s.language.verb_last or not children))
    return all(tags.isdisjoint(_KEEPING) for tags in cues)


def _is_clock_time(s: Sentence, span: Span) -> bool:
    has_colon = s.words[span.start + 1] == ":" and s.words[span.start].isdigit()
    written = s.language.units.at(s.words, span.start + 1)
    is_hours = span.unit == "hour" or (written is not None and written[1].name == "hour")
    if has_colon:
        unit = s.language.units.before(s.words, span.end)
        is_hours = unit is None or unit[1].name == "hour"
    if not is_hours or s.starts("before", span.end) or s.starts("ahead", span.end):
        return False
    if has_colon and (int(s.words[span.start]) >= 7 or s.follows("at_setting", span.start)):
        return not s.follows("during", s.back("about", span.start))
    if s.words[span.start + 1] == "h" and s.follows("by", span.start) and s.language.verb_last:  # "um 18 h"
        return (span.low or 0) * SECONDS[span.unit or "hour"] >= 6 * SECONDS["hour"]
    if s.follows("clock_at", span.start) and not s.language.bounds.before(s.words, span.start) and _is_dialled(s, span):
        return True
    at = s.back("clock_before", span.start)
    is_followed = s.starts("clock_after", span.end) or s.follows("clock_after", span.end)
    return (at < span.start and not s.follows("times", at)) or is_followed


def _is_dialled(s: Sentence, span: Span) -> bool:
    """Whether the hours are written as a time of day is: "18h", "7h30", "1800 hrs"."""
    figure = s.words[span.start].partition(".")[0]
    if not figure.isdigit() or s.words[span.start - 2].isdigit():
        return False
    return len(figure) == 4 or (s.words[span.start + 1] == "h" and 6 <= int(figure) <= 23)


def finish(s: Sentence, span: Span, floor: int) -> Span:
    if not stands_alone(s, span):
        _add_upper_end(s, span, floor)
        _add_per(s, span)
    if span.low is None and span.high is None and "overnight" not in span.flags:
        span.flags.append("vague")
        span.unit = None
    return span


def _add_per(s: Sentence, span: Span) -> None:
    table, at = s.language.per, s.skip("or_so", s.skip("padding", span.end))
    before = s.back("about", span.start)
    if per := table.at(s.words, at) or table.before(s.words, before) or table.before(s.words, s.back("during", before)):
        span.per = per[1]
    elif s.starts("per_weight", at) and (weight := read_number(s, s.skip("per_weight", at))):
        span.per = "other" if s.starts("weight", weight.end) else None


def after_joiner(s: Sentence, start: int, at: int, with_or: bool) -> int:
    """The index after the "to" of a range; `at` where there is none."""
    end = s.skip("to", at)
    if end > at:
        end = s.skip("to", end) if s.words[at] == "-" else end  # "5- to 10-minute"
        upper = s.language.bounds.at(s.words, end)  # "10 bis max. 15 Minuten"
        after = upper[0] if upper and upper[1] == "at_most" else s.skip("about", end)
        return end if s.language.units.at(s.words, after) else after  # Dutch "een" is "about" and "one"
    if with_or and (end := at + 1 if s.words[at] == "/" else s.skip("or", at)) > at:
        if not s.words[at - 1].isdigit():
            return end
        upper = s.language.bounds.at(s.words, end := s.skip("rather", end))  # "5 or even 10"
        if upper and upper[1] == "up_to":
            return upper[0]
        return end if read_number(s, end) else s.skip("about", end)
    bounds = s.language.bounds
    if bounds.before(s.words, start):  # "at least 4 and at most 24 hours"
        upper = bounds.at(s.words, s.skip("linking", s.skip("and", at + (s.words[at] == ","))))
        if upper and upper[1] in ("at_most", "up_to"):
            return upper[0]
    return s.skip("and", at) if s.follows("between", s.back("about", start)) or s.follows("between", start) else at


def _span(start: int, low: Amount, high: Amount) -> Span:
    unit = min(low.unit, high.unit, key=SECONDS.__getitem__)
    ends = [None if a.value is None else a.value * SECONDS[a.unit] / SECONDS[unit] for a in (low, high)]
    return Span(start, high.end, "duration", ends[0], ends[1], unit, flags=["approximate"] * low.approximate)


def _amounts(s: Sentence, i: int, number: Number) -> Span | None:
    """Read "10 minutes", "45 minutes to 1 hour" or "a minute or two"."""
    first = read_amount(s, number)
    if first is None:
        return None
    span = _extended(s, i, first) if first.value and goes_on(s, first.end) else None
    if span:
        return span
    span = Span(i, first.end, "duration", first.value, first.value, first.unit)
    if number.upper and number.value and first.value:
        span.high = first.value * number.upper / number.value
    if first.approximate:
        span.flags.append("approximate")
    if s.words[number.end] == "+":
        span.high = None
    if number.in_words and number.value == 1:
        if s.follows("also_ordinal", first.end) and not s.starts("after_time", first.end):
            is_told = s.follows("during", i) or first.end - i == s.size
            return None if s.words[first.end].isalpha() else span.doubted(GUESS, keep=is_told)
        if SECONDS[first.unit] >= SECONDS["day"]:  # "twice a day", "on a day when"
            return None if s.follows("times", i) or s.follows("plural_unit", i) else span.doubted(LIKELY)
    if first.unit == "year" and (first.value or 0) > 3:  # a memory, or a whisky
        return span.doubted(GUESS, keep=False)
    if s.follows("short_unit", first.end) and s.words[first.end - 1] != "h":
        is_capital = s.written(first.end - 1).isupper() and s.language.has_role_rules
        is_word = first.seconds < 5 and not s.touches(first.end - 1) and not s.is_gap(first.end)  # Russian's "with"
        is_other = is_capital or is_word or s.text.startswith(("'", "’"), s.edges[2 * first.end - 1])
        span.doubted(GUESS if is_other else LIKELY, keep=not is_other)  # "a 1M tip", "10 s'mores"
    return span


def _extended(s: Sentence, i: int, first: Amount) -> Span | None:
    at = s.skip("unit_then_number", first.end)
    number = read_number(s, at) if at > first.end and first.value == 1 else None
    if number and number.value and not s.language.units.at(s.words, number.end):  # "een minuut of tien"
        upper = read_number(s, s.skip("to", number.end)) if s.starts("to", number.end) else None
        upper = upper if upper and (upper.value or 0) > number.value else number
        return Span(i, upper.end, "duration", number.value, upper.value, first.unit, flags=["approximate"])
    at = after_joiner(s, i, first.end, with_or=True)
    is_hyphened = first.end < s.size and s.text[s.edges[2 * first.end - 1] : s.edges[2 * first.end]] == "-"
    if at == first.end and not is_hyphened:  # "час-полтора"
        return None
    number = read_number(s, at)
    last = read_amount(s, number) if number else read_alone(s, at)
    if not number and not last and not s.language.has_role_rules and s.follows("single", at):  # "до часа"
        unit = None if s.starts("short_unit", at) else s.language.units.at(s.words, at)
        last = unit and Amount(unit[0], 1, unit[1].name)
    if last:
        low, high = first.value or 0, last.value or 0
        if first.unit == last.unit and last.unit in ("minute", "second") and low % 60 < high < 60 < low:
            last = last._replace(value=low // 60 * 60 + high)  # 1 hour 15 to 25 minutes
        is_option = (s.starts("or", first.end) and not s.starts("to", first.end)) or s.words[first.end] == "/"
        is_option = is_option and not (number is None and last.seconds == 2 * first.seconds)  # Arabic's dual
        return _span(i, first, last) if last.seconds > first.seconds and not is_option else None
    if number and first.value == 1 and number.value in (1.5, 2, 3) and (number.in_words or is_last(s, number.end)):
        return _span(i, first, Amount(number.end, number.value, first.unit))
    is_upper = number and (first.value or 0) < (number.value or 0) <= 3 * (first.value or 0) < 180
    if number and is_upper and s.starts("to", first.end) and s.words[number.end] in ("", ",", ")"):  # "10 min to 15"
        return _span(i, first, Amount(number.end, number.value, first.unit))
    return None


def is_last(s: Sentence, end: int) -> bool:
    """Whether the figure that ends there counts nothing and starts nothing."""
    return s.is_gap(end) and s.words[end] not in ("-", "/", "°", ":", "x") and not s.starts("counted", end)


def after_bracket(s: Sentence, start: int, end: int) -> int | None:
    """Where the upper end of "5 (or 10) minutes" starts."""
    if s.words[end] != "(":
        return None
    at = after_joiner(s, start, end + 1, with_or=True)
    upper = read_number(s, at) if at > end + 1 else None
    return at if upper and s.words[upper.end] == ")" else None


def _after_comma(s: Sentence, i: int, first: Number) -> int | None:
    """Where the upper end of "for 10, 15 minutes" starts. In "8 minutes for 4, 10 minutes for 6" there is none."""
    if s.words[first.end] != "," or not s.words[i].isdigit() or not s.words[first.end + 1].isdigit():
        return None
    lead = s.back("during", s.back("about", i))
    upper = read_number(s, first.end + 1)
    is_close = upper and (first.value or 0) < (upper.value or 0) <= 2 * (first.value or 0)
    return first.end + 1 if lead < i and is_close and not s.language.units.before(s.words, lead) else None


def _range(s: Sentence, i: int, first: Number) -> Span | None:
    """Read "10 to 15 minutes", where the first figure borrows its unit."""
    at = after_bracket(s, i, first.end) or _after_comma(s, i, first) or after_joiner(s, i, first.end, with_or=True)
    if s.starts("interval", first.end) and s.words[first.end + 1] == s.words[i]:  # "de 8 em 8 horas"
        every = read_amount(s, first._replace(end=first.end + 2))
        return _span(i, every, every) if every else None
    if s.starts("loose_to", at) and not (s.follows("label", i) or s.follows("gear", i) or s.words[i - 1] == "#"):
        upper = read_number(s, end := s.skip("loose_to", at))
        at = end if upper and (upper.value or 0) <= 3 * (first.value or 0) else at
    loose = at == first.end  # "two three minutes", or the hyphen of "two-three"
    if first.value is None:
        return None
    following = read_number(s, at + 1) if s.words[at] == "、" else None
    if following and following.value in (first.value + 1, (first.value + 1) * 10):  # "7、8分"
        at, loose = at + 1, False
    if loose and not (first.in_words and (first.value > 1 or not s.language.has_role_rules)):
        return None
    number = read_number(s, at + (loose and s.words[at] == ","))
    if loose and number and number.value:
        ends = _neighbours(first.value, number.value, is_unspaced(s.words[i]))
        if ends is None:
            return None
        first, number = first._replace(value=ends[0]), number._replace(value=ends[1])
    last = number and (number.in_words or not loose) and read_amount(s, number)
    if not number or not last or not number.value or last.value is None or first.value is None:
        return None
    unit = unit_after(s, number)
    name = unit[2].name if unit else "hour" if last.unit == "minute" else "minute"  # or else "1-1:30 h"
    low = Amount(first.end, first.value * (unit[2].size if unit else 1), name)
    if first.value < 9 and number.value == (first.value + 1) * 10 and is_unspaced(s.words[number.end]):  # "2~30분"
        low = low._replace(value=first.value * 10)
    if low.seconds > last.seconds and name == "hour" and 10 <= first.value <= 90:  # "45 to 1 hour"
        low = low._replace(unit="minute")
    if low.seconds > last.seconds or (first.value > 100 and name != "second" and first.value * 2 < number.value):
        return None
    is_label = s.follows("label", i) and (s.back("label", i) == 0 or number.value > 2.5 * first.value)
    if is_label and s.words[first.end] == "-" and not s.touches(first.end):  # "step 2 - 10 minutes"
        return None
    return _span(i, low, last)


def _neighbours(first: float, second: float, in_characters: bool) -> tuple[float, float] | None:
    """Two numbers side by side are a range only where they are close. In characters they may share their tens."""
    if in_characters and second == (first + 1) * 10:
        return first * 10, second
    if in_characters and first > 10 and second == first % 10 + 1:
        return first, first + 1
    return (first, second) if 0 < second - first <= max(2, first) else None


def _unit_first(s: Sentence, i: int, end: int, name: str) -> Span | None:
    """Russian's "минут на 10-15" is about that long."""
    first = read_number(s, s.skip("after_unit", end))
    if first is None or not first.value:
        return None
    at = after_joiner(s, i, first.end, with_or=True)
    if (
        at > first.end and (upper := read_alone(s, at)) and upper.seconds > first.value * SECONDS[name]
    ):  # "минут 40-час"
        return _span(i, Amount(first.end, first.value, name, True), upper)
    last = (read_number(s, at) if at > first.end or first.in_words else None) or first
    if unit_after(s, last) or any(s.starts(key, last.end) for key in ("weight", "degrees", "counted")):
        return None
    span = Span(i, last.end, "duration", first.value, last.value, name, flags=["approximate"])
    span.unclear = (last.value or 0) < first.value
    return span


def _ordinal(s: Sentence, i: int) -> Span | None:
    """Read "every third day" and "every 3rd day"."""
    found = s.language.ordinals.at(s.words, i)
    unit = found and s.follows("each", i) and s.language.units.at(s.words, found[0])
    if not found or not unit:
        return None
    return Span(i, unit[0], "duration", int(found[1]), int(found[1]), unit[1].name)


def _bare_unit(s: Sentence, i: int) -> Span | None:
    """A unit with no number: "the last minute", "every hour", "for weeks"."""
    if span := _ordinal(s, i):
        return span
    unit = s.language.units.at(s.words, i)
    if unit and s.starts("unit_first", i) and (span := _unit_first(s, i, unit[0], unit[1].name)):
        return span
    if amount := read_alone(s, i):
        return _extended(s, i, amount) or _span(i, amount, amount)
    if unit is None or s.starts("short_unit", i):
        return None
    end, name = unit[0], unit[1].name
    if s.starts("plural_unit", i):
        is_told = s.follows("during", i) or s.follows("timing_before", i) or s.starts("ahead", end)
        if is_told or s.language.bounds.before(s.words, i):
            return Span(i, end, "duration").doubted(GUESS)
        return None
    if (s.start, end - i) == (0, s.size) and s.starts("lone_unit", i):
        return Span(i, end, "duration", 1, 1, name)
    if not s.follows("single", i) or s.starts("also_ordinal", i) or s.words[i - 1].isdigit():
        return None
    if s.text[s.edges[2 * i] - 1] == "-" or (SECONDS[name] >= SECONDS["day"] and not s.follows("every", i)):
        return None  # "last-minute", "the next day"
    if not s.language.has_role_rules and (span := _extended(s, i, Amount(end, 1, name))):
        return span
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
            end = (words[span.end] == "(" and after_closing(s, upper.end)) or upper.end
            both = _span(span.start, Amount(0, span.low, span.unit), Amount(end, upper.high, upper.unit))
            add_bounds(s, span, floor)
            span.end, span.low, span.high, span.unit = end, both.low, both.high, both.unit
            return
    add_bounds(s, span, floor)


def _is_unit_left_out(s: Sentence, lower: Span, end: int) -> bool:
    if s.words[end] in ("", ",", ")", ";"):
        return True
    is_free = is_last(s, end) or (s.language.verb_last and any("wait" in tags for tags in s.cues_after(end, 1)))
    return is_free and s.language.bounds.before(s.words, lower.start) is not None
