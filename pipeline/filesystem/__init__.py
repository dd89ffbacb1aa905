"""Files by URI, on a disk or in a bucket."""

import io
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from pipeline.filesystem import buckets, disk
from pipeline.filesystem.disk import naming
from pipeline.filesystem.faults import REFUSED, ReadError, ReplacedError, trust
from pipeline.filesystem.metadata import Entry, Gap
from pipeline.filesystem.ranges import RangeReader
from pipeline.filesystem.uris import absolute, is_local, shown

__all__ = [
    "REFUSED",
    "Entry",
    "Gap",
    "ReadError",
    "ReplacedError",
    "absolute",
    "is_local",
    "naming",
    "shown",
    "trust",
]


def stat(uri: str) -> Entry | None:
    """None where no file has that name, as for a folder."""
    return disk.stat(uri) if is_local(uri) else buckets.stat(uri)


def scan(uri: str, hidden_folders: bool = True, starting: str = "") -> Iterator[Entry | Gap]:
    """Every file under a folder or prefix, which need not exist. A bucket lists only the names `starting` so."""
    return disk.scan(uri, hidden_folders) if is_local(uri) else buckets.scan(uri, hidden_folders, starting)


def walk(uri: str) -> list[Entry]:
    """All at once and in order, for a folder of few files."""
    return sorted((found for found in scan(uri) if isinstance(found, Entry)), key=lambda entry: entry.uri)


def read(uri: str) -> bytes:
    """One version of the file, even while it is being replaced."""
    if not is_local(uri):
        return buckets.read(uri)
    with open(shown(uri), "rb") as file:
        return file.read()


def open_stream(uri: str) -> io.BufferedReader:
    """Once it is open, a fault is a ReadError, which no reader takes for bad content."""
    size, read_at = (disk.open_ranges if is_local(uri) else buckets.open_ranges)(uri)
    return io.BufferedReader(RangeReader(uri, size, read_at), 4 << 20)


def write(uri: str, content: bytes, scratch: str, guard: Callable[[], None] = lambda: None) -> None:
    """The file appears whole or not at all. On a disk it is first written in the folder `scratch`.

    `guard` may forbid it by raising. It is asked before each try, since an outage can outlast the right to write.
    """
    if is_local(uri):
        disk.write(uri, content, scratch, guard)
    else:
        buckets.write(uri, content, guard)


def move(uri: str, target: str, guard: Callable[[], None]) -> None:
    """The target is replaced in one step."""
    if is_local(uri):
        guard()
        os.makedirs(os.path.dirname(shown(target)), exist_ok=True)
        os.replace(shown(uri), shown(target))
    else:
        write(target, read(uri), "", guard)
        delete(uri)


def delete(uri: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(shown(uri)) if is_local(uri) else buckets.delete(uri)


def remove_drafts(scratch: str) -> None:
    """Those that a killed writer left."""
    if is_local(scratch):
        disk.remove_drafts(scratch)


def remove_empty_folder(uri: str) -> None:
    if is_local(uri):
        with suppress(OSError):
            os.rmdir(shown(uri))


def download(prefix: str, folder: Path) -> None:
    for entry in walk(prefix):
        target = folder / entry.uri.removeprefix(prefix + "/")
        if target.resolve().is_relative_to(folder.resolve()):
            target.parent.mkdir(parents=True, exist_ok=True)
            with open_stream(entry.uri) as source, target.open("wb") as file:
                shutil.copyfileobj(source, file)
