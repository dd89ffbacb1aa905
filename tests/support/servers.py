"""A real S3 server, an emulator of Google Cloud Storage and real Ray clusters, on loopback."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import threading
import venv
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import httpx
import pytest
from pyarrow import fs

from pipeline.filesystem import buckets
from tests.support.gate import Gate, Reply
from tests.support.processes import ROOT, Tree, free_ports, listens, need, wait_for

SECRET = "a-secret-that-no-log-may-hold"
# As Ray's own test provider starts one. `ray start` joins a cluster only over the machine's network address.
_WORKER_NODE = """
import sys, time
from ray._private.node import Node
from ray._private.parameter import RayParams

ports = {"min_worker_port": 0, "max_worker_port": 0, "dashboard_agent_listen_port": 0}
place = {"gcs_address": sys.argv[1], "node_ip_address": "127.0.0.1"}
size = {"num_cpus": 2, "num_gpus": int(sys.argv[2]), "object_store_memory": 200_000_000}
node = Node(RayParams(**size, **place, **ports), head=False)
print("Ray runtime started", flush=True)
time.sleep(3600)
"""


class S3:
    """SeaweedFS, with one bucket and one key."""

    def __init__(self, folder):
        self.weed = shutil.which("weed", path=f"{ROOT}/.tools/bin{os.pathsep}{os.environ['PATH']}")
        need(self.weed, "SeaweedFS: run `make test-servers`")
        self.folder, self.ports = folder, free_ports(8)
        self.port = self.ports[-2]
        keys = [{"accessKey": "tester", "secretKey": SECRET}]
        identity = {"name": "tester", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        endpoint = f"http://127.0.0.1:{self.port}"
        self.env = {"AWS_ENDPOINT_URL": endpoint, "AWS_ACCESS_KEY_ID": "tester", "AWS_SECRET_ACCESS_KEY": SECRET}
        self.files = fs.S3FileSystem(
            access_key="tester", secret_key=SECRET, endpoint_override=endpoint, allow_bucket_creation=True
        )
        self.start()

    def start(self):
        names = [f"-{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
        self.tree = Tree(
            *(self.weed, "server", "-s3", f"-dir={self.folder}", f"-s3.config={self.folder}/s3.json"),
            *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1", "-master.telemetry=false"),
            *("-s3.port.iceberg=0", "-master.volumeSizeLimitMB=64", "-volume.max=50", "-volume.minFreeSpace=0"),
            *("-master.raftHashicorp", *(f"{name}={port}" for name, port in zip(names, self.ports, strict=True))),
            cwd=self.folder,
        )
        self.tree.until(lambda: listens(self.port) and self._works())

    def _works(self):
        try:
            self.files.create_dir("kitchen")
            self.put("kitchen/ready", b"x" * 4096)
        except OSError:
            return False
        return True

    def put(self, path, content):
        with self.files.open_output_stream(path, compression=None) as stream:
            stream.write(content)


class Gcs:
    """gcp-storage-emulator with one bucket, behind a gate that adds what it lacks: pages, and reads by generation."""

    def __init__(self):
        (port,) = free_ports(1)
        options = ("--host=127.0.0.1", f"--port={port}", "--in-memory", "--quiet", "--default-bucket=kitchen")
        self.tree = Tree(sys.executable, "-m", "gcp_storage_emulator", "start", *options)
        self.tree.until(lambda: listens(port))
        self.gate, self._turn = Gate(port, self._mend), threading.Lock()
        # With the first, the client looks for no credentials. The others would keep such a search on this machine.
        self.env = {
            "STORAGE_EMULATOR_HOST": self.gate.url,
            "GOOGLE_APPLICATION_CREDENTIALS": f"{os.devnull}/absent.json",
            "GCE_METADATA_HOST": self.gate.url.removeprefix("http://"),
            "GCE_METADATA_IP": self.gate.url.removeprefix("http://"),
        }

    def _mend(self, request, forward):
        with self._turn:  # it takes one connection at a time
            reply = forward()
        if request.is_listing and reply.status == 200:
            after, most = request.query.get("pageToken", ""), int(request.query.get("maxResults", 1000))
            found = sorted(json.loads(reply.body)["items"], key=lambda item: item["name"])
            rest = [item for item in found if item["name"] > after]
            onward = {"nextPageToken": rest[most - 1]["name"]} if len(rest) > most else {}
            return Reply(200, json.dumps({"items": rest[:most]} | onward).encode(), reply.headers)
        if request.is_download and "generation" in request.query:
            about = f"http://127.0.0.1:{self.gate.behind}{quote(request.path.removeprefix('/download'))}"
            with self._turn:
                now = httpx.get(about, trust_env=False, timeout=None)
            return reply if now.is_success and now.json()["generation"] == request.query["generation"] else Reply(404)
        return reply

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.gate.close()
        self.tree.kill()


@contextmanager
def reaching(env):
    """Meanwhile, this process uses the store that these variables name."""
    with pytest.MonkeyPatch.context() as patch:
        for name, value in env.items():
            patch.setenv(name, value)
        buckets.connect.cache_clear()
        try:
            yield
        finally:
            buckets.connect.cache_clear()


class RayCluster:
    """Its Python has the dependencies but not this project, as on a real cluster."""

    def __init__(self, *options, env=None, autoscaling=None):
        self.folder = Path(tempfile.mkdtemp(prefix="rm-"))  # short, since Ray's sockets live here
        venv.create(self.folder / "venv", symlinks=True)
        # A plain path lends the packages without running the .pth file that makes this project importable.
        next(self.folder.glob("venv/lib/*/site-packages")).joinpath("lent.pth").write_text(
            sysconfig.get_path("purelib")
        )
        self.python = self.folder / "venv/bin/python"
        self.env = {"PATH": f"{self.python.parent}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": ""} | (env or {})
        port, dashboard, client, agent = free_ports(4)
        self.address, self.jobs = f"127.0.0.1:{port}", f"http://127.0.0.1:{dashboard}"
        if autoscaling:
            autoscaling["provider"]["gcs_address"] = self.address
            (self.folder / "autoscaling.json").write_text(json.dumps(autoscaling))
            options = (*options, f"--autoscaling-config={self.folder}/autoscaling.json")
        self.tree = self._start(
            *("-m", "ray.scripts.scripts", "start", "--head", "--block", "--node-ip-address=127.0.0.1"),
            *(f"--port={port}", f"--dashboard-port={dashboard}", f"--ray-client-server-port={client}"),
            *(f"--dashboard-agent-listen-port={agent}", "--min-worker-port=0", "--max-worker-port=0"),
            *("--disable-usage-stats", "--object-store-memory=300000000", f"--temp-dir={self.folder}", *options),
        )

    def add_node(self, gpus=0):
        return self._start("-c", _WORKER_NODE, self.address, gpus)

    def _start(self, *arguments):
        tree = Tree(self.python, *arguments, env=self.env, cwd=self.folder)
        try:
            tree.until(lambda: "Ray runtime started" in tree.log)
        except BaseException:
            tree.kill()
            raise
        return tree

    def submit(self, *entrypoint, options=("--working-dir", ".")):
        ray = Path(sys.executable).with_name("ray")
        return Tree(ray, "job", "submit", "--address", self.jobs, *options, "--", *entrypoint, cwd=ROOT)

    def gpus(self):
        headers = {"Authorization": f"Bearer {os.environ['RAY_AUTH_TOKEN']}"}
        reply = httpx.get(f"{self.jobs}/api/v0/nodes", headers=headers, trust_env=False, timeout=None)
        nodes = reply.json()["data"]["result"]["result"]
        return sum(node["resources_total"].get("GPU", 0) for node in nodes if node["state"] == "ALIVE")

    def can_import(self, module):
        command = [self.python, "-c", f"import {module}"]
        return subprocess.run(command, cwd=self.folder, env=os.environ | self.env, capture_output=True).returncode == 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.tree.kill()
        wait_for(lambda: not self.tree.members())
        shutil.rmtree(self.folder, ignore_errors=True)
