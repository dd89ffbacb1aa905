"""Commits rows so that at every instant the files are whole and their keys unique.

A key stays in one part for life, and a part is replaced in one write. So no order of writes, and no kill between
two of them, can repeat a key. Whether a source is finished is read off the parts themselves: see `is_current`.
"""

import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import pyarrow as pa

from pipeline import filesystem
from pipeline.errors import JobError
from pipeline.store.parts import Holding, Part, list_parts
from pipeline.store.reuse import EarlierRows

PART_ROWS = 25_000
PART_BYTES = 64 << 20

Key = tuple[str, int | None]


@dataclass
class Delivery:
    """Finished rows, with what the store needs to know about them."""

    rows: pa.Table
    sources: list[str]  # for each row, the file that it came from
    known: list[bool]  # for each row, whether its results are to be copied from an earlier row
    totals: dict[str, int]  # of the sources whose end was reached
    unavailable: set[str] = field(default_factory=set)  # sources that could not be opened


@dataclass
class _Edit:
    """What one commit does to one part."""

    written: list[int] = field(default_factory=list)  # indexes among the rows being committed
    removed: set[Key] = field(default_factory=set)  # replaced, or gone
    gained: Counter[str] = field(default_factory=Counter)  # by source
    lost: Counter[str] = field(default_factory=Counter)


class Output:
    def __init__(
        self, root: str, folder: str, schema: pa.Schema, extractor: str, redo: bool, guard: Callable[[], None]
    ) -> None:
        """`guard` raises unless this job may still write."""
        self.root, self.folder, self.schema, self.extractor = root, f"{root}/{folder}", schema, extractor
        self._guard = guard
        found = list_parts(self.folder)
        # With --redo the old parts stay until there is a good row, so a job that cannot start loses nothing.
        self.parts, self._discard = ([], found) if redo else (found, [])
        if other := next((part for part in self.parts if part.extractor != extractor), None):
            raise JobError(
                f"{filesystem.shown(self.folder)} was made by '{other.extractor}', and this run would use "
                f"'{extractor}'; pass --redo to replace it, or choose another output."
            )
        self.holders: dict[str, list[Part]] = defaultdict(list)
        for part in self.parts:
            for source in part.sources:
                self.holders[source].append(part)
        self.earlier = EarlierRows([])
        self.removed = 0
        self._run = uuid.uuid4().hex[:8]
        self._versions: dict[str, str | None] = {}
        self._owners: dict[str, dict[Key, Part]] = defaultdict(dict)  # by source: earlier keys not yet seen again
        # A part that someone copied, or that a frozen job wrote after its lease had lapsed, repeats keys.
        self._doubles: dict[str, list[tuple[Key, Part]]] = defaultdict(list)
        self._totals: dict[str, int] = {}
        self._received: Counter[str] = Counter()
        self._pending: list[Delivery] = []

    def is_current(self, source: str, version: str | None) -> bool:
        """Whether one reading of this version put all of the source's rows in, and took all older ones out."""
        holdings = [part.sources[source] for part in self.holders.get(source, ())]
        return (
            bool(version and holdings)
            and all((h.version, h.run, h.stale) == (version, holdings[0].run, 0) for h in holdings)
            and sum(h.fresh for h in holdings) in {h.total for h in holdings}
        )

    def has_failed(self, source: str) -> bool:
        """Whether it is held with no version, as a file that could not be opened is."""
        return any(part.sources[source].version is None for part in self.holders.get(source, ()))

    def expect(self, versions: Mapping[str, str | None]) -> None:
        """Get ready for the rows of these sources."""
        self._versions = dict(versions)
        self._find_owners(versions)
        self.earlier = EarlierRows(self.parts)

    def add(self, delivery: Delivery) -> None:
        self._pending.append(delivery)

    @property
    def has_pending(self) -> bool:
        return bool(self._pending)

    @property
    def is_full(self) -> bool:
        return (
            sum(len(delivery.rows) for delivery in self._pending) >= PART_ROWS
            or sum(delivery.rows.nbytes for delivery in self._pending) >= PART_BYTES
        )

    def commit(self) -> None:
        if not self._pending or (self._discard and all(map(_holds_only_errors, self._pending))):
            return
        rows, sources, ended = self._take_pending()
        edits: dict[Part, _Edit] = defaultdict(_Edit)
        room = self._open_parts()
        for index, (source, key) in enumerate(zip(sources, _keys(rows), strict=True)):
            owner = self._owners[source].pop(key, None) if source in self._owners else None
            edit = edits[owner or next(room)]
            edit.written.append(index)
            edit.gained[source] += 1
            if owner:
                edit.removed.add(key)
                edit.lost[source] += 1
        self._received.update(sources)
        for source in {*sources, *ended}:
            if self._received[source] == self._totals.get(source):
                self._remove_unseen(source, edits)
                if not self._received.pop(source, 0):
                    edits[next(room)].gained[source] = 0  # remembers that the file holds no recipe
        self._apply(edits, rows)

    def remove(self, sources: Iterable[str]) -> None:
        """Delete the rows of files that are gone."""
        edits: dict[Part, _Edit] = defaultdict(_Edit)
        gone = dict.fromkeys(sources)
        self._find_owners(gone)
        for source in gone:
            self._remove_unseen(source, edits)
        if edits:
            self._apply(edits, self.schema.empty_table())

    def holds_a_good_row(self) -> bool:
        return any(set(part.read(["status"])["status"].to_pylist()) - {"error"} for part in self.parts)

    def _find_owners(self, sources: Mapping[str, object]) -> None:
        for part in {part for source in sources for part in self.holders.get(source, ())}:
            for key in _keys(part.read(["source_uri", "record"])):
                source = part.source_of(key[0])
                if source in sources and self._owners[source].setdefault(key, part) is not part:
                    self._doubles[source].append((key, part))

    def _take_pending(self) -> tuple[pa.Table, list[str], list[str]]:
        pending, self._pending = self._pending, []
        unavailable = {source for delivery in pending for source in delivery.unavailable}
        spared = {source for source in unavailable if self.holders.get(source)}  # their earlier rows stay
        self._versions |= dict.fromkeys(unavailable)
        totals = {source: n for delivery in pending for source, n in delivery.totals.items() if source not in spared}
        self._totals |= totals
        rows = pa.concat_tables(delivery.rows for delivery in pending)
        sources = [source for delivery in pending for source in delivery.sources]
        known = [flag for delivery in pending for flag in delivery.known]
        if not spared and not any(known):
            return rows, sources, list(totals)
        new = [index for index, source in enumerate(sources) if source not in spared and not known[index]]
        old = [index for index, flag in enumerate(known) if flag]
        tables = [_take(rows, new), *([self.earlier.complete(rows.take(old))] if old else [])]
        return pa.concat_tables(tables), [sources[index] for index in new + old], list(totals)

    def _open_parts(self) -> Iterator[Part]:
        """A part for each new row. Small parts are filled up first, so that frequent commits leave few files."""
        for part in list(self.parts):
            if part.size < PART_BYTES // 4:
                yield from [part] * (PART_ROWS - part.rows)
        while True:
            yield from [Part(f"{self.folder}/part-{uuid.uuid4().hex[:16]}.parquet", self.extractor)] * PART_ROWS

    def _remove_unseen(self, source: str, edits: dict[Part, _Edit]) -> None:
        for key, part in [*self._owners.pop(source, {}).items(), *self._doubles.pop(source, ())]:
            edits[part].removed.add(key)
            edits[part].lost[source] += 1
            self.removed += 1
        for part in self.holders.get(source, ()):
            if part.sources[source].run != self._run:
                edits[part].lost[source] += 0

    def _apply(self, edits: dict[Part, _Edit], rows: pa.Table) -> None:
        while self._discard:
            self._guard()
            filesystem.delete(self._discard.pop().uri)
        for part, edit in edits.items():
            self.earlier.preserve(part)
            kept = part.read() if part.rows else self.schema.empty_table()
            if edit.removed:
                kept = _take(kept, [index for index, key in enumerate(_keys(kept)) if key not in edit.removed])
            table = pa.concat_tables([kept, _take(rows, edit.written)]).replace_schema_metadata(self.schema.metadata)
            for source in {*edit.gained, *edit.lost}:
                self._account(part, source, edit)
            content = part.encode(table.sort_by([("source_uri", "ascending"), ("record", "ascending")]))
            if part.sources or len(self.parts) <= 1:  # the last part stays, so that the folder keeps its schema
                filesystem.write(part.uri, content, scratch=self.root, guard=self._guard)
                self.parts += [] if part in self.parts else [part]
                part.rows, part.size = len(table), len(content)
            else:
                self._guard()
                filesystem.delete(part.uri)
                self.parts.remove(part)

    def _account(self, part: Part, source: str, edit: _Edit) -> None:
        before = part.sources.pop(source, None)
        fresh, stale = (before.fresh, before.stale) if before else (0, 0)
        if before:
            self.holders[source].remove(part)
            if before.run != self._run:
                fresh, stale = 0, fresh + stale
        fresh, stale = fresh + edit.gained[source], stale - edit.lost[source]
        if fresh or stale or source in edit.gained:
            part.sources[source] = Holding(
                self._versions.get(source), self._run, fresh, stale, self._totals.get(source)
            )
            self.holders[source].append(part)


def _holds_only_errors(delivery: Delivery) -> bool:
    return set(delivery.rows["status"].unique().to_pylist()) <= {"error"}


def _keys(table: pa.Table) -> Iterable[Key]:
    return zip(table["source_uri"].to_pylist(), table["record"].to_pylist(), strict=True)


def _take(table: pa.Table, indexes: list[int]) -> pa.Table:
    return table.take(pa.array(indexes, pa.int64()))
