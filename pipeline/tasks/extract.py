"""extract by the rules alone, and what it shares with the models: from a recipe's measures to its row."""

from bisect import bisect
from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import Any

from pipeline import measures
from pipeline.measures import kitchen
from pipeline.measures.rows import to_row
from pipeline.measures.types import Measure, Selection, Unread
from pipeline.records import Record
from pipeline.store import schema
from pipeline.tasks.task import digest


@dataclass(frozen=True)
class Findings:
    measures: Sequence[Measure]  # in reading order
    in_oven: Set[int] = frozenset()  # the indexes of the times that run there
    unread: Sequence[Unread] = ()  # beside those that the grammar knows of
    error: str | None = None  # why the model left something to the rules


class Extract:
    folder = "recipes"
    schema = schema.RECIPES
    quick = True

    def __init__(self) -> None:
        self.version = f"rules {measures.RULES_VERSION}"

    def fingerprint(self, record: Record) -> str:
        return digest(record.title, record.language, record.steps)

    def select(self, record: Record) -> tuple[Any, list[Any]]:
        return measures.select(record.steps, record.title, record.language), []

    def parse(self, record: Record, state: Any, answers: Sequence[Any], counts: Counter[str]) -> dict[str, Any]:
        return self.row(record, state, by_the_rules(state), counts)

    def row(self, record: Record, selection: Selection, found: Findings, counts: Counter[str]) -> dict[str, Any]:
        has_steps = any(step.strip() for step in record.steps)
        unlisted = has_steps and selection.language is None
        quoted = [measure for measure in found.measures if measure.found_by == "model"]
        unread = [span for span in (*selection.unread, *found.unread) if not any(_covers(m, span) for m in quoted)]
        causes = ["the language is not one that we list"] if unlisted else []
        causes += filter(None, [found.error, left_unread(record.steps, unread)])
        counts.update(measures=len(found.measures), uncovered_language=int(unlisted))
        linked = _ended_by_changes(record.steps, selection.language, found.measures)
        return kitchen.work_out(record.steps, selection.language, linked, found.in_oven, not causes) | {
            "status": "partial" if causes else "ok" if has_steps else "no_directions",
            "error": "; ".join(causes) or None,
            "measures": list(map(to_row, linked)),
        }


def by_the_rules(selection: Selection, error: str | None = None) -> Findings:
    return Findings([proposal.measure for proposal in selection.proposals if proposal.keep], error=error)


def _ended_by_changes(steps: Sequence[str], language: str | None, found: Sequence[Measure]) -> Sequence[Measure]:
    """After "lower the oven by 40°C" its last figure no longer holds, whatever a model says."""
    at_oven_heat = {
        n: found[m.heat] for n, m in enumerate(found) if m.heat is not None and found[m.heat].role == "oven"
    }
    if not at_oven_heat:
        return found
    changes = [(c.step, c.char_start) for c in measures.oven_changes(steps, language) if not c.conditional]
    ended = list(found)
    for n, heat in at_oven_heat.items():
        if bisect(changes, (heat.step, heat.char_end)) < bisect(changes, (found[n].step, found[n].char_start)):
            ended[n] = found[n].but(heat=None)
    return ended


def _covers(measure: Measure, span: Unread) -> bool:
    return measure.step == span.step and measure.char_start <= span.char_start and span.char_end <= measure.char_end


def left_unread(steps: Sequence[str], unread: Sequence[Unread]) -> str | None:
    if not unread:
        return None
    first, more = unread[0], f", nor {len(unread) - 1} more" * (len(unread) > 1)
    return (
        f"could not read {steps[first.step][first.char_start : first.char_end][:80]!r} in step {first.step + 1}{more}"
    )
