"""Write the rules' verdicts on the spans of a sentence. Nothing else in this folder changes a span."""

from itertools import pairwise

from pipeline.measures.recipe import Recipe
from pipeline.measures.roles import pairs
from pipeline.measures.roles.heat_roles import heat_role
from pipeline.measures.roles.rules import decide
from pipeline.measures.roles.time_context import Time
from pipeline.measures.roles.time_roles import time_role
from pipeline.measures.sentences import Sentence, Span


def add_roles(recipe: Recipe, index: int, s: Sentence, spans: list[Span]) -> None:
    """The temperatures go first, since a time's role depends on the heat around it."""
    for span in spans:
        if span.kind == "temperature" and not span.role:
            _write(span, *heat_role(recipe, index, s, span))
    for first, second in pairwise(spans if "(" in s.words else ()):
        if pairs.is_level_with_figure(s, first, second):
            level, figure = (first, second) if first.level else (second, first)
            for span, partner in (figure, level), (level, figure):
                if verdict := decide(pairs.PAIRS, pairs.Pair(span, span.role, span.doubt, partner)):
                    _write(span, *verdict)
    last: dict[str, Span] = {}
    for n, span in enumerate(spans):
        previous = last.get(span.kind)
        first_option = (
            previous if previous and ("alternative" in span.flags or pairs.is_option(s, previous, span)) else None
        )
        if span.kind == "duration":
            role, doubt = time_role(Time(recipe, index, s, spans, n))
            is_shared = first_option and pairs.shares_verb(s, first_option, span)
            if (
                first_option
                and is_shared
                and (verdict := decide(pairs.PAIRS, pairs.Pair(span, role, doubt, first_option)))
            ):
                role, doubt = verdict[0], max(verdict[1], first_option.doubt)
            _write(span, role, doubt)
        if first_option and first_option.role == span.role and "alternative" not in span.flags:
            span.flags.append("alternative")
        if span.keep and span.role != "timing":
            last[span.kind] = span


def _write(span: Span, role: str, doubt: int) -> None:
    span.role = role
    if span.keep:  # doubt about the role is no doubt about striking out
        span.doubted(doubt)
