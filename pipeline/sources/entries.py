"""What a reader hands back: records that have no key yet, and the two ways in which a file can fail."""

from typing import NamedTuple


class Entry(NamedTuple):
    id: str | None = None
    title: str | None = None
    language: str | None = None
    url: str | None = None
    steps: tuple[str, ...] = ()
    text: str | None = None
    error: str | None = None
    declared: tuple[str | None, str | None, str | None] = (None, None, None)
    kept: tuple[tuple[str, str | None], ...] = ()
    lacks: tuple[str, ...] = ()
    is_stub: bool = False  # a schema.org Recipe that holds only a rating
    place: str | None = None

    def at(self, place: str) -> "Entry":
        """Says where the record is, in its error too."""
        return self._replace(place=place, error=self.error and f"{place}: {self.error}")


class Unreadable(Exception):
    """The content cannot be read. The message becomes an error row."""


class NotRecipes(Exception):
    """The file holds something else. It is skipped, unless the user named it."""

    def __init__(self, reason: str, advice: str = "") -> None:
        super().__init__(f"this is {reason}{advice and '; '}{advice}")
        self.reason = reason  # one of a few fixed phrases, so that a run can count by it


def valid_utf8(text: str) -> str:
    """Replaces lone surrogates, which JSON escapes and tar names allow and Parquet does not. Keeps the length."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            return "".join("\ufffd" if "\ud800" <= char <= "\udfff" else char for char in text)
    return text
