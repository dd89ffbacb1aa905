"""From the INPUT arguments to a list of files, made once."""

import glob
import os
import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from pipeline import filesystem
from pipeline.errors import StorageError, UsageError
from pipeline.sources import is_ignored, looks_like_list

THREADS = 32
_MAGIC = re.compile(r"[*?\[]")
# What a job writes, since OUT may lie inside an input folder.
_OWN_FILE = re.compile(
    r"/((recipes|filled|generated)/part-[0-9a-f]{16}\.parquet|runs/\d{8}T[\d.]+Z-\w{4}\.json|_lease)$"
)
_SETTLING_NS = 2 * 10**9


@dataclass(frozen=True, slots=True)
class Source:
    uri: str
    size: int = 0
    version: str | None = None  # None: a change could go unnoticed, so it is read every time
    named: bool = False  # the user named this very file
    problem: str | None = None  # why it cannot be opened
    failed_before: bool = False  # an earlier run could not open it


@dataclass
class Inputs:
    sources: dict[str, Source] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)  # listed in full and not empty: what they lack is gone
    unlisted: list[str] = field(default_factory=list)  # folders with a part that could not be looked into
    ignored: int = 0

    def is_gone(self, uri: str) -> bool:
        return uri not in self.sources and any(
            (uri + "/").startswith(folder) and not is_ignored(uri[len(folder) :]) for folder in self.folders
        )


def list_inputs(names: Sequence[str]) -> Inputs:
    inputs = Inputs()
    direct = dict.fromkeys(filesystem.absolute(name) for name in names if not name.startswith("@"))
    listed = [uri for name in names if name.startswith("@") for uri in read_list(name[1:])]
    uris = list(direct | dict.fromkeys(listed))
    for bucket in {"/".join(uri.split("/")[:3]) for uri in uris if not filesystem.is_local(uri)}:
        filesystem.check_bucket(bucket)
    for uri, file in zip(uris, stat_files(uris), strict=True):
        if file is None:
            _add_many(inputs, uri)
            continue
        if uri in direct:
            _refuse_list(file)
        inputs.sources[uri] = file
    return inputs


def stat_files(uris: Sequence[str]) -> list[Source | None]:
    """None where a URI names no file."""
    if all(map(filesystem.is_local, uris)):
        return list(map(_file, uris))
    with ThreadPoolExecutor(THREADS) as threads:  # in slices, since a future for each of a million takes gigabytes
        return [file for at in range(0, len(uris), 4096) for file in threads.map(_file, uris[at : at + 4096])]


def read_list(name: str) -> list[str]:
    """A relative line is tried against the working folder first, then against the list's own."""
    uri = filesystem.absolute(name)
    try:
        content = filesystem.read(uri)
    except (FileNotFoundError, IsADirectoryError):
        raise UsageError(f"The list {name} is not a file.") from None
    encoding = "utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    lines = [line.strip() for line in content.decode(encoding, "surrogateescape").split("\n")]
    folder = os.path.dirname(filesystem.shown(uri))
    uris = []
    for line in filter(None, lines):
        if "\0" in line:
            raise UsageError(f"{name} is not a list of paths, one a line; name a recipe file without the @.")
        if "://" not in line and not line.startswith(("/", "~")) and not glob.glob(line) and not os.path.exists(line):
            line = f"{folder}/{line}"
        # A path may hold any bytes, but the key of an object is UTF-8.
        uris.append(filesystem.absolute(line).encode(errors="replace").decode())
    return uris


def _file(uri: str) -> Source | None:
    try:
        entry = filesystem.stat(uri)
    except OSError as error:
        return Source(uri, named=True, problem=error.strerror or str(error))
    return _source(entry, named=True) if entry else None


def _source(entry: filesystem.Entry, named: bool = False) -> Source:
    # Object stores date to the second: a file written just now could change again and keep its size and date.
    unsettled = not filesystem.is_local(entry.uri) and time.time_ns() - entry.modified < _SETTLING_NS
    return Source(entry.uri, entry.size, None if unsettled else f"{entry.size}-{entry.modified}", named)


def _refuse_list(file: Source) -> None:
    if file.size and not file.uri.endswith((".json", ".jsonl")):
        try:
            with filesystem.open_stream(file.uri) as stream:
                head = stream.read(4096)
        except OSError:
            return  # reading it will give the error row
        if looks_like_list(head):
            name = filesystem.shown(file.uri)
            raise UsageError(f"{name} looks like a list of files; to read the files that it names, pass @{name}")


def _add_many(inputs: Inputs, uri: str) -> None:
    try:
        listing = filesystem.walk(uri)
        is_pattern = not listing.entries and not _is_folder(uri) and _MAGIC.search(filesystem.shown(uri))
        base, entries = _matches(uri) if is_pattern else (uri, listing.entries)
    except PermissionError as error:
        raise StorageError(f"Cannot list {filesystem.shown(uri)}: {error}.") from None
    entries = [entry for entry in entries if not _OWN_FILE.search(entry.uri.removeprefix(base))]
    wanted = [entry for entry in entries if not is_ignored(entry.uri.removeprefix(base))]
    inputs.ignored += len(entries) - len(wanted)
    for entry in wanted:
        inputs.sources.setdefault(entry.uri, _source(entry))
    locked = [name for name in listing.unreadable if not is_ignored(name.removeprefix(base))]
    for name in locked:
        inputs.sources.setdefault(name, Source(name, problem="it cannot be opened: a broken link, or no permission"))
    if locked:
        inputs.unlisted.append(uri)
    elif wanted and not is_pattern:
        inputs.folders.append(uri + "/")
    elif not entries and not _is_folder(uri) and not re.search("[*?]", filesystem.shown(uri)):
        inputs.sources[uri] = Source(uri, named=True, problem="the file was not found")


def _is_folder(uri: str) -> bool:
    return filesystem.is_local(uri) and os.path.isdir(filesystem.shown(uri))


def _matches(uri: str) -> tuple[str, list[filesystem.Entry]]:
    """The folder that a pattern starts from, and the files that match it."""
    if not filesystem.is_local(uri):
        base = _MAGIC.split(uri)[0].rpartition("/")[0]
        return base, [entry for entry in filesystem.walk(base).entries if _fits(entry.uri.split("/"), uri.split("/"))]
    pattern = Path(filesystem.shown(uri))
    folder = next(parent for parent in pattern.parents if parent.is_dir())  # whose own name may hold brackets
    entries = []
    for path in sorted(glob.glob(str(pattern.relative_to(folder)), root_dir=folder, recursive=True)):
        match = filesystem.absolute(str(folder / path))
        entries += [entry] if (entry := filesystem.stat(match)) else filesystem.walk(match).entries
    return filesystem.absolute(str(folder)), entries


def _fits(parts: list[str], pattern: list[str]) -> bool:
    """As a shell matches: `*` stays within one name, and `**` crosses folders. A matching folder counts whole."""
    if not pattern:
        return True
    if pattern[0] == "**":
        return any(_fits(parts[skip:], pattern[1:]) for skip in range(len(parts)))
    return bool(parts) and fnmatchcase(parts[0], pattern[0]) and _fits(parts[1:], pattern[1:])
