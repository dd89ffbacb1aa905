"""Joins a Ray cluster, or starts a private one that stays on this machine."""

import logging
import os
import secrets
import signal
import socket
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pipeline.cluster import reaper
from pipeline.errors import JobError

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


def in_ray_job() -> bool:
    return "RAY_JOB_CONFIG_JSON_ENV_VAR" in os.environ


def is_given(address: str | None) -> bool:
    """Whether a Ray is named, or this process is part of one."""
    is_joined = "ray" in sys.modules and sys.modules["ray"].is_initialized()
    return bool(address or os.environ.get("RAY_ADDRESS") or in_ray_job() or is_joined)


@contextmanager
def connect(address: str | None) -> Iterator[Cluster]:
    address = address or os.environ.get("RAY_ADDRESS") or ("auto" if in_ray_job() else "local")
    if "ray" not in sys.modules:
        os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"  # or a thread that outlives Ctrl-C would start another Ray
    elif sys.modules["ray"].is_initialized():
        yield survey(private=False)
        return
    if address == "local":
        # Ray reads these at import. The token keeps other users of this machine out.
        token = os.environ.get("RAY_AUTH_TOKEN") or secrets.token_hex()
        os.environ.update(LOOPBACK, RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=token)
        os.environ.setdefault("REPORTER_UPDATE_INTERVAL_MS", "60000")  # it reports to a dashboard that is not started
    import ray

    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory(prefix="recipe-measures-home-"))
        if address == "local":
            stack.enter_context(reaper.watching())
        stack.callback(ray.shutdown)
        _join(address, Path(home))
        yield survey(private=address == "local")


def _join(address: str, home: Path) -> None:
    import ray

    debug = bool(os.environ.get("RECIPE_MEASURES_DEBUG"))
    options: dict[str, object] = {"logging_level": logging.ERROR, "log_to_driver": debug}
    on_terminate = signal.getsignal(signal.SIGTERM)
    with ExitStack() as meanwhile:
        if not debug:
            _lower_log_level()
            meanwhile.enter_context(silenced())  # Ray's C++ core announces the new level
        try:
            if address == "local":
                meanwhile.enter_context(borrowed_home(home))
                options["include_dashboard"] = False
            elif not in_ray_job():  # whose working directory carries the code already
                _check_reachable(address)
                options["runtime_env"] = {"py_modules": [str(Path(__file__).parents[1])]}
            ray.init(address, **options)
        except ConnectionError as error:
            place = address.rpartition("@")[2].split("?")[0]  # without any token that it holds
            raise JobError(f"No Ray cluster answers at {place}; check --address.") from error
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, on_terminate)  # Ray's own handler would exit without a last commit


def _lower_log_level() -> None:
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
    warnings.filterwarnings("ignore", module=r"ray\.")
    warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")  # Ray 2.61 has no other way to cap retries


@contextmanager
def silenced() -> Iterator[None]:
    """Hide all that this process prints meanwhile."""
    saved = os.dup(1), os.dup(2)
    with open(os.devnull, "w") as nowhere:
        sys.stdout.flush()
        for stream in (1, 2):
            os.dup2(nowhere.fileno(), stream)
    try:
        yield
    finally:
        sys.stdout.flush()
        for stream, copy in zip((1, 2), saved, strict=True):
            os.dup2(copy, stream)
            os.close(copy)


def survey(private: bool) -> Cluster:
    import ray

    resources = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    return Cluster(tuple((node.get("CPU", 0), node.get("GPU", 0)) for node in resources), private)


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
