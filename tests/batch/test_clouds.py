"""Input, output and models on a real S3 server, and on an emulator of Google Cloud Storage."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from ray.job_submission import JobSubmissionClient

from pipeline import filesystem
from pipeline.errors import JobError
from pipeline.model import tagger
from pipeline.model.locate import fetch, find_named
from tests.support.gate import fault
from tests.support.jobs import Crash, crashing, extract, leave_ray_out, undated
from tests.support.processes import COMMAND, ROOT, Tree, run, wait_for
from tests.support.samples import assert_spans_match, json_lines, recipes, rows
from tests.support.servers import S3, SECRET, Gcs, RayCluster, reaching


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    server = S3(tmp_path_factory.mktemp("s3"))
    for number, recipe in enumerate(recipes(60)):
        server.put(f"kitchen/in/dish {number}.json", json.dumps(recipe).encode())
    server.put("kitchen/in/cut.json", b'{"directions": [')
    yield server
    server.tree.kill()


@pytest.fixture(scope="module")
def gcs():
    with Gcs() as server:
        yield server


@pytest.fixture
def credentials(s3, gcs):
    gcs.gate.reset()
    with reaching(s3.env | gcs.env):
        yield


@pytest.fixture(scope="module")
def cluster(s3, gcs):
    """Its nodes hold the storage credentials."""
    with RayCluster("--num-cpus=2", env=s3.env | gcs.env) as started:
        yield started


def test_a_submitted_job_goes_from_bucket_to_bucket_through_vllm(vllm, s3, cluster):
    assert cluster.can_import("ray") and not cluster.can_import("pipeline")
    names = [*(f"dish {number}.json" for number in range(60)), "cut.json", "absent.json"]
    s3.put("kitchen/list.txt", "".join(f"s3://kitchen/in/{name}\n" for name in names).encode())
    for name in tagger.FILES:
        s3.put(f"kitchen/model/{name}", (tagger.DEFAULT / name).read_bytes())
    job = ["python", "jobs/extract.py", "@s3://kitchen/list.txt", "-o", "s3://kitchen/out", "--engine", "vllm"]
    options = ("--working-dir", ".", "--runtime-env", "jobs/runtime-env.yaml")
    with cluster.submit(*job, "--model", "s3://kitchen/model", options=options) as submitted:
        log = submitted.finish()
    found = rows("kitchen/out", filesystem=s3.files)
    assert [row["source_uri"] for row in found] == sorted(f"s3://kitchen/in/{name}" for name in names)
    assert sorted(row["id"] for row in found if row["status"] != "ok") == ["absent", "cut"]
    assert_spans_match(found)
    assert any(m["found_by"] == "both" for row in found for m in row["measures"])
    assert "62 recipes" in log and "vLLM on the CPU" in log and SECRET not in log


def test_the_job_runs_on_google_cloud_storage_and_follows_its_changes(gcs, credentials, cluster, tmp_path, monkeypatch):
    for number, recipe in enumerate(recipes(40)):
        filesystem.write(f"gs://kitchen/in/dish {number}.json", json.dumps(recipe).encode(), "")
    arguments = ["extract", "gs://kitchen/in", "-o", "gs://kitchen/out", "--engine=rules", "--json"]
    gcs.gate.rule = lambda request, forward: forward() if len(gcs.gate.seen) % 7 else fault(503)
    assert json.loads(run(*arguments, "--address", cluster.address).stdout)["counts"]["added"] == 40
    filesystem.delete("gs://kitchen/in/dish 0.json")
    filesystem.write("gs://kitchen/in/dish 1.json", b'{"directions": ["Bake at 123 C for 7 minutes."]}', "")
    leave_ray_out(monkeypatch)
    second = extract("gs://kitchen/in", "gs://kitchen/out")
    assert [second[change] for change in ("added", "changed", "removed")] == [0, 1, 1]
    filesystem.download("gs://kitchen/out", tmp_path)
    found = {row["source_uri"]: row for row in rows(tmp_path)}
    assert len(found) == 39 and found["gs://kitchen/in/dish 1.json"]["oven_celsius"] == 123
    assert {row["status"] for row in found.values()} == {"ok"}
    assert_spans_match(found.values())
    assert all("/storage/v1/b/kitchen/o" in request.path for request in gcs.gate.seen)


def test_a_job_that_is_stopped_has_time_to_finish_its_writes(gcs, credentials, cluster):
    filesystem.write("gs://kitchen/slow/in/a.json", b'{"directions": ["Bake."]}', "")
    reading, over = threading.Event(), threading.Event()

    def slow(request, forward):
        if request.is_download and request.path.endswith("/a.json"):
            reading.set()
            over.wait()
        if request.method == "DELETE":
            time.sleep(3.5)  # longer than Ray waits by itself
        return forward()

    gcs.gate.rule, jobs = slow, JobSubmissionClient(cluster.jobs)
    name = jobs.submit_job(
        entrypoint="python jobs/extract.py gs://kitchen/slow/in -o gs://kitchen/slow/out --engine rules",
        runtime_env=yaml.safe_load((ROOT / "jobs/runtime-env.yaml").read_text()) | {"working_dir": ROOT, "pip": None},
    )
    try:
        wait_for(lambda: reading.is_set() or jobs.get_job_status(name).is_terminal())
        jobs.stop_job(name)
        wait_for(lambda: jobs.get_job_status(name).is_terminal())
    finally:
        over.set()
    assert "Interrupted. Finished work is kept" in jobs.get_job_logs(name)
    assert filesystem.stat("gs://kitchen/slow/out/_lease") is None


def test_a_submitted_job_refuses_a_relative_output(cluster):
    with cluster.submit("python", "jobs/extract.py", "examples/recipes", "-o", "out") as submitted:
        assert "would vanish" in submitted.finish(1)


def test_the_server_stops_and_comes_back_in_mid_run(s3, credentials, cluster, tmp_path):
    for number in range(2):
        s3.put(f"kitchen/large/{number}.jsonl", json_lines(recipes(4000, seed=number, steps=6)).encode())
    arguments = ["extract", "s3://kitchen/large/*.jsonl", "--engine", "rules", "--address", cluster.address, "-o"]
    run(*arguments, tmp_path, env=s3.env)
    large = bytes(range(256)) * 40_000
    s3.put("kitchen/streamed", large)
    stream = filesystem.open_stream("s3://kitchen/streamed")
    begun = stream.read(1000)

    def taken_over():
        if s3.tree is not killed:
            raise JobError("taken over")

    with Tree(*COMMAND, *arguments, "s3://kitchen/shaken", env=s3.env) as job, ThreadPoolExecutor() as meanwhile:
        job.until(lambda: s3.files.get_file_info("kitchen/shaken/recipes").type.name == "Directory")
        (killed := s3.tree).kill()
        rest = meanwhile.submit(stream.read)
        late = meanwhile.submit(filesystem.write, "s3://kitchen/late", b"x", "", guard=taken_over)
        time.sleep(3)
        assert job.process.poll() is None, job.log
        s3.start()
        job.finish()
    assert begun + rest.result() == large
    assert "taken over" in str(late.exception()) and filesystem.stat("s3://kitchen/late") is None
    assert undated(rows("kitchen/shaken", filesystem=s3.files)) == undated(rows(tmp_path))
    assert "Nothing new" in run(*arguments, "s3://kitchen/shaken", env=s3.env).stdout


def test_a_killed_redo_resumes_in_a_bucket_and_hidden_folders_are_left_out(s3, credentials, monkeypatch):
    leave_ray_out(monkeypatch)
    s3.put("kitchen/few/all.jsonl", json_lines(recipes(25)).encode())
    s3.put("kitchen/few/.Trash/old.jsonl", json_lines(recipes(3)).encode())
    assert extract("s3://kitchen/few", "s3://kitchen/redone")["added"] == 25
    before = rows("kitchen/redone", filesystem=s3.files)
    with pytest.raises(Crash), crashing(monkeypatch, 2):
        extract("s3://kitchen/few", "s3://kitchen/redone", redo=True)
    assert rows("kitchen/redone", filesystem=s3.files) == before
    assert 0 < extract("s3://kitchen/few", "s3://kitchen/redone")["reused"] < 25
    assert rows("kitchen/redone", filesystem=s3.files) == before


def test_a_whole_model_is_copied_from_a_prefix(s3, credentials, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    files = {"config.json": b"{}", "weights/model.safetensors": bytes(5_000_000)}
    for name, content in files.items():
        s3.put(f"kitchen/whole/{name}", content)
    folder = fetch(find_named("s3://kitchen/whole"))
    assert {name: (folder / name).read_bytes() for name in files} == files


@pytest.mark.parametrize(
    ("source", "out", "env", "words"),
    [
        ("s3://kitchen/in", "{folder}", {"AWS_SECRET_ACCESS_KEY": "not-the-secret"}, "credentials"),
        ("s3://kitchen/in", "s3://kitchen/no", {"AWS_SECRET_ACCESS_KEY": "not-the-secret"}, "credentials"),
        ("s3://kitchen/in", "s3://kitchen/no", {"AWS_ACCESS_KEY_ID": "not-the-key"}, "credentials"),
        ("s3://pantry/in", "s3://kitchen/no", {}, "bucket pantry does not exist"),
        ("s3://kitchen/in", "s3://pantry/out", {}, "bucket pantry does not exist"),
        ("s3://kitchen/nothing-here", "s3://kitchen/no", {}, "Nothing could be read"),
    ],
)
def test_a_wrong_address_or_key_fails_in_one_sentence(s3, tmp_path, source, out, env, words):
    out = out.format(folder=tmp_path)
    (line,) = run("extract", source, "-o", out, "--engine", "rules", status=1, env=s3.env | env).stderr.splitlines()
    assert words in line and "not-the-" not in line and SECRET not in line
