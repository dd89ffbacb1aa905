"""Which parts hold which sources: the parts' footers, gathered so that they can be asked by source."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from pipeline.scratch import Scratch
from pipeline.store.parts import Account, Holding, Part

_FIELDS = ", ".join(Holding._fields)
_ROW = f"(?, ?{', ?' * len(Holding._fields)})"
_AT_ONCE, _ROWS_AT_ONCE = 500, 90  # an older SQLite takes 999 values in a statement


class Tally(NamedTuple):
    rows: int
    errors: int
    no_directions: int

    @property
    def failed(self) -> int:
        return self.errors + self.no_directions


class Held(dict[Part, Holding]):
    """All the parts' shares of one source."""

    @property
    def is_whole(self) -> bool:
        """Whether one reading put all of the source's rows in, and took all older ones out."""
        shares = self.values()
        is_one_reading = len({h.run for h in shares}) == 1 and not any(h.stale for h in shares)
        return is_one_reading and sum(h.fresh for h in shares) in {h.total for h in shares}

    def is_current(self, version: str | None) -> bool:
        return bool(version) and self.is_whole and all(h.version == version for h in self.values())

    @property
    def has_failed(self) -> bool:
        """Whether it is held with no version, as a file that could not be opened is."""
        return any(holding.version is None for holding in self.values())

    @property
    def tally(self) -> Tally:
        rows = errors = no_directions = 0
        for share in self.values():
            rows += share.fresh + share.stale
            errors, no_directions = errors + share.errors, no_directions + share.no_directions
        return Tally(rows, errors, no_directions)


class Holdings:
    def __init__(self) -> None:
        self._table = Scratch(
            f"CREATE TABLE shares (source TEXT, part INTEGER, {_FIELDS}, PRIMARY KEY (source, part)) WITHOUT ROWID;"
            "CREATE INDEX by_part ON shares (part)"
        )
        self._parts: list[Part] = []
        self._numbers: dict[Part, int] = {}

    def of(self, source: str) -> Held:
        return self.of_each([source])[source]

    def of_each(self, sources: Iterable[str]) -> dict[str, Held]:
        """Much quicker than asking for one at a time."""
        found = {source: Held() for source in sources}
        for source, number, *share in self._select("*", found):
            found[source][self._parts[number]] = Holding(*share)
        return found

    def tally(self, sources: Iterable[str]) -> Tally:
        sums = self._select("total(fresh + stale), total(errors), total(no_directions)", sources)
        return Tally(*(int(sum(column)) for column in zip((0, 0, 0), *sums, strict=True)))

    def sources(self) -> Iterator[str]:
        pages = self._table.pages("SELECT DISTINCT source FROM shares WHERE source > ? ORDER BY source")
        return (source for page in pages for (source,) in page)

    def parts_with(self, sources: Iterable[str]) -> list[Part]:
        return [self._parts[number] for (number,) in sorted(set(self._select("part", sources)))]

    def account(self, part: Part) -> Account:
        rows = self._table.ask(f"SELECT source, {_FIELDS} FROM shares WHERE part = ?", self._numbers.get(part))
        return {row[0]: Holding._make(row[1:]) for row in rows}

    def note(self, part: Part, account: Account) -> None:
        if part not in self._numbers:
            self._numbers[part] = len(self._parts)
            self._parts.append(part)
        number, before = self._numbers[part], self.account(part)
        gone = ((source, number) for source in before if source not in account)
        self._table.each("DELETE FROM shares WHERE source = ? AND part = ?", gone)
        new = sorted((source, number, *share) for source, share in account.items() if share != before.get(source))
        # Python lets go of its interpreter for each statement, and must then wait for Ray's threads to give it back.
        for some in (new[at : at + _ROWS_AT_ONCE] for at in range(0, len(new), _ROWS_AT_ONCE)):
            self._table.ask(f"REPLACE INTO shares VALUES {', '.join([_ROW] * len(some))}", *chain.from_iterable(some))

    def _select(self, columns: str, sources: Iterable[str]) -> Iterator[tuple]:
        sources = iter(sources)
        while some := list(islice(sources, _AT_ONCE)):
            marks = ",".join("?" * len(some))
            yield from self._table.ask(f"SELECT {columns} FROM shares WHERE source IN ({marks})", *some)
