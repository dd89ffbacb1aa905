"""Opens listed files, small ones in groups on threads and large ones as streams."""

import io
import marshal
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePosixPath
from typing import BinaryIO, Literal

from pipeline import filesystem
from pipeline.errors import StorageError
from pipeline.records import Note, ReadOptions, Record
from pipeline.sources import read_records
from pipeline.sources.formats.parquet import row_groups
from pipeline.sources.listing import NOT_FOUND, THREADS, Source, is_as_listed
from pipeline.sources.reader import read_row_groups

GROUP_FILES = 500
GROUP_BYTES = 4 << 20  # a file above this is alone in its group, and streamed
PIECE_BYTES = 8 << 20  # of a Parquet file, for one task
HELD_BACK = 10_000  # good records of a file that has rows, in case it turns out to be cut off
_CHANGED = "it changed while the job was running"
_GAP = re.compile(r"\d+ to \d+ cannot be read")  # an error that stands for several records
_REFUSALS = 20  # so many in a row are a fault of the credentials, and not of the files


@dataclass(frozen=True, slots=True)
class Notice:
    """What the user should hear about a file. One that is `spared` cannot be read, and keeps its earlier rows."""

    kind: Literal["skipped", "spared", "encoding"]
    source: str
    text: str
    errors: int = 0  # the records of a spared file that failed, and get no row


@dataclass(frozen=True, slots=True)
class Reading:
    """One record of a source, or its end."""

    source: str
    record: Record | None = None
    position: int = 0  # how many of its bytes have been read
    total: int | None = None  # of the source's records, where its end was reached
    unavailable: bool = False  # the file could not be opened, which says nothing about its content
    notices: tuple[Notice, ...] = ()
    piece: tuple[int, int] | None = None  # `total` counts only the records of this piece


class Group(list[Source]):
    """The files of one task. All groups wait in Ray's memory at once, so they are pickled small."""

    def __reduce__(self) -> tuple[Callable[[bytes], list[Source]], tuple[bytes]]:
        return _unpacked, (zlib.compress(marshal.dumps(list(zip(*self, strict=True))), 4),)


def _unpacked(columns: bytes) -> list[Source]:
    return list(map(Source, *marshal.loads(zlib.decompress(columns))))


def make_groups(sources: Iterable[Source]) -> Iterator[Group]:
    group = Group()
    size = 0
    for source in sources:
        if group and (len(group) == GROUP_FILES or size + source.size > GROUP_BYTES):
            yield group
            group, size = Group(), 0
        if source.size > PIECE_BYTES and source.uri.lower().endswith((".parquet", ".pq")) and not source.copy:
            pieces = -(-source.size // PIECE_BYTES)
            yield from (Group([source._replace(piece=(n, pieces))]) for n in range(pieces))
        else:
            group.append(source)
            size += source.size
    if group:
        yield group


def read_group(
    sources: Sequence[Source], options: ReadOptions, is_ours: Callable[[BinaryIO], bool] = lambda stream: False
) -> Iterator[Reading]:
    """A file that `is_ours` is skipped, unless it was named."""
    with ThreadPoolExecutor(THREADS) as threads:
        # Threads hide a store's latency; on a disk they only contend for the interpreter.
        opened = (
            map(_open, sources) if all(filesystem.is_local(s.uri) for s in sources) else threads.map(_open, sources)
        )
        refused = 0
        for source, stream in zip(sources, opened, strict=True):
            refused = (
                refused + (not source.failed_before) if isinstance(stream, str) and filesystem.REFUSED in stream else 0
            )
            if refused >= _REFUSALS:
                raise StorageError(f"File after file is refused, the last being {source.uri}; check the credentials.")
            if isinstance(stream, str):
                yield _unopened(source, stream)
                continue
            with stream:
                is_export = not source.named and is_ours(stream)
                can_be_split = bool(source.piece) and not is_export and _can_be_split(source, stream, options)
                if source.piece and not is_as_listed(source):  # or its pieces might be of two versions
                    yield _spared(source, _CHANGED)
                elif source.piece and can_be_split:
                    yield from _read_piece(source, source.piece, stream, options)
                elif _is_later_piece(source):
                    continue  # the first stands for the whole file
                elif is_export:
                    notice = Notice("skipped", source.uri, "an export of recipe-measures")
                    yield Reading(source.uri, None, source.size, total=0, notices=(notice,))
                else:
                    yield from _read(source, stream, options)


def _is_later_piece(source: Source) -> bool:
    return bool(source.piece and source.piece[0])


def _spared(source: Source, why: str, errors: int = 1) -> Reading:
    size = source.size // source.piece[1] if source.piece else source.size
    return Reading(source.uri, None, size, notices=(Notice("spared", source.uri, why, errors),))


def _unopened(source: Source, why: str) -> Reading:
    if source.good_before or _is_later_piece(source):
        return _spared(source, why)
    name = PurePosixPath(filesystem.shown(source.uri)).stem.encode(errors="replace").decode()
    return Reading(source.uri, Record(source.uri, None, name, error=why), source.size, 1, unavailable=True)


def _read(source: Source, stream: BinaryIO, options: ReadOptions) -> Iterator[Reading]:
    """A file that is empty, unreadable or cut off does not show that its recipes are gone."""
    held: list[Reading] = []
    notes: list[Note] = []
    good = errors = 0
    first_error = last_error = stop = None
    for record in read_records(stream, source.uri, options, source.named, notes.append):
        good, errors, last_error = good + (not record.error), errors + bool(record.error), record.error
        first_error = first_error or record.error
        if record.error and (record.record is None or _hides_records(record.error)):
            stop = record.error
            # The records after a gap would move up, onto the keys of those in it.
            if _GAP.search(stop) and source.good_before and errors > source.errors_before:
                yield _spared(source, stop, errors)
                return
        held.append(Reading(source.uri, record, stream.tell()))
        # The latest waits too: it may be the fault at the end of a file that is cut off.
        if not source.good_before or good > HELD_BACK:
            yield from held[:-1]
            del held[:-1]
    fault = stop if errors > source.errors_before else None  # such as a member of an archive that has broken since
    if not good:
        fault = first_error or "it holds no recipe"
    elif last_error and (last_error == stop or _ends_in_mid_line(stream, last_error)):
        fault = last_error
    if fault and good < source.good_before:
        yield _spared(source, fault, max(errors, 1))
    else:
        notices = tuple(Notice(note.kind, note.uri, note.detail) for note in notes)
        yield from held[:-1]
        yield Reading(source.uri, held[-1].record if held else None, source.size, good + errors, notices=notices)


def _hides_records(error: str) -> bool:
    return "read no further" in error or bool(_GAP.search(error))


def _can_be_split(source: Source, stream: BinaryIO, options: ReadOptions) -> bool:
    """Only a reading of the whole can tell that a file has one record, or no good one."""
    is_parquet = stream.read(4) == b"PAR1"
    stream.seek(0)
    first = list(islice(read_records(stream, source.uri, options), 64)) if is_parquet else []
    stream.seek(0)
    return len(first) > 1 and not all(record.error for record in first)


def _read_piece(source: Source, piece: tuple[int, int], stream: BinaryIO, options: ReadOptions) -> Iterator[Reading]:
    """A piece that does not reach its end leaves its file unfinished, and no earlier row is then removed."""

    def is_overwritten() -> bool:
        """On a disk, a file can change under an open stream."""
        return filesystem.is_local(source.uri) and not is_as_listed(source)

    groups, count = row_groups(stream, *piece), 0
    for count, record in enumerate(read_row_groups(stream, source.uri, options, groups), 1):
        if record.error and is_overwritten():
            break
        if record.error and source.good_before and _hides_records(record.error):
            yield _spared(source, record.error)
            return
        yield Reading(source.uri, record, source.size * count // groups.rows_in_file)
    yield _spared(source, _CHANGED) if is_overwritten() else Reading(source.uri, total=count, piece=piece)


def _ends_in_mid_line(stream: BinaryIO, error: str) -> bool:
    """Whether the last record is wrong because it was not written to its end."""
    stream.seek(max(stream.seek(0, io.SEEK_END) - 4, 0))
    return "not valid JSON" in error and not stream.read().rstrip(b"\0").endswith((b"\n", b"\r"))


def read_all(sources: Iterable[Source]) -> list[Record]:
    """The recipes of some files, in order and in memory."""
    readings = (reading for group in make_groups(sources) for reading in read_group(group, ReadOptions()))
    return [reading.record for reading in readings if reading.record]


def _open(source: Source) -> BinaryIO | str:
    """A stream, or why there is none."""
    if source.problem:
        return source.problem
    filesystem.trust(source.uri)  # it answered the listing
    try:
        uri = source.copy or source.uri
        if source.size <= GROUP_BYTES:
            return io.BytesIO(filesystem.read(uri))
        stream = filesystem.open_stream(uri)
        stream.peek(1)  # an object that is archived, or whose key is denied, says so only now
        return stream
    except filesystem.ReplacedError as error:
        return str(error)
    except filesystem.ReadError as error:
        return str(error.__cause__)
    except FileNotFoundError:
        return NOT_FOUND
    except OSError as error:
        return error.strerror or str(error)
