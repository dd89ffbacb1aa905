"""Files by URI, on a disk or in object storage, with transport faults retried."""

import io
import os
import re
import shutil
import stat as modes
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, TypeVar
from urllib.parse import quote_from_bytes, unquote_to_bytes

import tenacity

from pipeline.errors import OutageError, StorageError, UsageError

T = TypeVar("T")

PATIENCE = 60.0  # seconds to keep trying a store that has answered before
FIRST_PATIENCE = 3.0  # and one that never has: more likely a wrong address than an outage
REFUSED = "was refused; check the credentials and their rights"
_REFUSALS = re.compile(
    f"ACCESS_DENIED|INVALID_ACCESS_KEY|SIGNATURE_DOES_NOT|PERMISSION_DENIED|UNAUTHENT|status 40[13]|{REFUSED}"
)
_HIDDEN_FOLDER = re.compile(r"/\.[^/]*(?=/)")
_answered: set[str] = set()


@dataclass(frozen=True, slots=True)
class Entry:
    uri: str
    size: int
    modified: int  # nanoseconds; whole seconds in object storage, where a listing and a HEAD differ below that
    mark: str  # changes with any edit, even one that keeps size and date: the change time, or the object's ETag


@dataclass
class Listing:
    entries: list[Entry] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)  # URIs that could not be looked into
    passed_over: list[str] = field(default_factory=list)  # hidden folders


def absolute(name: str) -> str:
    if name.startswith(("s3://", "gs://")):
        if re.match(r"..://([^/]*@|[^/]*:.*@)", name):
            raise UsageError("Credentials do not belong in an address; set the AWS_* variables.")
        return name.rstrip("/")
    if name.startswith("file://"):
        name = shown(name)
    elif re.match(r"\w+://", name):
        raise UsageError(f"{name.split('://')[0]}:// is not supported; use a path, s3:// or gs://.")
    name = os.path.expanduser(name)
    if ".." not in name:
        return _local_uri(os.path.abspath(name))
    path = Path(os.sep)
    for step in Path(name).absolute().parts[1:]:
        # `link/..` is the folder above the link's target, not the one that holds the link.
        path = path / step if step != ".." else Path(os.path.realpath(path) if os.path.islink(path) else path).parent
    return _local_uri(str(path))


def is_local(uri: str) -> bool:
    return uri.startswith("file://")


def shown(uri: str) -> str:
    """As a person would write it: a path for a local file."""
    return os.fsdecode(unquote_to_bytes(uri.removeprefix("file://"))) if is_local(uri) else uri


def trust(uri: str) -> None:
    """Take a store as known to answer, in a process that has not yet tried it."""
    _answered.add(uri[:2])


def stat(uri: str) -> Entry | None:
    """None where no file has that name, as for a folder."""
    if is_local(uri):
        try:
            found = os.stat(shown(uri))
        except (FileNotFoundError, NotADirectoryError):
            return None
        return _local_entry(uri, found) if modes.S_ISREG(found.st_mode) else None
    if uri.startswith("s3://"):
        try:
            return _remote(uri, _s3_entry) if uri.count("/") > 2 else None
        except FileNotFoundError:
            return None
    info = _remote(uri, lambda fs, path: fs.get_file_info(path))
    return _gcs_entry(info) if info.is_file else None


def check_bucket(uri: str) -> None:
    if not is_local(uri) and not _remote(
        uri, lambda fs, path: fs.get_file_info(path.split("/")[0]).type.name != "NotFound"
    ):
        raise StorageError(f"The bucket {uri.split('/')[2]} does not exist.")


def walk(uri: str, hidden_folders: bool = True) -> Listing:
    """Every file under a folder or prefix, which need not exist."""
    listing = Listing()
    if is_local(uri):
        _walk_local(shown(uri), listing, frozenset(), hidden_folders)
    else:
        hidden: dict[str, None] = {}
        for entry in _list_s3(uri) if uri.startswith("s3://") else _list_gcs(uri):
            if not hidden_folders and (folder := _HIDDEN_FOLDER.search(entry.uri, len(uri))):
                hidden[entry.uri[: folder.end()]] = None
            else:
                listing.entries.append(entry)
        listing.passed_over = list(hidden)
    listing.entries.sort(key=lambda entry: entry.uri)
    return listing


def read(uri: str) -> bytes:
    if is_local(uri):
        with open(shown(uri), "rb") as file:
            return file.read()
    return _remote(uri, lambda fs, path: fs.open_input_file(path).read())


def open_stream(uri: str) -> BinaryIO:
    return io.BufferedReader(_RangeReader(uri), 4 << 20)


def write(uri: str, content: bytes, scratch: str, guard: Callable[[], None] = lambda: None) -> None:
    """The file appears whole or not at all. On a disk it is first written in the folder `scratch`.

    `guard` may forbid it by raising. It is asked before each try, since an outage can outlast the right to write.
    """
    if not is_local(uri):
        _remote(uri, lambda fs, path: _put(fs, path, content, guard))
        return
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


@contextmanager
def naming(path: str) -> Iterator[None]:
    """The error of a full disk names no file, and that of a draft names one that the user never chose."""
    try:
        yield
    except OSError as error:
        if not error.errno:
            raise
        raise OSError(error.errno, os.strerror(error.errno), path) from error


def move(uri: str, target: str, guard: Callable[[], None]) -> None:
    """The target is replaced in one step."""
    if is_local(uri):
        guard()
        os.makedirs(os.path.dirname(shown(target)), exist_ok=True)
        os.replace(shown(uri), shown(target))
    else:
        write(target, read(uri), "", guard)
        delete(uri)


def remove_drafts(scratch: str) -> None:
    """Those that a killed writer left."""
    if is_local(scratch):
        for draft in Path(shown(scratch)).glob(".draft-" + "[0-9a-f]" * 32):
            draft.unlink(missing_ok=True)


def remove_empty_folder(uri: str) -> None:
    if is_local(uri):
        with suppress(OSError):
            os.rmdir(shown(uri))


def delete(uri: str) -> None:
    try:
        os.unlink(shown(uri)) if is_local(uri) else _remote(uri, lambda fs, path: fs.delete_file(path))
    except FileNotFoundError:
        return


def download(prefix: str, folder: Path) -> None:
    for entry in walk(prefix).entries:
        target = folder / entry.uri.removeprefix(prefix + "/")
        if target.resolve().is_relative_to(folder.resolve()):
            target.parent.mkdir(parents=True, exist_ok=True)
            with open_stream(entry.uri) as source, target.open("wb") as file:
                shutil.copyfileobj(source, file)


def _local_uri(path: str) -> str:
    return "file://" + quote_from_bytes(os.fsencode(path))


def _walk_local(folder: str, listing: Listing, parents: frozenset[str], hidden_folders: bool) -> None:
    real = os.path.realpath(folder)
    if real in parents or not os.path.isdir(folder):
        return
    try:
        children = list(os.scandir(folder))
    except OSError:
        listing.unreadable.append(_local_uri(folder))
        return
    for child in children:
        try:
            found = child.stat()
        except OSError:
            listing.unreadable.append(_local_uri(child.path))
            continue
        if modes.S_ISREG(found.st_mode):
            listing.entries.append(_local_entry(_local_uri(child.path), found))
        elif modes.S_ISDIR(found.st_mode) and child.name.startswith(".") and not hidden_folders:
            listing.passed_over.append(_local_uri(child.path))
        elif modes.S_ISDIR(found.st_mode):
            _walk_local(child.path, listing, parents | {real}, hidden_folders)


def _local_entry(uri: str, found: os.stat_result) -> Entry:
    return Entry(uri, found.st_size, found.st_mtime_ns, str(found.st_ctime_ns))


def _list_gcs(uri: str) -> list[Entry]:
    from pyarrow.fs import FileSelector

    infos = _remote(uri, lambda fs, path: fs.get_file_info(FileSelector(path, True, recursive=True)))
    return [_gcs_entry(info) for info in infos if info.is_file]


def _gcs_entry(info: Any) -> Entry:
    """The store itself dates each write, to the millisecond."""
    return Entry(f"gs://{info.path}", info.size, (info.mtime_ns or 0) // 10**9 * 10**9, str(info.mtime_ns))


def _list_s3(uri: str) -> Iterator[Entry]:
    """Through botocore, since pyarrow's listing leaves out the ETags. Each page is retried by itself."""
    bucket, _, prefix = uri.removeprefix("s3://").partition("/")
    query = {"Bucket": bucket, "Prefix": prefix and f"{prefix}/"}
    while True:
        page = _remote(uri, lambda fs, _: _s3_page(fs.region, query))
        for found in page.get("Contents", ()):
            if not found["Key"].endswith("/"):
                yield _object(f"{bucket}/{found['Key']}", found["Size"], found["LastModified"], found.get("ETag", ""))
        if not page.get("IsTruncated"):
            return
        query["ContinuationToken"] = page["NextContinuationToken"]


def _s3_page(region: str, query: dict[str, str]) -> Any:
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        return _s3_client(region).list_objects_v2(**query)
    except ClientError as error:
        status, code = error.response["ResponseMetadata"]["HTTPStatusCode"], error.response["Error"].get("Code")
        raise OSError(f"HTTP status {status} ({code})") from None
    except BotoCoreError as error:
        raise OSError(str(error)) from None


@cache
def _s3_client(region: str) -> Any:
    import botocore.config
    import botocore.session

    session = botocore.session.get_session()
    signature = None if session.get_credentials() else botocore.UNSIGNED  # a public bucket needs none
    patience = {"connect_timeout": 5, "read_timeout": 30, "retries": {"total_max_attempts": 1}}
    return session.create_client("s3", region, config=botocore.config.Config(signature_version=signature, **patience))


def _s3_entry(fs: Any, path: str) -> Entry:
    with fs.open_input_file(path) as file:  # one HEAD
        about = {name: value.decode() for name, value in file.metadata().items()}
        return _object(path, file.size(), datetime.fromisoformat(about["Last-Modified"]), about.get("ETag", ""))


def _object(path: str, size: int, modified: datetime, etag: str) -> Entry:
    return Entry(f"s3://{path}", size, int(modified.timestamp()) * 10**9, etag.strip('"'))


def _put(fs: Any, path: str, content: bytes, guard: Callable[[], None]) -> None:
    guard()
    with fs.open_output_stream(path, compression=None) as stream:
        stream.write(content)


@cache
def _filesystem(scheme: str, bucket: str) -> Any:
    from pyarrow import fs

    if scheme == "gs":
        return fs.GcsFileSystem(retry_time_limit=timedelta(seconds=FIRST_PATIENCE))
    endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
    region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
    return fs.S3FileSystem(
        endpoint_override=endpoint,
        region=(region or "us-east-1") if endpoint else fs.resolve_s3_region(bucket),
        retry_strategy=fs.AwsStandardS3RetryStrategy(max_attempts=1),
        connect_timeout=5,
        request_timeout=30,
        allow_delayed_open=True,  # a small file is then one PUT
        background_writes=False,
    )


def _remote(uri: str, call: Callable[[Any, str], T]) -> T:
    """Raise FileNotFoundError or PermissionError for what the store said, and OutageError for its silence."""
    scheme, path = uri.split("://", 1)
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(OutageError),
        stop=tenacity.stop_after_delay(PATIENCE if scheme in _answered else FIRST_PATIENCE),
        wait=tenacity.wait_exponential(0.2, max=2),
        reraise=True,
    )
    result = retrying(_try_once, uri, lambda: call(_filesystem(scheme, path.split("/")[0]), path))
    trust(uri)
    return result


def _try_once(uri: str, call: Callable[[], T]) -> T:
    try:
        return call()
    except FileNotFoundError:
        raise
    except ValueError as error:
        raise OSError(f"{uri} is not a valid address: {error}") from error
    except OSError as error:
        # The store's own words are left out of a refusal: they can quote the key that was tried.
        if _REFUSALS.search(str(error)):
            raise PermissionError(f"access to {uri} {REFUSED}") from None
        if re.search("NO_SUCH_BUCKET|NoSuchBucket|Bucket '.*' not found", str(error)):
            raise StorageError(f"The bucket {uri.split('/')[2]} does not exist.") from None
        raise OutageError(f"{uri} stayed out of reach: {str(error).splitlines()[0]}") from error


class _RangeReader(io.RawIOBase):
    """Reads by offset, so that a broken connection costs one retry and not the file."""

    def __init__(self, uri: str) -> None:
        import pyarrow

        self._uri, self._at = uri, 0
        if is_local(uri):
            self._file = pyarrow.OSFile(os.fsencode(shown(uri)))
        else:
            self._file = _remote(uri, lambda fs, path: fs.open_input_file(path))
        self._size = self._file.size()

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
        count = min(len(buffer), self._size - self._at)
        if count <= 0:
            return 0
        try:
            if is_local(self._uri):
                data = self._file.read_at(count, self._at)
            else:
                data = _remote(self._uri, lambda _fs, _path: self._file.read_at(count, self._at))
        except OSError as error:
            raise StorageError(f"{shown(self._uri)} could not be read to its end: {error}") from error
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)
