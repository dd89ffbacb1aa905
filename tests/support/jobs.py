"""Jobs through the real stages and store but without Ray, so that a crash can fall between any two writes."""

import random
from collections import Counter
from contextlib import contextmanager

import pyarrow.parquet as pq

from pipeline import filesystem
from pipeline.batch import local, parcels
from pipeline.batch.run import run_job
from pipeline.cli.display import Terminal
from pipeline.cluster.pool import Pool
from pipeline.engines.types import Answer
from pipeline.settings import Settings
from pipeline.sources.fetch import make_groups
from pipeline.store import output
from pipeline.tasks.filling.form import Form
from pipeline.tasks.filling.found import nothing
from tests.support.samples import rows


class Crash(BaseException):
    """As `kill -9`: nothing that the job does on its way out takes effect."""


def _blank_answer(prompt):
    if isinstance(prompt, Form):
        return Answer(result=nothing(prompt.root))
    return Answer(("null",) * len(prompt.turns), ("stop",) * len(prompt.turns))


def leave_ray_out(monkeypatch):
    """Parts hold ten rows. Returns the list that gathers every prompt, to which a model would be asked for answers."""
    asked = []

    def run_here(sources, options, known, task, model, pool):
        found = [parcel for group in make_groups(sources) for parcel in parcels.read(group, task, options, 4)]
        random.Random(len(found)).shuffle(found)  # Ray keeps no order
        for parcel in found:
            asked.extend(prompts := parcels.select(parcel, task, known))
            reply = parcels.Reply(list(map(_blank_answer, prompts)), Counter(), None, parcel.began)
            yield parcels.parse(parcel, task, reply)

    monkeypatch.setattr(local, "plan_here", lambda _, settings: Pool(settings.engine_options, 0, 1, 1, 1))
    monkeypatch.setattr(local, "run_here", run_here)
    monkeypatch.setattr(output, "PART_ROWS", 10)
    return asked


@contextmanager
def crashing(monkeypatch, after, watch=lambda: None):
    """Crash in place of the write, move or deletion that follows `after` others. `watch` sees each state."""
    left = [after]

    def counted(act):
        def acting(uri, *arguments, **options):
            if not uri.endswith("/_lease"):
                left[0] -= 1
                if left[0] < 0:
                    raise Crash
            act(uri, *arguments, **options)
            if not uri.endswith("/_lease"):
                watch()

        return acting

    with monkeypatch.context() as patch:
        for name in ("write", "move", "delete"):
            patch.setattr(filesystem, name, counted(getattr(filesystem, name)))
        yield


def job(source, out, task="extract", **options):
    names = source if isinstance(source, list) else [source]
    settings = Settings.of(task=task, **({"engine": "rules"} if task == "extract" else {}) | options)
    return run_job(list(map(str, names)), str(out), settings, Terminal(quiet=True))


def extract(source, out, **options):
    summary = job(source, out, **options)
    summary.raise_failure()
    return summary.counts


def stored_keys(out, folder="recipes"):
    """How often a reader finds each."""
    parts = (pq.ParquetFile(part).read(["source_uri", "record"], use_threads=False) for part in out.glob(f"{folder}/*"))
    return Counter((row["source_uri"], row["record"]) for part in parts for row in part.to_pylist())


def undated(found):
    return [row | {"run": None} for row in found]


def assert_like_a_fresh_run(source, out, **options):
    fresh = out.with_name(f"fresh-{len(list(out.parent.iterdir()))}")
    job(source, fresh, **options)
    assert undated(rows(out)) == undated(rows(fresh))


def changes(out, run=None):
    """Those of one run, by default the last, as (change, id)."""
    file = out / f"runs/{run}.changes.parquet" if run else max(out.glob("runs/*.changes.parquet"))
    return sorted((line["change"], line["id"]) for line in pq.read_table(file).to_pylist())
