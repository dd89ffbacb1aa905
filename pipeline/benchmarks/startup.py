"""How long a person waits for a small job, from the command to its summary."""

import statistics
from collections.abc import Sequence
from pathlib import Path

from pipeline.benchmarks.harness import print_heading, print_row, run_extract, write_files
from pipeline.records import Record

_RUNS = 3
_JOBS = {"the default": (), "--engine rules": ("--engine", "rules"), "--workers 1, on Ray": ("--workers", "1")}


def run(records: Sequence[Record], count: int, folder: Path) -> None:
    source = write_files(records[:count], folder / "in")
    print_heading("extract", "Recipes", "First run, seconds", f"Later runs, median of {_RUNS}")
    for name, options in _JOBS.items():
        # The first may have a model to fetch, and bytecode to compile.
        first, *later = (run_extract(source, folder / f"{name} {n}", *options) for n in range(1 + _RUNS))
        seconds = statistics.median(result.seconds for result in later)
        print_row(name, first.recipes, f"{first.seconds:.1f}", f"{seconds:.1f}")
