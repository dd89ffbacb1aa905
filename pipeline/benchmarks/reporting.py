"""The report for a large batch, made of the same thousand rows over and over."""

import time
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from pipeline.benchmarks.harness import print_heading, print_row
from pipeline.records import Record
from pipeline.runtime.runner import Runner
from pipeline.settings import Settings
from pipeline.store.schema import RECIPES
from pipeline.web.report import write_report

_BATCH = 1000
_CONCERNS: list[dict[str, Any]] = [
    {"flags": ["scale_mismatch"]},
    {"flags": ["role_disputed"]},
    {"seconds_min": 1e9, "celsius_min": 1e9},
]


def run(records: Sequence[Record], count: int, folder: Path) -> None:
    with Runner(Settings(engine="rules")) as runner:
        rows = runner.run(islice(cycle(records), _BATCH)).to_pylist()
    # One row in a hundred for each concern, which fills the report's samples.
    for number, row in enumerate(rows[:: _BATCH // 10]):
        row |= {"status": "error", "error": f"Not JSON at line {number}", "steps": [], "measures": []}
    for row, concern in zip((row for row in rows if row["measures"]), _CONCERNS * 10, strict=False):
        row["measures"][0] |= concern
    batches = [pa.RecordBatch.from_pylist(rows, schema=RECIPES)] * max(count // _BATCH, 1)
    began = time.perf_counter()
    write_report(batches, folder / "report.html", "benchmark")
    seconds, size = time.perf_counter() - began, (folder / "report.html").stat().st_size
    print_heading("Recipes", "File MB", "Seconds to write")
    print_row(f"{len(batches) * _BATCH:,}", f"{size / 1e6:.1f}", f"{seconds:.1f}")
