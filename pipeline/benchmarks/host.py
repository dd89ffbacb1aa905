"""The CPU time that a recipe costs outside the model's arithmetic: the whole job, with a tagger that has next to none.

The job runs on few recipes and on many. What differs is the cost of the further recipes, with no start-up in it.
"""

import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from pipeline.batch import parcels
from pipeline.benchmarks.harness import COMMAND, distinct, last_run, print_heading, print_row, write_files
from pipeline.errors import JobError
from pipeline.measures.types import TIMER_ROLES
from pipeline.model import tagger
from pipeline.model.locate import fetch, find_named
from pipeline.records import Record
from pipeline.runtime.resolve import find_model, make_task
from pipeline.settings import Settings
from pipeline.sources.fetch import make_groups
from pipeline.sources.listing import list_inputs
from pipeline.store.export import read_output
from pipeline.tagging import head

_SHAPE = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 1}  # vLLM's narrowest head
_LOOK_SECONDS = 0.2
_STAGES = {
    "read": "read, timed apart from the job",
    "select": "select: the grammar, and tokenizing",
    "vllm": "vLLM: all of the worker that holds it",
    "parse": "parse",
    "ray": "Ray: the remainder over all processes",
    "commit": "commit: the driver's main thread",
    "all": "Total",
}


def run(records: Sequence[Record], count: int, folder: Path) -> None:
    model, sizes, costs = write_tiny_tagger(folder / "tagger"), (max(count // 10, 1), max(count, 2)), []
    fetch(find_named(str(model)))
    for size in sizes:
        source, out = write_files(distinct(records, size), folder / f"in-{size}"), folder / f"out-{size}"
        options = "--engine", "vllm", "--model", model, "--workers", "1"  # or the larger job might start a second
        seconds = _cpu_seconds([*COMMAND, "extract", source, "-o", out, *options])
        seconds.update({stage: last_run(out)["seconds"][stage] for stage in ("select", "parse")})
        costs.append(seconds)
    each = {stage: 1000 * (costs[1][stage] - costs[0][stage]) / (sizes[1] - sizes[0]) for stage in _STAGES}
    each["read"] = 1000 * _reading_seconds(source) / size
    each["ray"] = each["all"] - sum(cost for stage, cost in each.items() if stage != "all")
    timers, linked = _count_timers(out)
    if linked < timers / 2:
        raise JobError(f"Only {linked} of {timers} timers have an action, so parse did less than its real work.")
    print_heading("Stage", "CPU ms a recipe")
    for stage, name in _STAGES.items():
        print_row(name, f"{each[stage]:.2f}")
    tokens = last_run(out)["tokens"]["prompt"] / size
    print(f"\n{sizes[1]:,} recipes less {sizes[0]:,}, a file each. A recipe has {tokens:.0f} tokens.")
    print(f"{linked:,} of {timers:,} timers were linked to an action.")


def write_tiny_tagger(folder: Path) -> Path:
    """Its weights are random. Its head gives parse the work of a real one: few spans of its own, and decided links."""
    import torch

    from pipeline.model import narrow
    from pipeline.runtime.start import quiet_libraries

    quiet_libraries()
    torch.manual_seed(0)
    shipped = find_named(str(tagger.DEFAULT))
    assert shipped.tuned
    model = narrow.build(fetch(shipped.base), 1, head.WIDTH, _SHAPE)
    with torch.no_grad():
        model.classifier.bias[head.CLASS.start] = 4
        model.classifier.bias[head.HIDES] = -5
        model.classifier.bias[head.UNSAID] = torch.tensor([-8.0, -2.0, 4.0])
        model.classifier.weight[head.SALIENCE] *= 30
    weights = tagger.pack({name: weight.numpy() for name, weight in model.state_dict().items()})
    folder.mkdir()
    for name, content in tagger.Tagger.of(
        shipped.tuned.manifest | {"layers": 1, "shape": _SHAPE}, weights
    ).files.items():
        (folder / name).write_bytes(content)
    return folder


def _cpu_seconds(command: Sequence[object]) -> Counter[str]:
    """Ray's processes end with nobody to wait for them, so each counts with what it had used when last seen."""
    used: dict[psutil.Process, float] = {}
    engines, main_thread = set(), 0.0
    with tempfile.TemporaryFile("w+") as log:
        driver = psutil.Popen(list(map(str, command)), stdout=log, stderr=subprocess.STDOUT)
        while driver.poll() is None:
            with suppress(psutil.Error):
                main_thread = next((sum(times) for id, *times in driver.threads() if id == driver.pid), main_thread)
                for process in (driver, *driver.children(recursive=True)):
                    with suppress(psutil.Error):
                        used[process] = sum(process.cpu_times()[:2])
                        engines.update([process] if "(Infer)" in " ".join(process.cmdline()) else [])
            time.sleep(_LOOK_SECONDS)
        if driver.returncode or not engines:
            log.seek(0)
            raise JobError(f"The job failed, or no engine was seen: {log.read()[-2000:]}")
    return Counter({"all": sum(used.values()), "vllm": sum(map(used.__getitem__, engines)), "commit": main_thread})


def _reading_seconds(source: Path) -> float:
    """The job's record has reading by the wall clock, since it may wait for a bucket."""
    settings = Settings()
    task, groups = (
        make_task(settings, find_model(settings)),
        list(make_groups(list_inputs([str(source)]).sources.values())),
    )
    began = time.process_time()
    for group in groups:
        for _ in parcels.read(group, task, settings.read_options, 500):
            pass
    return time.process_time() - began


def _count_timers(out: Path) -> tuple[int, int]:
    found = (m for part in read_output(str(out)) for measures in part["measures"].to_pylist() for m in measures)
    actions = [bool(measure["action"]) for measure in found if measure["role"] in TIMER_ROLES]
    return len(actions), sum(actions)
