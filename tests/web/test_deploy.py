"""The endpoint's replicas: deployed from the config, added under load, and replaced when they die."""

import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import yaml

from pipeline.web.app import AT_ONCE
from tests.support.processes import COMMAND, ROOT, Tree, engine_core, free_ports, is_alive, run, wait_for
from tests.support.samples import agreement, json_lines, recipes, rows
from tests.support.servers import RayCluster

REPLICA = "ServeReplica:recipe-measures:Endpoint"


def test_a_deployed_vllm_endpoint_agrees_with_the_batch_job_and_outlives_its_engine(vllm, tmp_path):
    given, (port,) = recipes(40, seed=5), free_ports(1)
    (tmp_path / "in.jsonl").write_text(json_lines(given))
    config = yaml.safe_load((ROOT / "deploy/serve.yaml").read_text())
    config["http_options"]["port"] = port
    config["applications"][0]["args"] = {"engine": "vllm"}
    (tmp_path / "serve.yaml").write_text(yaml.safe_dump(config))
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=240, headers={"Authorization": "Bearer sesame"})

    def healthy():
        try:
            return client.get("/healthz").status_code == 200
        except httpx.TransportError:
            return False

    with (
        client,
        RayCluster("--num-cpus=2", env={"RECIPE_MEASURES_TOKEN": "sesame", "PYTHONPATH": str(ROOT)}) as cluster,
    ):
        with Tree(
            Path(sys.executable).with_name("serve"), "deploy", tmp_path / "serve.yaml", "-a", cluster.jobs
        ) as deploy:
            deploy.finish()
        assert not healthy()
        wait_for(healthy, every=0.5)
        for header in ("", "Bearer wrong"):
            assert client.post("/v1/extract", json=given[0], headers={"Authorization": header}).status_code == 401
        (replica,) = wait_for(lambda: list(filter(engine_core, cluster.tree.members(REPLICA))))
        engine_core(replica).kill()
        # The batch job's engine starts while Serve replaces the dead one.
        run("extract", tmp_path / "in.jsonl", "-o", tmp_path / "out", "--engine", "vllm", "--address", cluster.address)
        wait_for(lambda: not is_alive(replica) and healthy(), every=0.5)
        with ThreadPoolExecutor(8) as callers:
            online = list(callers.map(lambda recipe: client.post("/v1/extract", json=recipe).json(), given))
    offline = rows(tmp_path / "out")
    assert agreement(online, offline) >= 0.99
    assert [(r["fingerprint"], r["extractor"]) for r in online] == [(r["fingerprint"], r["extractor"]) for r in offline]


def test_load_adds_a_replica_and_killed_ones_are_replaced():
    (port,), given, enough = free_ports(1), recipes(20), threading.Event()
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=240, limits=httpx.Limits(max_connections=None))

    def call_until_enough():
        while not enough.is_set():
            client.post("/v1/extract", json=given).raise_for_status()

    with client, Tree(*COMMAND, "serve", "--port", port, "--engine", "rules", "--workers", "1:2") as server:
        server.until(lambda: "Ready at" in server.log)
        expected = client.post("/v1/extract", json=given).raise_for_status().json()
        assert len(server.members(REPLICA)) == 1
        with ThreadPoolExecutor(AT_ONCE) as callers:
            calls = [callers.submit(call_until_enough) for _ in range(AT_ONCE)]
            try:
                wait_for(lambda: len(server.members(REPLICA)) == 2, every=1)
            finally:
                enough.set()
        assert [call.exception() for call in calls] == [None] * AT_ONCE
        for replica in server.members(REPLICA):
            replica.kill()
        wait_for(lambda: client.get("/healthz").status_code == 200, every=0.5)
        assert client.post("/v1/extract", json=given).json() == expected
        server.process.send_signal(signal.SIGINT)
        server.finish()
