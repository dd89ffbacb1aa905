"""One run of the driver alone, over more files than a test machine could read.

The bucket is made up, and the workers' parcels are cut from the rows of a real output. The rest is the real job.
"""

import hashlib
import json
import pickle
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import cycle
from pathlib import Path
from typing import Any
from unittest.mock import patch

import psutil
import pyarrow as pa

from pipeline.batch import operators, run
from pipeline.batch.parcels import Parcel
from pipeline.cluster.connection import Cluster
from pipeline.filesystem import Entry
from pipeline.settings import Settings
from pipeline.sources.fetch import make_groups
from pipeline.sources.listing import Source
from pipeline.store.export import read_output
from pipeline.store.output import Delivery

FOLDER = "s3://kitchen-archive/crawls/2026-05/recipes"
PARCEL = 500


class Bucket:
    """Its keys and ETags are random, and so do not compress."""

    def __init__(self, files: int) -> None:
        self._files = files

    def explaining(self, uri: str) -> AbstractContextManager[None]:
        return nullcontext()

    def stat(self, uri: str) -> Entry:
        raise FileNotFoundError(uri)

    def page(self, prefix: str, token: str | None, most: int) -> tuple[list[Entry], str | None]:
        start = int(token or 0)
        end = min(start + most, self._files)
        return list(map(self._entry, range(start, end))), str(end) if end < self._files else None

    def _entry(self, number: int) -> Entry:
        noise = hashlib.sha256(b"%d" % number).digest()
        name = uuid.UUID(bytes=(number * 2**32 // self._files).to_bytes(4) + noise[:12])  # in order, as a store lists
        modified = 1_780_000_000 + int.from_bytes(noise[12:14])
        return Entry(f"{FOLDER}/{name}.json", 1000 + 8 * noise[14], modified * 10**9, noise[16:].hex())


class Workers:
    def __init__(self, sample: pa.Table, rows_a_file: int) -> None:
        sample = pa.concat_tables([sample] * -(-PARCEL // len(sample)))
        self._rows = cycle([sample.take(list(range(at - PARCEL, at))) for at in range(PARCEL, len(sample) + 1, PARCEL)])
        self._rows_a_file = rows_a_file
        self.own = 0.0  # seconds of CPU time, which are not the driver's

    def run_flow(self, sources: Iterable[Source], known: Any, *_: object) -> Iterator[Parcel]:
        groups = [pickle.dumps(group) for group in make_groups(sources)]
        # Ray copies both into its object store, and the first groups are then let go.
        stored, shared = [bytearray(group) for group in groups], known.copy()
        del groups
        blocks = self._blocks(stored)
        while True:
            before = time.thread_time()
            block = next(blocks, None)
            self.own += time.thread_time() - before
            if block is None:
                break
            yield from operators.unpack(block)
        del shared

    def _blocks(self, groups: list[bytearray]) -> Iterator[pa.Table]:
        for group in map(pickle.loads, groups):
            versions = {source.uri: source.version for source in group}
            keys = [(source.uri, record) for source in group for record in range(self._rows_a_file)]
            for at in range(0, len(keys), PARCEL):
                yield operators.pack(self._parcel(keys[at : at + PARCEL], versions))

    def _parcel(self, keys: list[tuple[str, int]], versions: dict[str, str | None]) -> Parcel:
        uris, records = map(list, zip(*keys, strict=True))
        prints = [hashlib.blake2b(repr(key).encode(), digest_size=16).hexdigest() for key in keys]
        rows = next(self._rows)[: len(keys)]
        for name, values in (("source_uri", uris), ("record", records), ("id", prints), ("fingerprint", prints)):
            rows = rows.set_column(rows.column_names.index(name), name, pa.array(values, rows[name].type))
        totals = {uri: self._rows_a_file for uri, record in keys if record == self._rows_a_file - 1}
        parcel = Parcel(delivery=Delivery(rows, uris, [False] * len(keys), [True] * len(keys), totals))
        parcel.delivery.versions = {uri: versions[uri] for uri in uris}
        parcel.counts["records"] = len(keys)
        return parcel


class Silent:
    def say(self, text: str) -> None:
        pass

    def progress(self, sources: object, pool: object) -> AbstractContextManager[Callable[[Parcel | None], None]]:
        return nullcontext(lambda parcel: None)


def measure(sample: Path, out: Path, files: int, rows_a_file: int, redo: bool) -> dict[str, float]:
    """The peak of the resident memory, and the CPU time from the handing out of the files to the last commit."""
    workers, ended = Workers(pa.concat_tables(read_output(str(sample))), rows_a_file), threading.Event()
    peak, seconds = 0, 0.0

    def watch() -> None:
        nonlocal peak
        process = psutil.Process()
        while not ended.wait(0.02):
            peak = max(peak, process.memory_info().rss)

    def timed(*arguments: Any, commit_all: Callable[..., None] = run._commit_all) -> None:
        nonlocal seconds
        began = time.process_time()
        commit_all(*arguments)
        seconds = time.process_time() - began - workers.own

    threading.Thread(target=watch, daemon=True).start()
    with (
        patch("pipeline.filesystem.buckets.connect", lambda scheme: Bucket(files)),
        patch.object(run, "_commit_all", timed),
        patch("pipeline.batch.local.plan_here", lambda *_: None),
        patch("pipeline.cluster.connection.connect", lambda *_: nullcontext(Cluster(((2, 0),), private=True))),
        patch("pipeline.batch.flow.run_flow", lambda sources, options, known, *_: workers.run_flow(sources, known)),
    ):
        settings = Settings.of(task="extract", engine="rules", redo=redo)
        summary = run.run_job([FOLDER], str(out), settings, Silent())
    ended.set()
    summary.raise_failure()
    return {"peak_bytes": peak, "rows": summary.counts["records"], "seconds": seconds}


if __name__ == "__main__":
    sample, out, files, rows_a_file, *flags = sys.argv[1:]
    print(json.dumps(measure(Path(sample), Path(out), int(files), int(rows_a_file), "--redo" in flags)))
