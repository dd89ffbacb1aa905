"""Joins a Ray cluster or starts a private one, and decides what runs where on it."""

import logging
import math
import os
import secrets
import signal
import socket
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from pipeline import start
from pipeline.errors import JobError, UsageError
from pipeline.settings import Settings

DEFAULT_GPU_WORKERS = 8
LOOPBACK = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # despite its name, this keeps Ray on 127.0.0.1 on Linux too
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}


@dataclass(frozen=True)
class Cluster:
    nodes: tuple[tuple[float, float], ...]  # the CPUs and GPUs of each
    private: bool  # started for this command: it cannot grow, and has only what this environment has

    @property
    def cpus(self) -> float:
        return sum(cpus for cpus, _ in self.nodes)


@dataclass(frozen=True)
class Pool:
    """The inference actors."""

    settings: Settings  # with no `auto` left in its engine
    gpus: int  # for each actor
    low: int
    high: int
    sharing: int  # how many actors may share the cores of one node

    def __str__(self) -> str:
        if self.settings.engine == "rules":
            return "the rules alone, on CPUs"
        count = (
            f"{self.low} to {self.high} workers"
            if self.high > self.low
            else f"{self.low} worker" + "s" * (self.low > 1)
        )
        place = f"{self.gpus} GPU{'s' * (self.gpus > 1)} each" if self.gpus else "no GPU"
        return f"{self.settings.engine}, {count}, {place}"


def in_ray_job() -> bool:
    return "RAY_JOB_CONFIG_JSON_ENV_VAR" in os.environ


@contextmanager
def connect(address: str | None) -> Iterator[Cluster]:
    address = address or os.environ.get("RAY_ADDRESS") or ("auto" if in_ray_job() else "local")
    if address == "local":
        # Ray reads these at import. The token keeps other users of this machine out.
        os.environ.update(LOOPBACK, RAY_AUTH_TOKEN=os.environ.get("RAY_AUTH_TOKEN") or secrets.token_hex())
    debug = bool(os.environ.get("RECIPE_MEASURES_DEBUG"))
    if not debug:
        os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
        warnings.filterwarnings("ignore", module=r"ray\.")
    if "ray" not in sys.modules:
        os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"  # or a thread that outlives Ctrl-C would start another Ray
    import ray

    if ray.is_initialized():
        yield survey(private=False)
        return
    quiet = {"logging_level": logging.ERROR, "log_to_driver": debug}
    on_terminate = signal.getsignal(signal.SIGTERM)
    with tempfile.TemporaryDirectory(prefix="recipe-measures-home-") as home:
        try:
            if address == "local":
                with borrowed_home(Path(home)):
                    ray.init("local", include_dashboard=False, **quiet)
            else:
                # A job's working directory carries the code already.
                code = {} if in_ray_job() else {"py_modules": [str(Path(__file__).parent)]}
                _check_reachable(address)
                ray.init(address, runtime_env=code, **quiet)
        except ConnectionError as error:
            raise JobError(
                f"No Ray cluster answers at {address.rpartition('@')[2].split('?')[0]}; check --address."
            ) from error
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_terminate)  # Ray's own handler would exit without a last commit
        try:
            yield survey(private=address == "local")
        finally:
            ray.shutdown()


def survey(private: bool) -> Cluster:
    import ray

    resources = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    return Cluster(tuple((node.get("CPU", 0), node.get("GPU", 0)) for node in resources), private)


def plan_pool(settings: Settings, cluster: Cluster) -> Pool:
    """Choose for the cluster, which may be nothing like the machine that the driver is on."""
    on_a_mac = cluster.private and sys.platform == "darwin"  # torch finds MPS by itself, and vLLM cannot use it
    gpus = [0 if on_a_mac else int(count) for _, count in cluster.nodes]
    wants_gpu = settings.engine != "rules" and not on_a_mac and settings.device != "cpu"
    use_gpu = wants_gpu and (settings.device == "gpu" or any(gpus))
    engine = start.choose_engine(settings, use_gpu, has_vllm=not cluster.private or find_spec("vllm") is not None)
    each = max(*gpus, 1) if settings.device_map else settings.tensor_parallel
    if use_gpu and cluster.private and each > max(gpus):
        raise UsageError(
            f"This needs {each} GPU{'s' * (each > 1)}, and this machine has {max(gpus)}; "
            "pass --device cpu, or --address for a cluster that has them."
        )
    if use_gpu:
        fit = sum(count // each for count in gpus)
        high = max(fit, DEFAULT_GPU_WORKERS) if settings.device == "gpu" and not cluster.private else max(fit, 1)
    else:
        high = sum(1 for cpus, _ in cluster.nodes if cpus) or 1  # one engine keeps all cores of a node busy
    low, high = settings.workers or (1, high)
    device = "gpu" if use_gpu else settings.device if on_a_mac else "cpu"
    sharing = 1 if use_gpu else math.ceil(high / len(cluster.nodes))
    return Pool(replace(settings, engine=engine, device=device), each if use_gpu else 0, low, high, sharing)


def _check_reachable(address: str) -> None:
    """Ray itself keeps trying a wrong address for many minutes."""
    host, _, port = address.rpartition("//")[2].rpartition(":")
    if port.isdigit():
        try:
            socket.create_connection((host.strip("[]"), int(port)), timeout=5).close()
        except OSError as error:
            raise ConnectionError from error


@contextmanager
def borrowed_home(home: Path) -> Iterator[None]:
    """Ray probes cloud metadata addresses at start unless the home folder has a bootstrap file.

    So it gets a home with one, and with links to all that the real home holds, such as caches and credentials.
    """
    real = Path.home()
    with suppress(OSError):
        (real / ".cache").mkdir(exist_ok=True)
        for child in real.iterdir():
            if child.name != "ray_bootstrap_config.yaml":
                (home / child.name).symlink_to(child)
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    os.environ["HOME"] = str(home)
    try:
        yield
    finally:
        os.environ["HOME"] = str(real)
