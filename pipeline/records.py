"""One input record, whatever shape it was stored in."""

from dataclasses import dataclass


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


@dataclass(frozen=True, slots=True)
class ReadOptions:
    steps_field: str | None = None
    text_field: str | None = None
    wants_text: bool = False  # fill and generate read any text; extract reads recipes
    encoding: str | None = None
    id_field: str | None = None
    keep: tuple[str, ...] = ()
