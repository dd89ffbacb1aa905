"""How engines share GPUs and work, on real Ray with GPUs that are only numbers."""

import sys

from tests.support.processes import ROOT, Tree, run, wait_for
from tests.support.samples import json_lines, last_run, recipes, rows


def test_two_engines_work_on_one_card(ray_cluster, tmp_path):
    (tmp_path / "in.jsonl").write_text(json_lines(recipes(10, steps=1) * 400))
    options = ["--engine", "transformers", "--workers", 2, "--address", ray_cluster.address]
    with ray_cluster.add_node(gpus=1):
        assert "2 workers, 2 to a GPU" in run("extract", tmp_path / "in.jsonl", "-o", tmp_path, *options).stderr
    wait_for(lambda: not ray_cluster.gpus(), every=1)  # or the next job would plan for the card that is gone
    one, other = last_run(tmp_path)["workers"].values()
    assert one["node"] == other["node"] and one["gpus"] == other["gpus"] == 1
    assert one["records"] + other["records"] == len(rows(tmp_path)) == 4000


def test_a_slow_engine_leaves_the_waiting_parcels_to_one_that_joins_later(ray_cluster, tmp_path):
    """The first engine stalls until the second has done all but the eight parcels that an engine works on at once."""
    (tmp_path / "in.txt").write_text("".join(f"Prompt {number}\n" for number in range(8 * 20)))
    script = f"""
import collections, os, pathlib, time, types, numpy
from pipeline.batch import flow, operators
from pipeline.cluster import connection, pool
from pipeline.engines.types import Answer
from pipeline.model.locate import Model
from pipeline.runtime.resolve import make_task
from pipeline.settings import Settings
from pipeline.sources.listing import list_inputs

stall = pathlib.Path("{tmp_path}/stall")

class Slow(operators.Infer):
    def _start(self):
        if not stall.exists():
            stall.mkdir()
            give_up = time.monotonic() + 180
            while not any(stall.iterdir()) and time.monotonic() < give_up:
                time.sleep(0.1)

        async def answer_all(prompts):
            return [Answer(("text",), ("end",))] * len(prompts)

        backend = types.SimpleNamespace(description="")
        return types.SimpleNamespace(answer_all=answer_all, take_counts=dict, backend=backend)

operators.Infer, settings, model, done = Slow, Settings("generate"), Model("any"), collections.Counter()
sources, known = list(list_inputs(["{tmp_path}/in.txt"]).sources.values()), numpy.array([], "S32")
with connection.connect({ray_cluster.address!r}) as nodes:
    planned, task = pool.plan_pool(settings.engine_options, (1, 2), nodes), make_task(settings, model)
    for parcel in flow.run_flow(sources, settings.read_options, known, task, model, planned, nodes, print):
        done[parcel.worker.name] += 1
        if done.total() == 12:
            (stall / "over").touch()
assert list(done.values()) == [12, 8], done
"""
    with Tree(sys.executable, "-c", script, cwd=ROOT) as program:
        program.finish()
