"""Files on this machine."""

import os
import stat as modes
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pipeline.filesystem.metadata import Entry, Listing
from pipeline.filesystem.ranges import ReadAt
from pipeline.filesystem.uris import local_uri, shown


def stat(uri: str) -> Entry | None:
    try:
        found = os.stat(shown(uri))
    except (FileNotFoundError, NotADirectoryError):
        return None
    return _entry(uri, found) if modes.S_ISREG(found.st_mode) else None


def walk(uri: str, hidden_folders: bool) -> Listing:
    listing = Listing()

    def visit(folder: str, parents: frozenset[str]) -> None:
        real = os.path.realpath(folder)
        if real in parents or not os.path.isdir(folder):
            return
        try:
            children = list(os.scandir(folder))
        except OSError:
            listing.unreadable.append(local_uri(folder))
            return
        for child in children:
            try:
                found = child.stat()
            except OSError:
                listing.unreadable.append(local_uri(child.path))
                continue
            if modes.S_ISREG(found.st_mode):
                listing.entries.append(_entry(local_uri(child.path), found))
            elif modes.S_ISDIR(found.st_mode) and child.name.startswith(".") and not hidden_folders:
                listing.passed_over.append(local_uri(child.path))
            elif modes.S_ISDIR(found.st_mode):
                visit(child.path, parents | {real})

    visit(shown(uri), frozenset())
    return listing


def open_ranges(uri: str) -> tuple[int, ReadAt]:
    import pyarrow

    file = pyarrow.OSFile(os.fsencode(shown(uri)))
    return file.size(), lambda start, count: file.read_at(count, start)


def write(uri: str, content: bytes, scratch: str, guard: Callable[[], None]) -> None:
    draft, target = Path(shown(scratch), f".draft-{uuid.uuid4().hex}"), Path(shown(uri))
    with naming(str(target)):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            guard()
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def remove_drafts(scratch: str) -> None:
    for draft in Path(shown(scratch)).glob(".draft-" + "[0-9a-f]" * 32):
        draft.unlink(missing_ok=True)


@contextmanager
def naming(path: str) -> Iterator[None]:
    """The error of a full disk names no file, and that of a draft names one that the user never chose."""
    try:
        yield
    except OSError as error:
        if not error.errno:
            raise
        raise OSError(error.errno, os.strerror(error.errno), path) from error


def _entry(uri: str, found: os.stat_result) -> Entry:
    return Entry(uri, found.st_size, found.st_mtime_ns, str(found.st_ctime_ns))
