"""The words around a figure that open one of its ends or make it approximate."""

from pipeline.measures.numbers import read_number
from pipeline.measures.sentences import LIKELY, Sentence, Span
from pipeline.measures.text import is_unspaced

# For each list in [bounds]: whether the figure is the lower end, and the kind that it applies to (None for both).
_BOUNDS = {
    "at_least": (True, None),
    "at_most": (False, None),
    "more_than": (True, None),
    "less_than": (False, None),
    "up_to": (False, "duration"),
    "above": (True, "temperature"),
    "below": (False, "temperature"),
}
_ASIDE = 6  # tokens
_LONG = ("day", "week", "month", "year")
_REVERSIBLE = ("more_than", "less_than", "above", "below")


def _opens_another(s: Sentence, end: int) -> bool:
    """As in "1 hour, at most 2"."""
    return not is_unspaced(s.words[end - 1]) and read_number(s, s.skip("about", s.skip("to", end))) is not None


def after_closing(s: Sentence, i: int) -> int | None:
    """The end of the bracket that is open at token i, where only a few plain words are left of it."""
    for at in range(i, min(i + _ASIDE, s.size)):
        word = s.words[at]
        if word == ")":
            return at + 1
        if not (word.isalpha() or word == ",") or word in s.language.triggers or word in s.language.level_words:
            break
    return None


def stands_alone(s: Sentence, span: Span) -> bool:
    """Whether no word on either side can bound the span or say what it is per. That is so for most."""
    words, leads = s.words, s.language.before_measures
    if words[span.start - 1] in leads or words[span.start - 2] in leads or words[span.start - 3] in leads:
        return False
    return words[span.end] not in s.language.after_measures


def add_bounds(s: Sentence, span: Span, floor: int) -> None:
    """Widen the span over its bound, but not to the left of token `floor`."""
    if stands_alone(s, span):
        return
    at = s.back("about", span.start)
    if at < span.start or s.starts("or_so", span.end):
        span.flags.append("approximate")
    if span.low != span.high and floor <= (start := s.back("between", at)) < at:
        span.start = start
        return
    lower = None
    bounds = s.language.bounds
    found = bounds.before(s.words, at) or bounds.before(s.words, span.start)
    found = found or bounds.before(s.words, s.back("padding", at))
    if found and found[1] == "up_to" and any(s.starts("timing_within", i) for i in range(span.start, span.end)):
        return  # "dans les 5 dernières minutes"
    if found and found[0] >= floor and _BOUNDS[found[1]][1] in (None, span.kind):
        span.start, lower = found[0], _BOUNDS[found[1]][0]
        if found[1] in _REVERSIBLE and s.is_negated(span.start, 10):  # "do not let it get above 80°C"
            lower = not lower
            span.doubted(LIKELY)
    elif span.end < s.size and not s.starts("tolerance", span.end + (s.words[span.end] in (",", "("))):
        at = span.end + (s.words[span.end] in (",", "("))
        is_free = s.language.verb_last or not s.language.has_role_rules
        for key in ("or_more", "or_less", "keeps_up_to")[: 2 + (span.unit in _LONG)]:
            end = s.skip(key, at)
            if end > at and (s.is_gap(end) or is_free) and not _opens_another(s, end):
                if key != "or_more" and span.low != span.high:  # "2 to 3 minutes, tops"
                    break
                if s.words[span.end] == "(":  # the span takes the whole bracket or none of it
                    is_needed = span.low == span.high or s.words[end] == ")"
                    end = (is_needed and after_closing(s, end)) or span.end
                span.end, lower = end, key == "or_more"
                break
    if lower is not None and (span.low == span.high or not lower):
        span.low, span.high = (span.low, None) if lower else (None, span.high)
    elif lower:
        span.high = None if span.kind == "temperature" else span.high
