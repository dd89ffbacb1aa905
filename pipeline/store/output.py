"""Commits rows so that at every instant the files are whole and their keys unique.

A key stays in one part for life, and a part is replaced in one write. So no order of writes, and no kill between
two of them, can lose a key or repeat one. That holds for --redo too, which only marks the earlier rows as outdated.
Whether a source is finished is read off the parts themselves: see `Held.is_current`.
"""

import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

import pyarrow as pa

from pipeline.store import history
from pipeline.store.changes import take
from pipeline.store.holdings import Held
from pipeline.store.parts import OUTDATED, OWN_ID, UNCORRECTED, Holding, Part, source_of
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
    versions: dict[str, str | None] = field(default_factory=dict)  # of all its sources; None: it could not be opened
    # Of a source that is read in pieces: the rows of each piece that has ended, by (source, piece, pieces).
    pieces: dict[tuple[str, int, int], int] = field(default_factory=dict)

    def only(self, indexes: list[int]) -> "Delivery":
        def picked(values: list) -> list:
            return [values[at] for at in indexes]

        return Delivery(take(self.rows, indexes), picked(self.sources), picked(self.known), picked(self.own_ids))


@dataclass(slots=True)
class _Intake:
    """A source whose rows are coming in. It is forgotten once the last is committed."""

    version: str | None
    before: Collection[Part]  # those that held it when the run began
    total: int | None = None
    committed: int = 0
    seen: dict[str, bytearray] | None = None  # by source_uri, a flag for each record; None where it has only one

    def is_first(self, key: Key) -> bool:
        if self.seen is None:
            return True
        seen, at = self.seen.setdefault(key[0], bytearray()), 0 if key[1] is None else key[1] + 1
        if at >= len(seen):
            seen.extend(bytes(at + 1 - len(seen)))
        was_seen, seen[at] = seen[at], True
        return not was_seen

    def is_mixed(self, holding: Holding) -> bool:
        """Whether some of these rows were read with other options than this run's."""
        then, now = ((version or "").rpartition("/")[2] for version in (holding.version, self.version))
        return then != now or bool(holding.mixed and holding.stale)


@dataclass
class _Edit:
    """What one commit does to one part."""

    written: list[int] = field(default_factory=list)  # indexes among the rows being committed
    removed: set[Key] = field(default_factory=set)  # replaced, or gone
    gained: dict[str, int] = field(default_factory=lambda: defaultdict(int))  # by source
    lost: Counter[str] = field(default_factory=Counter)


class Output:
    """A version of a source is `STATE/OPTIONS`: that of the file, and the options that it was read with."""

    def __init__(self, shelf: Shelf, correct: Callable[[pa.Table], pa.Table] | None = None) -> None:
        """Each row goes through `correct` before it is written."""
        self.shelf, self.holdings, self._correct = shelf, shelf.holdings, correct
        self.earlier = EarlierRows([])
        self._run = shelf.run
        self._history = history.History(shelf.run)
        self._intakes: dict[str, _Intake] = {}
        self._pieces: dict[str, dict[int, int]] = defaultdict(dict)  # by source: the rows of those that have ended
        self._owners: dict[str, dict[Key, Part]] = {}  # by source: earlier keys not yet seen again
        # A part that a frozen job wrote after its lease had lapsed repeats keys.
        self._doubles: dict[str, list[tuple[Key, Part]]] = defaultdict(list)
        self._pending: list[Delivery] = []
        self._touched: dict[str, _Intake] = {}  # by what is pending
        self._pending_rows = self._pending_bytes = self._new_rows = 0

    def expect(self) -> None:
        """Get ready for rows."""
        self.earlier = EarlierRows(self.shelf.parts)

    def add(self, delivery: Delivery) -> None:
        """A file that is read a second time after a fault, and has changed meanwhile, may repeat keys."""
        intakes, totals = self._open(delivery), delivery.totals | self._ended_in_pieces(delivery)
        for source, intake in intakes.items():
            intake.total = totals.get(source, intake.total)
            intake.version = delivery.versions[source] and intake.version
        keys = enumerate(zip(delivery.sources, keys_of(delivery.rows), strict=True))
        new = [at for at, (source, key) in keys if source in intakes and intakes[source].is_first(key)]
        self._pending.append(delivery := delivery if len(new) == len(delivery.rows) else delivery.only(new))
        self._touched |= intakes
        self._pending_rows += len(new)
        self._pending_bytes += delivery.rows.get_total_buffer_size()
        self._new_rows += sum(not intakes[source].before for source in delivery.sources)

    @property
    def has_pending(self) -> bool:
        return bool(self._pending)

    @property
    def is_full(self) -> bool:
        """New rows are due once they fill the parts that have room, so that few of them are written twice."""
        room = sum(PART_ROWS - part.rows for part in self._with_room()) or PART_ROWS
        pending = max(self._pending_rows, len(self._touched))
        return self._new_rows >= room or pending >= PART_ROWS or self._pending_bytes >= PART_BYTES

    def commit(self) -> None:
        # A --redo begins with its first good row, so a job that cannot start leaves no trace.
        if not self._pending or (self.shelf.would_begin_redo and all(map(_holds_only_errors, self._pending))):
            return
        touched, self._touched = self._touched, {}
        rows, sources = self._take_pending()
        self._look_back({s: intake for s, intake in touched.items() if intake.before and s not in self._owners})
        edits: dict[Part, _Edit] = defaultdict(_Edit)
        room = self._open_parts()
        for index, (source, key) in enumerate(zip(sources, keys_of(rows), strict=True)):
            touched[source].committed += 1
            owner = self._owners[source].pop(key, None) if source in self._owners else None
            edit = edits[owner or next(room)]
            edit.written.append(index)
            edit.gained[source] += 1
            if owner:
                edit.removed.add(key)
                edit.lost[source] += 1
        ended = [source for source, intake in touched.items() if intake.committed == intake.total]
        for source, held in self.holdings.of_each(source for source in ended if touched[source].before).items():
            self._remove_unseen(source, held, edits)
        for source in ended:
            if not touched[source].total:
                edits[next(room)].gained[source] = 0  # remembers that the file holds no recipe
        rows = self._history.dated(rows, sources)
        rows = self._correct(rows) if self._correct else rows
        for part, edit in edits.items():
            self._apply(part, edit, rows)
        for source in ended:
            del self._intakes[source]
            self._history.forget(source)

    def remove(self, sources: Collection[str]) -> None:
        """Delete the rows of files that are gone."""
        for part in self.holdings.parts_with(sources):
            account, keys = self.holdings.account(part), keys_of(part.read(["source_uri", "record"]))
            gone = {source for source in account if source in sources}
            leaving = {key for key in keys if source_of(key[0], account) in gone}
            staying = {source: holding for source, holding in account.items() if source not in gone}
            self.shelf.rewrite(part, leaving, self.shelf.no_rows(), staying)

    def distrust(self, sources: Collection[str]) -> None:
        """Have these files read again by the next run. Their rows stay."""
        for part in self.holdings.parts_with(sources):
            account = self.holdings.account(part)
            account |= {source: h._replace(total=None) for source, h in account.items() if source in sources}
            self.shelf.rewrite(part, (), self.shelf.no_rows(), account)

    def _open(self, delivery: Delivery) -> dict[str, _Intake]:
        """Its sources, without those that have come in whole already."""
        intakes = {s: self._intakes[s] for s in delivery.versions if s in self._intakes}
        for source, held in self.holdings.of_each(s for s in delivery.versions if s not in intakes).items():
            if not held or all(holding.run != self._run for holding in held.values()):
                seen: dict[str, bytearray] | None = None if delivery.totals.get(source) == 1 else {}
                intakes[source] = _Intake(delivery.versions[source], tuple(held), seen=seen)
        intakes = {s: intake for s, intake in intakes.items() if intake.seen is not None or s not in self._intakes}
        self._intakes |= intakes
        return intakes

    def _ended_in_pieces(self, delivery: Delivery) -> dict[str, int]:
        for (source, piece, _), rows in delivery.pieces.items():
            self._pieces[source][piece] = rows
        return {s: sum(self._pieces[s].values()) for s, _, pieces in delivery.pieces if len(self._pieces[s]) == pieces}

    def _look_back(self, intakes: dict[str, _Intake]) -> None:
        """At the rows that these sources have, before the first of them is replaced."""
        self._owners |= {source: {} for source in intakes}
        for part in dict.fromkeys(part for intake in intakes.values() for part in intake.before):
            rows = part.read([name for name in history.COLUMNS if name in (*part.schema.names, OWN_ID)])
            account = self.holdings.account(part)
            origins = [source_of(uri, account) for uri in rows["source_uri"].to_pylist()]
            wanted = [index for index, source in enumerate(origins) if source in intakes]
            rows, origins = take(rows, wanted), [origins[index] for index in wanted]
            for key, source in zip(keys_of(rows), origins, strict=True):
                if self._owners[source].setdefault(key, part) is not part:
                    self._doubles[source].append((key, part))
            self._history.remember(rows, origins, {s for s in set(origins) if intakes[s].is_mixed(account[s])})

    def _take_pending(self) -> tuple[pa.Table, list[str]]:
        pending, self._pending = self._pending, []
        self._pending_rows = self._pending_bytes = self._new_rows = 0
        rows = pa.concat_tables(delivery.rows for delivery in pending)
        sources = [source for delivery in pending for source in delivery.sources]
        known = [flag for delivery in pending for flag in delivery.known]
        own_ids = [flag for delivery in pending for flag in delivery.own_ids]
        if any(known):
            new, old = ([index for index, flag in enumerate(known) if flag is wanted] for wanted in (False, True))
            rows = pa.concat_tables([take(rows, new), self.earlier.complete(take(rows, old))])
            sources, own_ids = [sources[index] for index in new + old], [own_ids[index] for index in new + old]
        rows = rows.append_column(OUTDATED, pa.repeat(False, len(rows)))
        rows = rows.append_column(OWN_ID, pa.array(own_ids, pa.bool_()))
        return rows.append_column(UNCORRECTED, pa.nulls(len(rows), pa.string())), sources

    def _with_room(self) -> list[Part]:
        return [part for part in self.shelf.parts if part.rows < PART_ROWS and part.size < PART_BYTES // 4]

    def _open_parts(self) -> Iterator[Part]:
        """A part for each new row. Small parts are filled up first, so that frequent commits leave few files."""
        for part in self._with_room():
            yield from [part] * (PART_ROWS - part.rows)
        while True:
            yield from [self.shelf.new_part(f"part-{uuid.uuid4().hex[:16]}.parquet")] * PART_ROWS

    def _remove_unseen(self, source: str, held: Held, edits: dict[Part, _Edit]) -> None:
        for key, part in [*self._owners.pop(source).items(), *self._doubles.pop(source, ())]:
            edits[part].removed.add(key)
            edits[part].lost[source] += 1
        for part, holding in held.items():
            if holding.run != self._run:
                edits[part].lost[source] += 0

    def _apply(self, part: Part, edit: _Edit, rows: pa.Table) -> None:
        self.earlier.preserve(part)
        account = self.holdings.account(part)
        for source in edit.gained | edit.lost:
            intake, before = self._intakes[source], account.pop(source, None)
            fresh, stale = (before.fresh, before.stale) if before else (0, 0)
            if before and before.run != self._run:
                fresh, stale = 0, fresh + stale
            fresh, stale = fresh + edit.gained.get(source, 0), stale - edit.lost.get(source, 0)
            if fresh or stale or source in edit.gained:
                mixed = int(bool(before and stale and intake.is_mixed(before)))
                account[source] = Holding(intake.version, self._run, fresh, stale, intake.total, mixed)
        self.shelf.rewrite(part, edit.removed, take(rows, edit.written), account)


def _holds_only_errors(delivery: Delivery) -> bool:
    return set(delivery.rows["status"].unique().to_pylist()) <= {"error"}
