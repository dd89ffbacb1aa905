"""Ends what is left of a private Ray once its command has gone, even by `kill -9`.

The kernel then ends Ray's two daemons, but their agents and workers linger. This file runs as a process of its own,
which waits for the command's end of a pipe to close.
"""

import os
import select
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

_DAEMONS = ("raylet", "gcs_server")
_LOOK_SECONDS = 0.5


@contextmanager
def watching() -> Iterator[None]:
    """Start Ray within this."""
    command = [sys.executable, "-P", __file__, str(os.getpid())]
    quiet = subprocess.DEVNULL
    # In a session of its own, so that the Ctrl-C that is meant for the command does not reach it.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True):
        yield


def _watch(command: psutil.Process) -> None:
    """A psutil.Process knows when it was started, so an id that has been given out again is never taken for it."""
    known: set[psutil.Process] = set()
    while not select.select([sys.stdin], [], [], _LOOK_SECONDS)[0]:
        known = set(filter(psutil.Process.is_running, known))
        with suppress(psutil.Error):
            for child in command.children():
                if child.name() in _DAEMONS:
                    known.update([child, *child.children(recursive=True)])
    for process in known:
        with suppress(psutil.Error):
            for member in [*process.children(recursive=True), process]:
                with suppress(psutil.Error):
                    member.kill()


if __name__ == "__main__":
    _watch(psutil.Process(int(sys.argv[1])))
