"""Opens an output for reading, and refuses one in which a part is missing or doubled."""

from collections.abc import Iterable, Mapping

import numpy as np

from pipeline import filesystem
from pipeline.errors import JobError
from pipeline.store.changes import killed_runs
from pipeline.store.ledger import read_ledger
from pipeline.store.parts import Part, list_parts
from pipeline.store.schema import key_hashes


def find_table(name: str) -> tuple[str, str]:
    """An output and the folder to read in it. Where several tasks wrote to one output, `name` may be that folder."""
    root, folders = filesystem.absolute(name), ("recipes", "filled", "generated")
    parent, _, last = root.rpartition("/")
    for folder in folders:
        if any(entry.uri.endswith(".parquet") for entry in filesystem.walk(f"{root}/{folder}")):
            return name, folder
    return (filesystem.shown(parent), last) if last in folders else (name, "recipes")


def whole_parts(out: str, folder: str) -> list[Part]:
    root = filesystem.absolute(out)
    expected = set(read_ledger(root, folder).parts)
    sources = {part: _hashes(account) for part, account in list_parts(f"{root}/{folder}", to_read=True)}
    parts = list(sources)
    if not parts:
        raise JobError(f"{out} holds no {folder}/ folder with results; give the OUT of an earlier run.")
    absent = expected - {part.name for part in parts}
    # A job that is running may have deleted one meanwhile, and has then said so.
    if absent and (absent := absent.intersection(read_ledger(root, folder).parts)):
        raise JobError(
            f"{filesystem.shown(root)}/{folder}/{min(absent)} is missing; put it back, "
            "or run the job again to make its rows."
        )
    _refuse_doubles(sources)
    return parts


def is_unfinished(out: str, folder: str = "recipes") -> bool:
    """Whether a job is writing to it, or was stopped short."""
    root = filesystem.absolute(out)
    runs = (entry.uri for entry in filesystem.walk(f"{root}/runs"))
    return bool(read_ledger(root, folder).redo or killed_runs(runs))


def _hashes(sources: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(hash, sources), np.int64)


def _repeated(hashes: Iterable[np.ndarray]) -> np.ndarray:
    every = np.sort(np.concatenate([np.array([], np.int64), *hashes]))
    return every[1:][every[1:] == every[:-1]]


def _refuse_doubles(sources: Mapping[Part, np.ndarray]) -> None:
    """Only parts that share a source can share a key. This takes 8 bytes for each of their rows."""
    shared = _repeated(sources.values())
    sharing = [part for part, own in sources.items() if np.isin(own, shared).any()]
    hashes = [key_hashes(part.read(["source_uri", "record"])) for part in sharing]
    if len(twice := _repeated(hashes)):
        names = [filesystem.shown(part.uri) for part, own in zip(sharing, hashes, strict=True) if twice[0] in own]
        raise JobError(f"{' and '.join(names)} hold the same rows twice; run the job again to mend that.")
