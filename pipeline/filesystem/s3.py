"""S3 and its likes, through botocore. pyarrow lists no ETags, and can mix two versions of an object in one read."""

import base64
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import botocore.config
import botocore.session
from botocore import exceptions

from pipeline.errors import StorageError
from pipeline.filesystem.faults import Passing, meaning
from pipeline.filesystem.metadata import Entry
from pipeline.filesystem.uris import bucket_and_key

_PASSING = (
    exceptions.ConnectionError,
    exceptions.HTTPClientError,
    exceptions.IncompleteReadError,
    exceptions.CredentialRetrievalError,  # a node's own credentials are renewed over the network
)


class S3Client:
    def __init__(self, connections: int) -> None:
        try:
            session = botocore.session.get_session()
            config = botocore.config.Config(
                signature_version=None if session.get_credentials() else botocore.UNSIGNED,  # for a public bucket
                connect_timeout=5,
                read_timeout=30,
                retries={"total_max_attempts": 1},
                max_pool_connections=connections,
                # Many other stores lack Amazon's newer checksums.
                request_checksum_calculation="when_required",
                response_checksum_validation="when_required",
            )
            # botocore itself reads only AWS_DEFAULT_REGION. It follows a bucket that lies in another region.
            self.client = session.create_client("s3", os.environ.get("AWS_REGION") or None, config=config)
        except (exceptions.BotoCoreError, ValueError) as error:
            raise _bad_settings(error) from error

    @contextmanager
    def explaining(self, uri: str) -> Iterator[None]:
        try:
            yield
        except exceptions.ClientError as error:
            status = error.response["ResponseMetadata"]["HTTPStatusCode"]
            raise meaning(uri, status, error.response.get("Error", {}).get("Code") or "") from None
        except _PASSING as error:  # whose own words can quote a header, and so a token
            raise Passing(f"no whole answer from {self.client.meta.endpoint_url} ({type(error).__name__})") from error
        except exceptions.BotoCoreError as error:
            raise _bad_settings(error) from error

    def stat(self, uri: str) -> Entry:
        found = self.client.head_object(**_place(uri))
        return _entry(uri, found["ContentLength"], found)

    def page(self, prefix: str, token: str | None, most: int) -> tuple[list[Entry], str | None]:
        bucket, key = bucket_and_key(prefix)
        onward = {"ContinuationToken": token} if token else {}
        page = self.client.list_objects_v2(Bucket=bucket, Prefix=key, MaxKeys=most, **onward)
        entries = [_entry(f"s3://{bucket}/{found['Key']}", found["Size"], found) for found in page.get("Contents", ())]
        return entries, page["NextContinuationToken"] if page.get("IsTruncated") else None

    def read(self, uri: str) -> bytes:
        return self.client.get_object(**_place(uri))["Body"].read()

    def read_range(self, entry: Entry, start: int, count: int) -> bytes:
        version = {"IfMatch": f'"{entry.mark}"'} if entry.mark else {}
        answer = self.client.get_object(**_place(entry.uri), Range=f"bytes={start}-{start + count - 1}", **version)
        return answer["Body"].read()

    def write(self, uri: str, content: bytes) -> None:
        checksum = base64.b64encode(hashlib.md5(content, usedforsecurity=False).digest()).decode()
        self.client.put_object(**_place(uri), Body=content, ContentMD5=checksum)

    def delete(self, uri: str) -> None:
        self.client.delete_object(**_place(uri))


def _place(uri: str) -> dict[str, str]:
    bucket, key = bucket_and_key(uri)
    return {"Bucket": bucket, "Key": key}


def _entry(uri: str, size: int, found: dict[str, Any]) -> Entry:
    return Entry(uri, size, int(found["LastModified"].timestamp()) * 10**9, found.get("ETag", "").strip('"'))


def _bad_settings(error: Exception) -> StorageError:
    return StorageError(f"S3 cannot be used with these AWS_* settings: {str(error).splitlines()[0].rstrip('.')}.")
