"""extract with any instruction-tuned model. It quotes each time's step, and can neither drop nor invent a figure."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

from pipeline import measures
from pipeline.engines.types import Answer, Prompt, Sampling, Turn
from pipeline.measures.types import QUOTES, ROLES, TIMER_ROLES, Measure, Proposal, Quote, Selection
from pipeline.model.locate import Model
from pipeline.records import Record
from pipeline.tasks import instructions
from pipeline.tasks.extract import Extract, Findings
from pipeline.tasks.quotable import quotable
from pipeline.tasks.task import digest

_DEVICES = {"oven": "oven", "stove": "stovetop", "grill": "grill", "appliance": "appliance"}
_HEAD_START = 3.0  # logits for the rules' guess, since they see the whole recipe
_QUOTE_TOKENS = {"action": 10, "food": 24, "until": 40}
_SPANS_A_PROMPT, _CHARACTERS_A_PROMPT = 10, 3000  # a longer recipe is put in parts, to fit the usual context
_STEP_REACH = 600  # characters before a sentence in which its food may stand


class Question(NamedTuple):
    measure: int
    field: str  # "role", "device", or one of QUOTES
    within: tuple[int, int]  # where in the step a quote may stand
    turn: Turn


class InstructedExtract(Extract):
    quick = False

    def __init__(self, model: Model, ask_all: bool, seq_length: int | None) -> None:
        super().__init__()
        self.ask_all = ask_all
        self.version = f"{model.label} + questions {digest(instructions.INSTRUCTIONS)[:6]} + {self.version}"
        self.version += ", asking all" * ask_all + (f", context {seq_length}" if seq_length else "")

    def select(self, record: Record) -> tuple[tuple[Selection, list[list[Question]]], list[Prompt]]:
        selection = measures.select(record.steps, record.title, record.language)
        kept = [proposal for proposal in selection.proposals if proposal.keep]
        each = (_questions(n, p, record.steps[p.measure.step], selection.language) for n, p in enumerate(kept))
        asked = list(filter(None, each))
        parts = list(_parts(asked, kept, record.steps))
        prompts = []
        for questions in parts:
            numbers = sorted({kept[question.measure].measure.step for question in questions})
            shown = range(len(record.steps)) if self.ask_all and len(parts) == 1 else numbers
            text = "\n".join(instructions.step_line(n, record.steps[n][:_CHARACTERS_A_PROMPT]) for n in shown)
            turns = tuple(question.turn for question in questions)
            prompts.append(Prompt(text, turns, instructions.INSTRUCTIONS, chat=True))
        return (selection, parts), prompts

    def parse(
        self,
        record: Record,
        state: tuple[Selection, list[list[Question]]],
        answers: Sequence[Answer],
        counts: Counter[str],
    ) -> dict[str, Any]:
        selection, parts = state
        kept = [proposal for proposal in selection.proposals if proposal.keep]
        found, devices = [proposal.measure for proposal in kept], {}
        for questions, answer in zip(parts, answers, strict=True):
            for (n, field, within, _), text in zip(questions, answer.texts, strict=False):
                measure = found[n] = replace(found[n], found_by="both")
                if field == "role" and text.strip() != measure.role:
                    found[n] = replace(measure, role=text.strip(), flags=(*measure.flags, "role_disputed"))
                elif field == "device" and measure.role == "cook":
                    devices[n] = _DEVICES[text.strip()]
                elif field in QUOTES and measure.role in TIMER_ROLES:
                    quote: dict[str, Any] = {field: _quote(text, record.steps[measure.step], within, measure)}
                    found[n] = replace(measure, **quote)
        devices |= {n: "ambient" for n, measure in enumerate(found) if measure.role in ("prep", "wait")}
        heats = _heats(found, [proposal.sentence for proposal in kept], devices)
        found = [replace(measure, heat=heats.get(n)) for n, measure in enumerate(found)]
        error = next((answer.error for answer in answers if answer.error), None)
        in_oven = {n for n, device in devices.items() if device == "oven"}
        return self.row(record, selection, Findings(found, in_oven, error=error), counts)


def _questions(n: int, proposal: Proposal, step: str, language: str | None) -> list[Question]:
    measure, sentence = proposal.measure, instructions.reach(proposal.measure, proposal.sentence)
    asked: list[tuple[str, tuple[int, int], Sampling]] = []
    is_guess = proposal.confidence == "guess" and measure.level not in ("boil", "simmer", "room")
    if is_guess:
        roles = ROLES[measure.kind]
        bias = tuple(_HEAD_START * (role == measure.role) for role in roles)
        asked.append(("role", sentence, Sampling(choices=tuple(f" {role}" for role in roles), bias=bias)))
    if measure.kind == "duration" and (is_guess or measure.role in TIMER_ROLES):
        for field in QUOTES:
            start, end = (max(sentence[0] - _STEP_REACH, 0), sentence[1]) if field == "food" else sentence
            around = step[start : measure.char_start], step[measure.char_end : end]
            if runs := [f'"({run})"' for run in quotable(field, around, language)]:
                asked.append(
                    (field, (start, end), Sampling(_QUOTE_TOKENS[field], pattern=f" ({'|'.join(runs)}|null),"))
                )
        if is_guess or measure.role == "cook":
            asked.append(("device", sentence, Sampling(choices=tuple(f" {word}" for word in _DEVICES))))
    lead, questions = "\n" + instructions.question(step, measure, proposal.sentence) + "\n", []
    for field, within, sampling in asked:
        questions.append(Question(n, field, within, Turn(sampling, f"{lead}{field}:", close='",' * (field in QUOTES))))
        lead = " " if field in QUOTES else ", "
    return questions


def _parts(asked: list[list[Question]], kept: Sequence[Proposal], steps: Sequence[str]) -> Iterator[list[Question]]:
    part: list[Question] = []
    spans = characters = 0
    for number, of_step in groupby(asked, lambda questions: kept[questions[0].measure].measure.step):
        characters += len(steps[number])
        for questions in of_step:
            if spans and (spans == _SPANS_A_PROMPT or characters > max(_CHARACTERS_A_PROMPT, len(steps[number]))):
                yield part
                part, spans, characters = [], 0, len(steps[number])
            part, spans = part + questions, spans + 1
    if part:
        yield part


def _quote(written: str, step: str, within: tuple[int, int], time: Measure) -> Quote | None:
    """Its occurrence nearest to the time. None too for an answer that was cut off."""
    try:
        words = json.loads(written.removesuffix(","))
    except ValueError:
        return None
    for pattern in (rf"(?<!\w){re.escape(words)}(?!\w)", re.escape(words)) if words else ():
        if places := list(re.compile(pattern, re.IGNORECASE).finditer(step, *within)):
            near = min(places, key=lambda place: max(time.char_start - place.end(), place.start() - time.char_end))
            return Quote(near.start(), near.end(), near[0])
    return None


def _heats(found: Sequence[Measure], sentences: Sequence[tuple[int, int]], devices: dict[int, str]) -> dict[int, int]:
    """For each time, its device's setting: the one given with it, or else the last."""
    heats, last = {}, dict[str, int]()
    for n, measure in enumerate(found):
        if measure.kind == "temperature":
            last[measure.role] = n
        elif device := devices.get(n):
            here = [
                i
                for i in range(max(n - 3, 0), min(n + 3, len(found)))
                if (found[i].step, sentences[i]) == (measure.step, sentences[n])
            ]
            setting = _nearest(found, [i for i in here if found[i].role == device], measure)
            liquid = _nearest(found, [i for i in here if found[i].role == "liquid"], measure)
            if device != "ambient" and setting is None:
                setting = liquid if device == "stovetop" and liquid is not None else last.get(device)
            if setting is not None:
                heats[n] = setting
    return heats


def _nearest(found: Sequence[Measure], among: Sequence[int], time: Measure) -> int | None:
    return min(
        among, key=lambda i: max(time.char_start - found[i].char_end, found[i].char_start - time.char_end), default=None
    )
