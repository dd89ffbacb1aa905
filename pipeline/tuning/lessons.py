"""Corrected recipes as labels, and which of their corrections a tagger still gets wrong."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipeline.corrections.corrector import Corrector, Outcome
from pipeline.corrections.edits import VALUE
from pipeline.corrections.revision import ADDED, Revision, revise
from pipeline.corrections.sheet import Line, read_lines
from pipeline.measures.types import QUOTES, TIMER_ROLES
from pipeline.runtime.runner import Runner
from pipeline.settings import Settings
from pipeline.store import uncorrected
from pipeline.store.integrity import whole_parts
from pipeline.tagging.head import NONE
from pipeline.tuning.labels import Labelled, labelled
from pipeline.tuning.taught import has_timers, label_of

_TIMER = (*QUOTES, "heat", "flags")
_OF_THE_GRAMMAR = {*VALUE, "per"}


@dataclass(frozen=True)
class Lesson:
    recipe: Labelled
    revision: Revision


def read_lessons(outs: Sequence[str], file: str) -> tuple[list[Lesson], Outcome]:
    """An output need not have been corrected with this file yet."""
    corrector = Corrector(read_lines(file))
    parts = corrector.survey(part for out in outs for part in whole_parts(out, "recipes"))
    outcome = corrector.outcome()
    lessons: list[Lesson] = []
    for part in parts:
        for _, row, revision in corrector.revisions(uncorrected.restored(part.read_marked()), outcome):
            if revision.edits:
                lessons.append(Lesson(labelled(_recipe(row, revision), row["source_uri"], len(lessons)), revision))
    return lessons, outcome


def still_wrong(lessons: Sequence[Lesson], model: Path) -> dict[Line, str]:
    """The lines that would still change what this model gives, in a field that they changed before."""
    with Runner(Settings(model=str(model), engine="transformers")) as runner:
        rows = runner.run(lesson.recipe.record for lesson in lessons).to_pylist()
    wrong = {line: why for lesson, row in zip(lessons, rows, strict=True) for line, why in _mistakes(lesson, row)}
    return dict(sorted(wrong.items(), key=lambda item: item[0].number))


def _mistakes(lesson: Lesson, row: dict[str, Any]) -> Iterator[tuple[Line, str]]:
    again = revise(row, list(lesson.revision.edits))
    for line, taught in lesson.revision.edits.items():
        edit = again.edits.get(line, {})
        fields = [name for name in edit if name in taught]
        if edit.get("role") == NONE:
            yield line, "it is still found"
        elif ADDED in edit:
            yield line, "it is not found"
        elif fields:
            of_the_grammar = ", which no model reads" * _OF_THE_GRAMMAR.issuperset(fields)
            yield line, f"its {' and '.join(fields)}{of_the_grammar}"
        elif line not in again.places:
            yield line, again.problems[line]


def _recipe(row: dict[str, Any], revision: Revision) -> dict[str, Any]:
    """Of a timer, only what the model or a line has spoken of is labelled."""
    timed = {_place(m) for m in row["measures"] if m["role"] in TIMER_ROLES and has_timers(row)}
    spoken: dict[tuple[int, ...], set[str]] = {}
    for line, edit in revision.edits.items():
        spoken.setdefault(revision.places[line], set()).update(name.removesuffix("_text") for name in edit)
    labels = []
    for m in revision.results["measures"]:
        said = spoken.get(_place(m), set())
        label = label_of(m, row, timed=True) | ({"flags": m["flags"]} if "flags" in said else {})
        labels.append({name: label[name] for name in label if name not in _TIMER or name in said or _place(m) in timed})
    struck = {revision.places[line] for line, edit in revision.edits.items() if edit.get("role") == NONE}
    labels += [{"step": step, "start": start, "end": end, "kind": None, "role": NONE} for step, start, end in struck]
    return row | {"directions": row["steps"], "measures": labels, "exhaustive": revision.results["status"] == "ok"}


def _place(m: dict[str, Any]) -> tuple[int, ...]:
    return m["step"], m["char_start"], m["char_end"]
