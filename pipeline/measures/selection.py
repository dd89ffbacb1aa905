"""Find the spans of a recipe, and give each its values and its role."""

from collections.abc import Sequence

from pipeline.measures.durations import SECONDS, read_duration, read_unitless
from pipeline.measures.levels import read_level, read_state
from pipeline.measures.numbers import FIGURE_STARTS, read_number
from pipeline.measures.recipe import Recipe
from pipeline.measures.roles.assign import add_roles
from pipeline.measures.roles.programmes import has_speed
from pipeline.measures.scales import infer_scale, is_mismatch, to_celsius
from pipeline.measures.sentences import Sentence, Span
from pipeline.measures.temperatures import read_temperature
from pipeline.measures.types import Confidence, Measure, Proposal, Selection, Stray

_CONFIDENCE: tuple[Confidence, ...] = ("sure", "likely", "guess")


def select(steps: Sequence[str], title: str | None = None, language: str | None = None) -> Selection:
    """Propose every span that may be a measure. `language` only breaks ties on very short text."""
    recipe = Recipe(steps, title, language)
    proposals, strays = [], []
    for index, s in recipe.candidates():
        spans, left_over = find_spans(s)
        add_roles(recipe, index, s, spans)
        edges = recipe.spans[index][1:]
        proposals += [
            Proposal(to_measure(recipe, s, span), edges, span.keep, _CONFIDENCE[span.doubt]) for span in spans
        ]
        strays += [Stray(s.step, s.start + s.edges[2 * i], s.start + s.edges[2 * i + 1], edges) for i in left_over]
    return Selection(recipe.code, tuple(proposals), tuple(strays))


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
