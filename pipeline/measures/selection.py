"""Find the spans of a recipe, and give each its values and its role."""

from collections.abc import Sequence
from typing import NamedTuple

from pipeline.measures.amounts import SECONDS
from pipeline.measures.durations import read_duration, read_plain
from pipeline.measures.edges import are_joined, is_unread_clock, unread_figure, whole_figure
from pipeline.measures.flags import add_flags, other_methods
from pipeline.measures.guesses import guess_roles
from pipeline.measures.levels import read_level, read_state
from pipeline.measures.numbers import FIGURE_STARTS, Number, read_number
from pipeline.measures.recipe import Recipe
from pipeline.measures.roles.assign import add_roles
from pipeline.measures.roles.programmes import has_speed
from pipeline.measures.scales import infer_scale, is_mismatch, to_celsius
from pipeline.measures.sentences import Sentence, Span
from pipeline.measures.temperatures import read_temperature
from pipeline.measures.text import is_unspaced
from pipeline.measures.types import Confidence, Measure, Proposal, Selection, Stray, Unread, Written
from pipeline.measures.unitless import read_unitless
from pipeline.measures.written import written

_CONFIDENCE: tuple[Confidence, ...] = ("sure", "likely", "guess")


class Found(NamedTuple):
    """What one sentence holds."""

    spans: list[Span]
    strays: list[int]  # the unit words and degree signs that are left over
    unread: list[tuple[int, int]]  # the tokens of each figure that cannot be read whole


def select(steps: Sequence[str], title: str | None = None, language: str | None = None) -> Selection:
    """Propose every span that may be a measure. `language` only breaks ties on very short text."""
    recipe = Recipe(steps, title, language)
    proposals, strays, unread = [], [], []
    methods = other_methods(recipe)
    for index, s in recipe.candidates():
        found = find_spans(s)
        if not any(found):
            continue
        if s.language.has_role_rules:
            add_roles(recipe, index, s, found.spans)
        else:
            guess_roles(s, found.spans)
        add_flags(s, found.spans, s.step in methods)
        edges = recipe.origin(*recipe.spans[index])
        for span in found.spans:
            proposals.append(Proposal(to_measure(recipe, s, span), edges, span.keep, _CONFIDENCE[span.doubt]))
        for i in found.strays:
            strays.append(Stray(s.step, *recipe.place(s, i, i + 1), edges))
        for start, end in found.unread:
            unread.append(Unread(s.step, *recipe.place(s, start, end)))
    return Selection(recipe.code, tuple(proposals), tuple(strays), tuple(unread))


def sentence_starts(steps: Sequence[str], language: str | None = None) -> list[tuple[int, int]]:
    """The step and offset of each sentence, as `select` splits them."""
    recipe = Recipe(steps, None, language)
    return [(span[0], recipe.origin(*span)[0]) for span in recipe.spans]


def find_spans(s: Sentence) -> Found:
    found = Found([], [], [])
    done = floor = taken = 0  # the ends of the last number, of the last measure, and of the last that is or is not one
    language, last_time = s.language, None
    starters, numbers, units = language.starters, language.numbers.by_first, language.units.by_first.keys()
    articles, degrees = language.grammar["article"].by_first, language.grammar["degrees"].by_first
    for i in [i for i, word in enumerate(s.words) if word in starters or "." <= word < ":"]:  # digits sort there
        word, following = s.words[i : i + 2]
        if i < done or word == "/":
            continue
        if word < ":" and (plain := read_plain(s, i)):
            found.spans.append(last_time := plain)
            done = floor = taken = plain.end
            continue
        if len(word) < 3 and word.isdigit() and following.isalpha() and following not in language.after_figures:
            continue
        is_article = word in articles and following not in numbers
        if is_article and units.isdisjoint(s.words[i : i + 8]) and not language.states.at(s.words, i):
            continue
        number = read_number(s, i) if word in numbers or word[0] in FIGURE_STARTS else None
        if number and number.value and number.value < 1 and _counts_a_thing(s, number):
            done = number.end
            continue
        span = _read(s, i, number, floor, last_time)
        if span is None:
            if number is None and word not in units and word not in degrees:
                continue
            if number and not number.in_words:
                done = number.end
                if following == ":" and is_unread_clock(s, i):
                    done = taken = _leave_unread(s, found, i, i + 3)
            elif _is_stray(s, i):
                found.strays.append(i)
            if number is None and (end := _end_of_unit(s, i)) and (start := unread_figure(s, i, taken)) is not None:
                done = floor = taken = _leave_unread(s, found, start, end)
            continue
        if span.keep and span.kind and (span.low, span.high) != (None, None):
            is_rest = bool(found.unread) and span.kind == "duration" and are_joined(s, found.unread[-1][1], i)
            first = i - (span.start < i and s.words[i - 1] == "-")
            if whole := whole_figure(s, span, first, taken) or (is_rest and (span.start, span.end)):
                done = floor = taken = _leave_unread(s, found, *whole)
                continue
        done = max(span.end, i + 1)
        taken = done if span.keep or not span.figure or span.figure.marked else taken
        if found.spans and _is_same_boil(found.spans[-1], span):
            found.spans[-1].end = floor = done
        elif span.kind:
            found.spans.append(span)
            floor, last_time = done, span if span.kind == "duration" else last_time
    return found


def _counts_a_thing(s: Sentence, number: Number) -> bool:
    """As in "1/2 cup"."""
    word = s.words[number.end]
    return not number.in_words and word.isalpha() and word not in s.language.after_figures


def _read(s: Sentence, i: int, number: Number | None, floor: int, last_time: Span | None) -> Span | None:
    """What starts at token i. A look-alike comes back with no kind."""
    language, span = s.language, None
    is_starter = s.words[i] in language.starters
    if not language.has_role_rules and (state := read_state(s, i, floor)):  # a listed phrase may start like a time
        span = read_duration(s, i, number, floor) if number else None
        return span if span and span.end > state.end else state
    if number:
        is_heat = s.starts("degrees", i + 1) and number.end == i + 1
        if s.words[i + 1] == ":" or not (is_heat or language.units.by_first.keys().isdisjoint(s.words[i : i + 14])):
            span = read_duration(s, i, number, floor)
        if span is None and (number.value != 1 or not number.in_words):
            span = read_temperature(s, i, number, floor)
            if span is None and language.has_role_rules:
                span = read_unitless(s, i, number, last_time, floor)
    if span is None and is_starter:
        span = read_state(s, i, floor) or read_level(s, i, floor)
        is_time = s.words[i] in language.units.by_first or s.words[i] in language.ordinals.by_first
        if span is None and (is_time or (number is None and s.words[i] not in language.levels.by_first)):
            span = (read_duration if is_time else read_temperature)(s, i, None, floor)
    return span


def _leave_unread(s: Sentence, found: Found, start: int, end: int) -> int:
    """The hours that were read just before unreadable minutes go with them. Returns the end."""
    last = found.spans[-1] if found.spans else None
    if last and last.kind == "duration" and last.unit and are_joined(s, last.end, start):
        start = found.spans.pop().start
    if found.unread and are_joined(s, found.unread[-1][1], start):
        start = found.unread.pop()[0]
    found.unread.append((start, end))
    return end


def _end_of_unit(s: Sentence, i: int) -> int | None:
    """The end of the unit or the degrees at token i, where they can be nothing else."""
    if (end := s.skip("degrees", i)) > i:
        scale = s.language.scales.at(s.words, end)
        return scale[0] if scale else end if _is_stray(s, i) and not is_unspaced(s.words[i]) else None
    unit = s.language.units.at(s.words, i)
    return unit[0] if unit and not s.starts("short_unit", i) and not s.starts("also_ordinal", i) else None


def _is_same_boil(first: Span, second: Span) -> bool:
    """As in "sprudelnd kochen", where the first word says how."""
    return first.end == second.start and first.keep and first.level == second.level == "boil"


def _is_stray(s: Sentence, i: int) -> bool:
    if is_unspaced(s.words[i]) and s.words[i - 1].isalpha():  # the character is part of a word
        return False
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
    figures: tuple[Written, ...] = ()
    if span.kind == "duration" and span.unit:
        seconds = [None if value is None else round(value * SECONDS[span.unit], 3) for value in (low, high)]
    elif span.kind == "temperature" and span.level is None:
        if span.unit is None:
            is_programmed = span.role == "appliance" and has_speed(s, span)  # such machines are set in Celsius
            span.unit = infer_scale(s, span, "celsius" if is_programmed else s.language.scale, recipe.scale)
            span.flags.append("scale_inferred")
        if span.restated and is_mismatch(span):
            span.flags.append("scale_mismatch")
        celsius = [None if value is None else to_celsius(value, span.unit) for value in (low, high)]
        figures = written(s, span, span.unit)
    start, end = recipe.origin(s.step, s.start + start, s.start + end)
    return Measure(
        step=s.step,
        char_start=start,
        char_end=end,
        text=recipe.given[s.step][start:end],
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
        written=figures,
    )
