"""Google Cloud Storage, through Google's client. pyarrow's has no status codes, and cannot go on with a listing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import requests
import urllib3
from google.api_core.exceptions import GoogleAPICallError
from google.auth.exceptions import GoogleAuthError, TransportError
from google.cloud.storage import Blob, Client
from google.cloud.storage.exceptions import DataCorruption

from pipeline.errors import StorageError
from pipeline.filesystem.faults import Passing, meaning
from pipeline.filesystem.metadata import Entry
from pipeline.filesystem.uris import bucket_and_key

_ONCE = {"retry": None, "timeout": (5, 30)}
_FIELDS = "items(name,size,generation,timeCreated,updated),nextPageToken"
_PASSING = (requests.RequestException, urllib3.exceptions.HTTPError, ConnectionError, TransportError, DataCorruption)


class GcsClient:
    def __init__(self, connections: int) -> None:
        # To label its traces, the client would ask about each bucket, which takes a right of its own.
        os.environ.setdefault("DISABLE_GCS_PYTHON_CLIENT_OTEL_BUCKET_METADATA", "true")
        # Google's Python client reads the first name, and its C++ client the second.
        emulator = os.environ.get("STORAGE_EMULATOR_HOST") or os.environ.get("CLOUD_STORAGE_EMULATOR_ENDPOINT")
        if emulator and "://" not in emulator:
            emulator = f"http://{emulator}"
        try:
            self.client = Client(None, client_options={"api_endpoint": emulator}, use_auth_w_custom_endpoint=False)
        except GoogleAuthError as error:
            raise _no_credentials() from error
        for adapter in self.client._http.adapters.values():  # it keeps ten, and has no option for more
            adapter.init_poolmanager(1, connections)

    @contextmanager
    def explaining(self, uri: str) -> Iterator[None]:
        try:
            yield
        except GoogleAPICallError as error:
            raise meaning(uri, int(error.code or 500)) from None
        except _PASSING as error:
            raise Passing(f"no whole answer from {self.client.api_endpoint} ({type(error).__name__})") from error
        except GoogleAuthError as error:
            raise (Passing("the credentials could not be renewed") if error.retryable else _no_credentials()) from error
        except ValueError as error:
            raise OSError(f"{uri} is not a valid address: {error}") from error

    def stat(self, uri: str) -> Entry:
        blob = self._blob(uri)
        blob.reload(**_ONCE)
        return _entry(blob)

    def page(self, prefix: str, token: str | None, most: int) -> tuple[list[Entry], str | None]:
        bucket, key = bucket_and_key(prefix)
        blobs = self.client.list_blobs(bucket, prefix=key, page_token=token, page_size=most, fields=_FIELDS, **_ONCE)
        with _in_a_bucket(prefix):
            return list(map(_entry, next(blobs.pages))), blobs.next_page_token

    def read(self, uri: str) -> bytes:
        """As stored. Unpacked on the way, an object marked as gzip would match neither its size nor any range."""
        return self._blob(uri).download_as_bytes(raw_download=True, **_ONCE)

    def read_range(self, entry: Entry, start: int, count: int) -> bytes:
        blob = self._blob(entry.uri, generation=int(entry.mark))
        return blob.download_as_bytes(start=start, end=start + count - 1, raw_download=True, checksum=None, **_ONCE)

    def write(self, uri: str, content: bytes) -> None:
        with _in_a_bucket(uri):
            self._blob(uri).upload_from_string(content, "application/octet-stream", retry=None, timeout=30)

    def delete(self, uri: str) -> None:
        self._blob(uri).delete(**_ONCE)

    def _blob(self, uri: str, generation: int | None = None) -> Blob:
        bucket, key = bucket_and_key(uri)
        return self.client.bucket(bucket).blob(key, generation=generation)


@contextmanager
def _in_a_bucket(uri: str) -> Iterator[None]:
    """For a request that needs no object to be there, so that only the bucket can be missing."""
    try:
        yield
    except GoogleAPICallError as error:
        if error.code == 404:
            raise meaning(uri, 404, "NoSuchBucket") from None
        raise


def _entry(blob: Blob) -> Entry:
    """`updated` also moves when an object only changes its storage class."""
    written = int((blob.time_created or blob.updated).timestamp())
    return Entry(f"gs://{blob.bucket.name}/{blob.name}", blob.size, written * 10**9, str(blob.generation))


def _no_credentials() -> StorageError:
    return StorageError(
        "There are no valid Google credentials; run `gcloud auth application-default login`, "
        "or set GOOGLE_APPLICATION_CREDENTIALS."
    )
