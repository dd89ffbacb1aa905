"""Commits rows so that at every instant the files are whole and their keys unique.

A key stays in one part for life, and a part is replaced in one write. So no order of writes, and no kill between
two of them, can lose a key or repeat one. That holds for --redo too, which only marks the earlier rows as outdated.
Whether a source is finished is read off the parts themselves: see `is_current`.
"""

import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa

from pipeline.store import history
from pipeline.store.changes import take
from pipeline.store.parts import OUTDATED, OWN_ID, UNCORRECTED, Holding, Part
from pipeline.store.reuse import EarlierRows
from pipeline.store.schema import Key, keys_of
from pipeline.store.shelf import Shelf

PART_ROWS = 25_000
PART_BYTES = 64 << 20


@dataclass
class Delivery:
    """Finished rows, with what the store needs to know about them."""

    rows: pa.Table = None
    sources: list[str] = field(default_factory=list)  # for each row, the file that it came from
    known: list[bool] = field(default_factory=list)  # whether its results are to be copied from an earlier row
    own_ids: list[bool] = field(default_factory=list)  # whether its id is the record's own
    totals: dict[str, int] = field(default_factory=dict)  # of the sources whose end was reached
    unavailable: set[str] = field(default_factory=set)  # sources that could not be opened

    def only(self, indexes: list[int]) -> "Delivery":
        def picked(values: list) -> list:
            return [values[at] for at in indexes]

        rows = take(self.rows, indexes)
        return Delivery(
            rows, picked(self.sources), picked(self.known), picked(self.own_ids), self.totals, self.unavailable
        )


class Tally(NamedTuple):
    rows: int
    errors: int
    no_directions: int

    @property
    def failed(self) -> int:
        return self.errors + self.no_directions


@dataclass
class _Edit:
    """What one commit does to one part."""

    written: list[int] = field(default_factory=list)  # indexes among the rows being committed
    removed: set[Key] = field(default_factory=set)  # replaced, or gone
    gained: Counter[str] = field(default_factory=Counter)  # by source
    lost: Counter[str] = field(default_factory=Counter)


class Output:
    """A version of a source is `STATE/OPTIONS`: that of the file, and the options that it was read with."""

    def __init__(self, shelf: Shelf, correct: Callable[[pa.Table], pa.Table] | None = None) -> None:
        """Each row goes through `correct` before it is written."""
        self.shelf, self._correct = shelf, correct
        self.holders: dict[str, list[Part]] = defaultdict(list)
        for part in shelf.parts:
            for source in part.sources:
                self.holders[source].append(part)
        self.earlier = EarlierRows([])
        self._run = shelf.run
        self._history = history.History(shelf.run)
        self._versions: dict[str, str | None] = {}
        self._owners: dict[str, dict[Key, Part]] = defaultdict(dict)  # by source: earlier keys not yet seen again
        # A part that a frozen job wrote after its lease had lapsed repeats keys.
        self._doubles: dict[str, list[tuple[Key, Part]]] = defaultdict(list)
        self._totals: dict[str, int] = {}
        self._received: Counter[str] = Counter()
        self._pending: list[Delivery] = []
        self._seen: dict[str, bytearray] = defaultdict(bytearray)  # by source_uri, a flag for each record

    def holdings(self, source: str) -> list[Holding]:
        return [part.sources[source] for part in self.holders.get(source, ())]

    def is_whole(self, source: str) -> bool:
        """Whether one reading put all of the source's rows in, and took all older ones out."""
        holdings = self.holdings(source)
        is_one_reading = all((h.run, h.stale) == (holdings[0].run, 0) for h in holdings)
        return is_one_reading and sum(h.fresh for h in holdings) in {h.total for h in holdings}

    def is_current(self, source: str, version: str | None) -> bool:
        return bool(version) and self.is_whole(source) and all(h.version == version for h in self.holdings(source))

    def has_failed(self, source: str) -> bool:
        """Whether it is held with no version, as a file that could not be opened is."""
        return any(holding.version is None for holding in self.holdings(source))

    def tally(self, sources: Iterable[str]) -> Tally:
        rows = errors = no_directions = 0
        for source in sources:
            for part in self.holders.get(source, ()):
                holding, failures = part.sources[source], part.failures.get(source, (0, 0))
                rows += holding.fresh + holding.stale
                errors, no_directions = errors + failures[0], no_directions + failures[1]
        return Tally(rows, errors, no_directions)

    def expect(self, versions: Mapping[str, str | None]) -> None:
        """Get ready for the rows of these sources."""
        self._versions = dict(versions)
        for part, rows, sources in self._rows_of(versions, history.COLUMNS):
            self._note_owners(part, rows, sources)
            comparable = {source: not self._is_mixed(part.sources[source], source) for source in set(sources)}
            self._history.remember(rows, [comparable[source] for source in sources])
        self.earlier = EarlierRows(self.shelf.parts)

    def add(self, delivery: Delivery) -> None:
        """A file that is read a second time after a fault, and has changed meanwhile, may repeat keys."""
        new = [at for at, key in enumerate(keys_of(delivery.rows)) if self._is_first(key)]
        self._pending.append(delivery if len(new) == len(delivery.rows) else delivery.only(new))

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
        # A --redo begins with its first good row, so a job that cannot start leaves no trace.
        if not self._pending or (self.shelf.would_begin_redo and all(map(_holds_only_errors, self._pending))):
            return
        rows, sources, ended = self._take_pending()
        edits: dict[Part, _Edit] = defaultdict(_Edit)
        room = self._open_parts()
        for index, (source, key) in enumerate(zip(sources, keys_of(rows), strict=True)):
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
        rows = self._history.dated(rows)
        self._apply(edits, self._correct(rows) if self._correct else rows)

    def remove(self, sources: Iterable[str]) -> None:
        """Delete the rows of files that are gone."""
        edits: dict[Part, _Edit] = defaultdict(_Edit)
        gone = dict.fromkeys(sources)
        for part, rows, origins in self._rows_of(gone, ["source_uri", "record"]):
            self._note_owners(part, rows, origins)
        for source in gone:
            self._remove_unseen(source, edits)
        self._apply(edits, self.shelf.no_rows())

    def distrust(self, sources: Iterable[str]) -> None:
        """Have these files read again by the next run. Their rows stay."""
        touched: dict[Part, None] = {}
        for source in sources:
            for part in self.holders.get(source, ()):
                part.sources[source], touched[part] = part.sources[source]._replace(total=None), None
        for part in touched:
            self.shelf.rewrite(part, (), self.shelf.no_rows())

    def _is_first(self, key: Key) -> bool:
        seen, at = self._seen[key[0]], 0 if key[1] is None else key[1] + 1
        seen.extend(bytes(max(at + 1 - len(seen), 0)))
        was_seen, seen[at] = seen[at], True
        return not was_seen

    def _rows_of(
        self, sources: Mapping[str, object], columns: Iterable[str]
    ) -> Iterator[tuple[Part, pa.Table, list[str]]]:
        """Part by part, the rows of these sources, and the source of each."""
        for part in dict.fromkeys(part for source in sources for part in self.holders.get(source, ())):
            rows = part.read([name for name in columns if name in (*part.schema.names, OWN_ID)])
            origins = list(map(part.source_of, rows["source_uri"].to_pylist()))
            wanted = [index for index, source in enumerate(origins) if source in sources]
            yield part, take(rows, wanted), [origins[index] for index in wanted]

    def _note_owners(self, part: Part, rows: pa.Table, sources: list[str]) -> None:
        for key, source in zip(keys_of(rows), sources, strict=True):
            if self._owners[source].setdefault(key, part) is not part:
                self._doubles[source].append((key, part))

    def _is_mixed(self, holding: Holding, source: str) -> bool:
        """Whether some of these rows were read with other options than this run's."""
        then, now = ((version or "").rpartition("/")[2] for version in (holding.version, self._versions.get(source)))
        return then != now or bool(holding.mixed and holding.stale)

    def _take_pending(self) -> tuple[pa.Table, list[str], list[str]]:
        pending, self._pending = self._pending, []
        self._versions |= {source: None for delivery in pending for source in delivery.unavailable}
        totals = {source: n for delivery in pending for source, n in delivery.totals.items()}
        self._totals |= totals
        rows = pa.concat_tables(delivery.rows for delivery in pending)
        sources = [source for delivery in pending for source in delivery.sources]
        known = [flag for delivery in pending for flag in delivery.known]
        own_ids = [flag for delivery in pending for flag in delivery.own_ids]
        if any(known):
            new, old = ([index for index, flag in enumerate(known) if flag is wanted] for wanted in (False, True))
            rows = pa.concat_tables([take(rows, new), self.earlier.complete(take(rows, old))])
            sources, own_ids = [sources[index] for index in new + old], [own_ids[index] for index in new + old]
        rows = rows.append_column(OUTDATED, pa.array([False] * len(rows), pa.bool_()))
        rows = rows.append_column(OWN_ID, pa.array(own_ids, pa.bool_()))
        return rows.append_column(UNCORRECTED, pa.nulls(len(rows), pa.string())), sources, list(totals)

    def _open_parts(self) -> Iterator[Part]:
        """A part for each new row. Small parts are filled up first, so that frequent commits leave few files."""
        for part in list(self.shelf.parts):
            if part.size < PART_BYTES // 4:
                yield from [part] * (PART_ROWS - part.rows)
        while True:
            yield from [self.shelf.new_part(f"part-{uuid.uuid4().hex[:16]}.parquet")] * PART_ROWS

    def _remove_unseen(self, source: str, edits: dict[Part, _Edit]) -> None:
        for key, part in [*self._owners.pop(source, {}).items(), *self._doubles.pop(source, ())]:
            edits[part].removed.add(key)
            edits[part].lost[source] += 1
        for part in self.holders.get(source, ()):
            if part.sources[source].run != self._run:
                edits[part].lost[source] += 0

    def _apply(self, edits: dict[Part, _Edit], rows: pa.Table) -> None:
        for part, edit in edits.items():
            self.earlier.preserve(part)
            for source in {*edit.gained, *edit.lost}:
                self._account(part, source, edit)
            self.shelf.rewrite(part, edit.removed, take(rows, edit.written))

    def _account(self, part: Part, source: str, edit: _Edit) -> None:
        before = part.sources.pop(source, None)
        fresh, stale = (before.fresh, before.stale) if before else (0, 0)
        if before:
            self.holders[source].remove(part)
            if before.run != self._run:
                fresh, stale = 0, fresh + stale
        fresh, stale = fresh + edit.gained[source], stale - edit.lost[source]
        if fresh or stale or source in edit.gained:
            mixed = bool(before and stale and self._is_mixed(before, source))
            version, total = self._versions.get(source), self._totals.get(source)
            part.sources[source] = Holding(version, self._run, fresh, stale, total, mixed)
            self.holders[source].append(part)


def _holds_only_errors(delivery: Delivery) -> bool:
    return set(delivery.rows["status"].unique().to_pylist()) <= {"error"}
