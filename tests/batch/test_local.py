"""A small job runs in the command's own process, and is otherwise the same job."""

import signal

import pytest

from pipeline.batch import local
from pipeline.errors import EngineError
from pipeline.settings import Settings
from pipeline.sources.listing import Source
from tests.support.jobs import extract, undated
from tests.support.processes import COMMAND, Tree, run
from tests.support.samples import EXAMPLES, has_rows, json_lines, last_run, recipes, rows


@pytest.mark.parametrize(
    ("options", "env", "size", "gpus", "here"),
    [
        ({}, {}, local.SMALL, 0, True),
        ({}, {}, local.SMALL + 2, 0, False),
        ({"workers": (1, 1)}, {}, 2, 0, False),
        ({"address": "local"}, {}, 2, 0, False),
        ({}, {"RAY_ADDRESS": "auto"}, 2, 0, False),
        ({}, {"RAY_JOB_CONFIG_JSON_ENV_VAR": "{}"}, 2, 0, False),
        ({"engine": "vllm"}, {}, 2, 0, False),
        ({}, {}, 2, 1, False),
        ({"engine": "transformers"}, {}, 2, 1, True),
        ({"engine": "transformers"}, {}, 2, 2, False),
        ({"engine": "rules"}, {}, 2, 2, True),
    ],
)
def test_which_jobs_need_no_ray(monkeypatch, options, env, size, gpus, here):
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setattr("pipeline.runtime.start.gpus", lambda: gpus)
    monkeypatch.setattr("pipeline.cluster.pool.find_spec", lambda name: name)
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    assert bool(local.plan_here([Source(name, size // 2) for name in "ab"], Settings(**options))) == here


def test_one_process_and_ray_give_the_same_rows_and_record(ray_cluster, tmp_path):
    plain = [{"title": str(number), "directions": ["Stir it all together and serve."]} for number in range(250)]
    (source := tmp_path / "in.jsonl").write_text(json_lines(plain + recipes(20)) + "{\n")
    here, there = tmp_path / "here", tmp_path / "there"
    log = run("extract", source, EXAMPLES, "-o", here, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in log}
    assert "pyarrow" in imported and "ray" not in imported
    assert all(line.startswith(("import time:", "Using", "[")) for line in log), log[-20:]
    run("extract", source, EXAMPLES, "-o", there, "--address", ray_cluster.address)
    assert undated(rows(here)) == undated(rows(there))
    assert any(measure["action"] for row in rows(here) for measure in row["measures"])
    one, other = last_run(here), last_run(there)
    assert all(one[name] == other[name] for name in ("outcome", "extractor", "counts", "tokens"))
    (worker,), (actor,) = one["workers"].values(), other["workers"].values()
    assert worker | {"name": "", "node": ""} == actor | {"name": "", "node": ""}


def test_a_job_that_is_stopped_while_its_engine_works_keeps_what_is_finished(tmp_path):
    (tmp_path / "in.jsonl").write_text(json_lines(recipes(8000)))
    with Tree(*COMMAND, "extract", tmp_path / "in.jsonl", "-o", out := tmp_path / "out") as job:
        job.until(lambda: has_rows(out))
        job.process.send_signal(signal.SIGTERM)
        first, *progress, last = job.finish(130).splitlines()
    assert "in this process" in first and "the same command resumes" in last
    assert all(line.startswith("[") for line in progress), progress
    assert last_run(out)["outcome"] == "interrupted" and not (out / "_lease").exists()
    assert 0 < len(rows(out)) == last_run(out)["counts"]["records"] < 8000


def test_an_engine_that_cannot_start_ends_the_job_and_keeps_finished_work(monkeypatch, tmp_path):
    def fail(*_):
        raise EngineError("a bad card")

    monkeypatch.setattr("pipeline.runtime.start.start_resident_engine", fail)
    plain = [{"title": str(number), "directions": ["Stir it all together and serve."]} for number in range(250)]
    (tmp_path / "in.jsonl").write_text(json_lines(plain + recipes(5)))
    with pytest.raises(EngineError, match="a bad card"):
        extract(tmp_path / "in.jsonl", tmp_path / "out", engine="transformers", device="cpu")
    assert len(rows(tmp_path / "out")) == 250
