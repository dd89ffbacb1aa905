"""Find the spans of a recipe, and give each its values and its role."""

from collections.abc import Sequence
from itertools import pairwise

from pipeline.measures.durations import SECONDS, read_duration, read_unitless
from pipeline.measures.heat_roles import heat_role
from pipeline.measures.levels import read_level, read_state
from pipeline.measures.numbers import FIGURE_STARTS, read_number
from pipeline.measures.programmes import has_speed
from pipeline.measures.recipe import Recipe
from pipeline.measures.scales import infer_scale, is_mismatch, to_celsius
from pipeline.measures.sentences import GUESS, LIKELY, SURE, Sentence, Span
from pipeline.measures.temperatures import read_temperature
from pipeline.measures.time_roles import time_role
from pipeline.measures.types import Confidence, Cue, Measure, Proposal, Selection

_CONFIDENCE: tuple[Confidence, ...] = ("sure", "likely", "guess")


def select(steps: Sequence[str], title: str | None = None, language: str | None = None) -> Selection:
    """Propose every span that may be a measure. `language` only breaks ties on very short text."""
    recipe = Recipe(steps, title, language)
    proposals, cues = [], []
    for index, s in recipe.candidates():
        spans, strays = find_spans(s)
        _add_roles(recipe, index, s, spans)
        edges = recipe.spans[index][1:]
        proposals += [
            Proposal(to_measure(recipe, s, span), edges, span.keep, _CONFIDENCE[span.doubt]) for span in spans
        ]
        cues += [Cue(s.step, s.start + s.edges[2 * i], s.start + s.edges[2 * i + 1], edges) for i in strays]
    return Selection(recipe.code, tuple(proposals), tuple(cues))


def sentence_starts(steps: Sequence[str], language: str | None = None) -> list[tuple[int, int]]:
    """The step and offset of each sentence, as `select` splits them."""
    return [(step, start) for step, start, _ in Recipe(steps, None, language).spans]


def find_spans(s: Sentence) -> tuple[list[Span], list[int]]:
    """Return the sentence's spans, and the unit words and degree signs that are left over."""
    spans: list[Span] = []
    strays: list[int] = []
    done = floor = 0
    starters, numbers, last_time = s.language.starters, s.language.numbers.by_first, None
    units, articles = s.language.units.by_first.keys(), s.language.grammar["article"].by_first
    for i, word in enumerate(s.words[: s.size]):
        if (word not in starters and (word.isalpha() or word[0] not in FIGURE_STARTS)) or i < done:
            continue
        following = s.words[i + 1]
        if len(word) < 3 and word.isdigit() and following.isalpha() and following not in s.language.after_figures:
            continue
        if word in articles and units.isdisjoint(s.words[i : i + 6]) and not s.language.states.at(s.words, i):
            continue
        number = read_number(s, i) if word in numbers or word[0] in FIGURE_STARTS else None
        span = None
        if number:
            span = None if units.isdisjoint(s.words[i : i + 10]) else read_duration(s, i, number, floor)
            if span is None and (number.value != 1 or not number.in_words):
                span = read_temperature(s, i, number, floor) or read_unitless(s, i, number, last_time, floor)
        if span is None and word in starters:
            span = read_state(s, i, floor) or read_level(s, i, floor)
            if span is None and number is None:
                span = (read_duration if word in units else read_temperature)(s, i, None, floor)
        if span:
            done = max(span.end, i + 1)
            if spans and _is_same_boil(spans[-1], span):
                spans[-1].end = floor = done
            elif span.kind:
                spans.append(span)
                floor, last_time = done, span if span.kind == "duration" else last_time
        elif number and not number.in_words:
            done = number.end
        elif _is_stray(s, i):
            strays.append(i)
    return spans, strays


def _is_same_boil(first: Span, second: Span) -> bool:
    """As in "sprudelnd kochen", where the first word says how."""
    return first.end == second.start and first.keep and first.level == second.level == "boil"


def _is_stray(s: Sentence, i: int) -> bool:
    if s.starts("degrees", i):
        return not s.starts("counted", i + 1) and not s.starts("angle", i + 1)
    unit = s.language.units.at(s.words, i)
    if unit is None or s.starts("short_unit", i) or s.starts("also_ordinal", i):
        return False
    return SECONDS[unit[1].name] < SECONDS["day"] or s.starts("plural_unit", i)


def _add_roles(recipe: Recipe, index: int, s: Sentence, spans: list[Span]) -> None:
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


def to_measure(recipe: Recipe, s: Sentence, span: Span, found_by: str = "rules") -> Measure:
    start, end = s.edges[2 * span.start], s.edges[2 * span.end - 1]
    if s.text[end : end + 1] == "." and end + 1 < len(s.text) and s.words[span.end - 1] in s.language.abbreviations:
        end += 1
    low, high = None if span.low is None else float(span.low), None if span.high is None else float(span.high)
    celsius: list[float | None] = [None, None]
    seconds: list[float | None] = [None, None]
    if span.kind == "duration" and span.unit:
        seconds = [None if value is None else round(value * SECONDS[span.unit], 3) for value in (low, high)]
    elif span.kind == "temperature" and span.level is None:
        if span.unit is None:
            is_programmed = span.role == "appliance" and has_speed(s, span)  # such machines are set in Celsius
            span.unit = infer_scale(span, "celsius" if is_programmed else s.language.scale, recipe.scale)
            span.flags.append("scale_inferred")
        if span.restated and is_mismatch(span):
            span.flags.append("scale_mismatch")
        celsius = [None if value is None else to_celsius(value, span.unit) for value in (low, high)]
    return Measure(
        step=s.step,
        char_start=s.start + start,
        char_end=s.start + end,
        text=s.text[start:end],
        kind=span.kind,
        role=span.role,
        level=span.level,
        celsius_min=celsius[0],
        celsius_max=celsius[1],
        seconds_min=seconds[0],
        seconds_max=seconds[1],
        value_min=low,
        value_max=high,
        unit=span.unit,
        per=span.per,
        flags=tuple(dict.fromkeys(span.flags)) if span.flags else (),
        found_by=found_by,
    )
