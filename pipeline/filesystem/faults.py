"""What a store's answer means, and how long a fault that may pass is waited out.

An OSError is about one file, and may become its error row. A StorageError ends the job.
"""

import errno
from collections.abc import Callable
from typing import TypeVar

import tenacity

from pipeline.errors import OutageError, StorageError
from pipeline.filesystem.uris import bucket_and_key

T = TypeVar("T")

PATIENCE = 60.0  # seconds to keep trying a store that has answered before
FIRST_PATIENCE = 3.0  # and one that never has: more likely a wrong address than an outage
REFUSED = "was refused; check the credentials and their rights"
# S3 gives these with a status that otherwise means that no retry can help.
_PASSING_CODES = {"RequestTimeout", "IncompleteBody", "BadDigest", "OperationAborted", "KMS.ThrottlingException"}
_CREDENTIAL_CODES = {"InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "InvalidToken"}
_answered: set[str] = set()


class ReadError(StorageError):
    """A file that was opened could not be read."""


class ReplacedError(ReadError):
    """What is left of an object that was opened is no longer there."""


class Passing(Exception):
    """A fault that another try may not meet."""


def meaning(uri: str, status: int, code: str = "") -> Exception:
    """Of an HTTP status and S3's code. The store's own words are left out: they can quote the key that was tried."""
    trust(uri)
    answer = f"HTTP status {status}" + (f", {code}" if code and not code.isdigit() else "")
    if status in (408, 429) or (status >= 500 and status != 501) or code in _PASSING_CODES:
        return Passing(answer)
    if code == "NoSuchBucket":
        return StorageError(f"The bucket {bucket_and_key(uri)[0]} does not exist.")
    if status == 401 or code in _CREDENTIAL_CODES:
        return StorageError(f"The credentials for {uri} are wrong or have expired ({answer}).")
    if code == "RequestTimeTooSkewed":
        return StorageError(f"The store of {uri} refuses this machine's time; set its clock.")
    if code == "InvalidObjectState":
        return OSError("the object is archived; restore it, and run the job again")
    if status in (404, 412):  # 412: not the version that was asked for
        return FileNotFoundError(errno.ENOENT, "No such object", uri)
    if status == 403:
        return PermissionError(f"access to {uri} {REFUSED}")
    return OSError(f"the store turned down the request for {uri} ({answer})")


def trust(uri: str) -> None:
    """Take a store as known to answer, in a process that has not yet tried it."""
    _answered.add(uri[:2])


def patiently(uri: str, request: Callable[[], T]) -> T:
    """The wait counts from the first fault, since a request may be long under way by then."""
    try:
        result = request()
    except Passing:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(Passing),
            stop=tenacity.stop_after_delay(PATIENCE if uri[:2] in _answered else FIRST_PATIENCE),
            wait=tenacity.wait_random_exponential(0.2, max=4),  # at random, or throttled threads would return at once
            reraise=True,
        )
        try:
            result = retrying(request)
        except Passing as fault:
            raise OutageError(f"{uri} stayed out of reach: {fault}.") from fault
    trust(uri)
    return result
