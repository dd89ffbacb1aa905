"""The `run` column: a record that is read again as it was keeps the run that it had."""

from collections.abc import Container, Iterator, Sequence

import pyarrow as pa

from pipeline.store.parts import OWN_ID
from pipeline.store.schema import DECLARED

_ABOUT = ("id", "url", *DECLARED, "kept")
COLUMNS = ("source_uri", "record", "fingerprint", "error", *_ABOUT, OWN_ID, "run")


class History:
    """A record is known by its place or, once it has moved within its file, by an id of its own."""

    def __init__(self, run: str) -> None:
        self._run = run
        self._runs: dict[str, dict[int, str | None]] = {}  # by source
        self._names: dict[str | None, str | None] = {}  # one copy of each

    def remember(self, rows: pa.Table, sources: Sequence[str], mixed: Container[str]) -> None:
        """The rows of a `mixed` source were read with other options, and a new --keep changes no record."""
        for signs, source, run in zip(_signs(rows), sources, rows["run"].to_pylist(), strict=True):
            known = dict.fromkeys(signs[source in mixed :: 2], self._names.setdefault(run, run))
            self._runs.setdefault(source, {}).update(known)

    def forget(self, source: str) -> None:
        self._runs.pop(source, None)

    def dated(self, rows: pa.Table, sources: Sequence[str]) -> pa.Table:
        runs: list[str | None] = [self._run] * len(rows)
        if not self._runs.keys().isdisjoint(sources):
            pairs = zip(_signs(rows), (self._runs.get(source, {}) for source in sources), strict=True)
            runs = [next((known[s] for s in signs if s in known), self._run) for signs, known in pairs]
        return rows.set_column(rows.schema.get_field_index("run"), "run", pa.array(runs, pa.string()))


def _signs(rows: pa.Table) -> Iterator[list[int]]:
    """For each way to know a row, a hash of all that its record says, and one of its text alone."""
    about = zip(*(rows[name].to_pylist() for name in _ABOUT if name in rows.column_names), strict=True)
    columns = (rows[name].to_pylist() for name in ("source_uri", "record", "id", OWN_ID, "fingerprint", "error"))
    for rest, uri, record, id, own, fingerprint, error in zip(about, *columns, strict=True):
        text = fingerprint or error
        said = repr(rest)
        yield [hash((uri, known, text, more)) for known in [record, id][: 1 + own] for more in (said, None)]
