"""Gives the spans of a sentence their roles, and finds those that are options for one another."""

from itertools import pairwise

from pipeline.measures.recipe import Recipe
from pipeline.measures.roles.heat_roles import heat_role
from pipeline.measures.roles.time_roles import time_role
from pipeline.measures.sentences import GUESS, LIKELY, SURE, Sentence, Span


def add_roles(recipe: Recipe, index: int, s: Sentence, spans: list[Span]) -> None:
    for span in spans:
        if span.kind == "temperature" and not span.role:
            span.role, doubt = heat_role(recipe, index, s, span)
            span.doubted(doubt if span.keep else SURE)  # doubt about the role is no doubt about striking out
    if "(" in s.words:
        for first, second in pairwise(spans):
            _share_role(s, first, second)
    last: dict[str, Span] = {}
    for n, span in enumerate(spans):
        previous = last.get(span.kind)
        is_option = previous is not None and ("alternative" in span.flags or _is_option(s, previous, span))
        if span.kind == "duration":
            span.role, doubt = time_role(recipe, index, s, spans, n)
            if previous and is_option and _shares_verb(s, previous, span):
                is_own = (span.role == "storage" and span.high) or (span.role == "timing" and doubt < GUESS)
                span.role, doubt = (span.role, doubt) if is_own else (previous.role, max(previous.doubt, LIKELY))
            span.doubted(doubt if span.keep else SURE)
        if previous and is_option and previous.role == span.role and "alternative" not in span.flags:
            span.flags.append("alternative")
        if span.keep and span.role != "timing":
            last[span.kind] = span


def _share_role(s: Sentence, first: Span, second: Span) -> None:
    """In "medium heat (180°C)" both are the heat of one thing, and the figure tells best of what."""
    level, figure = (first, second) if first.level else (second, first)
    if figure.kind != "temperature" or figure.level or level.level in (None, "boil", "simmer", "room"):
        return
    if s.words[first.end] != "(" or second.start - first.end > 3 or level.role == figure.role:
        return
    if figure.doubt == GUESS and level.doubt < GUESS:
        figure.role = level.role
    elif figure.role not in ("food", "ambient"):
        level.role = figure.role
        level.doubted(LIKELY)


def _is_option(s: Sentence, first: Span, second: Span) -> bool:
    """As in "8 hours or overnight" and "8 hours on low, or 4 hours on high"."""
    gap = range(first.end, second.start)
    if len(gap) > 14 or any("then" in tags or "until" in tags for tags in s.cues_after(first.end, len(gap))):
        return False
    if any(s.starts("or", i) or s.starts("rather", i) for i in gap):
        return True
    is_other_end = "overnight" in first.flags + second.flags or "vague" in second.flags
    if s.starts("and", first.end) and not s.language.bounds.at(s.words, second.start):
        return False
    is_aside = s.words[first.end] == "(" and _shares_verb(s, first, second)
    return second.kind == "duration" and (is_aside or (is_other_end and len(gap) <= 2))


def _shares_verb(s: Sentence, first: Span, second: Span) -> bool:
    cues = s.cues_after(first.end, second.start - first.end)
    return not any(tags & {"cook", "wait", "prep", "store"} for tags in cues)
