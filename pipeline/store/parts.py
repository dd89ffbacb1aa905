"""One Parquet file of the output, with its own account of which versions of which sources it holds."""

import base64
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline import filesystem
from pipeline.errors import JobError
from pipeline.store.padding import pad, padded_schema
from pipeline.store.schema import FORMAT_KEY, FORMAT_VERSION

T = TypeVar("T")

# Facts about each row that are the store's own. They lie in the footer, and are read as if they were columns.
OUTDATED = "_outdated"  # from before a --redo that has yet to replace it; its results are never copied
OWN_ID = "_own_id"  # its id is the record's, and not made from the file's name
UNCORRECTED = "_uncorrected"  # the results that a correction has replaced, as JSON; null for any other row
MARKS = {OUTDATED: pa.bool_(), OWN_ID: pa.bool_(), UNCORRECTED: pa.string()}

_EXTRACTOR_KEY, _SOURCES_KEY = b"recipe_measures.extractor", b"recipe_measures.sources"
_UPKEEP_KEY, _MARKS_KEY = b"recipe_measures.upkeep", b"recipe_measures.marks"
_UNCORRECTED_KEY = b"recipe_measures.uncorrected"
_NAME = re.compile(r"part-[0-9a-f]{16}\.parquet")


class Holding(NamedTuple):
    """A part's share of one source."""

    version: str | None
    run: str  # the reading of the source that last touched this part
    fresh: int  # rows written by that reading
    stale: int  # rows from earlier ones, not yet replaced or removed
    total: int | None  # the source's rows in all parts together, once the reading has reached its end
    mixed: int = 0  # whether the stale rows were read with other options than `version` names
    errors: int = 0  # of all its rows, by their status
    no_directions: int = 0


Account = dict[str, Holding]  # of one part, by source


@dataclass(eq=False)
class Part:
    uri: str
    extractor: str
    schema: pa.Schema  # in today's format
    rows: int = 0
    size: int = 0
    redo: str | None = None  # the last --redo that wrote it
    stamp: str | None = None  # names the journal of its last change
    corrected: int = 0  # rows
    is_format_1: bool = False
    awaits_redo: bool = False  # all its rows are outdated, which its file does not say yet

    @property
    def name(self) -> str:
        return self.uri.rpartition("/")[2]

    def read(self, columns: Sequence[str] | None = None) -> pa.Table:
        """In today's format, whichever it was written in. `columns` may name MARKS."""
        wanted = list(columns or self.schema.names)
        table = self._open(lambda file: _read(file, wanted))
        if self.awaits_redo and OUTDATED in wanted:
            table = table.set_column(wanted.index(OUTDATED), OUTDATED, pa.array(np.ones(len(table), bool)))
        return table

    def read_marked(self) -> pa.Table:
        return self.read([*self.schema.names, *MARKS])

    def encode(self, marked: pa.Table, account: Account) -> bytes:
        table, sink = marked.drop_columns(list(MARKS)), io.BytesIO()
        table = table.replace_schema_metadata({FORMAT_KEY: FORMAT_VERSION})
        marks = {mark: np.packbits(marked[mark].to_numpy()).tobytes().hex() for mark in (OUTDATED, OWN_ID)}
        uncorrected = [(at, results) for at, results in enumerate(marked[UNCORRECTED].to_pylist()) if results]
        sources = {source: holding[:-2] for source, holding in account.items()}
        failures = {source: h[-2:] for source, h in account.items() if h.errors or h.no_directions}
        upkeep = {"name": self.name, "failures": failures, "corrected": len(uncorrected)}
        upkeep |= {"redo": self.redo, "stamp": self.stamp}
        notes = {_SOURCES_KEY: sources, _UPKEEP_KEY: upkeep, _MARKS_KEY: marks, _UNCORRECTED_KEY: uncorrected}
        with pq.ParquetWriter(sink, table.schema, compression="zstd", write_page_checksum=True) as writer:
            writer.write_table(table)
            # Beside the schema, not in it, so that all files have the same one.
            writer.add_key_value_metadata({_EXTRACTOR_KEY: self.extractor} | {k: _pack(v) for k, v in notes.items()})
        return sink.getvalue()

    def read_account(self) -> Account:
        """A job has them all in its Holdings."""
        return self._open(_account)

    def _open(self, use: Callable[[pq.ParquetFile], T]) -> T:
        try:
            return _opened(self.uri, use)
        except FileNotFoundError:
            raise JobError(f"{filesystem.shown(self.uri)} went while it was being read; try again.") from None


def with_failures(account: Account, table: pa.Table) -> Account:
    """Counted afresh in all of the part's rows."""
    failed = table.select(["source_uri", "status"]).filter(pc.field("status").isin(["error", "no_directions"]))
    counts = {source: [0, 0] for source, holding in account.items() if holding.errors or holding.no_directions}
    for uri, status in zip(*failed.to_pydict().values(), strict=True):
        counts.setdefault(source_of(uri, account), [0, 0])[status != "error"] += 1
    return _counted(account, counts)


def _counted(account: Account, failures: Mapping[str, list[int]]) -> Account:
    known = failures.keys() & account.keys()
    return account | {source: Holding._make((*account[source][:-2], *failures[source])) for source in known}


def source_of(source_uri: str, account: Account) -> str:
    """The file that a row came from, whose URI lacks an archive member's `!name`."""
    while source_uri not in account and "!" in source_uri:
        source_uri = source_uri.rpartition("!")[0]
    return source_uri


def list_parts(folder: str, to_read: bool = False) -> Iterator[tuple[Part, Account]]:
    """Names that start with . or _ are passed over, as Parquet readers do.

    A job may replace what it finds, so it takes only names that a job gives.
    """
    entries = [e for e in filesystem.walk(folder) if not e.uri.rpartition("/")[2].startswith((".", "_"))]
    for entry in entries:
        if not (entry.uri.endswith(".parquet") if to_read else _NAME.fullmatch(entry.uri.removeprefix(f"{folder}/"))):
            raise JobError(
                f"{filesystem.shown(entry.uri)} is not a file that recipe-measures put there, and readers would take "
                "it for part of the table; move it away, or choose another folder."
            )
    for entry in entries:
        with suppress(FileNotFoundError):  # a running job has just removed its last row
            yield describe(entry)


def describe(entry: filesystem.Entry) -> tuple[Part, Account]:
    return _opened(entry.uri, lambda file: (_describe(entry, file), _account(file)))


def _opened(uri: str, use: Callable[[pq.ParquetFile], T], tries: int = 2) -> T:
    """A job may replace an object between two of our reads. Where the store cannot tell, it looks damaged once."""
    try:
        with filesystem.open_stream(uri) as stream:
            return use(pq.ParquetFile(stream, page_checksum_verification=True))
    except (FileNotFoundError, PermissionError):
        raise
    except filesystem.ReplacedError:
        if tries > 1:
            return _opened(uri, use, tries - 1)
        raise
    except (OSError, KeyError, ValueError, zlib.error) as error:
        if tries > 1:
            return _opened(uri, use, tries - 1)
        raise JobError(
            f"{filesystem.shown(uri)} is damaged, or not a file of recipe-measures; "
            "move it away, and a rerun makes its rows again."
        ) from error


def _describe(entry: filesystem.Entry, file: pq.ParquetFile) -> Part:
    name, notes = filesystem.shown(entry.uri), file.metadata.metadata or {}
    version = notes[FORMAT_KEY].decode()
    if version not in ("1", FORMAT_VERSION):
        raise JobError(f"{name} is in format {version}, from a later release; upgrade to use it.")
    upkeep = _unpack(notes[_UPKEEP_KEY]) if _UPKEEP_KEY in notes else {}
    upkeep.pop("failures", None)
    if (original := upkeep.pop("name", None)) not in (None, entry.uri.rpartition("/")[2]):
        raise JobError(f"{name} is a copy of {original}, whose rows readers would find twice; move it away.")
    schema = padded_schema(file.schema_arrow) if version == "1" else file.schema_arrow
    extractor, rows = notes[_EXTRACTOR_KEY].decode(), file.metadata.num_rows
    return Part(entry.uri, extractor, schema, rows, entry.size, is_format_1=version == "1", **upkeep)


def _account(file: pq.ParquetFile) -> Account:
    notes = file.metadata.metadata
    account = {uri: Holding(*holding) for uri, holding in _unpack(notes[_SOURCES_KEY]).items()}
    if _UPKEEP_KEY not in notes:  # format 1
        return with_failures(account, file.read(["source_uri", "status"], use_threads=False))
    return _counted(account, _unpack(notes[_UPKEEP_KEY]).get("failures", {}))


def _read(file: pq.ParquetFile, wanted: list[str]) -> pa.Table:
    notes, stored = file.metadata.metadata or {}, file.schema_arrow
    columns = [name for name in wanted if name not in MARKS]
    # One column at least, which gives the number of rows.
    table = file.read([name for name in columns if name in stored.names] or ["record"], use_threads=False)
    if notes.get(FORMAT_KEY) == b"1":
        table = pad(table, pa.schema(map(padded_schema(stored).field, columns)))
    for mark, kind in MARKS.items():
        if mark in wanted:
            table = table.append_column(mark, pa.array(_mark(file, notes, mark), kind))
    return table.select(wanted).replace_schema_metadata()


def _mark(file: pq.ParquetFile, notes: Mapping[bytes, bytes], mark: str) -> Any:
    if mark == UNCORRECTED:
        results = dict(_unpack(notes[_UNCORRECTED_KEY])) if _UNCORRECTED_KEY in notes else {}
        return list(map(results.get, range(file.metadata.num_rows)))
    if _MARKS_KEY in notes:
        bits = np.frombuffer(bytes.fromhex(_unpack(notes[_MARKS_KEY])[mark]), np.uint8)
        return np.unpackbits(bits, count=file.metadata.num_rows).astype(bool)
    places = zip(*file.read(["source_uri", "record", "id"], use_threads=False).to_pydict().values(), strict=True)
    return [mark == OWN_ID and not _looks_made(*place) for place in places]


def _looks_made(source_uri: str, record: int | None, id: str) -> bool:
    """Format 1 did not note it. Its made ids are `NAME#record`, or the name of the file or of its folder."""
    names = re.split("[/!]", unquote(source_uri))[-2:]
    return id.endswith(f"#{record}") or (not record and any(f"{name}.".startswith(f"{id}.") for name in names))


def _pack(value: object) -> bytes:
    return base64.b64encode(zlib.compress(json.dumps(value).encode(), 1))


def _unpack(note: bytes) -> Any:
    return json.loads(zlib.decompress(base64.b64decode(note)))
