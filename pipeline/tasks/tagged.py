"""extract with a tagger, which reads a recipe's steps in one pass."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from pipeline import measures
from pipeline.engines.types import Rejected, Window
from pipeline.errors import EngineError
from pipeline.measures.types import Selection
from pipeline.model.locate import Model, fetch_tokenizer
from pipeline.records import Record
from pipeline.tagging import spans, timers
from pipeline.tagging.passages import passages
from pipeline.tagging.tokens import Tokenizer, Tokens
from pipeline.tasks.extract import Extract, Findings, by_the_rules


class TaggedExtract(Extract):
    def __init__(self, model: Model, ask_all: bool) -> None:
        """It keeps the tagger's tables and not its weights, since it is sent to every worker."""
        super().__init__()
        assert model.tuned
        manifest = model.tuned.manifest
        self.base, self.ask_all, self.head_starts = model.base, ask_all, manifest["head_starts"]
        self.biases = timers.Biases(*(np.array(manifest[f"{name}_biases"], np.float32) for name in ("quote", "heat")))
        self.version = f"{model.label} + {self.version}" + ", asking all" * ask_all

    def select(self, record: Record) -> tuple[tuple[Selection, Tokens], list[Window]]:
        selection, tokenizer = measures.select(record.steps, record.title, record.language), _tokenizer(self.base)
        read = to_read(record.steps, selection, self.ask_all)
        tokens = tokenizer.read(read, read)
        return (selection, tokens), tokenizer.inputs(tokens)

    def parse(
        self, record: Record, state: tuple[Selection, Tokens], answers: Sequence[Any], counts: Counter[str]
    ) -> dict[str, Any]:
        selection, tokens = state
        counts.update(steps=len(record.steps), steps_read=len(tokens.steps))
        refusal = next((str(answer) for answer in answers if isinstance(answer, Rejected)), None)
        if refusal or not answers:
            return self.row(record, selection, by_the_rules(selection, refusal), counts)
        logits = joined(answers)
        own = spans.own_spans(record.steps, selection, tokens, logits)
        found = [*spans.judge(selection, tokens, logits, self.head_starts), *own.measures]
        found.sort(key=lambda measure: (measure.step, measure.char_start))
        linked, in_oven = timers.link(record.steps, found, tokens, logits, self.biases)
        counts["dropped_quotes"] += own.dropped
        return self.row(record, selection, Findings(linked, in_oven, own.unread), counts)


def to_read(steps: Sequence[str], selection: Selection, ask_all: bool) -> dict[int, str]:
    """In a language with role rules, the word lists know where a measure may be."""
    if ask_all or not spans.has_rules(selection.language):
        return {number: step for number, step in enumerate(steps) if step.strip()}
    found = [proposal.measure for proposal in selection.proposals]
    return passages(steps, [measure for measure in found if measure.kind == "duration"], [*found, *selection.strays])


def joined(answers: Sequence[np.ndarray]) -> np.ndarray:
    """A row of logits for each of a recipe's tokens, from those of its windows."""
    return np.concatenate([rows[1:] for rows in answers], dtype=np.float32)


@cache
def _tokenizer(base: Model) -> Tokenizer:
    try:
        return Tokenizer(fetch_tokenizer(base))
    except Exception as error:
        raise EngineError(f"The tokenizer of {base.name} could not be loaded: {str(error)[:200]}") from error
