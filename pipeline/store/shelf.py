"""The parts of one folder as a job sees them, and the only code that writes or deletes one.

A --redo that changes the schema writes each part aside, under the same name and with the same keys, and moves them
all in at its end. So even then a reader finds each key once.
"""

from collections.abc import Callable, Collection

import pyarrow as pa
import pyarrow.compute as pc

from pipeline import filesystem
from pipeline.errors import JobError
from pipeline.store import changes
from pipeline.store.holdings import Holdings
from pipeline.store.ledger import Ledger, Redo, read_ledger, write_ledger
from pipeline.store.parts import MARKS, UNCORRECTED, Account, Part, list_parts, with_failures
from pipeline.store.schema import Key, keys_of


class Shelf:
    def __init__(
        self, root: str, folder: str, schema: pa.Schema, wanted: Redo, redo: bool, guard: Callable[[], None] | None
    ) -> None:
        """`wanted` describes this run, and is recorded if it begins a `redo`.

        `guard` raises unless this job may still write. Without one, nothing is written.
        """
        self.root, self.folder, self.schema = root, f"{root}/{folder}", schema
        self.run, self.extractor, self._inputs = wanted.name, wanted.extractor, wanted.inputs
        self._folder_name, self._aside = folder, f"{root}/_{folder}.next"
        self._guard = guard or _forbid
        self.journal = changes.Journal(root, self.run, self._guard)
        self._ledger = read_ledger(root, folder)
        self.corrections = self._ledger.corrections
        self.redo = _redo_to_do(self._ledger.redo, wanted, redo)
        self.holdings = Holdings()
        found = self._list(self.folder)
        self.missing = sorted(set(self._ledger.parts) - {part.name for part in found}) if found else []
        if not self.redo:
            self._refuse_other_extractors(found)
        if guard:
            changes.recover(root, guard)
            for part in found:
                if part.is_format_1:
                    self._migrate(part)
        aside = self._list(self._aside)
        built = {part.name: part for part in aside if self.redo and part.redo == self.redo.name}
        self._abandoned = [part for part in aside if part.name not in built]
        self._in_place = {part.name for part in found}
        self.builds_aside = bool(built) or any(not part.schema.equals(schema) for part in found)
        self.parts = list(({part.name: part for part in found} | built).values())
        for part in {*found, *aside}.difference(self.parts):
            self.holdings.note(part, {})
        for part in self.parts:
            if self.redo and part.redo != self.redo.name:
                part.awaits_redo = True
                shares = self.holdings.account(part).items()
                self.holdings.note(
                    part, {s: h._replace(fresh=0, stale=h.fresh + h.stale, total=None) for s, h in shares}
                )

    @property
    def would_begin_redo(self) -> bool:
        return bool(self.parts and self.redo) and self.redo != self._ledger.redo

    @property
    def may_finish_redo(self) -> bool:
        """Only the command that began it knows which inputs are to stay."""
        return self.redo is not None and self.redo.inputs == self._inputs

    def new_part(self, name: str) -> Part:
        return Part(f"{self.folder}/{name}", self.extractor, self.schema)

    def no_rows(self) -> pa.Table:
        return pa.schema([*self.schema, *MARKS.items()]).empty_table()

    def note_corrections(self, uri: str) -> None:
        """The ledger says so from the first write on."""
        self.corrections = (*(other for other in self.corrections if other != uri), uri)

    def amend(self, part: Part, rows: pa.Table) -> None:
        """Give rows that the part holds other results, after this run's commits."""
        self.rewrite(part, set(keys_of(rows)), rows, again=True)

    def rewrite(
        self,
        part: Part,
        leaving: Collection[Key],
        entering: pa.Table,
        account: Account | None = None,
        again: bool = False,
    ) -> None:
        """Write the part with these rows exchanged, and with the `account` that says so, where that changes.

        `again`: this run may have written some of them before.
        """
        account = self.holdings.account(part) if account is None else account
        self._save_ledger()
        staying, left = self._fitted(part) if part.rows else self.no_rows(), self.no_rows()
        if leaving:
            leaves = pa.array([key in leaving for key in keys_of(staying)], pa.bool_())
            staying, left = staying.filter(pc.invert(leaves)), staying.filter(leaves)
        table = pa.concat_tables([staying, entering])
        places = [f"{self._aside}/{part.name}"] * self.builds_aside + [f"{self.folder}/{part.name}"]
        changed = changes.changes_between(left, entering)
        if len(changed := self.journal.unlisted(changed) if again else changed):
            part.stamp = self.journal.note(changed, places, emptied=not len(table))
        part.uri, part.extractor, part.schema = places[0], self.extractor, self.schema
        part.redo = self.redo.name if self.redo else part.redo
        # The last part stays, so that the folder keeps its schema.
        if account or len(self.parts) <= 1 or self.builds_aside:
            order = pc.sort_indices(table, [("source_uri", "ascending"), ("record", "ascending")])
            self._write(part, changes.take(table, order.to_numpy()), account)
            self.parts += [] if part in self.parts else [part]
            self._in_place.update([] if self.builds_aside else [part.name])
            self._save_ledger()
        else:
            self._delete(part)

    def finish_redo(self) -> None:
        """Rows that are still outdated are those of files that could not be read. They stay until those can be."""
        if self.builds_aside:
            self._refuse_rows_that_do_not_fit()
        for part in list(self.parts):
            if part.awaits_redo:
                self.rewrite(part, (), self.no_rows())
        for part in list(self.parts):
            if part.uri.startswith(f"{self._aside}/"):
                self._move_in(part)
        self.redo, self.builds_aside = None, False
        for part in list(self.parts):
            if not part.rows and not self.holdings.account(part) and len(self.parts) > 1:
                self._delete(part)
        self._save_ledger()
        filesystem.remove_empty_folder(self._aside)

    def close(self) -> None:
        """For a run that went well. It may have written nothing, and the ledger may yet be wanting."""
        if not self.would_begin_redo:
            self._save_ledger()

    def _list(self, folder: str) -> list[Part]:
        parts = []
        for part, account in list_parts(folder):
            self.holdings.note(part, account)
            parts.append(part)
        return parts

    def _refuse_other_extractors(self, parts: list[Part]) -> None:
        for part in parts:
            if part.extractor != self.extractor or not part.schema.equals(self.schema):
                raise JobError(
                    f"{filesystem.shown(self.folder)} was made by '{part.extractor}', and this run would use "
                    f"'{self.extractor}'; pass --redo to replace it, or choose another output."
                )

    def _refuse_rows_that_do_not_fit(self) -> None:
        for source in (uri for part in self.parts for uri, held in self.holdings.account(part).items() if held.stale):
            raise JobError(
                f"The new columns wait in {filesystem.shown(self._aside)}, since {filesystem.shown(source)} could "
                "not be read again; mend it and rerun, or leave it out."
            )

    def _migrate(self, part: Part) -> None:
        self._write(part, part.read_marked(), self.holdings.account(part))
        part.is_format_1 = False

    def _fitted(self, part: Part) -> pa.Table:
        """Its rows in this run's schema. Those of another one only hold their keys' places until they are replaced."""
        table, schema = part.read_marked(), self.no_rows().schema
        fits = {field.name for field in table.schema if field in schema}
        return pa.table([table[f.name] if f.name in fits else pa.nulls(len(table), f.type) for f in schema], schema)

    def _write(self, part: Part, marked: pa.Table, account: Account) -> None:
        account = with_failures(account, marked)
        content = part.encode(marked, account)
        filesystem.write(part.uri, content, scratch=self.root, guard=self._guard)
        self.holdings.note(part, account)
        part.rows, part.size = len(marked), len(content)
        part.corrected, part.awaits_redo = len(marked) - marked[UNCORRECTED].null_count, False

    def _move_in(self, part: Part) -> None:
        aside, part.uri = part.uri, f"{self.folder}/{part.name}"
        filesystem.move(aside, part.uri, self._guard)
        self._in_place.add(part.name)

    def _delete(self, part: Part) -> None:
        self.parts.remove(part)
        self.holdings.note(part, {})
        self._in_place.discard(part.name)
        self._save_ledger()
        self._guard()
        filesystem.delete(part.uri)

    def _save_ledger(self) -> None:
        if (ledger := Ledger(tuple(sorted(self._in_place)), self.redo, self.corrections)) != self._ledger:
            write_ledger(self.root, self._folder_name, ledger, self._guard)
            self._ledger = ledger
        while self._abandoned:
            self._guard()
            filesystem.delete(self._abandoned.pop().uri)


def _redo_to_do(recorded: Redo | None, wanted: Redo, asked: bool) -> Redo | None:
    """The same command resumes a --redo, with the flag or without it."""
    if recorded and recorded.extractor == wanted.extractor and (recorded.inputs == wanted.inputs or not asked):
        return recorded
    return wanted if asked else None


def _forbid() -> None:
    raise JobError("A dry run writes nothing.")
