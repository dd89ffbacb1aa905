"""The members of zip and tar archives, and the content of compressed files."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any, BinaryIO, Self, cast

from pipeline.sources import limits
from pipeline.sources.entries import NotRecipes, Unreadable
from pipeline.sources.streams import HEAD_SIZE, Allowance, Chunked, check_ratio, metered, rejoined

Member = tuple[str, Callable[[], BinaryIO]]  # its name, and how to open it

_MAGIC = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<xz>\xfd7zXZ\0)|(?P<bzip2>BZh\d1AY&SY)|(?P<zip>PK\x03\x04|PK\x05\x06)"
    rb"|(?P<parquet>PAR1[\x00-\x1f])|(?P<zstd>\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18)"
)
_UTF8_NAME = 0x800
_ENCRYPTED = 0x1


def _open_zstd(packed: BinaryIO) -> Any:
    import pyarrow as pa

    return pa.CompressedInputStream(pa.PythonFile(packed, "r"), "zstd")


_DECOMPRESSORS: dict[str, Callable[[Any], Any]] = {
    "gzip": gzip.open,
    "xz": lzma.open,
    "bzip2": bz2.open,
    "zstd": _open_zstd,
}


def container_of(head: bytes) -> str | None:
    if head.startswith((b"ustar\0", b"ustar  \0"), 257):
        return "tar"
    match = _MAGIC.match(head)
    return match.lastgroup if match else None


def decompressed(kind: str, head: bytes, rest: IO[bytes], allowance: Allowance) -> BinaryIO:
    packed = Chunked(rejoined(head, rest))
    return metered(_DECOMPRESSORS[kind](io.BufferedReader(packed, HEAD_SIZE)), lambda: packed.consumed, allowance)


def zip_members(archive: zipfile.ZipFile, allowance: Allowance) -> Iterator[Member]:
    if {"[Content_Types].xml", "META-INF/manifest.xml"} & set(archive.namelist()):
        raise NotRecipes("an office document", "save a spreadsheet as CSV or .xlsx")
    for info in archive.infolist():
        if not info.is_dir():
            yield _zip_name(info), partial(_open_zip_member, archive, info, allowance)


def _zip_name(info: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without setting the flag that says so."""
    name = info.filename.replace("\\", "/")
    try:
        return name if info.flag_bits & _UTF8_NAME else name.encode("cp437").decode()
    except UnicodeError:
        return name


def _open_zip_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo, allowance: Allowance) -> BinaryIO:
    if info.flag_bits & _ENCRYPTED:
        raise Unreadable("it is protected by a password; unpack the archive first")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile puts no bound on what one read of the other methods unpacks to.
        raise Unreadable("it is packed with a method other than deflate; unpack the archive first")
    check_ratio(info.file_size, info.compress_size)
    return metered(archive.open(info), lambda: info.compress_size, allowance)


class _StrictHeader(tarfile.TarInfo):
    """tarfile takes a damaged or missing header for the end of the archive, and would lose the rest in silence."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if str(error) == "end of file header":
                raise
            raise Unreadable(f"the archive is damaged or cut off ({error})") from None


def tar_members(head: bytes, rest: IO[bytes], allowance: Allowance) -> Iterator[Member]:
    stream = io.BufferedReader(Chunked(rejoined(head, rest)), HEAD_SIZE)
    with tarfile.open(fileobj=stream, mode="r|", tarinfo=_StrictHeader, encoding="utf-8") as archive:
        while info := archive.next():
            cast(Any, archive).members.clear()  # or it keeps every header
            if info.isfile():
                yield info.name.removeprefix("./"), partial(_open_tar_member, archive, info, allowance)
    while stream.read(limits.MIB):  # a compressed file's checksum comes last
        pass


def _open_tar_member(archive: tarfile.TarFile, info: tarfile.TarInfo, allowance: Allowance) -> BinaryIO:
    if info.issparse():
        allowance.spend(info.size)
    return cast(BinaryIO, archive.extractfile(info))
