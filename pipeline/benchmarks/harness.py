"""Runs each contestant in a process of its own, so that nothing is remembered and its memory can be told apart."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import psutil

from pipeline.errors import JobError
from pipeline.records import Record
from pipeline.runtime.start import cores

COMMAND = [sys.executable, "-m", "pipeline"]
_SAMPLE_SECONDS = 2
_SAMPLING_SHARE = 0.01  # of the time, at most: reading a dozen processes' memory is work for the same cores


@dataclass(frozen=True)
class Result:
    recipes: int
    working: float  # seconds, start-up aside
    seconds: float
    prompt_tokens: int
    generated_tokens: int
    peak_bytes: int
    engine: str = ""
    asked: float | None = None  # the share of steps that went to the model

    @property
    def rate(self) -> float:
        return self.recipes / self.working


def as_json(record: Record) -> dict[str, Any]:
    return {"id": record.id, "title": record.title, "language": record.language, "directions": record.steps}


def distinct(records: Sequence[Record], count: int) -> Iterator[Record]:
    """As often over as it takes. The titles differ, so that no fingerprint repeats."""
    return (replace(record, title=f"{record.title} {n}") for n, record in enumerate(islice(cycle(records), count)))


def write_files(records: Iterable[Record], folder: Path) -> Path:
    folder.mkdir()
    for number, record in enumerate(records):
        (folder / f"{number:07}.json").write_text(json.dumps(as_json(record)))
    return folder


def watch(command: Sequence[object]) -> tuple[float, int]:
    """Seconds and peak memory of a command and all that it starts. Shared pages count once."""
    began, peak, cost = time.perf_counter(), 0, 0.0
    with tempfile.TemporaryFile("w+") as log:
        process = psutil.Popen(list(map(str, command)), stdout=log, stderr=subprocess.STDOUT)
        while True:
            with suppress(psutil.TimeoutExpired):
                status = process.wait(max(_SAMPLE_SECONDS, cost / _SAMPLING_SHARE))
                break
            before = time.thread_time()
            peak = max(peak, sum(map(_memory, [process, *process.children(recursive=True)])))
            cost = time.thread_time() - before
        if status:
            log.seek(0)
            raise JobError(f"A contestant failed: {log.read()[-2000:]}")
    return time.perf_counter() - began, peak


def run_extract(source: Path, out: Path, *options: str) -> Result:
    seconds, peak = watch([*COMMAND, "extract", source, "-o", out, *options])
    record = last_run(out)
    counts, stages, tokens = record["counts"], record["seconds"], record["tokens"]
    engines = ", ".join(sorted({worker["engine"] for worker in record["workers"].values()}))
    # What was read and selected while the engine started is work all the same. It is added back, as all cores' work.
    working = stages["working"] + ((stages["read"] + stages["select_ahead"]) / cores() if engines else 0)
    asked = counts.get("steps_read", 0) / max(counts.get("steps", 0), 1)
    return Result(counts["records"], working, seconds, tokens["prompt"], tokens["generated"], peak, engines, asked)


def last_run(out: Path) -> dict[str, Any]:
    return json.loads(max(out.glob("runs/*.json")).read_text())


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print_row(*cells)
    print_row(*["---"] * len(cells))


def _memory(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        found = process.memory_full_info()
        return getattr(found, "pss", found.uss)
    return 0
