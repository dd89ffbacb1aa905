"""Files on this machine."""

import os
import stat as modes
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote_from_bytes, unquote_to_bytes

from pipeline.filesystem.metadata import Entry, Gap
from pipeline.filesystem.ranges import ReadAt
from pipeline.filesystem.uris import local_uri, shown


def stat(uri: str) -> Entry | None:
    try:
        found = os.stat(shown(uri))
    except (FileNotFoundError, NotADirectoryError):
        return None
    return _entry(uri, found) if modes.S_ISREG(found.st_mode) else None


def scan(uri: str, hidden_folders: bool) -> Iterator[Entry | Gap]:
    def visit(folder: str, parents: frozenset[str]) -> Iterator[Entry | Gap]:
        real = os.path.realpath(folder)
        if real in parents or not os.path.isdir(folder):
            return
        try:
            with os.scandir(folder) as children:
                names = sorted(map(_sorts_as, children))
        except OSError:
            yield Gap(local_uri(folder), is_hidden=False)
            return
        for name in names:
            path = os.path.join(folder, os.fsdecode(unquote_to_bytes(name.removesuffix("/"))))
            try:
                found = os.stat(path)
            except OSError:
                yield Gap(local_uri(path), is_hidden=False)
                continue
            if modes.S_ISREG(found.st_mode):
                yield _entry(local_uri(path), found)
            elif modes.S_ISDIR(found.st_mode) and name.startswith(".") and not hidden_folders:
                yield Gap(local_uri(path), is_hidden=True)
            elif modes.S_ISDIR(found.st_mode):
                yield from visit(path, parents | {real})

    return visit(shown(uri), frozenset())


def _sorts_as(child: os.DirEntry[str]) -> str:
    """Its part of a URI."""
    name = quote_from_bytes(os.fsencode(child.name))
    with suppress(OSError):
        return name + "/" * child.is_dir()
    return name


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
