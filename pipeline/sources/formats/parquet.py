"""Parquet, a few rows at a time, and only the columns that are needed."""

from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from pipeline.records import ReadOptions
from pipeline.sources import limits
from pipeline.sources.entries import Entry, Unreadable
from pipeline.sources.fields import layout_of, missing_field
from pipeline.sources.recipes import entry_of

_BATCH_ROWS = 64


class RowGroups(NamedTuple):
    indexes: range
    first_row: int
    rows_in_file: int


def row_groups(stream: BinaryIO, piece: int, pieces: int) -> RowGroups:
    """A piece's share of a sound file. The footer alone decides it, so all tasks agree."""
    import pyarrow.parquet as pq

    footer = pq.read_metadata(stream)
    rows = [footer.row_group(index).num_rows for index in range(footer.num_row_groups)]
    start, end = (len(rows) * n // pieces for n in (piece, piece + 1))
    return RowGroups(range(start, end), sum(rows[:start]), sum(rows))


def read_parquet(stream: BinaryIO, options: ReadOptions, only: RowGroups | None = None) -> Iterator[Entry]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    damage = (pa.ArrowException, OSError, ValueError)
    try:
        file = pq.ParquetFile(stream, buffer_size=limits.MIB, pre_buffer=False)
    except damage as error:
        raise Unreadable(f"not a readable Parquet file ({_cause(error)})") from None
    names = file.schema_arrow.names
    layout = layout_of(names, options)
    if not layout.has_content:
        raise Unreadable(missing_field(names, options, "column"))
    unused = () if options.wants_text else set(layout.ingredients) - {name for _, name in layout.kept}
    columns = [name for name in layout.columns if name not in unused]
    layout = layout_of(columns, options)
    row = only.first_row if only else 0
    for index in only.indexes if only else range(file.num_row_groups):
        group = file.metadata.row_group(index)
        end = row + group.num_rows
        try:
            # Not the sizes of single columns: pyarrow aborts the process when it is asked about a damaged one.
            if group.total_byte_size > limits.RECORD_SIZE * max(group.num_rows, 1):
                raise ValueError(limits.record_too_large())
            for batch in file.iter_batches(_BATCH_ROWS, row_groups=[index], columns=columns, use_threads=False):
                for fields in batch.to_pylist():
                    decoded = {name: _decoded(value) for name, value in fields.items()}
                    yield entry_of(decoded, layout, options).at(f"row {row}")
                    row += 1
        except damage as error:
            yield Entry(error=f"rows {row} to {end - 1} cannot be read ({_cause(error)})")
        row = end


def _decoded(value: object) -> object:
    """Older writers store text as bytes."""
    if isinstance(value, list):
        return [_decoded(item) for item in value]
    return value.decode(errors="replace") if isinstance(value, bytes) else value


def _cause(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0]
