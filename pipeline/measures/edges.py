"""A figure is read whole or not at all: the one check of a match's edges, for every language.

The grammar takes what it knows. Where digits, number words or a sign beside that belong to it, the part that was read
is some other number than the one written, and must not become a value.
"""

from difflib import get_close_matches

from pipeline.measures.amounts import SECONDS, read_alone, read_amount, set_off_part
from pipeline.measures.numbers import FIGURE_STARTS, read_number
from pipeline.measures.sentences import Sentence, Span
from pipeline.measures.text import is_unspaced

_JUNK = 6  # tokens that one damaged character may have become
_LARGER = {"second": "minute", "hour": "day", "day": "week"}
_TIMES = ("x", "×", "*", "х")  # "2 x 30 seconds" counts the times


def whole_figure(s: Sentence, span: Span, first: int, floor: int) -> tuple[int, int] | None:
    """The tokens of the figure that the span is only a part of, or None if it is whole.

    The span's own figure starts at token `first`, and the tokens before `floor` belong to other measures.
    """
    start = first
    if first > floor and not _is_clear(s, first):
        start = _glued(s, first, floor)
        start = _joined(s, span, first, floor) if start == first else start
        start = _larger_part(s, span, first, floor) if start == first else start
    if start == first and span.kind == "duration":
        start = min(find(s, span, first, floor) for find in (_before_bracket, _loose_lower_end, _taken_off))
    elif start == first:
        start = _loose_lower_end(s, span, first, floor)
    end = _rest(s, span) if span.end < s.size else span.end
    if start == first and end == span.end and not span.unclear and not _is_neighbours_hour(s, span):
        return None
    return min(_start_of_figure(s, start, floor), span.start), end


def unread_figure(s: Sentence, i: int, floor: int) -> int | None:
    """Where the figure starts that the unit or degree sign at token i belongs to, if it has one."""
    unit = s.language.units.at(s.words, i)
    is_short = unit is not None and SECONDS[unit[1].name] < SECONDS["day"]
    words, allowed = 0, s.starts("plural_unit", i) or (is_short and not s.language.has_role_rules)
    for at in range(i - 1, max(i - _JUNK, floor) - 1, -1):
        word = s.words[at]
        if _is_figure(word):
            return None if _is_label(s, at) or s.follows_stop(at + 1) else _start_of_figure(s, at, floor)
        if s.starts("weight", at) or (is_unspaced(s.words[i]) and word.isalpha()):
            break
        words += not s.touches(at)
        is_closing = word == ")" and at == i - 1  # "(180) °C"
        if (word in ",;:()" and not is_closing) or word in s.language.function_words or words > allowed:
            break
    return None


def is_unread_clock(s: Sentence, i: int) -> bool:
    """Whether "for 1:30" starts at token i: that is hours or minutes."""
    is_written = s.words[i + 1] == ":" and s.touches(i + 2) and s.words[i + 2].isdigit() and len(s.words[i + 2]) == 2
    return is_written and s.follows("during", s.back("about", i)) and not s.starts("clock_after", i + 3)


def are_joined(s: Sentence, end: int, start: int) -> bool:
    """Whether only what joins the parts of one figure stands between those tokens."""
    return start in (end, s.skip("and", end), s.skip("to", end)) and not s.follows_stop(start)


def _is_clear(s: Sentence, first: int) -> bool:
    """A short cut for most figures: plain words and a space stand before it."""
    before = s.words[max(first - 4, 0) : first]
    if s.touches(first) or not s.language.is_listed or not "".join(before).replace(",", "").isalpha():
        return False
    return s.language.counting_words.isdisjoint(before[-2:] if s.language.has_role_rules else before)


def _is_figure(word: str) -> bool:
    return word[:1] in FIGURE_STARTS


def _start_of_figure(s: Sentence, i: int, floor: int) -> int:
    least = max(floor, i - _JUNK)
    while i - 2 >= least and s.words[i - 1] in "/:-" and _is_figure(s.words[i - 2]) and s.touches(i):
        i -= 2
    return i


def _is_label(s: Sentence, i: int) -> bool:
    """Whether the figure at i numbers or sizes something: "step 2", "speed 4", "9 x 13"."""
    i = _start_of_figure(s, i, 0)
    if s.words[i] == "2" and s.touches(i) and len(s.words[i - 1]) > 3:  # Indonesian "kira2" is "kira-kira"
        return True
    i -= s.words[i - 1] == ":"
    return s.words[i - 1] in (*_TIMES, "#") or any(s.follows(key, i) for key in ("label", "gear", "gas", "dial"))


def _before_bracket(s: Sentence, span: Span, first: int, floor: int) -> int:
    """The other figure of "10 (15) minutes" or "10 (or perhaps 15) minutes", whose unit is this one's too."""
    own = s.words[first : span.end]
    if ")" not in own or "(" in own[: own.index(")")]:
        return first
    opening = next((at for at in range(first - 1, max(first - _JUNK, floor), -1) if s.words[at] == "("), None)
    if opening is None:
        return first
    end = min(s.back("to", opening), s.back("or", opening))
    end -= s.words[end - 1] == ")"
    if _is_figure(s.words[end - 1]):
        return end - 1 if end > floor and not _is_label(s, end - 1) else first
    found = s.language.numbers.before(s.words, end)
    return found[0] if found and found[0] >= floor and (found[1].value or 0) > 1 else first


def _loose_lower_end(s: Sentence, span: Span, first: int, floor: int) -> int:
    """The 5 of "5, 10 minutes", "5, or 10 minutes", "5 to perhaps 10 minutes" and "5 (or 10 minutes)"."""
    at = min(s.back("hedge", first), s.back("rather", first))
    joiner = s.back("or", at) if at == first else min(s.back("or", at), s.back("to", at))
    end = joiner - (s.words[joiner - 1] in (",", "("))
    is_listed = s.words[first - 1] == "," and s.words[first - 2].isdigit() and s.words[first].isdigit()
    if (joiner == first and not is_listed) or end <= floor:
        return first
    found = s.language.numbers.before(s.words, end)
    start = found[0] if found else end - 1
    number = read_number(s, start) if start >= floor and not _is_label(s, start) else None
    value = (number and number.value) or 0
    return start if 1 < value < (span.low or 0) <= 3 * value else first


def _taken_off(s: Sentence, span: Span, first: int, floor: int) -> int:
    """The start of a time that names first what it lacks: "без четверти час", "a quarter short of an hour"."""
    at = s.back("short_of_time", first)
    found = s.language.numbers.before(s.words, at)
    number = found[0] if found else at - _is_figure(s.words[at - 1])
    if floor <= number < at < first:
        return number
    start = s.back("less_first", number)
    if not floor <= start < number:
        return first
    units = (s.language.units.at(s.words, i) for i in range(first, span.end + 3))
    return start if any(unit and unit[1].name == "hour" for unit in units) else first


def _is_neighbours_hour(s: Sentence, span: Span) -> bool:
    """Russian's year is Ukrainian's hour. Russian has that form only after a one, and cooks nothing so long."""
    if span.unit != "year" or not s.follows("neighbours_hour", span.end):
        return False
    return (span.high or span.low or 0) % 10 != 1 or any("cook" in tags for tags in s.cues_before(span.start, 2))


def _glued(s: Sentence, first: int, floor: int) -> int:
    """Digits that reach the figure with no space: "10?15 minutes", "3/2 hours", "l5 minutes"."""
    at = first
    while at > max(floor, first - _JUNK) and s.touches(at) and not is_unspaced(s.words[at - 1]):
        at -= 1
        if s.words[at] in (*_TIMES, "(", ")", ";", "、") or (s.words[at] in ",:" and not _is_figure(s.words[at - 1])):
            break
        if _is_figure(s.words[at]):
            is_heat = at + 2 == first and s.words[at + 1] in "/-" and _is_oven_figure(s, at, first)
            return first if is_heat or _is_label(s, at) else at
    return at if at == first - 1 and s.written(at) in ("l", "I") and s.words[first].isdigit() else first


def _is_oven_figure(s: Sentence, at: int, first: int) -> bool:
    """As in "bake at 350 20 minutes"."""
    word = s.words[at]
    return len(word) == 3 and word.isdigit() and word[2] in "05" and len(s.words[first]) != 3


def _joined(s: Sentence, span: Span, first: int, floor: int) -> int:
    """A number just before the figure, or one that a "to", an "and" or a slash joins to it."""
    words = s.words
    is_decimal = words[first - 1] == "," and words[first] in ("5", "25", "75") and span.unit == "hour"
    is_clock = words[first - 1] == ":" and words[first] in ("15", "30", "45") and span.unit == "hour"  # "1 : 15 h"
    at = (
        first - 1
        if words[first - 1] in ("/", "+", "?", "\ufffd") or is_decimal or is_clock
        else min(s.back("to", first), s.back("and", first))
    )
    if at <= floor:
        return first
    if s.language.units.at(words, first) and first - 2 >= floor and _is_counted(s, first):
        return first - 2
    if not _is_figure(words[at - 1]):
        return _number_word(s, span, first, at, floor)
    other = at - 1
    is_list_number = other == 0 and (span.end + 1 < s.size or (s.follows_stop(first) and words[first] != "5"))
    if (
        is_list_number
        or _is_label(s, other)
        or (s.follows_stop(first) and (s.follows_stop(other) or words[first] != "5"))
    ):
        return first
    if span.kind == "duration":
        is_count = at == first and words[first + 1] == "-" and not _is_figure(words[first + 2])  # "2 10-minute rests"
        is_article = not _is_figure(words[first]) and s.starts("article", first) and words[other].isdigit()
        return first if is_count or is_article or _is_oven_figure(s, other, first) else other
    if at < first and words[at].isalpha():  # "from 450 to 300 degrees" names two settings, "oven 2 to 350°" one
        number, value = read_number(s, other), span.low or span.high or 0
        is_lower_end = (
            number and (value < 0 or 0.3 * value <= (number.value or 0) < value) and not s.near("change", span, 8)
        )
        return other if is_lower_end else first
    return other


def _is_counted(s: Sentence, unit: int) -> bool:
    """Whether a unit that means one by itself has a number after all, beyond a word that we do not know."""
    word = s.words[unit - 1]
    if not word[0].isalpha() or s.language.knows(word) or s.follows_stop(unit) or _is_label(s, unit - 2):
        return False
    number = read_number(s, unit - 2)
    return bool(number and number.end == unit - 1 and (number.value or 0) > 1 and not s.language.has_role_rules)


def _number_word(s: Sentence, span: Span, first: int, at: int, floor: int) -> int:
    found = s.language.numbers.before(s.words, at)
    if not found or found[0] < floor or _is_label(s, found[0]) or s.follows_stop(first):
        return first
    start, value = found[0], found[1].value
    if not value:  # "a few dozen minutes"
        is_counted = at == first and s.words[first].isalpha() and span.low in (12, 100, 1000)
        return start if is_counted and not s.follows("about", first) else first
    if read_number(s, start) is None or s.starts("article", first) or s.starts("article", start):
        return first
    if _is_figure(s.words[first]):  # small number words are other words too, and count things
        is_part = value >= 20 or (value > 1 and at == first and 0 < (span.low or 0) < 1)
    else:
        is_part = value >= 20 or (at == first and value > 1)
    is_count = span.kind == "duration" and "-" in s.text[s.edges[2 * span.end - 3] : s.edges[2 * span.end - 2]]
    return start if is_part and not is_count else first  # "two ten-minute rests"


def _larger_part(s: Sentence, span: Span, first: int, floor: int) -> int:
    """The hours of "1 oră și 20 min" or "1 huor 20 minutes", or the lower end of "10 ili 15 min"."""
    words, language = s.words, s.language
    if span.unit == "minute" and (hours := _foreign_hours(s, first, floor)) < first:
        return hours
    if span.kind == "duration" and (larger := _unknown_unit(s, span, first, floor)) < first:
        return larger
    if not language.is_listed:
        reach = 3 if span.kind == "duration" else 2
        near = range(first - 2, max(first - reach - 1, floor) - 1, -1)
        other = next((at for at in near if _is_figure(words[at])), first)
        is_apart = any(word in ",;:()" for word in words[other:first]) or _is_label(s, other)
        return first if is_apart or (span.kind == "duration" and _is_oven_figure(s, other, first)) else other
    if first - 2 >= floor and _is_lower_end(s, span, first):
        return first - 2
    if span.unit != "minute" or (at := s.back("and", first)) <= floor:
        return first
    unit = language.units.before(words, at)
    if unit and unit[1].name == "hour" and unit[0] >= floor and not s.starts("short_unit", unit[0]):
        return first if s.follows_stop(first) else unit[0]
    for other in range(at - 2, max(first - 4, floor - 1), -1):
        if words[other].isdigit() and len(words[other]) == 1 and words[other + 1][0].isalpha():
            unknown = [word for word in words[other + 1 : first] if word[0].isalpha() and not language.knows(word)]
            is_foreign = len(unknown) == 2 and len(unknown[1]) < 3 and not is_unspaced(unknown[1])
            is_short = len(unknown) == 1 and unknown[0] in ("t", "u", "std", "st")  # the hours of other languages
            if is_foreign or (other + 2 == at and (is_short or _is_misspelt(s, other + 1, "hour"))):
                return other
    return first


def _unknown_unit(s: Sentence, span: Span, first: int, floor: int) -> int:
    """The days of "1d 2h" or "1 dayy 2 hours"."""
    end = s.back("and", first) - (s.words[first - 1] in (",", "+", ":"))
    if end - 2 < floor or not _is_figure(s.words[end - 2]) or len(s.words[end - 2]) > 2 or _is_label(s, end - 2):
        return first
    if s.language.units.at(s.words, end - 1) or not s.words[end - 1].isalpha():
        return first
    larger = _LARGER.get(span.unit or "")
    is_unit = s.starts("unit_letter", end - 1) or (larger is not None and _is_misspelt(s, end - 1, larger))
    return end - 2 if is_unit else first


def _foreign_hours(s: Sentence, first: int, floor: int) -> int:
    """Where "o oră și" starts. A listed language may have such a word too, so there it needs its figure."""
    for end in range(first, max(first - 2, floor), -1):
        start = s.back("foreign_hour", end)
        if floor <= start < end and s.words[end] not in ",;:()":
            if start > floor and s.words[start - 1].isdigit():
                return first if s.language.is_listed and s.language.knows(s.words[start]) else start - 1
            return first if s.language.is_listed else start
    return first


def _is_lower_end(s: Sentence, span: Span, first: int) -> bool:
    """As in "10 ot 15 minutes": a short word that we do not know stands between two figures that could be a range."""
    lower, word = s.words[first - 2 : first]
    if not lower.isdigit() or len(lower) > 3 or not int(lower) < (span.low or 0) <= 2 * int(lower):
        return False
    is_known = s.language.knows(word) or word in s.language.after_figures or word in _TIMES
    is_known = is_known and word != "a"  # French "10 a 15 mn" can pass for English
    return word.isalpha() and len(word) <= 3 and not is_known and not is_unspaced(word) and not s.touches(first - 1)


def _is_misspelt(s: Sentence, i: int, unit: str) -> bool:
    names = [phrase[0] for phrase, found in s.language.units.values.items() if found.name == unit and len(phrase) == 1]
    return not s.language.knows(s.words[i]) and bool(get_close_matches(s.words[i][:20], names, 1, 0.74))


def _rest(s: Sentence, span: Span) -> int:
    """The end of what follows the span and belongs to it: "1h5", "1 hour 17", "37°5"."""
    words, end = s.words, span.end
    if span.kind == "temperature":
        if _is_other_scale(s, at := end + (words[end] == "(")) and not s.language.scales.before(words, end):
            return s.skip("other_scale", at) + (at > end and words[at + 1] == ")")
        is_decimal = words[end - 1] == "°" and s.touches(end) and len(words[end]) == 1 and words[end].isdigit()
        return end + (is_decimal and not s.language.units.at(words, end + 1))
    if not s.language.is_listed and len(words[end]) < 3 and s.starts("foreign_part", end + 1):  # "2 minuts i mig"
        return s.skip("foreign_part", end + 1) if words[end].isalpha() else end
    if (at := s.skip("short_of_time", end)) > end:  # "5 minutes short of an hour"
        number = read_number(s, at)
        whole = read_amount(s, number) if number else read_alone(s, at)
        return whole.end if whole else end
    unit = s.language.units.before(words, end)
    if unit and unit[1].name != "hour" and (part := _unknown_part(s, end, unit[1].name)) > end:
        return part
    if unit and unit[1].name == "minute" and span.unit == "minute":  # "2 minutes 30"
        is_seconds = words[end] == "30" and (span.high or 0) < 10 and not s.follows_stop(end)
        return end + (is_seconds and words[end + 1] in ("", ","))
    if unit is None or unit[1].name != "hour":
        return end
    if words[end] == "-" and (minutes := set_off_part(s, end, "hour")):  # a sum, or a range that falls
        return minutes.end
    at = s.skip("and", end) if s.language.is_listed else end + words[end].isalpha()
    is_abbreviated = s.starts("short_unit", unit[0]) or (
        words[end - 1] in s.language.abbreviations and words[at] == "5"
    )
    if not _is_figure(words[at]) or (s.follows_stop(at) and not is_abbreviated):
        return end
    number = read_number(s, at)
    if number is None or s.starts("degrees", number.end) or s.language.scales.at(words, number.end):
        return end
    is_close = s.touches(at) or (at == end and number.end == s.size and not s.follows_stop(at))
    if is_close and s.starts("short_unit", unit[0]) and (number.value or 0) < 100:
        return number.end
    if (number.value or 0) >= 60 or s.starts("weight", number.end):
        return end
    if not s.language.is_listed or _is_misspelt(s, number.end, "minute"):
        following = s.language.units.at(words, number.end)
        return end if following and SECONDS[following[1].name] > 60 else number.end + words[number.end].isalpha()
    is_usual = at > end or s.follows("takes_bare_part", end)
    if is_usual and words[number.end] == "-" and words[number.end + 1].isdigit() and words[number.end + 2] in ("", ","):
        return number.end + 2  # "1 hour 5-10"
    is_bare = number.end == s.size or not (words[number.end] in ")-/:x" or s.starts("counted", number.end))
    is_bare = is_bare and not s.language.units.at(words, number.end) and not s.starts("imperial", number.end)
    if len(words[at]) == 1:  # "1 hr 5". Any other digit is more likely the number of the next step.
        is_minutes = words[at] == "5" or (words[at].isdigit() and number.end < s.size)
        is_last = s.is_gap(number.end) or (s.language.verb_last and bool(s.cues_after(number.end, 1)))
        return number.end if is_bare and is_usual and is_minutes and is_last else end
    return number.end if is_bare and len(words[at]) == 2 and (is_usual or words[at][1] in "05") else end


def _unknown_part(s: Sentence, end: int, unit: str) -> int:
    """The end of "1 week 2d" or "2 minutes 30 secnds", whose first unit ends at token `end`."""
    at = s.skip("and", end)
    if not s.words[at].isdigit() or s.follows_stop(at) or s.language.units.at(s.words, at + 1):
        return end
    is_letter = SECONDS[unit] > SECONDS["day"] and s.starts("unit_letter", at + 1)
    smaller = next((name for name, larger in _LARGER.items() if larger == unit), None)
    return at + 2 if is_letter or (smaller and _is_misspelt(s, at + 1, smaller)) else end


def _is_other_scale(s: Sentence, i: int) -> bool:
    """As in "450 degrees Kelvin" and "80°R". A small letter by itself is a word in some languages."""
    if not s.starts("other_scale", i) or s.follows_stop(i):
        return False
    return len(s.words[i]) > 1 or is_unspaced(s.words[i]) or s.touches(i) or s.written(i).isupper()
