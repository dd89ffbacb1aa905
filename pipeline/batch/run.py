"""One batch run: what is left to do, the flow that does it, and the commits."""

import os
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import replace
from typing import TYPE_CHECKING, Protocol

from pipeline import filesystem
from pipeline.batch.summary import Summary
from pipeline.cluster import connection
from pipeline.cluster.pool import Pool, plan_pool
from pipeline.errors import EngineError, JobError, UsageError
from pipeline.runtime.resolve import find_model, make_task
from pipeline.settings import Settings
from pipeline.sources.listing import Inputs, Source, list_inputs
from pipeline.store.lease import Lease
from pipeline.store.output import Output
from pipeline.tasks.task import digest

if TYPE_CHECKING:
    from pipeline.batch.operators import Parcel

COMMIT_SECONDS = 20.0  # the first commits come sooner


class Display(Protocol):
    """Where a run tells a person how it is going."""

    def say(self, text: str) -> None: ...

    def progress(
        self, sources: Sequence[Source], pool: Pool
    ) -> AbstractContextManager[Callable[["Parcel | None"], None]]: ...


def run_job(names: Sequence[str], out: str, settings: Settings, display: Display) -> Summary:
    if connection.in_ray_job() and "://" not in out and not os.path.isabs(os.path.expanduser(out)):
        raise UsageError(f"The relative output {out} would vanish with the job's folder; give s3:// or a full path.")
    root = filesystem.absolute(out)
    summary = Summary(list(names), root, settings)
    model = find_model(settings)
    task = make_task(settings, model)
    with Lease(root, display.say) as lease:
        output = Output(root, task.folder, task.schema, task.version, settings.redo, lease.check)
        inputs = list_inputs(names)
        _require_something(inputs, names)
        for uri in inputs.unlisted:
            display.say(f"{filesystem.shown(uri)} could not be listed in full, so no row of it is removed.")
        reading = digest(settings.read_options)[:6]  # other options find other records
        versions = {
            uri: source.version and f"{source.version}-{reading}{'n' * source.named}"
            for uri, source in inputs.sources.items()
        }
        todo = [
            replace(source, failed_before=True) if output.has_failed(uri) else source
            for uri, source in inputs.sources.items()
            if not output.is_current(uri, versions[uri])
        ]
        summary.begin(output, files=len(inputs.sources), to_read=len(todo), ignored=inputs.ignored)
        with summary.recorded(output):
            if todo:
                output.expect({source.uri: versions[source.uri] for source in todo})
                with closing(output.earlier), connection.connect(settings.address) as nodes:
                    from pipeline.batch.flow import run_flow

                    pool = plan_pool(settings.engine_options, settings.workers, nodes)
                    display.say(f"Using {pool}.")
                    with display.progress(todo, pool) as show:
                        flow = run_flow(
                            todo, settings.read_options, output.earlier.fingerprints, task, model, pool, nodes
                        )
                        _commit_all(flow, output, summary, show)
            output.remove(filter(inputs.is_gone, list(output.holders)))
            if summary.counts["records"] == summary.counts["error"] and not output.holds_a_good_row():
                raise JobError(f"Nothing could be read: {summary.first_error or 'no file holds a readable record'}.")
    return summary


def _require_something(inputs: Inputs, names: Sequence[str]) -> None:
    if all(source.problem for source in inputs.sources.values()):
        first = next(iter(inputs.sources.values()), None)
        cause = f"{filesystem.shown(first.uri)}: {first.problem}" if first else f"no files in {', '.join(names)}"
        raise JobError(f"Nothing could be read: {cause}.")


def _commit_all(
    flow: Iterator["Parcel"], output: Output, summary: Summary, show: Callable[["Parcel | None"], None]
) -> None:
    """The driver alone writes, so its death stops all writes at once."""
    interval, last = 1.0, time.monotonic()
    try:
        for parcel in _polled(flow):
            show(parcel)
            if parcel:
                output.add(parcel.delivery)
                summary.add(parcel)
            if output.is_full or (output.has_pending and time.monotonic() - last > interval):
                summary.commit(output)
                interval, last = min(interval * 2, COMMIT_SECONDS), time.monotonic()
    except (EngineError, KeyboardInterrupt):
        summary.commit(output)
        raise
    summary.commit(output)


def _polled(flow: Iterator["Parcel"]) -> Iterator["Parcel | None"]:
    """The flow's parcels, and None for each half second without one, so that a stalled flow holds up no commit."""
    arrivals: queue.Queue[Parcel | BaseException] = queue.Queue(2)

    def pump() -> None:
        try:
            for parcel in flow:
                arrivals.put(parcel)
            arrivals.put(StopIteration())
        except BaseException as error:
            arrivals.put(error)

    threading.Thread(target=pump, daemon=True).start()
    while True:
        try:
            arrival = arrivals.get(timeout=0.5)
        except queue.Empty:
            yield None
            continue
        if isinstance(arrival, StopIteration):
            return
        if isinstance(arrival, BaseException):
            raise arrival
        yield arrival
