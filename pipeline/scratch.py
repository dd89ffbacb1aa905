"""What a run knows of each of its files, kept in SQLite so that memory does not grow with their number.

A database with no name lies in a small cache until it outgrows that, and then in a temporary file that has no name
either. So a small job touches no disk, and a killed one leaves nothing.
"""

import marshal
import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator, MutableMapping, Sequence, ValuesView
from typing import Any, TypeVar

from pipeline.errors import StorageError

V = TypeVar("V")

PAGE = 1000


class Scratch:
    def __init__(self, schema: str) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.executescript(f"PRAGMA journal_mode = OFF; {schema}")
        self._lock = threading.Lock()  # a flow reads the list of files on a thread of its own
        weakref.finalize(self, self._db.close)

    def ask(self, sql: str, *values: object) -> list[Any]:
        try:
            with self._lock:
                return self._db.execute(sql, values).fetchall()
        except sqlite3.OperationalError as error:
            raise _no_room(error) from error

    def each(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        try:
            with self._lock:
                self._db.executemany(sql, rows)
        except sqlite3.OperationalError as error:
            raise _no_room(error) from error

    def pages(self, sql: str) -> Iterator[list[Any]]:
        """`sql` gives the rows whose first column is above `?`, in its order. The table may change meanwhile."""
        last = ""
        while page := self.ask(f"{sql} LIMIT {PAGE}", last):
            yield page
            last = page[-1][0]


class DiskDict(MutableMapping[str, V]):
    """Plain values by URI, in the order of the URIs."""

    def __init__(self, items: Iterable[tuple[str, V]] = ()) -> None:
        self._table = Scratch("CREATE TABLE items (key TEXT PRIMARY KEY, value BLOB) WITHOUT ROWID")
        self._table.each("REPLACE INTO items VALUES (?, ?)", ((key, self._dump(value)) for key, value in items))

    def __getitem__(self, key: str) -> V:
        for (value,) in self._table.ask("SELECT value FROM items WHERE key = ?", key):
            return self._load(key, value)
        raise KeyError(key)

    def __setitem__(self, key: str, value: V) -> None:
        self._table.ask("REPLACE INTO items VALUES (?, ?)", key, self._dump(value))

    def __delitem__(self, key: str) -> None:
        self._table.ask("DELETE FROM items WHERE key = ?", key)

    def __iter__(self) -> Iterator[str]:
        return (key for key, _ in self._rows())

    def __len__(self) -> int:
        return self._table.ask("SELECT count(*) FROM items")[0][0]

    def values(self) -> ValuesView[V]:
        return _Values(self)

    def _rows(self) -> Iterator[tuple[str, bytes]]:
        return (row for page in self._table.pages("SELECT * FROM items WHERE key > ? ORDER BY key") for row in page)

    def _dump(self, value: Any) -> bytes:
        return marshal.dumps(value)

    def _load(self, key: str, value: bytes) -> V:
        return marshal.loads(value)


class _Values(ValuesView[V]):
    """The inherited one would look each key up again."""

    _mapping: DiskDict[V]

    def __iter__(self) -> Iterator[V]:
        return (self._mapping._load(*row) for row in self._mapping._rows())


def _no_room(error: Exception) -> StorageError:
    return StorageError(f"Cannot keep the list of files in a temporary file ({error}); set TMPDIR to a larger disk.")
