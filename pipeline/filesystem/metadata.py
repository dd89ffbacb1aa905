"""What is known of files without opening them."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Entry:
    uri: str
    size: int
    modified: int  # nanoseconds; whole seconds in a bucket, where a listing and a HEAD differ below that
    mark: str  # changes with any edit, even one that keeps size and date: the change time, ETag or generation


@dataclass
class Listing:
    entries: list[Entry] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)  # URIs that could not be looked into
    passed_over: list[str] = field(default_factory=list)  # hidden folders
