"""From the INPUT arguments to a list of files, made once."""

import glob
import os
import re
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from pipeline import storage
from pipeline.errors import StorageError, UsageError
from pipeline.sources import is_ignored, looks_like_list

THREADS = 32
_MAGIC = re.compile(r"[*?\[]")
_SETTLING_NS = 2 * 10**9


@dataclass(frozen=True, slots=True)
class Source:
    uri: str
    size: int = 0
    version: str | None = None  # None: a change could go unnoticed, so it is read every time
    named: bool = False  # the user named this very file
    problem: str | None = None  # why it cannot be opened


@dataclass
class Inputs:
    sources: dict[str, Source] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)  # listed in full and not empty: what they lack is gone
    ignored: int = 0

    def is_gone(self, uri: str) -> bool:
        return uri not in self.sources and uri.startswith(tuple(self.folders)) and not is_ignored(uri)


def list_inputs(names: Sequence[str], output: Sequence[str] = ()) -> Inputs:
    """`output` holds the prefixes of the job's own files, which may lie inside an input folder."""
    inputs = Inputs()
    direct = [storage.absolute(name) for name in names if not name.startswith("@")]
    listed = [uri for name in names if name.startswith("@") for uri in read_list(name[1:])]
    uris = list(dict.fromkeys(direct + listed))
    for bucket in {"/".join(uri.split("/")[:3]) for uri in uris if not storage.is_local(uri)}:
        storage.check_bucket(bucket)
    with ThreadPoolExecutor(THREADS) as threads:
        everywhere_local = all(map(storage.is_local, uris))
        files = list(map(_file, uris) if everywhere_local else threads.map(_file, uris))
    for uri, file in zip(uris, files, strict=True):
        if file is None:
            _add_many(inputs, uri, tuple(output))
            continue
        if uri in direct:
            _refuse_list(file)
        inputs.sources[uri] = file
    return inputs


def read_list(name: str) -> list[str]:
    """A relative line is tried against the working folder first, then against the list's own."""
    uri = storage.absolute(name)
    try:
        content = storage.read(uri)
    except (FileNotFoundError, IsADirectoryError):
        raise UsageError(f"The list {name} is not a file.") from None
    encoding = "utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    lines = [line.strip() for line in content.decode(encoding, "surrogateescape").split("\n")]
    folder = os.path.dirname(storage.shown(uri))
    uris = []
    for line in filter(None, lines):
        if "\0" in line:
            raise UsageError(f"{name} is not a list of paths, one a line; name a recipe file without the @.")
        if "://" not in line and not line.startswith(("/", "~")) and not glob.glob(line) and not os.path.exists(line):
            line = f"{folder}/{line}"
        uris.append(storage.absolute(line))
    return uris


def _file(uri: str) -> Source | None:
    try:
        entry = storage.stat(uri)
    except OSError as error:
        return Source(uri, named=True, problem=error.strerror or str(error))
    return _source(entry, named=True) if entry else None


def _source(entry: storage.Entry, named: bool = False) -> Source:
    # Object stores date to the second: a file written just now could change again and keep its size and date.
    unsettled = not storage.is_local(entry.uri) and time.time_ns() - entry.modified < _SETTLING_NS
    return Source(entry.uri, entry.size, None if unsettled else f"{entry.size}-{entry.modified}", named)


def _refuse_list(file: Source) -> None:
    if file.size and not file.uri.endswith((".json", ".jsonl")):
        try:
            with storage.open_stream(file.uri) as stream:
                head = stream.read(4096)
        except OSError:
            return  # reading it will give the error row
        if looks_like_list(head):
            name = storage.shown(file.uri)
            raise UsageError(f"{name} looks like a list of files; to read the files that it names, pass @{name}")


def _add_many(inputs: Inputs, uri: str, output: tuple[str, ...]) -> None:
    try:
        listing = storage.walk(uri)
        is_pattern = not listing.entries and _MAGIC.search(storage.shown(uri))
        entries = list(_matches(uri)) if is_pattern else listing.entries
    except PermissionError as error:
        raise StorageError(f"Cannot list {storage.shown(uri)}: {error}.") from None
    found = False
    for entry in entries:
        if entry.uri.startswith(output):
            continue
        if is_ignored(entry.uri.removeprefix(uri)):
            inputs.ignored += 1
        else:
            found = True
            inputs.sources.setdefault(entry.uri, _source(entry))
    for locked in listing.unreadable:
        inputs.sources.setdefault(
            locked, Source(locked, problem="it cannot be opened: a broken link, or no permission")
        )
    if found and not is_pattern and not listing.unreadable:
        inputs.folders.append(uri + "/")
    if not entries and not is_pattern and not os.path.isdir(storage.shown(uri)):
        inputs.sources[uri] = Source(uri, named=True, problem="the file was not found")


def _matches(uri: str) -> Iterable[storage.Entry]:
    if storage.is_local(uri):
        for path in sorted(glob.glob(storage.shown(uri), recursive=True)):
            match = storage.absolute(path)
            yield from [entry] if (entry := storage.stat(match)) else storage.walk(match).entries
        return
    prefix = _MAGIC.split(uri)[0].rpartition("/")[0]
    for entry in storage.walk(prefix).entries:
        if _fits(entry.uri.split("/"), uri.split("/")):
            yield entry


def _fits(parts: list[str], pattern: list[str]) -> bool:
    """As a shell matches: `*` stays within one name, and `**` crosses folders. A matching folder counts whole."""
    if not pattern:
        return True
    if pattern[0] == "**":
        return any(_fits(parts[skip:], pattern[1:]) for skip in range(len(parts)))
    return bool(parts) and fnmatchcase(parts[0], pattern[0]) and _fits(parts[1:], pattern[1:])
