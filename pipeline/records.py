"""One input record, whatever shape it was stored in."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True, slots=True)
class Record:
    source_uri: str
    record: int | None  # None where the whole file is unreadable
    id: str
    title: str | None = None
    language: str | None = None
    url: str | None = None
    steps: tuple[str, ...] = ()
    text: str | None = None  # only where ReadOptions.wants_text
    error: str | None = None
    declared: tuple[str | None, str | None, str | None] = (None, None, None)  # prep, cook and total time, as given
    kept: tuple[tuple[str, str | None], ...] = ()  # the fields that --keep names
    own_id: bool = False  # the id is from a field, and not made from the file's name
    lacks: tuple[str, ...] = ()  # of the fields that --id-field, --steps-field and --keep name
    place: str | None = field(default=None, compare=False)  # in its file, where known: `line 7`


@dataclass(frozen=True, slots=True)
class Note:
    """What a reader has to say about a file, or a member of an archive, beside its records."""

    uri: str
    kind: Literal["skipped", "encoding"]
    detail: str  # why it was skipped, as one of a few fixed phrases; or an encoding other than UTF-8


@dataclass(frozen=True, slots=True)
class ReadOptions:
    steps_field: str | None = None
    text_field: str | None = None
    wants_text: bool = False  # fill and generate read any text; extract reads recipes
    encoding: str | None = None
    id_field: str | None = None
    keep: tuple[str, ...] = ()
