"""From the INPUT arguments to a list of files, made once."""

import glob
import hashlib
import io
import marshal
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple

from pipeline import filesystem
from pipeline.errors import JobError, StorageError, UsageError
from pipeline.scratch import DiskDict
from pipeline.sources import is_ignored, looks_like_list, why_ignored

THREADS = 32
NOT_FOUND = "the file was not found"
_MAGIC = re.compile(r"[*?\[]")
# What a job writes, since OUT may lie inside an input folder.
_OWN_FILE = re.compile(
    r"/(_?(recipes|filled|generated)((\.next)?/part-[0-9a-f]{16}\.parquet)|_(recipes|filled|generated)\.json|_lease(\.knock)?"
    r"|runs/_?\d{8}T[\d.]+Z-\w{4}\.(json|changes\.parquet|\d+\.journal))$"
)
_OPEN_IN_THIS_PROCESS = re.compile(r"/dev/(stdin|fd/\d+)|/proc/self/fd/\d+")

Found = filesystem.Entry | filesystem.Gap


class Source(NamedTuple):
    uri: str
    size: int = 0
    version: str | None = None  # None: it could not be looked at, so it is tried every time
    named: bool = False  # the user named this very file
    problem: str | None = None  # why it cannot be opened
    copy: str | None = None  # where the content of a pipe lies
    failed_before: bool = False  # an earlier run could not open it
    good_before: int = 0  # its rows in the output that are no errors
    errors_before: int = 0
    piece: tuple[int, int] | None = None  # which one to read, and of how many


class Sources(DiskDict[Source]):
    def _dump(self, value: Source) -> bytes:
        return marshal.dumps(value[1:])

    def _load(self, key: str, value: bytes) -> Source:
        return Source(key, *marshal.loads(value))


@dataclass
class Inputs:
    sources: Sources = field(default_factory=Sources)
    skipped: dict[str, str] = field(default_factory=dict)  # files and hidden folders that are not opened, and why
    folders: list[str] = field(default_factory=list)  # all that were named, each with its last slash
    unlisted: list[str] = field(default_factory=list)  # those of them with a part that could not be looked into
    mistyped: list[str] = field(default_factory=list)  # arguments that name nothing
    _by_target: DiskDict[str] = field(default_factory=DiskDict)  # those that `sources` has under another name
    _real_folder: Callable[[str], str] = field(default_factory=lambda: lru_cache(_real_folder))
    _copies: list[IO[bytes]] = field(default_factory=list)  # they last as long as this does

    def other_name(self, uri: str) -> str | None:
        """The source that is the same file as `uri`, through a symbolic link."""
        return self._by_target.get(target := self.target(uri), target if target in self.sources else None)

    def target(self, uri: str) -> str:
        """The URI with no symbolic link in it."""
        if not filesystem.is_local(uri):
            return uri
        if os.path.islink(path := filesystem.shown(uri)):
            return filesystem.absolute(os.path.realpath(path))
        return f"{self._real_folder(os.path.dirname(path))}/{uri.rpartition('/')[2]}"

    def add(self, source: Source) -> None:
        """Of two names for one file, its real one is kept, or else the first."""
        target = source.uri if source.copy else self.target(source.uri)
        if other := self.sources.get(self._by_target.get(target, target)):
            kept, dropped = (source, other) if source.uri == target else (other, source)
            source = kept._replace(named=kept.named or dropped.named)
            if dropped.uri != kept.uri:
                self.sources.pop(dropped.uri, None)
                self.skipped[dropped.uri] = "another name for a file that is read"
        if other or source.uri != target:
            self._by_target[target] = source.uri
        self.sources[source.uri] = source

    def skip(self, uri: str, why: str) -> None:
        """Leave out a file that may be among the sources, by whatever name."""
        if name := self.other_name(uri):
            del self.sources[name]
            self._by_target[self.target(uri)], self.skipped[name] = name, why

    def add_pipe(self, uri: str) -> None:
        """It can be read only once, and only in this process, so workers get a copy."""
        with open(filesystem.shown(uri), "rb") as pipe, filesystem.naming(tempfile.gettempdir()):
            self._copies.append(copy := tempfile.NamedTemporaryFile(prefix="recipe-measures-"))  # noqa: SIM115
            shutil.copyfileobj(pipe, copy)
            copy.flush()
        with open(copy.name, "rb") as content:
            version = hashlib.file_digest(content, "sha256").hexdigest()[:32]
        self.add(Source(uri, os.path.getsize(copy.name), version, named=True, copy=filesystem.absolute(copy.name)))


def list_inputs(names: Sequence[str]) -> Inputs:
    inputs = Inputs()
    direct = dict.fromkeys(filesystem.absolute(name) for name in names if not name.startswith("@"))
    listed = (uri for name in names if name.startswith("@") for uri in read_list(name[1:]) if uri not in direct)
    for uri, file in stat_files(chain(direct, listed)):
        if uri in direct and _is_pipe(uri):
            inputs.add_pipe(uri)
        elif file is None:
            _add_many(inputs, uri)
        elif uri in direct and file.problem and not filesystem.is_local(uri):
            # It may be a folder, whose rows would then count as not named.
            raise StorageError(f"Cannot list {uri}: {file.problem}.")
        else:
            inputs.add(file)
        if uri in direct and (source := inputs.sources.get(uri)):
            _refuse_list(source)
            inputs.mistyped += [uri] * (source.problem == NOT_FOUND)
    inputs.skipped = {uri: why for uri, why in inputs.skipped.items() if uri not in inputs.sources}
    return inputs


def stat_files(uris: Iterable[str]) -> Iterator[tuple[str, Source | None]]:
    """None where a URI names no file."""
    uris = iter(uris)
    with ThreadPoolExecutor(THREADS) as threads:  # in slices, since a future for each of a million takes gigabytes
        while some := list(islice(uris, 4096)):
            yield from zip(
                some, (map if all(map(filesystem.is_local, some)) else threads.map)(_file, some), strict=True
            )


def read_list(name: str) -> Iterator[str]:
    """A relative line is tried against the working folder first, then against the list's own."""
    uri = filesystem.absolute(name)
    try:
        content = filesystem.read(uri)
    except (FileNotFoundError, IsADirectoryError):
        raise UsageError(f"The list {name} is not a file.") from None
    encoding = "utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    lines = io.TextIOWrapper(io.BytesIO(content), encoding, "surrogateescape", newline="\n")
    folder = os.path.dirname(filesystem.shown(uri))
    for line in filter(None, map(str.strip, lines)):
        if "\0" in line:
            raise UsageError(f"{name} is not a list of paths, one a line; name a recipe file without the @.")
        if "://" not in line and not line.startswith(("/", "~")) and not glob.glob(line) and not os.path.exists(line):
            line = f"{folder}/{line}"
        # A path may hold any bytes, but the key of an object is UTF-8.
        yield filesystem.absolute(line).encode(errors="replace").decode()


def is_as_listed(source: Source) -> bool:
    """A run adds its own options to the end of a version."""
    now = _file(source.uri)
    return bool(now and now.version and source.version and source.version.startswith(now.version))


def _real_folder(path: str) -> str:
    return filesystem.absolute(os.path.realpath(path)).removesuffix("/")


def _file(uri: str) -> Source | None:
    try:
        entry = filesystem.stat(uri)
    except OSError as error:
        return Source(uri, named=True, problem=error.strerror or str(error))
    return _source(entry, named=True) if entry else None


def _source(entry: filesystem.Entry, named: bool = False) -> Source:
    return Source(entry.uri, entry.size, f"{entry.size}-{entry.modified}-{entry.mark}", named)


def _is_pipe(uri: str) -> bool:
    if not filesystem.is_local(uri) or not os.path.exists(path := filesystem.shown(uri)):
        return False
    return stat.S_ISFIFO(os.stat(path).st_mode) or bool(_OPEN_IN_THIS_PROCESS.fullmatch(path))


def _refuse_list(file: Source) -> None:
    if file.size and not file.uri.endswith((".json", ".jsonl")):
        try:
            with filesystem.open_stream(file.copy or file.uri) as stream:
                head = stream.read(4096)
        except (OSError, filesystem.ReadError):
            return  # reading it will give the error row
        if looks_like_list(head):
            name = filesystem.shown(file.uri)
            raise UsageError(f"{name} looks like a list of files; to read the files that it names, pass @{name}")


def _add_many(inputs: Inputs, uri: str) -> None:
    name = filesystem.shown(uri)
    try:
        files, hidden, locked = _add_all(inputs, uri, filesystem.scan(uri, hidden_folders=False))
        is_folder = files or hidden or (filesystem.is_local(uri) and os.path.isdir(name))
        if not is_folder and _MAGIC.search(name):
            files, hidden, locked = _add_all(inputs, *_matches(uri))
    except OSError as error:
        raise StorageError(f"Cannot list {name}: {error}.") from None
    if is_folder:
        inputs.folders.append(f"{uri}/")
        inputs.unlisted += [f"{uri}/"] * locked
    elif not files and not locked:
        if re.search("[*?]", name):
            raise JobError(f"Nothing could be read from {name}: no file matches it.")
        inputs.sources[uri] = Source(uri, named=True, problem=NOT_FOUND)


def _add_all(inputs: Inputs, base: str, listing: Iterable[Found]) -> tuple[bool, bool, bool]:
    """Says whether there were files, hidden folders, and things that could not be opened."""
    files = hidden = locked = False
    for found in listing:
        path = found.uri.removeprefix(base)
        if isinstance(found, filesystem.Entry):
            files = True
            if _OWN_FILE.search(path):
                continue
            if why := why_ignored(path):
                inputs.skipped[found.uri] = why
            else:
                inputs.add(_source(found))
        elif found.is_hidden:
            hidden, inputs.skipped[found.uri] = True, "a hidden folder"
        elif not is_ignored(path):
            locked, problem = True, "it cannot be opened: a broken link, or no permission"
            inputs.sources.setdefault(found.uri, Source(found.uri, problem=problem))
    return files, hidden, locked


def _matches(uri: str) -> tuple[str, Iterator[Found]]:
    """The folder that a pattern starts from, and the files that match it."""
    if not filesystem.is_local(uri):
        base, _, starting = _MAGIC.split(uri)[0].rpartition("/")
        found = filesystem.scan(base, hidden_folders=False, starting=starting)
        return base, (f for f in found if isinstance(f, filesystem.Entry) and _fits(f.uri.split("/"), uri.split("/")))
    pattern = Path(filesystem.shown(uri))
    folder = next(parent for parent in pattern.parents if parent.is_dir())  # whose own name may hold brackets
    paths = sorted(glob.iglob(str(pattern.relative_to(folder)), root_dir=folder, recursive=True))
    matches = (filesystem.absolute(str(folder / path)) for path in paths)
    listings = ([entry] if (entry := filesystem.stat(uri)) else filesystem.scan(uri, False) for uri in matches)
    return filesystem.absolute(str(folder)), chain.from_iterable(listings)


def _fits(parts: list[str], pattern: list[str]) -> bool:
    """As a shell matches: `*` stays within one name, and `**` crosses folders. A matching folder counts whole."""
    if not pattern:
        return True
    if pattern[0] == "**":
        return any(_fits(parts[skip:], pattern[1:]) for skip in range(len(parts)))
    return bool(parts) and fnmatchcase(parts[0], pattern[0]) and _fits(parts[1:], pattern[1:])
