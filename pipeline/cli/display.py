"""What a person sees while a job runs: a bar on a terminal, and a line now and then in a log."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from pipeline.cluster.pool import Pool, cpu_share
from pipeline.sources.listing import Source

if TYPE_CHECKING:
    from pipeline.batch.operators import Parcel

_LOG_SECONDS = 15.0


def printable(text: str) -> str:
    """A recipe's title or a file's name must not be able to send escape codes to the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text)


class Terminal:
    def __init__(self, quiet: bool = False) -> None:
        self._console = Console(stderr=True, quiet=quiet, markup=False, highlight=False, emoji=False, soft_wrap=True)

    def say(self, text: str) -> None:
        self._console.print(printable(text))

    @contextmanager
    def progress(self, sources: Sequence[Source], pool: Pool) -> Iterator[Callable[["Parcel | None"], None]]:
        columns = SpinnerColumn(), BarColumn(), TextColumn("{task.description}"), TimeElapsedColumn()
        live = self._console.is_terminal
        records = files = 0
        logged = arrived = time.monotonic()

        def show(parcel: "Parcel | None") -> None:
            nonlocal records, files, logged, arrived
            if parcel:
                records, files = records + parcel.counts["records"], files + len(parcel.delivery.totals)
                arrived = time.monotonic()
            text = f"{records:,} records, {files:,} of {len(sources):,} files" if records else "Starting the workers"
            bar.update(line, description=text, completed=files, total=len(sources) if files else None)
            if time.monotonic() - logged > _LOG_SECONDS:
                logged = time.monotonic()
                waiting = logged - arrived > _LOG_SECONDS / 2 and _shortage(pool)
                if waiting or not live:
                    self.say(waiting or text)

        with Progress(*columns, console=self._console, transient=True, disable=not live, refresh_per_second=4) as bar:
            line = bar.add_task("Starting the workers", total=None)
            yield show


def _shortage(pool: Pool) -> str | None:
    """What the job waits for, where the cluster lacks it."""
    import ray

    total, free = ray.cluster_resources(), ray.available_resources()
    largest = max(node["Resources"].get("GPU", 0) for node in ray.nodes() if node["Alive"])
    if pool.gpus > largest or pool.gpus * pool.low > total.get("GPU", 0):
        return (
            f"Waiting for {pool.low} × {pool.gpus} GPU: the cluster has {total.get('GPU', 0):g}. "
            "The autoscaler has been asked; `ray status` shows what it is doing."
        )
    needed = {"CPU": cpu_share(total.get("CPU", 0)), "GPU": pool.gpus}  # by one task, and by one engine
    scarce = [name for name, amount in needed.items() if free.get(name, 0) < amount]
    if scarce:
        return f"Waiting for a model to load, or for a free {' and '.join(scarce)}; `ray status` shows who holds them."
    return None
