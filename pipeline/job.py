"""One batch run: what is left to do, the flow that does it, and the commits."""

import os
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

from pipeline import cluster, storage
from pipeline.display import Display
from pipeline.errors import EngineError, JobError, UsageError
from pipeline.model.locate import find_model
from pipeline.pool import plan_pool
from pipeline.settings import Settings
from pipeline.sources.listing import Inputs, list_inputs
from pipeline.store.lease import Lease
from pipeline.store.output import Output
from pipeline.summary import Summary
from pipeline.tasks import make_task, read_options
from pipeline.tasks.task import digest

if TYPE_CHECKING:
    from pipeline.workers import Parcel

COMMIT_SECONDS = 20.0  # the first commits come sooner


def run_job(names: Sequence[str], out: str, settings: Settings, display: Display | None = None) -> Summary:
    display = display or Display()
    if cluster.in_ray_job() and "://" not in out and not os.path.isabs(os.path.expanduser(out)):
        raise UsageError(f"The relative output {out} would vanish with the job's folder; give s3:// or a full path.")
    root = storage.absolute(out)
    summary = Summary(list(names), root, settings)
    model = find_model(settings)
    task = make_task(settings, model)
    with Lease(root, display.say) as lease:
        output = Output(root, task.folder, task.schema, task.version, settings.redo, lease.check)
        inputs = list_inputs(names)
        _require_something(inputs, names)
        for uri in inputs.unlisted:
            display.say(f"{storage.shown(uri)} could not be listed in full, so no row of it is removed.")
        reading = digest(read_options(settings))[:6]  # other options find other records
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
                with closing(output.earlier), cluster.connect(settings.address) as nodes:
                    from pipeline.batch import run_flow

                    pool = plan_pool(settings, nodes)
                    display.say(f"Using {pool}.")
                    with display.progress(todo, pool) as show:
                        flow = run_flow(todo, output.earlier.fingerprints, task, model, pool, nodes)
                        _commit_all(flow, output, summary, show)
            output.remove(filter(inputs.is_gone, list(output.holders)))
            if summary.counts["records"] == summary.counts["error"] and not output.holds_a_good_row():
                raise JobError(f"Nothing could be read: {summary.first_error or 'no file holds a readable record'}.")
    return summary


def _require_something(inputs: Inputs, names: Sequence[str]) -> None:
    if all(source.problem for source in inputs.sources.values()):
        first = next(iter(inputs.sources.values()), None)
        cause = f"{storage.shown(first.uri)}: {first.problem}" if first else f"no files in {', '.join(names)}"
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
