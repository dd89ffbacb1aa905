"""Ends what is left of a private Ray once its command has gone, even by `kill -9`.

The kernel then ends Ray's two daemons, but their agents and workers linger. This file runs as a process of its own,
which waits for the command's end of a pipe to close.
"""

import select
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

_LOOK_SECONDS = 1.0


@contextmanager
def watching() -> Iterator[None]:
    """Whatever this process starts meanwhile is ended afterwards."""
    earlier = [psutil.Process(), *psutil.Process().children(recursive=True)]
    command = [sys.executable, "-P", __file__, *(str(process.pid) for process in earlier)]
    quiet = subprocess.DEVNULL
    # In a session of its own, so that the Ctrl-C that is meant for the command does not reach it.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True):
        yield


def _watch(command: int, earlier: set[int]) -> None:
    """A psutil.Process knows when it was started, so an id that has been given out again is never taken for it."""
    parent, known = psutil.Process(command), set[psutil.Process]()
    while not select.select([sys.stdin], [], [], _LOOK_SECONDS)[0]:
        with suppress(psutil.Error):
            known = {*filter(psutil.Process.is_running, known), *parent.children(recursive=True)}
    for process in known:
        if process.pid not in earlier:
            with suppress(psutil.Error):
                process.kill()


if __name__ == "__main__":
    _watch(int(sys.argv[1]), {psutil.Process().pid, *map(int, sys.argv[2:])})
