"""What no single part can say: which parts there should be, any --redo under way, and the corrections files."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass

from pipeline import filesystem
from pipeline.errors import JobError


@dataclass(frozen=True)
class Redo:
    name: str  # of the run that began it
    extractor: str
    inputs: str  # a digest of those that it named


@dataclass(frozen=True)
class Ledger:
    """A part enters it after it is written and leaves it before it is deleted, so no kill makes one look lost."""

    parts: tuple[str, ...] = ()
    redo: Redo | None = None
    corrections: tuple[str, ...] = ()  # every file that a run has used, the latest last


def read_ledger(root: str, folder: str) -> Ledger:
    """Empty where there is none, as in format 1."""
    try:
        saved = json.loads(filesystem.read(_uri(root, folder)))
        redo = saved["redo"] and Redo(**saved["redo"])
        return Ledger(tuple(saved["parts"]), redo, tuple(saved.get("corrections", ())))
    except (FileNotFoundError, NotADirectoryError):
        return Ledger()
    except (ValueError, KeyError, TypeError):
        raise JobError(
            f"{filesystem.shown(_uri(root, folder))} is damaged; delete it, and run the job again."
        ) from None


def write_ledger(root: str, folder: str, ledger: Ledger, guard: Callable[[], None]) -> None:
    filesystem.write(_uri(root, folder), json.dumps(asdict(ledger)).encode(), scratch=root, guard=guard)


def _uri(root: str, folder: str) -> str:
    return f"{root}/_{folder}.json"
