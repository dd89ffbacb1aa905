"""A labelled recipe as the tagger's input, and what it should say of each token, measure and timer."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pipeline.measures.types import QUOTES, TIMER_ROLES
from pipeline.tagging import head, heats, quotes
from pipeline.tagging.passages import passages
from pipeline.tagging.tokens import Tokenizer, Tokens
from pipeline.tuning.labels import Label, Labelled

UNKNOWN = -100  # torch's losses pass over it
_OTHER_STEPS = 0.25  # of the steps with no measure: most are skipped in use, but --ask-all reads them
_LOWER_CASE = 0.12
_IN_PASSAGES = 0.5  # of the texts lose the sentences that no measure needs, as most do in use


@dataclass(frozen=True)
class Timer:
    measure: int
    around: np.ndarray  # the rows that it may link to
    places: np.ndarray
    before: int  # how many of those rows stand before it
    quotes: dict[int, list[range]]  # for each labelled kind, each place where its words stand; the labelled one first
    options: list[heats.Option]
    heat: int  # 0 for none, 1 for the first option; or UNKNOWN


@dataclass(frozen=True)
class Example:
    inputs: list[list[int]]
    classes: np.ndarray  # of each row
    labels: tuple[Label, ...]
    rows: list[range]  # of each label
    timers: list[Timer]


def make_example(recipe: Labelled, tokenizer: Tokenizer, chance: random.Random) -> Example:
    steps, labels = recipe.record.steps, recipe.labels
    if chance.random() < _LOWER_CASE:
        steps = tuple(step.lower() if len(step.lower()) == len(step) else step for step in steps)
    marked, others = {label.step for label in labels}, _OTHER_STEPS if labels else 1
    read = {n: step for n, step in enumerate(steps) if n in marked or (recipe.exhaustive and chance.random() < others)}
    if labels and chance.random() < _IN_PASSAGES:
        read = passages(steps, [label for label in labels if label.kind == "duration"], [*labels, *_quoted(labels)])
    tokens = tokenizer.read(read, read)
    rows = [tokens.rows(label) for label in labels]
    classes = np.full(len(tokens.ids), 0 if recipe.exhaustive else UNKNOWN)
    for label, span in zip(labels, rows, strict=True):
        classes[span] = head.CLASSES.index(label.role) if label.role else UNKNOWN
    times = np.array([span.start for label, span in zip(labels, rows, strict=True) if label.kind == "duration"])
    timers = []
    for n, options in heats.options(labels, rows, tokens):
        if labels[n].role in (None, *TIMER_ROLES) or labels[n].links:  # one with no labels can still have a teacher
            step, links = labels[n].step, labels[n].links
            wanted = {
                k: _places(links[name], step, read[step], tokens) for k, name in enumerate(QUOTES) if name in links
            }
            choices = [None, *(option.measure for option in options)]
            heat = choices.index(links["heat"]) if links.get("heat", UNKNOWN) in choices else UNKNOWN
            around, places = quotes.surroundings(tokens, step, rows[n], times)
            timers.append(Timer(n, around, places, int(around.searchsorted(rows[n].start)), wanted, options, heat))
    return Example(tokenizer.inputs(tokens), classes, labels, rows, timers)


def form_of(label: Label) -> int:
    if label.level:
        return head.FORMS.index(label.level)
    if label.low is not None or label.high is not None or (label.kind and any(map(str.isdigit, label.text))):
        return head.FORMS.index("figure")
    return head.FORMS.index("vague") if label.has_value and label.kind == "duration" else UNKNOWN


def by_step(recipe: Labelled) -> list[Labelled]:
    """A recipe of which only some spans are labelled teaches as much a step at a time, and can be sampled finer."""
    if recipe.exhaustive or any(label.links for label in recipe.labels):
        return [recipe]
    steps = sorted({label.step for label in recipe.labels})
    return [replace(recipe, labels=tuple(label for label in recipe.labels if label.step == n)) for n in steps]


def _quoted(labels: Sequence[Label]) -> list[Label]:
    spans = ((label.step, label.links.get(name)) for label in labels for name in QUOTES)
    return [Label(step, span[0], span[1], None, None) for step, span in spans if span]


def _places(span: tuple[int, int] | None, number: int, step: str, tokens: Tokens) -> list[range]:
    if span is None:
        return []
    again = re.finditer(rf"(?<!\w){re.escape(step[span[0] : span[1]])}(?!\w)", step, re.IGNORECASE)
    return [tokens.rows_at(number, *place) for place in (span, *(match.span() for match in again))]
