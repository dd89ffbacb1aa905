"""The whole pipeline with the rules, on some recipes and on ten times as many; and then the driver alone."""

import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from pipeline.benchmarks.harness import Result, as_json, print_heading, print_row, run_extract, write_files
from pipeline.records import Record


def run(records: Sequence[Record], count: int, folder: Path) -> None:
    print_heading("Input", "Recipes", "Recipes/s", "Seconds", "With start-up", "Peak GB", "Time grew", "Memory grew")
    for shape in ("a file each", "one JSON Lines file"):
        small: Result | None = None
        for size in (count, 10 * count):
            # The titles differ, so that no fingerprint repeats.
            many = (replace(r, title=f"{r.title} {n}") for n, r in enumerate(islice(cycle(records), size)))
            source = folder / f"{shape} {size}"
            if shape == "a file each":
                write_files(many, source)
            else:
                with (source := source.with_suffix(".jsonl")).open("w") as file:
                    file.writelines(json.dumps(as_json(record)) + "\n" for record in many)
            result = run_extract(source, folder / f"out {shape} {size}", "--engine", "rules")
            growth = [result.working / small.working, result.peak_bytes / small.peak_bytes] if small else []
            print_row(
                *(
                    shape,
                    f"{result.recipes:,}",
                    f"{result.rate:,.0f}",
                    f"{result.working:.1f}",
                    f"{result.seconds:.1f}",
                ),
                *(f"{result.peak_bytes / 1e9:.2f}", *([f"{times:.2f} times" for times in growth] or ["", ""])),
            )
            small = result
    run_driver(folder / f"out a file each {count}", count, folder)


def run_driver(sample: Path, count: int, folder: Path) -> None:
    """Memory is compared between two sizes that both fill the writer's buffers, which do not grow."""

    def measure(name: str, files: int, rows_a_file: int = 1, *flags: str) -> dict[str, float]:
        arguments = map(str, (sample, folder / f"driver {name}", files, rows_a_file, *flags))
        return json.loads(subprocess.check_output([sys.executable, "-m", "pipeline.benchmarks.driver", *arguments]))

    def ceiling(run: dict[str, float]) -> str:
        return f"{run['rows'] / run['seconds']:,.0f}" if run["rows"] else ""

    print()
    print_heading("The driver alone", "Files", "Peak GB", "Bytes for each further file", "Rows a CPU second")
    for name, flags in (("A first run", ()), ("A rerun", ()), ("--redo", ("--redo",))):
        few, many = (measure(f"{files}", files, 1, *flags) for files in (10 * count, 50 * count))
        each = (many["peak_bytes"] - few["peak_bytes"]) / (40 * count)
        print_row(name, f"{50 * count:,}", f"{many['peak_bytes'] / 1e9:.2f}", f"{each:,.0f}", ceiling(many))
    large = measure("large", 20, count)
    print_row(f"A first run, {count:,} recipes a file", 20, f"{large['peak_bytes'] / 1e9:.2f}", "", ceiling(large))
