"""Opens a file layer by layer, and gives each record its key."""

import io
import lzma
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import BinaryIO

from pipeline.records import Note, ReadOptions, Record
from pipeline.sources import archives, limits, names
from pipeline.sources.documents import is_other_node, recipes_in, why_not
from pipeline.sources.entries import Entry, NotRecipes, Unreadable, valid_utf8
from pipeline.sources.formats.choice import read_text_file
from pipeline.sources.formats.parquet import RowGroups, read_parquet
from pipeline.sources.scalars import as_builtin
from pipeline.sources.streams import HEAD_SIZE, Allowance, seekable_copy

# What the standard library raises for damaged bytes. StorageError is none of these, so it passes through.
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, struct.error),
    *(EOFError, OSError, ValueError, OverflowError, NotImplementedError, RecursionError),
)
_FAULTS: tuple[type[Exception], ...] = (Unreadable, *_DAMAGE)


def read_records(
    stream: BinaryIO, uri: str, options: ReadOptions, named: bool = False, note: Callable[[Note], object] | None = None
) -> Iterator[Record]:
    """Every record in a file. Bad content gives error records; only a StorageError from the stream is raised.

    A file that holds something else gives only a `note`, or an error record where the user `named` it.
    """
    uri = valid_utf8(uri)
    file = _Input(stream, options, note or (lambda _: None))
    return file.read(lambda: stream, uri, names.path_of(uri), named, depth=0)


def read_row_groups(stream: BinaryIO, uri: str, options: ReadOptions, groups: RowGroups) -> Iterator[Record]:
    """Some of a Parquet file's many records, keyed from the number of their first row."""
    name = names.default_id(names.path_of(uri))
    entries = _to_the_fault(read_parquet(stream, options, groups), started=True)
    return (_record(entry, uri, index, f"{name}#{index}") for index, entry in enumerate(entries, groups.first_row))


def records_from_value(value: object, uri: str, options: ReadOptions) -> list[Record]:
    """The records in a parsed JSON value: one recipe, a list of them, or a recipe as text."""

    value = as_builtin(value)
    if isinstance(value, list):
        found = [_entries_of(item, options) for item in value]
        is_json_ld = any(inside and is_other_node(item) for item, inside in zip(value, found, strict=True))
        entries = [
            entry
            for item, inside in zip(value, found, strict=True)
            if inside or not (is_json_ld and is_other_node(item))
            for entry in inside or [why_not(item, options)]
        ]
    else:
        entries = _entries_of(value, options) or [why_not(value, options)]
    if options.id_field:  # a run counts such records in its summary, but a call has none
        lack = f"no id in a field {options.id_field!r}"
        entries = [entry if entry.id or entry.error else entry._replace(error=lack) for entry in entries]
    return list(_keyed(entries, uri, names.path_of(uri)))


def _entries_of(value: object, options: ReadOptions) -> list[Entry]:
    if not isinstance(value, str) or options.wants_text:
        return recipes_in(value, options)
    from pipeline.sources.formats.prose import read_prose

    try:
        return read_prose(value, options)
    except (Unreadable, NotRecipes) as problem:
        return [Entry(error=str(problem))]


class _Input:
    """One input file, and what its nested archives share."""

    def __init__(self, stream: BinaryIO, options: ReadOptions, note: Callable[[Note], object]) -> None:
        self._note = note
        self._stream = stream
        self._options = options
        self._allowance: Allowance | None = None
        self._member_uris: dict[str, int] = {}

    def read(self, opened: Callable[[], BinaryIO], uri: str, path: str, named: bool, depth: int) -> Iterator[Record]:
        try:
            yield from self._layer(opened(), uri, path, named, depth)
        except NotRecipes as problem:
            if named:
                yield Record(uri, None, names.default_id(path), error=_words(problem))
            else:
                self._note(Note(uri, "skipped", problem.reason))
        except _FAULTS as problem:
            yield Record(uri, None, names.default_id(path), error=_words(problem))

    def _layer(self, stream: BinaryIO, uri: str, path: str, named: bool, depth: int) -> Iterator[Record]:
        head = stream.read(HEAD_SIZE)
        kind = archives.container_of(head)
        if kind is None:
            yield from self._text(head, stream, uri, path, named)
        elif kind == "parquet":
            with self._seekable(head, stream) as file:
                yield from _keyed(read_parquet(file, self._options), uri, path, must_hold=True)
        elif depth >= limits.ARCHIVE_DEPTH:
            raise Unreadable(f"archives are nested deeper than the limit of {limits.ARCHIVE_DEPTH}")
        elif kind == "tar":
            yield from self._members(archives.tar_members(head, stream, self._unpacking()), uri, path, depth)
        elif kind == "zip":
            with self._seekable(head, stream) as file, zipfile.ZipFile(file) as archive:
                if "xl/workbook.xml" in archive.namelist():
                    from pipeline.sources.formats.excel import read_workbook

                    entries = read_workbook(file, archive, self._unpacking(), self._options)
                    yield from _keyed(entries, uri, path, must_hold=True)
                else:
                    yield from self._members(archives.zip_members(archive, self._unpacking()), uri, path, depth)
        else:
            content = archives.decompressed(kind, head, stream, self._unpacking())
            yield from self._layer(content, uri, path, named, depth + 1)

    def _text(self, head: bytes, stream: BinaryIO, uri: str, path: str, named: bool) -> Iterator[Record]:
        encodings: list[str] = []
        entries = read_text_file(head, stream, path, self._options, named, encodings.append)
        yield from _keyed(entries, uri, path, must_hold=True)
        if encodings:
            self._note(Note(uri, "encoding", encodings[0]))

    def _members(self, members: Iterator[archives.Member], uri: str, path: str, depth: int) -> Iterator[Record]:
        found = False
        for name, opened in members:
            self._unpacking().spend(0)  # once the allowance is gone, one error stands for all the rest
            name = valid_utf8(name)
            if reason := names.why_ignored(name):
                self._note(Note(f"{uri}!{name}", "skipped", reason))
                continue
            member_path = names.member_path(path, name)
            for record in self.read(opened, self._unique(f"{uri}!{name}"), member_path, False, depth + 1):
                found = True
                yield record
        if not found:
            raise NotRecipes("an archive with no recipe file")

    def _unique(self, uri: str) -> str:
        """An archive may hold one name twice; the second gets `~2`."""
        if len(self._member_uris) >= limits.ARCHIVE_MEMBERS:
            raise Unreadable(f"the archive has more than the limit of {limits.ARCHIVE_MEMBERS:,} members; split it")
        unique = uri
        while unique in self._member_uris:
            self._member_uris[uri] += 1
            unique = f"{uri}~{self._member_uris[uri]}"
        self._member_uris[unique] = 1
        return unique

    def _unpacking(self) -> Allowance:
        if self._allowance is None:
            position = self._stream.tell()
            self._allowance = Allowance(self._stream.seek(0, io.SEEK_END))
            self._stream.seek(position)
        return self._allowance

    def _seekable(self, head: bytes, stream: BinaryIO) -> AbstractContextManager[BinaryIO]:
        return nullcontext(stream) if stream is self._stream else seekable_copy(head, stream)


def _keyed(entries: Iterable[Entry], uri: str, path: str, must_hold: bool = False) -> Iterator[Record]:
    """Holds the first entry back, as its id depends on whether a second follows."""
    name = names.default_id(path)
    first = None
    for index, entry in enumerate(_to_the_fault(entries)):
        if index == 0:
            first = entry
            continue
        if index == 1 and first is not None:
            yield _record(first, uri, 0, f"{name}#0")
        yield _record(entry, uri, index, f"{name}#{index}")
        must_hold, first = False, None
    if first is not None:
        yield _record(first, uri, 0, name)
    elif must_hold:
        raise Unreadable("the file holds no records")


def _to_the_fault(entries: Iterable[Entry], started: bool = False) -> Iterator[Entry]:
    """A fault part-way through a file is one more record. At its start, it is the whole file's."""
    try:
        for entry in entries:
            started = True
            yield entry
    except _FAULTS as problem:
        if not started:
            raise
        yield Entry(error=f"{_words(problem)}; the file was read no further")


def _record(entry: Entry, uri: str, index: int, default_id: str) -> Record:
    error = entry.error and valid_utf8(entry.error)
    content = (entry.title, entry.language, entry.url, entry.steps, entry.text, error, entry.declared, entry.kept)
    return Record(uri, index, entry.id or default_id, *content, bool(entry.id), entry.lacks, entry.place)


def _words(problem: Exception) -> str:
    ours = isinstance(problem, Unreadable | NotRecipes)
    return valid_utf8(str(problem) if ours else f"the file is damaged or cut off ({problem})")
