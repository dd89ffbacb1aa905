"""Read a time whose unit is left out."""

from pipeline.measures.durations import after_joiner, finish, is_last
from pipeline.measures.numbers import Number, read_number
from pipeline.measures.sentences import GUESS, Sentence, Span


def _unit_of_list(s: Sentence, number: Number) -> str | None:
    """The unit at the end of a rising list, as in "after 30, 60 and 90 minutes"."""
    for _ in range(4):
        ends_list = s.starts("and", number.end)
        at = s.skip("and", number.end) if ends_list else number.end + (s.words[number.end] == ",")
        following = read_number(s, at) if at > number.end else None
        if following is None or (following.value or 0) <= (number.value or 0):
            return None
        if unit := s.language.units.at(s.words, following.end):
            return unit[1].name if ends_list else None
        number = following
    return None


def _is_other_case(s: Sentence, previous: Span, i: int) -> bool:
    """As in "6 minutes for soft; for hard, 10": a short clause of its own, which names a case and does nothing."""
    opening = next((at for at in range(previous.end, i) if s.words[at] in (",", ";")), None)
    if opening is None or i - opening > 7 or not s.starts("case", opening + 1):
        return False
    return all(tags.isdisjoint(("move", "mix", "prep")) for tags in s.cues_after(opening, i - opening))


def _is_loose_lower_end(s: Sentence, number: Number) -> bool:
    """As in "for 5, maybe 10 minutes", where the figure is no time of its own."""
    start = number.end + (s.words[number.end] in (",", "("))
    at = s.skip("hedge", s.skip("or", start))
    upper = read_number(s, at) if at > start else None
    return bool(upper and (number.value or 0) < (upper.value or 0) and s.language.units.at(s.words, upper.end))


def read_unitless(s: Sentence, i: int, number: Number, previous: Span | None, floor: int) -> Span | None:
    """A figure whose unit is left out: "8 minutes for rare, 10 for medium", or "bake for 20-25 until golden"."""
    if not number.value or not 1 <= number.value <= 120 or (number.in_words and (number.value < 3 or not previous)):
        return None
    before = s.back("about", i)
    lasts = s.follows("during", s.back("again", before))
    is_listed = previous is not None and previous.end == i - 1 and s.words[i - 2].isdigit()
    if (is_listed or s.follows("timing_before", before)) and (unit := _unit_of_list(s, number)):
        return Span(i, number.end, "duration", number.value, number.value, unit).doubted(GUESS)
    if (not previous and not lasts) or _is_loose_lower_end(s, number):
        return None
    at = after_joiner(s, i, number.end, with_or=True)
    last = (read_number(s, at) if at > number.end else None) or number
    has_heat = last is not number and s.starts("at_setting", number.end) and s.starts("degrees", last.end)
    if previous and previous.unit and has_heat and i - previous.end <= 12:  # "25 minutos a 140 °C y luego 10 a 200 °C"
        return finish(s, Span(i, number.end, "duration", number.value, number.value, previous.unit), floor).doubted(
            GUESS
        )
    if not last.value or last.value < number.value or not (is_last(s, last.end) or s.starts("case", last.end)):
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
