"""From the names that people type to URIs, and back."""

import os
import re
from pathlib import Path
from urllib.parse import quote_from_bytes, unquote_to_bytes

from pipeline.errors import UsageError


def absolute(name: str) -> str:
    if name.startswith(("s3://", "gs://")):
        if re.match(r"..://([^/]*@|[^/]*:.*@)", name):
            raise UsageError("Credentials do not belong in an address; set the AWS_* variables.")
        if not re.match(r"..://[\w.-]+(/|$)", name, re.ASCII):
            raise UsageError(f"{name} names no bucket; write it as {name[:5]}BUCKET/FOLDER.")
        return name.rstrip("/")
    if name.startswith("file://"):
        name = shown(name)
    elif re.match(r"\w+://", name):
        raise UsageError(f"{name.split('://')[0]}:// is not supported; use a path, s3:// or gs://.")
    name = os.path.expanduser(name)
    if ".." not in name:
        return local_uri(os.path.abspath(name))
    path = Path(os.sep)
    for step in Path(name).absolute().parts[1:]:
        # `link/..` is the folder above the link's target, not the one that holds the link.
        path = path / step if step != ".." else Path(os.path.realpath(path) if os.path.islink(path) else path).parent
    return local_uri(str(path))


def is_local(uri: str) -> bool:
    return uri.startswith("file://")


def shown(uri: str) -> str:
    """As a person would write it: a path for a local file."""
    return os.fsdecode(unquote_to_bytes(uri.removeprefix("file://"))) if is_local(uri) else uri


def local_uri(path: str) -> str:
    return "file://" + quote_from_bytes(os.fsencode(path))


def bucket_and_key(uri: str) -> tuple[str, str]:
    bucket, _, key = uri.partition("://")[2].partition("/")
    return bucket, key
