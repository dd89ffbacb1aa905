"""A best guess at each role, for the languages that have no role rules. The tagger does better."""

from collections.abc import Mapping

from pipeline.measures.amounts import SECONDS
from pipeline.measures.scales import DIALS, to_celsius
from pipeline.measures.sentences import GUESS, Sentence, Span

_REACH = 25  # tokens
_DEVICES = {"appliance": "appliance", "grill": "grill", "oven": "oven"}
_HOT = _DEVICES | {"oil": "liquid", "bake": "oven"}
_WARM = {"core": "food", "liquid": "liquid", "cold": "ambient", "wait": "ambient"} | _DEVICES
_TIMES = {"store": "storage", "wait": "wait", "prep": "prep", "cook": "cook"}


def guess_roles(s: Sentence, spans: list[Span]) -> None:
    previous = None
    for span in spans:
        span.role = span.role or (_time_role if span.kind == "duration" else _heat_role)(s, span)
        if previous and previous.kind == span.kind and _is_option(s, previous, span):
            span.role = previous.role
            span.flags.append("alternative")
        previous = span.doubted(GUESS)


def _is_option(s: Sentence, first: Span, second: Span) -> bool:
    gap = range(first.end, second.start)
    return len(gap) <= 4 and any(s.starts("or", at) for at in gap)


def _nearest(s: Sentence, span: Span, roles: Mapping[str, str], reach: int = _REACH) -> str | None:
    """The role that the nearest word of those kinds speaks for, on the side where the language has its verbs."""
    before, after = s.cues_before(span.start, reach), s.cues_after(span.start, span.end - span.start + reach)
    sides = (after, before) if s.language.verb_last else (before, after)
    ends = [next((n for n, tags in enumerate(cues) if "stop" in tags), len(cues)) for cues in sides]
    cues = sides[0][: ends[0]] + sides[1][: ends[1]] + before
    return next((role for tags in cues for tag, role in roles.items() if tag in tags), None)


def _heat_role(s: Sentence, span: Span) -> str:
    if span.level:
        return _nearest(s, span, _DEVICES, 6) or "stovetop"
    heat = to_celsius(span.low if span.low is not None else span.high or 0, span.unit or "celsius")
    if span.unit in DIALS or heat > 105:
        return _nearest(s, span, _HOT) or "oven"
    return _nearest(s, span, _WARM) or ("ambient" if heat < 32 else "liquid")


def _time_role(s: Sentence, span: Span) -> str:
    is_point = s.follows("timing_before", s.back("about", span.start)) and span.per != "side"  # "po" is also "each"
    if is_point or s.starts("timing_after", s.skip("or_so", span.end)):
        return "timing"
    seconds = (span.high or span.low or 0) * SECONDS.get(span.unit or "", 0)
    if seconds >= SECONDS["day"] or "overnight" in span.flags:
        is_kept = span.low is None and span.high is not None
        return "storage" if is_kept else _nearest(s, span, {"store": "storage"}) or "wait"
    return _nearest(s, span, _TIMES) or "cook"
