"""A stream that reads by offset, so that a broken connection costs one retry and not the file."""

import io
from collections.abc import Callable
from typing import Any

from pipeline.filesystem.faults import ReadError, ReplacedError
from pipeline.filesystem.uris import shown

ReadAt = Callable[[int, int], bytes]  # from where, and how many


class RangeReader(io.RawIOBase):
    def __init__(self, uri: str, size: int, read_at: ReadAt) -> None:
        self._uri, self._size, self._read_at, self._at = uri, size, read_at, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        target = offset + (0, self._at, self._size)[whence]
        if target < 0:
            raise OSError("the file is shorter than its format needs")
        self._at = target
        return target

    def readinto(self, buffer: Any) -> int:
        data = self._next(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        """The inherited one would make a request for each 8 KiB."""
        return b"".join(iter(lambda: self._next(16 << 20), b""))

    def _next(self, most: int) -> bytes:
        count = min(most, self._size - self._at)
        try:
            data = self._read_at(self._at, count) if count > 0 else b""
        except FileNotFoundError as error:
            raise ReplacedError(f"{shown(self._uri)} changed while it was being read; try again.") from error
        except OSError as error:
            raise ReadError(f"{shown(self._uri)} could not be read to its end: {error}.") from error
        self._at += len(data)
        return data
