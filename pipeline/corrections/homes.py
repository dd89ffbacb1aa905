"""Which record a line is about. An id need not be unique, so that depends on the whole output."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from pipeline import filesystem
from pipeline.corrections import cells
from pipeline.corrections.revision import step_of
from pipeline.corrections.sheet import Line, Misfit
from pipeline.store.parts import OWN_ID
from pipeline.store.schema import Key

COLUMNS = ("source_uri", "record", "id", "title", "steps", "run", OWN_ID)
EVERY = "*"  # as a source_uri


@dataclass(frozen=True)
class Home:
    """A record with an id that some line gives."""

    source_uri: str
    record: int | None
    id: str
    title: str | None
    steps: Sequence[str]
    run: str | None
    has_own_id: bool
    is_fresh: bool  # read by this run

    @property
    def key(self) -> Key:
        return self.source_uri, self.record


class Homes:
    def __init__(self) -> None:
        self._by_id: dict[str, dict[str, dict[int | None, Home]]] = defaultdict(lambda: defaultdict(dict))

    def add(self, rows: pa.Table, fresh: bool = False) -> None:
        """A `fresh` row takes the place of an older one with its id in its file, where it may have moved."""
        for values in zip(*(rows[name].to_pylist() for name in COLUMNS), strict=True):
            home = Home(*values, is_fresh=fresh)  # type: ignore[misc]
            in_file = self._by_id[home.id][home.source_uri]
            if fresh and home.record not in in_file:
                in_file.pop(next((record for record, other in in_file.items() if not other.is_fresh), -1), None)
            in_file[home.record] = home

    def of(self, line: Line) -> list[Home]:
        """One, unless the line asks for every record with its id."""
        files, given = self._files(line), line.cells.get("source_uri")
        if not files:
            raise Misfit("no recipe has that id")
        uris = [given] if given in files else [uri for uri in files if given and _is_named(uri, given)]
        homes = [home for uri in uris or files for home in files[uri].values()]
        if len(homes) > 1 and given != EVERY and uris and "record" in line.cells:
            homes = [home for home in homes if cells.shows(line.cells["record"], home.record)] or homes
        homes = [home for home in homes if _holds_text(home, line)] or homes[:1]
        if given == EVERY:
            return homes
        if len(homes) > 1:
            raise Misfit(
                f"{len(homes)} recipes have that id and text; give the source_uri and record of one, "
                f"or the source_uri {EVERY} for all"
            )
        # Such an id passes to another recipe when a line is put in above, or when its own file goes.
        (home,), title = homes, line.cells.get("title")
        may_have_passed = (given and not uris) or (not home.has_own_id and home.id.endswith(f"#{home.record}"))
        if may_have_passed and title and _letters(title) != _letters(home.title or ""):
            raise Misfit(f"that id now belongs to {home.title!r}, and not to {title!r}")
        return homes

    def newest(self, line: Line, home: Home) -> Home:
        """Of the records that the line would fit as well, the one that `export --latest` keeps."""
        others = (other for in_file in self._files(line).values() for other in in_file.values() if other.has_own_id)
        newer = [other for other in others if home.has_own_id and (other.run or "") > (home.run or "")]
        latest = max(newer, key=lambda other: (other.run, other.source_uri, other.record), default=home)
        return latest if _holds_text(latest, line) else home

    def _files(self, line: Line) -> dict[str, dict[int | None, Home]]:
        return next((self._by_id[id] for id in ids_of(line) if id in self._by_id), {})


def ids_of(line: Line) -> list[str]:
    """An id may have gained a guard in the export, or may begin with an apostrophe of its own."""
    return list(dict.fromkeys([line.cells["id"], cells.unguarded(line.cells["id"])]))


def _is_named(uri: str, cell: str) -> bool:
    """By hand, people give a path or the end of one."""
    return f"/{filesystem.shown(uri)}".endswith(f"/{cell.removeprefix('./')}")


def _holds_text(home: Home, line: Line) -> bool:
    try:
        step = home.steps[step_of(line, home.steps)]
    except Misfit:
        return False
    return cells.plain(line.cells["text"]).casefold() in cells.plain(step).casefold()


def _letters(title: str) -> str:
    """Those that no encoding loses, where there are any."""
    return re.sub("[^a-z0-9]", "", title.lower()) or cells.plain(title)
