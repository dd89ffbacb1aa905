"""Byte streams that can be sniffed without seeking, and that refuse to unpack without end."""

import io
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import IO, Any, BinaryIO, TextIO, cast

from pipeline.errors import StorageError
from pipeline.sources import limits
from pipeline.sources.entries import Unreadable

HEAD_SIZE = 1 << 16


class Chunked(io.RawIOBase):
    """Pieces of bytes as a stream."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._held = io.BytesIO()
        self.consumed = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not (size := self._held.readinto(buffer)):
            self._held = io.BytesIO(next(self._chunks, b""))
            size = self._held.readinto(buffer)
        self.consumed += size
        return size


def rejoined(head: bytes, rest: IO[bytes]) -> Iterator[bytes]:
    """A stream in pieces, with its head put back."""
    return chain([head], iter(lambda: rest.read(HEAD_SIZE), b""))


def text_stream(chunks: Iterator[str], newline: str | None) -> TextIO:
    encoded = Chunked(chunk.encode(errors="replace") for chunk in chunks)
    return io.TextIOWrapper(io.BufferedReader(encoded, HEAD_SIZE), "utf-8", newline=newline)


class Allowance:
    """What one input file may still unpack to, over all its layers and members."""

    def __init__(self, packed_size: int) -> None:
        self.size = max(limits.ARCHIVE_FLOOR, limits.UNPACK_RATIO * packed_size)
        self.left = self.size

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise Unreadable(f"the file unpacks to more than its limit of {self.size // limits.MIB:,} MiB")


def check_ratio(unpacked: int, packed: int) -> None:
    if unpacked > max(limits.MEMBER_FLOOR, limits.UNPACK_RATIO * packed):
        raise Unreadable(
            f"it unpacks to over {limits.MEMBER_FLOOR // limits.MIB} MiB and over {limits.UNPACK_RATIO} times "
            "its size, which is the limit; unpack it first if it is sound"
        )


class _Metered(io.RawIOBase):
    def __init__(self, stream: io.BufferedIOBase, packed: Callable[[], int], allowance: Allowance) -> None:
        self._stream = stream
        self._packed = packed
        self._allowance = allowance
        self._unpacked = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read1(min(len(buffer), limits.MIB))
        self._unpacked += len(data)
        check_ratio(self._unpacked, self._packed())
        self._allowance.spend(len(data))
        buffer[: len(data)] = data
        return len(data)


def metered(stream: Any, packed: Callable[[], int], allowance: Allowance) -> BinaryIO:
    """Holds a decompressing stream to the limits. `packed` says how many bytes have gone into it."""
    return io.BufferedReader(_Metered(stream, packed, allowance), HEAD_SIZE)


@contextmanager
def seekable_copy(head: bytes, rest: IO[bytes]) -> Iterator[BinaryIO]:
    """Zip and Parquet are read from the end, which a stream that is being unpacked cannot do."""
    with tempfile.SpooledTemporaryFile(16 * limits.MIB) as copy:
        for data in rejoined(head, rest):
            try:
                copy.write(data)
            except OSError as error:
                raise StorageError(f"Cannot unpack into {tempfile.gettempdir()}: {error}.") from error
        copy.seek(0)
        yield cast(BinaryIO, copy)
