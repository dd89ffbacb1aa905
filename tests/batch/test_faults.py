"""Real faults, in processes that the test started. The output must end as if nothing had happened."""

import random
import re
import shlex
import signal
import sys
import time
from contextlib import suppress
from dataclasses import asdict

import psutil
import pyarrow.parquet as pq
import pytest

import pipeline
from tests.support.jobs import undated
from tests.support.processes import COMMAND, ROOT, Tree, engine_core, is_alive, run, wait_for
from tests.support.samples import agreement, has_rows, json_lines, last_run, recipes, rows

INFER = "ray::MapWorker(MapBatches(Infer))"


@pytest.fixture(scope="module")
def many(tmp_path_factory, ray_cluster):
    """Enough recipes to interrupt the rules in, the command for them, and its undisturbed result."""
    folder = tmp_path_factory.mktemp("many")
    for number in range(2):
        (folder / f"{number}.jsonl").write_text(json_lines(recipes(5000, seed=number, steps=6)))
    arguments = ["extract", folder, "--engine", "rules", "--address", ray_cluster.address, "-o"]
    out = tmp_path_factory.mktemp("undisturbed")
    run(*arguments, out)
    return arguments, undated(rows(out))


def stamps(out):
    return {path: path.stat().st_mtime for path in out.glob("recipes/*")}


def test_the_driver_is_killed_and_interrupted(many, tmp_path):
    arguments, expected = many
    chance = random.Random(4)
    for blow in (signal.SIGINT, signal.SIGKILL, signal.SIGKILL):
        (tmp_path / "_lease").unlink(missing_ok=True)  # waiting for it to lapse is left to the last run
        before = stamps(tmp_path)
        with Tree(*COMMAND, *arguments, tmp_path) as job:
            job.until(lambda seen=before: stamps(tmp_path) != seen)
            time.sleep(chance.uniform(0, 0.3))
            job.process.send_signal(blow)
            log = job.finish(130 if blow == signal.SIGINT else -signal.SIGKILL)
        assert ("the same command resumes" in log and "Traceback" not in log) or blow == signal.SIGKILL
        assert 0 < len(rows(tmp_path)) < len(expected)
    kept = len(rows(tmp_path))
    assert "waiting up to" in run(*arguments, tmp_path).stderr  # for the dead job's lease
    assert undated(rows(tmp_path)) == expected
    counts = last_run(tmp_path)["counts"]
    assert counts["records"] - counts.get("reused", 0) == counts["added"] == len(expected) - kept
    listed = [row for file in tmp_path.glob("runs/*.changes.parquet") for row in pq.read_table(file).to_pylist()]
    assert sorted((row["source_uri"], row["record"]) for row in listed) == [
        (row["source_uri"], row["record"]) for row in expected
    ]

    before = stamps(tmp_path)
    with Tree(*COMMAND, *arguments, tmp_path, "--redo") as job:
        job.until(lambda: stamps(tmp_path) != before)
        job.process.kill()
        job.finish(-signal.SIGKILL)
    assert undated(rows(tmp_path)) == expected
    (tmp_path / "_lease").unlink()
    assert "Going on with the --redo" in run(*arguments, tmp_path).stderr
    assert undated(rows(tmp_path)) == expected and last_run(tmp_path)["counts"]["ok"] > 0


def test_a_worker_node_is_killed(many, ray_cluster, tmp_path):
    arguments, expected = many
    with ray_cluster.add_node() as node, Tree(*COMMAND, *arguments, tmp_path) as job:
        job.until(lambda: has_rows(tmp_path) and node.members("ray::Map"))
        node.kill()
        assert len(rows(tmp_path)) < len(expected)
        job.finish()
    assert undated(rows(tmp_path)) == expected


def test_a_rank_of_vllm_and_its_actor_are_killed(vllm, ray_cluster, tmp_path):
    given = recipes(5000, steps=1)  # seconds of work, so that the kill comes before the end
    (tmp_path / "in.jsonl").write_text(json_lines(given))
    out, options = tmp_path / "out", ["--engine", "vllm", "--ask-all", "--address", ray_cluster.address]
    options += ["--tensor-parallel", "2"]  # a single rank runs in the actor itself
    with Tree(*COMMAND, "extract", tmp_path / "in.jsonl", "-o", out, *options) as job:
        job.until(lambda: has_rows(out))
        (actor,) = ray_cluster.tree.members(INFER)
        engine_core(actor).kill()
        job.until(lambda: not is_alive(actor))
        (second_actor,) = job.until(lambda: list(filter(engine_core, ray_cluster.tree.members(INFER))))
        orphan = engine_core(second_actor)
        second_actor.kill()
        job.finish()
    wait_for(lambda: not is_alive(orphan) and not ray_cluster.tree.members("VLLM::"), seconds=60)
    undisturbed = list(map(asdict, pipeline.extract(given[::10], ask_all=True)))
    assert [row["record"] for row in rows(out)] == list(range(len(given)))
    assert agreement(rows(out)[::10], undisturbed) >= 0.99
    assert len(last_run(out)["workers"]) == 2


def test_an_engine_that_keeps_dying_ends_the_job_and_keeps_finished_work(ray_cluster, tmp_path):
    # The first parcel needs no model, so it is finished before the engine has started.
    plain = [{"title": str(number), "directions": ["Stir it all together and serve."]} for number in range(250)]
    (tmp_path / "in.jsonl").write_text(json_lines(plain + recipes(200)))
    out = tmp_path / "out"
    with Tree(*COMMAND, "extract", tmp_path / "in.jsonl", "-o", out, "--address", ray_cluster.address) as job:
        job.until(lambda: has_rows(out))

        def kill_engines():
            for actor in ray_cluster.tree.members(INFER):
                with suppress(psutil.Error):
                    if "libtorch" in "".join(part.path for part in actor.memory_maps()):
                        actor.kill()
            return job.process.poll() is not None

        wait_for(kill_engines, every=0.5)
        assert "finished work is kept" in job.finish(1).splitlines()[-1]
    assert len(rows(out)) == 250


def test_a_private_ray_reads_standard_input_and_dies_with_its_driver(tmp_path):
    (tmp_path / "in.jsonl").write_text(json_lines(recipes(40_000, steps=6)))
    command = shlex.join([*COMMAND, "extract", "/dev/stdin", "-o", str(tmp_path), "--engine", "rules"])
    with Tree("bash", "-c", f"exec {command} < <(cat {tmp_path}/in.jsonl)") as job:
        job.until(lambda: has_rows(tmp_path))
        started = job.members()
        time.sleep(2)  # the reaper looks once a second
        job.process.kill()
        job.finish(-signal.SIGKILL)
        # Left to themselves, Ray's agents and workers were still there after 25 s.
        wait_for(lambda: not any(map(is_alive, started)), seconds=24)
        assert re.search(r"\[0:\d\d:\d\d\] [\d,]+ records, 0 of 1 files, [\d,.]+/s, about .* left", job.log), job.log
    assert len(started) > 5 and {row["source_uri"] for row in rows(tmp_path)} == {"file:///dev/stdin"}


def test_a_flow_that_waits_for_its_first_block_is_stopped_with_all_its_threads(ray_cluster):
    """This fails if an upgrade of Ray breaks batch/stopping.py."""
    script = f"""
import threading, ray
from pipeline.batch import stopping
from pipeline.cluster import connection

unwound = []

def flow():
    stopping.allow(ray.data.DataContext.get_current())
    try:
        yield from ray.data.range(1).map_batches(lambda block: block, num_gpus=1, batch_size=1).iter_batches()
    finally:
        unwound.append(ray.is_initialized())

def executors():
    return [thread for thread in threading.enumerate() if "StreamingExecutor" in thread.name]

with connection.connect({ray_cluster.address!r}):
    polled = stopping.polled(flow())
    while not (next(polled) or executors()):
        pass
    polled.close()
    assert (unwound, executors()) == ([True], [])
"""
    with Tree(sys.executable, "-c", script, cwd=ROOT) as program:
        program.finish()


def test_a_pool_that_cannot_be_scheduled_says_what_it_waits_for(ray_cluster, tmp_path):
    (tmp_path / "in.jsonl").write_text(json_lines(recipes(5)))
    options = ["--device", "gpu", "--address", ray_cluster.address]
    with Tree(*COMMAND, "extract", tmp_path / "in.jsonl", "-o", tmp_path / "out", *options) as job:
        job.until(lambda: "Waiting for 1 × 1 GPU: the cluster has 0" in job.log)
        job.process.terminate()
        job.finish(130)
    assert not (tmp_path / "out/_lease").exists()


def test_a_node_on_which_the_engine_cannot_start_is_left_out(ray_cluster, tmp_path):
    (tmp_path / "in.txt").write_text("".join(f"Prompt {number}\n" for number in range(40)))
    script = f"""
import contextlib, os, types, ray
from pipeline.batch import flow, operators
from pipeline.cluster import connection, pool
from pipeline.engines.types import Answer
from pipeline.errors import EngineError
from pipeline.model.locate import Model
from pipeline.runtime.resolve import make_task
from pipeline.settings import Settings
from pipeline.sources.listing import list_inputs
from pipeline.store.reuse import index_of
from pipeline.tasks.task import digest

class Faulty(operators.Infer):
    def _start(self):
        node = ray.get_runtime_context().get_node_id()
        with contextlib.suppress(FileExistsError):
            os.symlink(node, "{tmp_path}/bad")  # the first to try
        if os.readlink("{tmp_path}/bad") == node:
            raise EngineError("a bad card")

        async def answer_all(prompts):
            return [Answer(("text",), ("end",))] * len(prompts)

        backend = types.SimpleNamespace(description="")
        return types.SimpleNamespace(answer_all=answer_all, take_counts=dict, backend=backend)

operators.Infer, settings, model, said = Faulty, Settings("generate"), Model("any"), []
sources = list(list_inputs(["{tmp_path}/in.txt"]).sources.values())
known = index_of([[digest(f"Prompt {{n}}") for n in range(16)]], 16)  # these need no engine
with connection.connect({ray_cluster.address!r}) as nodes:
    planned = pool.plan_pool(settings.engine_options, (1, 1), nodes)
    task = make_task(settings, model)
    parcels = list(flow.run_flow(sources, settings.read_options, known, task, model, planned, nodes, said.append))
assert sorted(n for parcel in parcels for n in parcel.delivery.rows["record"].to_pylist()) == list(range(40))
assert len(said) == 1 and "a bad card" in said[0], said
"""
    with ray_cluster.add_node(), Tree(sys.executable, "-c", script, cwd=ROOT) as program:
        program.finish()
