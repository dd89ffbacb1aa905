"""One job at a time on an output. The holder rewrites a small file; a newcomer watches whether it changes.

No clocks are compared, so it holds across machines, and it needs nothing of a store but reads and writes.
"""

import contextlib
import os
import threading
import time
import uuid
from collections.abc import Callable

from pipeline import filesystem
from pipeline.errors import JobError, OutageError

RENEW_SECONDS = 2.0
LAPSE_SECONDS = 15.0


class Lease:
    def __init__(self, root: str, say: Callable[[str], None]) -> None:
        self._root, self._uri, self._say = root, f"{root}/_lease", say
        self._name = filesystem.shown(root)
        self._token = uuid.uuid4().hex.encode()
        self._released = threading.Event()
        self._renewer = threading.Thread(target=self._keep_renewing, daemon=True)
        self._made_folder = filesystem.is_local(root) and not os.path.exists(self._name)

    def __enter__(self) -> "Lease":
        try:
            filesystem.check_bucket(self._root)
            self._wait_for_lapse()
            filesystem.write(self._uri, self._content(), self._root)
            # Two newcomers may both have found it free. The later write wins, and the other sees that here.
            time.sleep(0.05 if filesystem.is_local(self._root) else 0.5)
            self.check()
        except OSError as error:
            raise JobError(f"Cannot write to {self._name}: {error.strerror or error}.") from error
        filesystem.remove_drafts(self._root)
        self._renewer.start()
        return self

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        self._released.set()
        if isinstance(error, OutageError) and not filesystem.is_local(self._root):
            return  # the store may be what is out of reach, and the lease lapses by itself
        self._renewer.join()
        with contextlib.suppress(JobError, OSError):
            self.check()
            filesystem.delete(self._uri)
            if self._made_folder:
                os.rmdir(self._name)  # succeeds only where the job wrote nothing

    def check(self) -> None:
        if not (self._read() or b"").startswith(self._token):
            raise JobError(f"Another job has taken over {self._name}; this one has stopped writing.")

    def _wait_for_lapse(self) -> None:
        seen = self._read()
        if seen is None:
            return
        self._say(f"Another job holds {self._name}; waiting up to {LAPSE_SECONDS:.0f} s to see whether it is alive.")
        lapses = time.monotonic() + LAPSE_SECONDS
        while time.monotonic() < lapses:
            time.sleep(0.25)
            now = self._read()
            if now is None:
                return
            if now != seen:
                raise JobError(f"Another job is writing to {self._name}; wait for it, or choose another output.")

    def _keep_renewing(self) -> None:
        while not self._released.wait(RENEW_SECONDS):
            with contextlib.suppress(JobError, OSError):  # the next commit checks again, and reports it
                filesystem.write(self._uri, self._content(), self._root, guard=self.check)

    def _read(self) -> bytes | None:
        try:
            return filesystem.read(self._uri)
        except FileNotFoundError:
            return None

    def _content(self) -> bytes:
        return self._token + b" " + uuid.uuid4().hex.encode()
