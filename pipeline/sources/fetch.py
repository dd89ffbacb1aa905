"""Opens listed files, small ones in groups on threads and large ones as streams."""

import io
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import BinaryIO

from pipeline import filesystem
from pipeline.errors import StorageError
from pipeline.records import ReadOptions, Record
from pipeline.sources import read_records
from pipeline.sources.listing import THREADS, Source

GROUP_FILES = 500
GROUP_BYTES = 4 << 20  # a file above this is alone in its group, and streamed
_REFUSALS = 20  # so many in a row are a fault of the credentials, and not of the files


@dataclass(frozen=True, slots=True)
class Reading:
    """One record of a source. A source with none gives a single Reading without a record."""

    source: str
    record: Record | None
    total: int | None = None  # of the source's records; known with its last one
    unavailable: bool = False  # the file could not be opened, which says nothing about its content


def make_groups(sources: Iterable[Source]) -> Iterator[list[Source]]:
    group: list[Source] = []
    size = 0
    for source in sources:
        if group and (len(group) == GROUP_FILES or size + source.size > GROUP_BYTES):
            yield group
            group, size = [], 0
        group.append(source)
        size += source.size
    if group:
        yield group


def read_group(sources: Sequence[Source], options: ReadOptions) -> Iterator[Reading]:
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
                name = PurePosixPath(filesystem.shown(source.uri)).stem.encode(errors="replace").decode()
                yield Reading(source.uri, Record(source.uri, None, name, error=stream), 1, unavailable=True)
                continue
            with stream:
                last, total = None, 0
                for record in read_records(stream, source.uri, options, source.named):
                    if last:
                        yield Reading(source.uri, last)
                    last, total = record, total + 1
                yield Reading(source.uri, last, total)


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
        return (
            filesystem.open_stream(source.uri) if source.size > GROUP_BYTES else io.BytesIO(filesystem.read(source.uri))
        )
    except FileNotFoundError:
        return "the file was not found"
    except OSError as error:
        return error.strerror or str(error)
