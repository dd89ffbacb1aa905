"""Flag a time as `meanwhile`, `restated`, `preheat` or a second method's, where words alone say so."""

import re

from pipeline.measures.amounts import SECONDS
from pipeline.measures.recipe import Recipe
from pipeline.measures.sentences import Sentence, Span
from pipeline.measures.text import fold
from pipeline.measures.types import TIMER_ROLES

_ACTS = frozenset({"cook", "wait", "prep", "move", "then"})
_DEVICES = frozenset({"appliance", "oven", "grill", "pan", "flame"})
_HEADING = re.compile(r"[^\d.,:：]{2,40}(?=[:：])")
_REACH = 16  # tokens between a verb and its time


def _heading(step: str) -> re.Match[str] | None:
    return _HEADING.match(step) if ":" in step or "：" in step else None


def other_methods(recipe: Recipe) -> set[int]:
    """Of the steps that open with the name of a device, as "Pressure cooker:" does, those that name a second one."""
    headed = [(n, found[0]) for n, step in enumerate(recipe.steps) if (found := _heading(step))]
    named = []
    for step, heading in headed if len(headed) > 1 else ():
        tags = frozenset().union(*Sentence(step, 0, heading, fold(heading), recipe.language).tags)
        if not tags.isdisjoint(_DEVICES) and tags.isdisjoint(("preheat", "move", "make")):
            named.append((step, fold(heading)))
    return {step for step, heading in named[1:] if heading != named[0][1]}


def add_flags(s: Sentence, spans: list[Span], is_other_method: bool) -> None:
    for span in spans if is_other_method else ():
        span.flags += ["alternative"] * (span.role in TIMER_ROLES)
    if s.language.flag_words.isdisjoint(s.words):
        return
    previous = None
    for span in spans:
        if not span.keep or span.role not in TIMER_ROLES:
            continue
        if _is_meanwhile(s, span):
            span.flags.append("meanwhile")
        if previous and _is_restated(s, previous, span):
            span.flags = [flag for flag in span.flags if flag != "alternative"] + ["restated"]
        if span.role == "cook" and _is_preheating(s, span):
            span.flags.append("preheat")
        previous = span


def _is_meanwhile(s: Sentence, span: Span) -> bool:
    """After "meanwhile" or "while it bakes,", but not after "while stirring,"."""
    before = range(max(span.start - 3 * _REACH, 0), span.start)
    if any(s.starts("meanwhile", i) for i in before):
        return True
    opening = s.skip("while_it", 0)
    comma = next((i for i in before if s.words[i] == ","), 0)
    if not 0 < opening < comma or any(s.starts("still", i) for i in range(opening, comma)):
        return False
    return all(tags.isdisjoint(("mix", "prep", "mixer")) for tags in s.cues_after(opening, comma - opening))


def _is_restated(s: Sentence, earlier: Span, span: Span) -> bool:
    """As in "4 minutes a side, 8 minutes in all". Nothing else is done between the two."""
    between = range(earlier.end, span.start)
    if len(between) > _REACH or _seconds(span) <= _seconds(earlier) or any(s.starts("or", i) for i in between):
        return False
    if not any(s.starts("in_all", i) for i in (*between[-5:], *range(span.start, span.end + 1))):
        return False
    named = next((i for i in between if s.starts("in_all", i)), span.start)  # "total baking time"
    done = s.cues_after(earlier.end, named - earlier.end)
    return sum(not tags.isdisjoint(_ACTS) for tags in done) <= s.language.verb_last


def _seconds(span: Span) -> float:
    return (span.high or span.low or 0) * SECONDS.get(span.unit or "", 0)


def _is_preheating(s: Sentence, span: Span) -> bool:
    """Whether the verb that the time belongs to is "preheat"."""
    after = range(span.end, min(span.end + 6, s.size)) if s.language.verb_last else range(0)
    for i in *range(max(span.start - _REACH, 0), span.start), *after:
        if (end := s.skip("preheating", i)) == i or s.starts("preheated", i):
            continue
        start, stop = (end, span.start) if i < span.start else (span.end, i)
        is_parted = "," in s.words[start:stop] or "、" in s.words[start:stop]
        if not is_parted and all(tags.isdisjoint(_ACTS | {"and"}) for tags in s.cues_after(start, stop - start)):
            return True
    return False
