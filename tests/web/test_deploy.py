"""The endpoint's replicas: deployed from the config, added under load, and replaced when they die."""

import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import grpc
import httpx
import pytest
import yaml
from ray.serve.generated import serve_pb2

from pipeline.web.intake import AT_ONCE
from tests.support.processes import COMMAND, ROOT, Tree, engine_core, free_ports, is_alive, run, wait_for
from tests.support.samples import agreement, json_lines, recipes, rows
from tests.support.servers import RayCluster

REPLICA = "ServeReplica:recipe-measures:Endpoint"


def test_a_deployed_vllm_endpoint_agrees_with_the_batch_job_and_outlives_its_engine(vllm, tmp_path):
    given, (port,) = recipes(40, seed=5), free_ports(1)
    (tmp_path / "in.jsonl").write_text(json_lines(given))
    config = yaml.safe_load((ROOT / "deploy/serve.yaml").read_text())
    config["http_options"]["port"] = port
    config["applications"][0]["args"] = {"engine": "vllm", "tensor_parallel": 2}  # ranks can be killed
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


def assert_grpc_needs_rays_token(replica):
    """Ray binds one port of each replica to all interfaces, and has no option against it."""
    listening = [link.laddr for link in replica.net_connections() if link.status == "LISTEN"]
    (port,) = [address.port for address in listening if not address.ip.endswith("127.0.0.1")]
    service = serve_pb2.DESCRIPTOR.services_by_name["ASGIService"]
    assert service.methods
    with grpc.insecure_channel(f"127.0.0.1:{port}") as channel:
        for method, metadata in product(service.methods, ([], [("authorization", "Bearer wrong")])):
            with pytest.raises(grpc.RpcError) as refusal:
                channel.unary_unary(f"/{service.full_name}/{method.name}")(b"", timeout=120, metadata=metadata)
            assert refusal.value.code() == grpc.StatusCode.UNAUTHENTICATED


def test_replicas_refuse_strangers_are_added_under_load_and_replaced_when_killed():
    (port,), given, enough = free_ports(1), recipes(20), threading.Event()
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=240, limits=httpx.Limits(max_connections=None))

    def call_until_enough():
        while not enough.is_set():
            client.post("/v1/extract", json=given).raise_for_status()

    defaults = ("env", "-u", "RAY_AUTH_MODE", "-u", "RAY_AUTH_TOKEN")
    with client, Tree(*defaults, *COMMAND, "serve", "--port", port, "--engine", "rules", "--workers", "1:2") as server:
        server.until(lambda: "Ready at" in server.log)
        expected = client.post("/v1/extract", json=given).raise_for_status().json()
        (first,) = server.members(REPLICA)
        assert_grpc_needs_rays_token(first)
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
