"""extract with a stored adapter (`question_format` 1), which is asked about each span that the rules are unsure of."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any

from pipeline import measures
from pipeline.engines.types import Answer, Prompt, Sampling, Turn
from pipeline.measures.types import Measure, Proposal, Selection, Stray
from pipeline.model.locate import Model
from pipeline.records import Record
from pipeline.tagging.tokens import overlap
from pipeline.tasks import questions
from pipeline.tasks.extract import Extract, Findings

_ANSWER_OF = {code: answer for answer, code in questions.CODES.items()}
_HEAD_STARTS = {"sure": 10.0, "likely": 6.0, "guess": 3.0}  # in logits, where `train` has measured none
_STRAY_HEAD_START = 4.0  # most strays in training are measures that were left out, and most real ones are none
_QUOTE_WORDS = 5  # how far before its stray a quote may start


class AdaptedExtract(Extract):
    def __init__(self, model: Model, ask_all: bool, seq_length: int | None) -> None:
        super().__init__()
        assert model.tuned
        self.ask_all = ask_all
        self.head_starts = model.tuned.manifest["head_starts"]
        self.version = f"{model.label} + {self.version}" + ", asking all" * ask_all
        self.version += f", context {seq_length}" if seq_length else ""

    def select(self, record: Record) -> tuple[Selection, list[Prompt]]:
        selection = measures.select(record.steps, record.title, record.language)
        return selection, [self._prompt(record.steps, item, selection.language) for item in self.asked(selection)]

    def asked(self, selection: Selection) -> list[Proposal | Stray]:
        return [*(p for p in selection.proposals if self.ask_all or p.confidence != "sure"), *selection.strays]

    def parse(
        self, record: Record, state: Selection, answers: Sequence[Answer], counts: Counter[str]
    ) -> dict[str, Any]:
        said = {
            id(item): _ANSWER_OF.get(answer.texts[0], answer.texts[0])
            for item, answer in zip(self.asked(state), answers, strict=True)
            if not answer.error
        }
        found = [m for proposal in state.proposals if (m := _judged(proposal, said.get(id(proposal))))]
        for stray in state.strays:
            if (role := said.get(id(stray), questions.NONE)) != questions.NONE:
                quote = _quote(record.steps, stray, role, state, found)
                found += [quote] if quote else []
                counts["dropped_quotes"] += quote is None
        found.sort(key=attrgetter("step", "char_start"))
        error = next((answer.error for answer in answers if answer.error), None)
        return self.row(record, state, Findings(found, error=error), counts)

    def _prompt(self, steps: Sequence[str], item: Proposal | Stray, language: str | None) -> Prompt:
        """The model judges the words alone. The rules, which see the whole recipe, give their verdict a head start."""
        allowed, verdict, lead = questions.allowed(item), questions.NONE, _STRAY_HEAD_START
        if isinstance(item, Proposal):
            verdict = questions.verdict(item)
            lead = self.head_starts.get(questions.standing(item, language), _HEAD_STARTS[item.confidence])
        bias = tuple(lead * (answer == verdict) for answer in allowed)
        sampling = Sampling(choices=tuple(questions.CODES[answer] for answer in allowed), bias=bias)
        return Prompt(questions.question(steps, item), (Turn(sampling),))


def _judged(proposal: Proposal, answer: str | None) -> Measure | None:
    measure = proposal.measure
    if answer is None or (proposal.is_explicit and (answer == questions.NONE or not proposal.keep)):
        return measure if proposal.keep else None
    if answer == questions.NONE:
        return None
    disputed = ("role_disputed",) * (answer != questions.verdict(proposal))
    return replace(measure, role=answer, flags=measure.flags + disputed, found_by="both")


def _quote(steps: Sequence[str], stray: Stray, role: str, selection: Selection, found: list[Measure]) -> Measure | None:
    """The model points at a stray; the quote is the shortest run of words up to it that the grammar can read."""
    reach = max(stray.sentence[0], stray.char_start - 40 * _QUOTE_WORDS)
    starts = [reach + word.start() for word in re.finditer(r"[^\s(]+", steps[stray.step][reach : stray.char_start])]
    for start in [*starts[::-1][:_QUOTE_WORDS], stray.char_start]:
        quote = measures.read_quote(steps, stray.step, start, stray.char_end, role, selection)
        if quote and not any(overlap(quote, measure) for measure in found):
            return quote
    return None
