"""Which spans are measures, and in which role: the tagger's logits, with a head start for the rules' verdict."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from pipeline import measures
from pipeline.measures.languages.wordlists import load
from pipeline.measures.types import ROLES, Measure, Proposal, Selection, Unread
from pipeline.tagging import head
from pipeline.tagging.tokens import Placed, Tokens, mean, overlap, whole_words

# In logits, where `train` has measured none: that a span is a measure or none, and for a role by the rules' confidence.
_SPAN_START, _ROLE_STARTS = 8.0, {"sure": 10.0, "likely": 6.0, "guess": 3.0}
_TORN = 1.0  # logits between the two best roles
# How sure the tagger must be of a span that the grammar passed over. A figure must also be read by the grammar, while
# a level or a vague time rests on the tagger's word alone.
_FIGURE, _WORDS = 0.9, 0.9995
_COLUMNS = {kind: slice(head.CLASSES.index(r[0]), head.CLASSES.index(r[-1]) + 1) for kind, r in ROLES.items()}
_ROLE_OF_LEVEL = {"boil": "liquid", "simmer": "liquid", "room": "ambient"}


class Opinion(NamedTuple):
    """The tagger's, of one span."""

    odds: float  # in logits, that it is a measure
    roles: np.ndarray  # a logit for each role of its kind


class OwnSpans(NamedTuple):
    measures: list[Measure]
    unread: list[Unread]
    dropped: int


def has_rules(language: str | None) -> bool:
    return load(language).has_role_rules


def standing(proposal: Proposal, language: str | None) -> str:
    """The class of spans that share their head starts."""
    group = "English" if language == "en" else "other rules" if has_rules(language) else "no rules"
    return f"{proposal.confidence}, {group}"


def head_start(name: str, measured: Mapping[str, float]) -> float:
    """`name` is the question and a standing, as in "role: likely, English"."""
    if name in measured:
        return measured[name]
    question, confidence, *_ = name.replace(":", ",").split(", ")
    return _SPAN_START if question == "span" else _ROLE_STARTS[confidence]


def opinion(measure: Measure, tokens: Tokens, logits: np.ndarray) -> Opinion:
    classes = mean(logits[:, head.CLASS], tokens.rows(measure))
    roles = classes[_COLUMNS[measure.kind]]
    return Opinion(float(np.logaddexp.reduce(roles) - classes[0]), roles)


def judge(
    selection: Selection, tokens: Tokens, logits: np.ndarray, head_starts: Mapping[str, float]
) -> Iterator[Measure]:
    """The grammar's spans that are kept."""
    for proposal in selection.proposals:
        measure, (odds, roles) = proposal.measure, opinion(proposal.measure, tokens, logits)
        group = standing(proposal, selection.language)
        lead = head_start(f"span: {group}", head_starts)
        is_open = not proposal.is_explicit and (proposal.keep or proposal.confidence != "sure")
        if not (odds + (lead if proposal.keep else -lead) >= 0 if is_open else proposal.keep):
            continue
        names, scores = ROLES[measure.kind], roles.tolist()
        against_sure = proposal.confidence == "sure" and names[scores.index(max(scores))] != measure.role
        if measure.role in names:
            scores[names.index(measure.role)] += head_start(f"role: {group}", head_starts)
        *_, second, best = sorted(range(len(names)), key=scores.__getitem__)
        disputed = ("role_disputed",) if against_sure or scores[best] - scores[second] < _TORN else ()
        role = _ROLE_OF_LEVEL.get(measure.level or "", names[best])
        yield measure.but(role=role, flags=measure.flags + disputed, found_by="both" if odds > 0 else "rules")


def own_spans(steps: Sequence[str], selection: Selection, tokens: Tokens, logits: np.ndarray) -> OwnSpans:
    """What only the tagger marked. It names a level by itself, but any figure is read by the grammar."""
    found: list[Measure] = []
    unread, dropped = [], 0
    known = [proposal.measure for proposal in selection.proposals]
    for step, rows, chances in _runs(tokens, logits, known):
        if (sure := 1 - chances[0]) < _FIGURE:
            continue
        role = head.CLASSES[1 + chances[1:].argmax()]
        kind = "duration" if role in ROLES["duration"] else "temperature"
        start, end = whole_words(steps[step], tokens.starts[rows[0]], tokens.ends[rows[-1]])
        text, form = steps[step][start:end], head.FORMS[mean(logits[:, head.FORM], rows).argmax()]
        was_unread = any(overlap(Unread(step, start, end), other) for other in selection.unread)
        has_digits = any(map(str.isdigit, text))
        if form == "figure" or was_unread or has_digits:
            measure = measures.read_quote(steps, step, start, end, role, selection)
        elif sure >= _WORDS and (form == "vague") == (kind == "duration") and any(map(str.isalpha, text)):
            measure = Measure(step, start, end, text, kind, _ROLE_OF_LEVEL.get(form, role), found_by="model")
            measure = measure.but(flags=("vague",)) if form == "vague" else measure.but(level=form)
        else:
            continue
        if measure is None:
            dropped += 1
            unread += [Unread(step, start, end)] if sure >= _WORDS and has_digits and not was_unread else []
        elif not any(overlap(measure, other) for other in (*found[-1:], *known)):
            found.append(measure)
    return OwnSpans(found, unread, dropped)


def _runs(tokens: Tokens, logits: np.ndarray, known: Sequence[Placed]) -> Iterator[tuple[int, range, np.ndarray]]:
    """Each run of tokens in one role that no known span touches: its step, its rows, and the chance of each class."""
    classes = logits[:, head.CLASS]
    # Two times never touch, so their roles may waver.
    best = np.minimum(classes.argmax(1), _COLUMNS["duration"].start).tolist()
    taken = {row for span in known if span.step in tokens.steps for row in tokens.rows(span)}
    for step, whole in tokens.steps.items():
        stop = whole.start
        for role, run in groupby(best[whole.start : whole.stop]):
            rows = range(stop, stop := stop + len(list(run)))
            if role and taken.isdisjoint(rows):
                means = mean(classes, rows)
                yield step, rows, np.exp(means - np.logaddexp.reduce(means))
