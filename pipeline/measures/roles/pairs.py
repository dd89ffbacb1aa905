"""Two spans that speak of one thing: a level with its figure, or two options."""

from typing import NamedTuple

from pipeline.measures.roles.rules import Rule, Table, Where
from pipeline.measures.sentences import GUESS, LIKELY, Sentence, Span


class Pair(NamedTuple):
    """A span with the verdict on it so far, and its partner."""

    span: Span
    role: str
    doubt: int
    partner: Span


def _partners(p: Pair) -> str:
    return p.partner.role


# fmt: off
PAIRS: Table[Pair] = (
    Where(lambda p: p.span.kind == "temperature" and p.role != p.partner.role, (
        Rule("figure of a level", _partners, GUESS, "Set a skillet over medium heat ([350°F]).",
             lambda p: p.partner.level and p.doubt == GUESS and p.partner.doubt < GUESS),
        Rule("level of a figure", _partners, LIKELY, "Finish the tart at [medium heat] (350°F oven).",
             lambda p: p.span.level and p.partner.role not in ("food", "ambient")),
    )),
    Rule("second option", _partners, LIKELY, "Fondants: 12 minutes at 200C, or [17 minutes] from frozen.",
         lambda p: p.span.kind == "duration" and not (p.role == "storage" and p.span.high)
         and not (p.role == "timing" and p.doubt < GUESS)),
)
# fmt: on


def is_level_with_figure(s: Sentence, first: Span, second: Span) -> bool:
    """As in "medium heat (180°C)"."""
    level, figure = (first, second) if first.level else (second, first)
    if figure.kind != "temperature" or figure.level or level.level in (None, "boil", "simmer", "room"):
        return False
    return s.words[first.end] == "(" and second.start - first.end <= 3


def is_option(s: Sentence, first: Span, second: Span) -> bool:
    """As in "8 hours or overnight" and "8 hours on low, or 4 hours on high"."""
    gap = range(first.end, second.start)
    if len(gap) > 14 or any("then" in tags or "until" in tags for tags in s.cues_after(first.end, len(gap))):
        return False
    if any(s.starts("or", i) or s.starts("rather", i) for i in gap):
        return True
    is_other_end = "overnight" in first.flags + second.flags or "vague" in second.flags
    if s.starts("and", first.end) and not s.language.bounds.at(s.words, second.start):
        return False
    is_aside = s.words[first.end] == "(" and shares_verb(s, first, second)
    return second.kind == "duration" and (is_aside or (is_other_end and len(gap) <= 2))


def shares_verb(s: Sentence, first: Span, second: Span) -> bool:
    cues = s.cues_after(first.end, second.start - first.end)
    return not any(tags & {"cook", "wait", "prep", "store"} for tags in cues)
