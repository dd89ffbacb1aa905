"""Brings the rows of an output in line with a corrections file. It needs neither their inputs nor the model."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline import filesystem
from pipeline.corrections import homes
from pipeline.corrections.revision import Revision, revise
from pipeline.corrections.sheet import Line, Misfit
from pipeline.store import uncorrected
from pipeline.store.changes import differing, take
from pipeline.store.parts import UNCORRECTED, Part
from pipeline.store.schema import Key, keys_of
from pipeline.store.shelf import Shelf

_AT_ONCE = 1000  # rows as Python objects


class Revised(NamedTuple):
    at: int  # in its table
    row: dict[str, Any]  # uncorrected
    revision: Revision


@dataclass
class Outcome:
    lines: int
    applied: set[Line] = field(default_factory=set)  # those that change something
    problems: dict[Line, str] = field(default_factory=dict)
    corrected: set[Key] = field(default_factory=set)
    updated: int = 0  # stored rows that were not as the lines now have them

    def add(self, revised: Revised) -> None:
        self.applied.update(revised.revision.edits)
        self.problems |= revised.revision.problems
        self.corrected.update([(revised.row["source_uri"], revised.row["record"])] * bool(revised.revision.edits))

    def reported(self) -> list[str]:
        return [f"{line}: {self.problems[line]}" for line in sorted(self.problems, key=lambda line: line.number)]

    def record(self) -> dict[str, Any]:
        counts = {"lines": self.lines, "applied": len(self.applied), "recipes": len(self.corrected)}
        return counts | {"to_check": self.reported()}


class Corrector:
    def __init__(self, lines: Sequence[Line]) -> None:
        self._lines = [line for line in lines if line.cells or line.fault]
        self._by_id: dict[str, list[Line]] = defaultdict(list)
        for line in self._lines:
            for id in () if line.fault else homes.ids_of(line):
                self._by_id[id].append(line)
        self._ids = pa.array(list(self._by_id), pa.string())
        self._homes = homes.Homes()

    def survey(self, parts: Iterable[Part]) -> list[Part]:
        """Learn which records have the lines' ids. Returns the parts that hold one."""
        self._homes = homes.Homes()
        named = [part for part in parts if self._by_id and part.rows and self._is_named(part.read(["id"])).any()]
        for part in named:
            rows = part.read(homes.COLUMNS)
            self._homes.add(rows.filter(self._is_named(rows)))
        return named

    def admit(self, rows: pa.Table) -> pa.Table:
        """Rows on their way into the output, so that no reader finds one uncorrected."""
        self._homes.add(rows.filter(self._is_named(rows)), fresh=True)
        return _corrected(rows, self.revisions(rows))

    def settle(self, shelf: Shelf, write: bool) -> Outcome:
        """Once all rows are in, and it is known for good which ids repeat."""
        named, outcome = self.survey(shelf.parts), self.outcome()
        for part in [part for part in shelf.parts if part.corrected or part in named]:
            stored = part.read_marked()
            stored = stored.filter(self._is_named(stored) | pc.is_valid(stored[UNCORRECTED]).to_numpy())
            rows = uncorrected.restored(stored)
            rows = _corrected(rows, self.revisions(rows, outcome))
            updated = differing(stored, rows)
            outcome.updated += len(updated)
            if write and updated:
                shelf.amend(part, take(rows, updated))
        self._note_newer_records(outcome)
        return outcome

    def outcome(self) -> Outcome:
        """So far it holds the lines that name no one record."""
        outcome = Outcome(len(self._lines), problems={line: line.fault for line in self._lines if line.fault})
        for line in (line for line in self._lines if not line.fault):
            try:
                self._homes.of(line)
            except Misfit as misfit:
                outcome.problems[line] = str(misfit)
        return outcome

    def revisions(self, rows: pa.Table, outcome: Outcome | None = None) -> Iterator[Revised]:
        """Of those uncorrected rows that lines name. An `outcome` is told of each."""
        lines: dict[Key, list[Line]] = defaultdict(list)
        ids = rows["id"].filter(self._is_named(rows)).unique().to_pylist()
        for line in sorted({line for id in ids for line in self._by_id[id]}, key=lambda line: line.number):
            try:
                for home in self._homes.of(line):
                    lines[home.key].append(line)
            except Misfit:
                continue
        named = [at for at, key in enumerate(keys_of(rows)) if key in lines] if lines else []
        for some in (named[start : start + _AT_ONCE] for start in range(0, len(named), _AT_ONCE)):
            for at, row in zip(some, take(rows, some).to_pylist(), strict=True):
                # While a file is being read again, a key may have passed to another record.
                own = [line for line in lines[row["source_uri"], row["record"]] if row["id"] in homes.ids_of(line)]
                revised = Revised(at, row, revise(row, own))
                if outcome:
                    outcome.add(revised)
                yield revised

    def _is_named(self, rows: pa.Table) -> np.ndarray:
        return pc.is_in(rows["id"], self._ids).to_numpy()

    def _note_newer_records(self, outcome: Outcome) -> None:
        for line in outcome.applied - outcome.problems.keys():
            newest = self._homes.newest(line, self._homes.of(line)[0])
            if newest.key not in outcome.corrected and line.cells.get("source_uri") != homes.EVERY:
                outcome.problems[line] = (
                    f"it is applied, but not to the newer record of that id in {filesystem.shown(newest.source_uri)}; "
                    f"the source_uri {homes.EVERY} corrects all"
                )


def _corrected(rows: pa.Table, revised: Iterable[Revised]) -> pa.Table:
    return uncorrected.set_aside(rows, {at: revision.results for at, _, revision in revised if revision.results})
