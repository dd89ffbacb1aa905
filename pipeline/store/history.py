"""The `run` column: a record that is read again as it was keeps the run that it had."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from pipeline.store.parts import OWN_ID
from pipeline.store.schema import DECLARED

_ABOUT = ("id", "url", *DECLARED, "kept")
COLUMNS = ("source_uri", "record", "fingerprint", "error", *_ABOUT, OWN_ID, "run")


class History:
    """A record is known by its place or, once it has moved within its file, by an id of its own."""

    def __init__(self, run: str) -> None:
        self._run = run
        self._runs: dict[int, str | None] = {}
        self._names: dict[str | None, str | None] = {}  # one copy of each

    def remember(self, rows: pa.Table, comparable: Sequence[bool]) -> None:
        """A row that was read with other options is not `comparable`: a new --keep changes no record."""
        for signs, in_full, run in zip(_signs(rows), comparable, rows["run"].to_pylist(), strict=True):
            self._runs.update(dict.fromkeys(signs[not in_full :: 2], self._names.setdefault(run, run)))

    def dated(self, rows: pa.Table) -> pa.Table:
        runs: list[str | None] = [self._run] * len(rows)
        if self._runs:
            runs = [next((self._runs[s] for s in signs if s in self._runs), self._run) for signs in _signs(rows)]
        return rows.set_column(rows.schema.get_field_index("run"), "run", pa.array(runs, pa.string()))


def _signs(rows: pa.Table) -> Iterator[list[int]]:
    """For each way to know a row, a hash of all that its record says, and one of its text alone."""
    about = zip(*(rows[name].to_pylist() for name in _ABOUT if name in rows.column_names), strict=True)
    columns = (rows[name].to_pylist() for name in ("source_uri", "record", "id", OWN_ID, "fingerprint", "error"))
    for rest, uri, record, id, own, fingerprint, error in zip(about, *columns, strict=True):
        text = fingerprint or error
        said = repr(rest)
        yield [hash((uri, known, text, more)) for known in [record, id][: 1 + own] for more in (said, None)]
