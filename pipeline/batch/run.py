"""One batch run: what is left to do, the flow that does it, and the commits."""

import os
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from typing import Protocol

from pipeline import filesystem
from pipeline.batch import local
from pipeline.batch.parcels import Parcel
from pipeline.batch.plan import files_to_read, find_leftovers
from pipeline.batch.summary import Summary
from pipeline.batch.verdict import too_many_failed, unknown_field
from pipeline.cluster import connection
from pipeline.cluster.pool import Pool, plan_pool
from pipeline.corrections.corrector import Corrector
from pipeline.corrections.sheet import read_lines
from pipeline.errors import EngineError, JobError, UsageError
from pipeline.model.locate import Model
from pipeline.runtime.resolve import find_model, make_task
from pipeline.scratch import DiskDict
from pipeline.settings import Settings
from pipeline.sources import check_encoding
from pipeline.sources.listing import Inputs, Source, Sources, list_inputs
from pipeline.store.lease import Lease
from pipeline.store.ledger import Redo
from pipeline.store.output import Output
from pipeline.store.runs import new_run_name
from pipeline.store.shelf import Shelf
from pipeline.tasks.task import Task, digest

COMMIT_SECONDS = 20.0  # the first commits come sooner


class Display(Protocol):
    """Where a run tells a person how it is going."""

    def say(self, text: str) -> None: ...

    def progress(
        self, sources: Collection[Source], pool: Pool
    ) -> AbstractContextManager[Callable[[Parcel | None], None]]: ...


def run_job(names: Sequence[str], out: str, settings: Settings, display: Display) -> Summary:
    """A run that reaches its end returns, and its summary says whether it has failed."""
    if connection.in_ray_job() and "://" not in out and not os.path.isabs(os.path.expanduser(out)):
        raise UsageError(f"The relative output {out} would vanish with the job's folder; give s3:// or a full path.")
    if settings.encoding:
        check_encoding(settings.encoding)
    root, started = filesystem.absolute(out), time.time()
    corrector = Corrector(read_lines(settings.corrections, settings.encoding)) if settings.corrections else None
    model = find_model(settings)
    task = make_task(settings, model)
    with nullcontext() if settings.dry_run else Lease(root, display.say) as lease:
        inputs = list_inputs(names)
        if settings.corrections:  # they may well lie among the recipes
            inputs.skip(filesystem.absolute(settings.corrections), "the corrections")
        _require_something(inputs, names)
        this = Redo(new_run_name(root, started), task.version, _digest_of(names))
        shelf = Shelf(root, task.folder, task.schema, this, settings.redo, lease.check if lease else None)
        if settings.corrections:
            shelf.note_corrections(filesystem.absolute(settings.corrections))
        else:
            _refuse_to_lose_corrections(shelf)
        output = Output(shelf, corrector.admit if corrector else None)
        _refuse_to_clear_by_mistake(inputs, output, settings)
        _warn(inputs, shelf, display)
        todo = files_to_read(inputs, output, settings.read_options)
        summary = Summary(list(names), settings, output, inputs, todo, started)
        if settings.dry_run:
            _tidy(inputs, todo, output, summary, corrector)
            return summary
        with summary.recorded():
            if todo and corrector:
                corrector.survey(shelf.parts)
            if todo:
                _work(todo, output, summary, settings, task, model, display)
            if mistake := unknown_field(inputs, todo, output, summary):
                output.distrust(todo)  # so that the same command fails again
            summary.failure = mistake or too_many_failed(inputs, todo, output, summary)
            _tidy(inputs, todo, output, summary, corrector)
    return summary


def _digest_of(names: Sequence[str]) -> str:
    return digest(sorted({filesystem.absolute(name.removeprefix("@")) for name in names}))


def _require_something(inputs: Inputs, names: Sequence[str]) -> None:
    if all(source.problem for source in inputs.sources.values()):
        first = next(iter(inputs.sources.values()), None)
        cause = f"{filesystem.shown(first.uri)}: {first.problem}" if first else f"no files in {', '.join(names)}"
        raise JobError(f"Nothing could be read: {cause}.")


def _refuse_to_clear_by_mistake(inputs: Inputs, output: Output, settings: Settings) -> None:
    """The rows of the input that was meant would count as not named."""
    if inputs.mistyped and output.shelf.parts and (settings.prune or settings.redo):
        raise JobError(
            f"{filesystem.shown(inputs.mistyped[0])} was not found, and --{'prune' if settings.prune else 'redo'} "
            "removes the rows of whatever is not named; mend the name, or leave it out."
        )


def _refuse_to_lose_corrections(shelf: Shelf) -> None:
    if corrected := sum(part.corrected for part in shelf.parts):
        file = filesystem.shown(shelf.corrections[-1]) if shelf.corrections else "FILE"
        raise JobError(
            f"{filesystem.shown(shelf.folder)} has corrections in {corrected:,} of its recipes; "
            f"pass --corrections {file} again, or a file with no lines to undo them."
        )


def _warn(inputs: Inputs, shelf: Shelf, display: Display) -> None:
    for uri in inputs.unlisted:
        display.say(f"{filesystem.shown(uri)} could not be listed in full, so no row of it is removed.")
    for name in shelf.missing[:3]:
        display.say(f"{filesystem.shown(shelf.folder)}/{name} is missing; its rows are made again from the inputs.")
    if shelf.redo and shelf.redo.name != shelf.run:
        display.say(f"Going on with the --redo that run {shelf.redo.name} began.")


def _work(
    todo: Sources,
    output: Output,
    summary: Summary,
    settings: Settings,
    task: Task,
    model: Model | None,
    display: Display,
) -> None:
    output.expect()
    work = todo.values(), settings.read_options, output.earlier.fingerprints, task, model
    with closing(output.earlier), ExitStack() as stack:
        if pool := local.plan_here(todo.values(), settings):
            flow = local.run_here(*work, pool)
        else:
            nodes = stack.enter_context(connection.connect(settings.address))
            from pipeline.batch.flow import run_flow
            from pipeline.batch.stopping import polled

            paired = bool(model and model.tags) and not local.is_small(todo.values())  # worth a second start
            pool = plan_pool(settings.engine_options, settings.workers, nodes, paired)
            flow = polled(run_flow(*work, pool, nodes, display.say))
        display.say(f"Using {pool}.")
        with closing(flow) as parcels, display.progress(todo.values(), pool) as show:
            _commit_all(parcels, output, summary, show)


def _commit_all(
    parcels: Iterator[Parcel | None], output: Output, summary: Summary, show: Callable[[Parcel | None], None]
) -> None:
    """The driver alone writes, so its death stops all writes at once."""
    interval, last = 1.0, time.monotonic()
    try:
        for parcel in parcels:
            show(parcel)
            if parcel:
                output.add(parcel.delivery)
                summary.add(parcel)
            if output.is_full or (output.has_pending and time.monotonic() - last > interval):
                summary.commit()
                interval, last = min(interval * 2, COMMIT_SECONDS), time.monotonic()
    except (EngineError, KeyboardInterrupt):
        summary.commit()
        raise
    summary.commit()


def _tidy(inputs: Inputs, todo: Sources, output: Output, summary: Summary, corrector: Corrector | None) -> None:
    """Remove the rows that are to go, correct those that stay, and finish a --redo. A failed run removes nothing."""
    settings = summary.settings
    shelf, unread = output.shelf, {notice.source for notice in summary.noticed("spared")}
    leftovers = find_leftovers(inputs, output, unread, hoped_for=todo if settings.dry_run else Sources())
    cleared, tally = DiskDict[None](), output.holdings.tally
    for uri in leftovers.unnamed:
        if settings.prune or (shelf.may_finish_redo and not output.holdings.of(uri).is_whole):
            cleared[uri] = None
    going = DiskDict((uri, None) for uris in (leftovers.gone, cleared) for uri in uris)
    summary.counts["rows_not_named"] = tally(uri for uri in leftovers.unnamed if uri not in cleared).rows
    summary.counts["rows_in_doubt"] = tally(leftovers.in_doubt).rows
    if settings.dry_run:
        summary.counts["could_be_removed"] = tally(going).rows
        summary.counts["rows_of_files_to_read"] = tally(todo).rows
    elif not summary.failure:
        output.remove(going)
    if corrector:
        # A --redo that could not begin leaves no trace.
        write = not (settings.dry_run or shelf.builds_aside or (summary.failure and shelf.would_begin_redo))
        summary.corrections = corrector.settle(shelf, write)
    if settings.dry_run:
        return
    # A failed --redo stays open where finishing it would cost rows.
    if shelf.may_finish_redo and not (summary.failure and (cleared or shelf.builds_aside or shelf.would_begin_redo)):
        shelf.finish_redo()
    shelf.close()
