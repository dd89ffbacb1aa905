"""The endpoint with one caller and with sixteen, beside the batch job on the same recipes."""

import json
import socket
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from pipeline.benchmarks.harness import COMMAND, as_json, print_heading, print_row, run_extract, write_files
from pipeline.errors import JobError
from pipeline.records import Record

CALLERS = 16
_ALONE = 200  # requests of the single caller


def run(records: Sequence[Record], count: int, folder: Path) -> None:
    together, alone = records[:count], records[count : count + _ALONE] or records[:_ALONE]
    batch = run_extract(write_files(together, folder / "in"), folder / "out")
    print_heading("", "Recipes", "Recipes/s", "Of the batch job", "Median ms", "95th percentile ms", "Failed")
    print_row(f"batch job ({batch.engine})", batch.recipes, f"{batch.rate:.1f}", "", "", "", "")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([*COMMAND, "serve", "--port", str(port)], stdout=subprocess.PIPE, text=True) as server:
        try:
            if not any("Ready at" in line for line in server.stdout or ()):
                raise JobError("The endpoint did not start.")
            # The crowd goes first, so that like the batch job it finds no answer remembered.
            for callers, sample in ((CALLERS, together), (1, alone)):
                began = time.perf_counter()
                with ThreadPoolExecutor(callers) as threads:
                    queue = iter(sample)
                    waits = [wait for some in threads.map(_call, [port] * callers, [queue] * callers) for wait in some]
                rate, good = len(sample) / (time.perf_counter() - began), sorted(filter(None, waits)) or [0]
                print_row(
                    *(f"{callers} caller{'s' * (callers > 1)}", len(sample), f"{rate:.1f}", f"{rate / batch.rate:.0%}"),
                    *(f"{1000 * statistics.median(good):.0f}", f"{1000 * good[int(0.95 * len(good))]:.0f}"),
                    waits.count(None),
                )
        finally:
            server.terminate()
            server.communicate()


def _call(port: int, records: Iterator[Record]) -> list[float | None]:
    """The wait for each request; None where it failed."""
    link, waits = HTTPConnection("127.0.0.1", port, timeout=120), list[float | None]()
    for record in records:
        began = time.perf_counter()
        try:
            link.request(
                "POST", "/v1/extract", json.dumps(as_json(record)).encode(), {"Content-Type": "application/json"}
            )
            answered = json.load(link.getresponse()).get("status") in ("ok", "partial")
        except (OSError, HTTPException, ValueError):
            answered = False
            link.close()
        waits.append(time.perf_counter() - began if answered else None)
    return waits
