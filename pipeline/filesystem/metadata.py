"""What is known of files without opening them."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Entry:
    uri: str
    size: int
    modified: int  # nanoseconds; whole seconds in a bucket, where a listing and a HEAD differ below that
    mark: str  # changes with any edit, even one that keeps size and date: the change time, ETag or generation


@dataclass(frozen=True, slots=True)
class Gap:
    """What a listing did not look into."""

    uri: str
    is_hidden: bool  # a hidden folder; any other could not be opened
