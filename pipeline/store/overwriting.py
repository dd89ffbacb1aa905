"""An export or a report replaces only an earlier one to which nobody has added work."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from pipeline import filesystem
from pipeline.errors import UsageError
from pipeline.store.ledger import read_ledger
from pipeline.store.parts import Part

_OWN_FOLDERS = ("recipes", "filled", "generated", "runs")


@contextmanager
def replacing(
    file: str, out: str, parts: Sequence[Part], is_earlier: Callable[[BinaryIO], bool], force: bool
) -> Iterator[Path]:
    """Gives a draft to write, which then becomes `file`."""
    target = Path(os.path.realpath(os.path.expanduser(file)))
    _refuse_part_of_an_output(target, out)
    if target.exists() and not target.is_file():
        raise UsageError(f"{file} is not a file; give the name of one.")
    if target.exists() and not force and (why := _why_it_must_stay(target, out, parts, is_earlier)):
        raise UsageError(f"{file} {why}; choose another name, or pass --force to replace it.")
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    with filesystem.naming(file):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            _note(target, _digest(draft))
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def _refuse_part_of_an_output(target: Path, out: str) -> None:
    root = filesystem.absolute(out)
    ours = [Path(os.path.realpath(filesystem.shown(f"{root}/{name}"))) for name in _OWN_FOLDERS]
    inside = filesystem.is_local(root) and any(map(target.is_relative_to, ours))
    if inside or (target.parent.name in _OWN_FOLDERS and any(target.parent.glob(f"part-{'?' * 16}.parquet"))):
        raise UsageError(f"FILE must lie outside {target.parent}, or readers would take it for part of the table.")


def _why_it_must_stay(
    target: Path, out: str, parts: Sequence[Part], is_earlier: Callable[[BinaryIO], bool]
) -> str | None:
    used = filter(filesystem.is_local, read_ledger(filesystem.absolute(out), "recipes").corrections)
    if str(target) in (os.path.realpath(filesystem.shown(uri)) for uri in used):
        return "holds corrections that a run has used"
    with target.open("rb") as stream:
        if is_earlier(stream):
            written = _notes(target).read_text().split() if _notes(target).is_file() else []
            return "has been changed since it was written" if written and _digest(target) not in written else None
    sources = (filesystem.shown(uri) for part in parts for uri in part.read_account() if filesystem.is_local(uri))
    if any(os.path.basename(path) == target.name and os.path.realpath(path) == str(target) for path in sources):
        return "is an input of this output"
    return "is not a file that this command wrote" if target.stat().st_size else None


def _notes(target: Path) -> Path:
    """The digests of what was written there. A CSV has no room for one, and OUT may be read-only or made anew."""
    return _cache() / hashlib.sha256(os.fsencode(target)).hexdigest()[:32]


def _cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "recipe-measures", "written")


def _note(target: Path, digest: str) -> None:
    with suppress(OSError):  # a home that cannot be written to must not stop an export
        _notes(target).parent.mkdir(parents=True, exist_ok=True)
        with _notes(target).open("a") as notes:
            notes.write(f"{digest}\n")


def _digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:32]
