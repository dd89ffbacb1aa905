"""Opens an output for reading, and refuses one in which a part is missing or doubled."""

from collections import Counter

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
        if any(entry.uri.endswith(".parquet") for entry in filesystem.walk(f"{root}/{folder}").entries):
            return name, folder
    return (filesystem.shown(parent), last) if last in folders else (name, "recipes")


def whole_parts(out: str, folder: str) -> list[Part]:
    root = filesystem.absolute(out)
    expected = set(read_ledger(root, folder).parts)
    parts = list_parts(f"{root}/{folder}", to_read=True)
    if not parts:
        raise JobError(f"{out} holds no {folder}/ folder with results; give the OUT of an earlier run.")
    absent = expected - {part.name for part in parts}
    # A job that is running may have deleted one meanwhile, and has then said so.
    if absent and (absent := absent.intersection(read_ledger(root, folder).parts)):
        raise JobError(
            f"{filesystem.shown(root)}/{folder}/{min(absent)} is missing; put it back, "
            "or run the job again to make its rows."
        )
    _refuse_doubles(parts)
    return parts


def is_unfinished(out: str, folder: str = "recipes") -> bool:
    """Whether a job is writing to it, or was stopped short."""
    root = filesystem.absolute(out)
    runs = (entry.uri for entry in filesystem.walk(f"{root}/runs").entries)
    return bool(read_ledger(root, folder).redo or killed_runs(runs))


def _refuse_doubles(parts: list[Part]) -> None:
    """Only parts that share a source can share a key. This takes 8 bytes for each of their rows."""
    holders = Counter(source for part in parts for source in part.sources)
    sharing = [part for part in parts if any(holders[source] > 1 for source in part.sources)]
    hashes = [key_hashes(part.read(["source_uri", "record"])) for part in sharing]
    every = np.sort(np.concatenate([np.array([], np.int64), *hashes]))
    if len(twice := every[1:][every[1:] == every[:-1]]):
        names = [filesystem.shown(part.uri) for part, own in zip(sharing, hashes, strict=True) if twice[0] in own]
        raise JobError(f"{' and '.join(names)} hold the same rows twice; run the job again to mend that.")
