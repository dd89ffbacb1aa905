"""Objects in S3 or Google Cloud Storage. Nothing is asked about a bucket itself, which a narrow role may not do."""

import errno
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from functools import cache
from typing import NoReturn, Protocol, TypeVar

from pipeline.filesystem.faults import patiently
from pipeline.filesystem.metadata import Entry, Gap
from pipeline.filesystem.ranges import ReadAt
from pipeline.filesystem.uris import bucket_and_key

T = TypeVar("T")

PAGE = 1000  # the most that either store lists at once
CONNECTIONS = 64  # kept open; more than a process has reading threads
_HIDDEN_FOLDER = re.compile(r"/\.[^/]*(?=/)")
_connecting = threading.Lock()


class Client(Protocol):
    """Each method is one request, with no retry."""

    def explaining(self, uri: str) -> AbstractContextManager[None]:
        """Turns the library's errors into those of `faults`."""

    def stat(self, uri: str) -> Entry: ...

    def page(self, prefix: str, token: str | None, most: int) -> tuple[list[Entry], str | None]:
        """Objects whose URIs start with `prefix`, in order, and the token for more."""

    def read(self, uri: str) -> bytes: ...

    def read_range(self, entry: Entry, start: int, count: int) -> bytes:
        """Of that very version."""

    def write(self, uri: str, content: bytes) -> None: ...

    def delete(self, uri: str) -> None: ...


def stat(uri: str) -> Entry | None:
    if not bucket_and_key(uri)[1]:
        return None
    try:
        return _ask(uri, lambda client: client.stat(uri))
    except FileNotFoundError:
        return None
    except OSError as refusal:
        # A role that is limited to a prefix is refused what is absent, and the name of its own folder.
        with suppress(OSError):
            first = _first(uri)
            return first if first and first.uri == uri else None
        with suppress(OSError):
            _first(f"{uri}/")
            return None
        raise refusal


def scan(uri: str, hidden_folders: bool, starting: str) -> Iterator[Entry | Gap]:
    """Each page is retried by itself, since millions of keys take minutes."""
    token = None
    while True:
        page, token = _page(f"{uri}/{starting}", token, PAGE)
        for entry in page:
            if not hidden_folders and (folder := _HIDDEN_FOLDER.search(entry.uri, len(uri))):
                yield Gap(entry.uri[: folder.end()], is_hidden=True)
            elif not entry.uri.endswith("/"):  # a console's mark for a folder
                yield entry
        if not token:
            return


def read(uri: str) -> bytes:
    try:
        return _ask(uri, lambda client: client.read(uri)) if bucket_and_key(uri)[1] else _absent(uri)
    except PermissionError:
        # One that has appeared since is asked for again, so that only a true refusal is passed on.
        return _ask(uri, lambda client: client.read(uri)) if stat(uri) else _absent(uri)


def open_ranges(uri: str) -> tuple[int, ReadAt]:
    entry = stat(uri) or _absent(uri)
    return entry.size, lambda start, count: _ask(uri, lambda client: client.read_range(entry, start, count))


def write(uri: str, content: bytes, guard: Callable[[], None]) -> None:
    def guarded() -> None:
        guard()
        _once(uri, lambda client: client.write(uri, content))

    patiently(uri, guarded)


def delete(uri: str) -> None:
    _ask(uri, lambda client: client.delete(uri))


def _absent(uri: str) -> NoReturn:
    raise FileNotFoundError(errno.ENOENT, "No such object", uri)


def _first(prefix: str) -> Entry | None:
    page, token = _page(prefix, None, 1)
    while token and not page:  # a store may end a page early
        page, token = _page(prefix, token, 1)
    return page[0] if page else None


def _page(prefix: str, token: str | None, most: int) -> tuple[list[Entry], str | None]:
    return _ask(prefix, lambda client: client.page(prefix, token, most))


def _ask(uri: str, request: Callable[[Client], T]) -> T:
    return patiently(uri, lambda: _once(uri, request))


def _once(uri: str, request: Callable[[Client], T]) -> T:
    with _connecting:  # or each thread would look for credentials
        client = connect(uri[:2])
    with client.explaining(uri):
        return request(client)


@cache
def connect(scheme: str) -> Client:
    if scheme == "gs":
        from pipeline.filesystem.gcs import GcsClient

        return GcsClient(CONNECTIONS)
    from pipeline.filesystem.s3 import S3Client

    return S3Client(CONNECTIONS)
