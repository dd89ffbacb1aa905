"""Processes that tests start, watch and end. Only ever their own, by id."""

import contextlib
import itertools
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "pipeline"]
# Below the range that the system hands out, so that nothing takes one before its server has bound it.
_PORTS = itertools.count(21_000 + 500 * int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]))


def need(present, what):
    """Skip without it, except in CI, where a skip would go unseen."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def free_ports(count):
    return list(itertools.islice(filter(_is_free, _PORTS), count))


def _is_free(port):
    with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
        return True
    return False


def wait_for(condition, seconds=600, every=0.1):
    """The limit only keeps a broken test from hanging."""
    give_up = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up, "waited in vain"
        time.sleep(every)
    return result


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def is_alive(process):
    with contextlib.suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def run(*arguments, status=0, env=None, **options):
    """Run recipe-measures to its end."""
    environment = os.environ | (env or {})
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, env=environment, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def engine_core(holder):
    """The vLLM process that an actor or a replica started, or None. It need not have set its title."""
    with contextlib.suppress(psutil.Error):
        for child in holder.children():
            if re.search("VLLM::|spawn_main", _title(child)):
                return child
    return None


class Tree:
    """A process in a session of its own, and all that it starts."""

    def __init__(self, *command, env=None, cwd=None):
        self._log = tempfile.NamedTemporaryFile("a")  # noqa: SIM115
        self.process = subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=subprocess.STDOUT,
            env=os.environ | (env or {}),
            cwd=cwd,
            start_new_session=True,
        )
        self._root = psutil.Process(self.process.pid)

    @property
    def log(self):
        return Path(self._log.name).read_text(errors="replace")

    def members(self, named=""):
        found = set()
        with contextlib.suppress(psutil.Error):
            found.update(self._root.children(recursive=True))
        for process in psutil.process_iter():
            with contextlib.suppress(OSError):
                if os.getsid(process.pid) == self.process.pid:  # orphans too
                    found.add(process)
        return [process for process in found if is_alive(process) and named in _title(process)]

    def until(self, condition):
        def met():
            result = condition()
            assert result or self.process.poll() is None, self.log
            return result

        return wait_for(met)

    def finish(self, status=0):
        assert self.process.wait() == status, f"status {self.process.returncode}\n{self.log}"
        return self.log

    def kill(self):
        while members := self.members():
            for process in members:
                with contextlib.suppress(psutil.Error):
                    process.kill()
            time.sleep(0.05)
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


def _title(process):
    with contextlib.suppress(psutil.Error):
        return " ".join(process.cmdline())
    return ""
