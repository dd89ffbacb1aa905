"""What a person sees while a job runs: a bar on a terminal, and a line now and then in a log."""

import re
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from pipeline.batch.rates import rate
from pipeline.cluster.pool import Pool, cpu_share
from pipeline.sources.listing import Source

if TYPE_CHECKING:
    from pipeline.batch.parcels import Parcel

_LOG_SECONDS = 15.0


def printable(text: str) -> str:
    """A recipe's title or a file's name must not be able to send escape codes to the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text)


class Pace:
    """How far a run is. The number of records is not known beforehand, so the time left goes by bytes."""

    def __init__(self, sources: Collection[Source], clock: Callable[[], float] = time.time) -> None:
        self._clock, self._started = clock, clock()
        self._files, self._bytes = len(sources), sum(source.size for source in sources)
        self._records = self._ended = self._read = 0
        self._began = 0.0  # when work did, start-up aside

    @property
    def has_begun(self) -> bool:
        return bool(self._began)

    @property
    def share(self) -> float:
        return min(self._read / self._bytes, 1) if self._bytes else 1

    def add(self, parcel: "Parcel") -> None:
        self._began = self._began or parcel.began
        self._records += parcel.counts["records"]
        self._ended += len(parcel.delivery.totals) + sum(n == of - 1 for _, n, of in parcel.delivery.pieces)
        self._read += parcel.bytes_read

    def words(self) -> str:
        if not self.has_begun:
            return f"0 records, 0 of {self._files:,} files, waiting for the first results"
        spent = max(self._clock() - self._began, 0.001)
        done = f"{self._records:,} records, {self._ended:,} of {self._files:,} files, {rate(self._records, spent)}/s"
        return f"{done}, about {_span(spent / self.share - spent)} left" if self.share else done

    def line(self) -> str:
        return f"[{_span(self._clock() - self._started)}] {self.words()}"


def _span(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


class Terminal:
    def __init__(self, quiet: bool = False) -> None:
        self._console = Console(stderr=True, quiet=quiet, markup=False, highlight=False, emoji=False, soft_wrap=True)

    def say(self, text: str) -> None:
        self._console.print(printable(text))

    @contextmanager
    def progress(self, sources: Collection[Source], pool: Pool) -> Iterator[Callable[["Parcel | None"], None]]:
        columns = SpinnerColumn(), BarColumn(), TextColumn("{task.description}"), TimeElapsedColumn()
        live = self._console.is_terminal
        pace = Pace(sources)
        logged = arrived = time.monotonic()
        if not live:
            self.say(pace.line())

        def show(parcel: "Parcel | None") -> None:
            nonlocal logged, arrived
            is_first = bool(parcel) and not pace.has_begun
            if parcel:
                pace.add(parcel)
                arrived = time.monotonic()
            bar.update(line, description=pace.words(), completed=pace.share, total=1 if pace.has_begun else None)
            if is_first or time.monotonic() - logged > _LOG_SECONDS:
                logged = time.monotonic()
                if waiting := logged - arrived > _LOG_SECONDS / 2 and _shortage(pool):
                    self.say(waiting)
                elif not live:
                    self.say(pace.line())

        with Progress(*columns, console=self._console, transient=True, disable=not live, refresh_per_second=4) as bar:
            line = bar.add_task(pace.words(), total=None)
            yield show


def _shortage(pool: Pool) -> str | None:
    """What the job waits for, where the cluster lacks it."""
    if pool.in_process:
        return None
    import ray

    total, free = ray.cluster_resources(), ray.available_resources()
    largest = max(node["Resources"].get("GPU", 0) for node in ray.nodes() if node["Alive"])
    if pool.gpus > largest or pool.gpus * pool.low > total.get("GPU", 0):
        return (
            f"Waiting for {pool.low} × {pool.gpus:g} GPU: the cluster has {total.get('GPU', 0):g}. "
            "The autoscaler has been asked; `ray status` shows what it is doing."
        )
    needed = {"CPU": cpu_share(total.get("CPU", 0)), "GPU": pool.gpus}  # by one task, and by one engine
    scarce = [name for name, amount in needed.items() if free.get(name, 0) < amount]
    if scarce:
        return f"Waiting for a model to load, or for a free {' and '.join(scarce)}; `ray status` shows who holds them."
    return None
