"""One Parquet file of the output, with its own account of which versions of which sources it holds."""

import base64
import io
import json
import zlib
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline import filesystem
from pipeline.errors import JobError
from pipeline.store.schema import FORMAT_KEY, FORMAT_VERSION

_EXTRACTOR_KEY, _SOURCES_KEY = b"recipe_measures.extractor", b"recipe_measures.sources"


class Holding(NamedTuple):
    """A part's share of one source."""

    version: str | None
    run: str  # the reading of the source that last touched this part
    fresh: int  # rows written by that reading
    stale: int  # rows from earlier ones, not yet replaced or removed
    total: int | None  # the source's rows in all parts together, once the reading has reached its end


@dataclass(eq=False)
class Part:
    uri: str
    extractor: str
    rows: int = 0
    size: int = 0
    sources: dict[str, Holding] = field(default_factory=dict)

    def read(self, columns: list[str] | None = None) -> pa.Table:
        with filesystem.open_stream(self.uri) as stream:
            return pq.ParquetFile(stream).read(columns, use_threads=False).replace_schema_metadata()

    def encode(self, table: pa.Table) -> bytes:
        sink = io.BytesIO()
        sources = base64.b64encode(zlib.compress(json.dumps(self.sources).encode()))
        with pq.ParquetWriter(sink, table.schema, compression="zstd") as writer:
            writer.write_table(table)
            # Beside the schema, not in it, so that all files have the same one.
            writer.add_key_value_metadata({_EXTRACTOR_KEY: self.extractor, _SOURCES_KEY: sources})
        return sink.getvalue()

    def source_of(self, source_uri: str) -> str:
        """The file that a row came from, whose URI lacks an archive member's `!name`."""
        while source_uri not in self.sources and "!" in source_uri:
            source_uri = source_uri.rpartition("!")[0]
        return source_uri


def list_parts(folder: str) -> list[Part]:
    """Names that start with . or _ are passed over, as Parquet readers do."""
    entries = [e for e in filesystem.walk(folder).entries if not e.uri.rpartition("/")[2].startswith((".", "_"))]
    return [_describe(entry) for entry in entries]


def _describe(entry: filesystem.Entry) -> Part:
    name = filesystem.shown(entry.uri)
    try:
        with filesystem.open_stream(entry.uri) as stream:
            footer = pq.read_metadata(stream)
    except pa.ArrowInvalid:
        footer = None
    notes = (footer and footer.metadata) or {}
    if notes.get(FORMAT_KEY, FORMAT_VERSION.encode()) != FORMAT_VERSION.encode():
        raise JobError(f"{name} is in format {notes[FORMAT_KEY].decode()}, from a later release; upgrade to use it.")
    if footer is None or _SOURCES_KEY not in notes:
        raise JobError(f"{name} is not a whole file of recipe-measures; move it away, or choose another folder.")
    sources = json.loads(zlib.decompress(base64.b64decode(notes[_SOURCES_KEY])))
    holdings = {uri: Holding(*holding) for uri, holding in sources.items()}
    return Part(entry.uri, notes[_EXTRACTOR_KEY].decode(), footer.num_rows, entry.size, holdings)
