"""One job at a time on an output. A newcomer knocks, and the holder answers by rewriting a small file.

No clocks are compared, so it holds across machines, and it needs nothing of a store but reads and writes. The holder
writes only when asked, since a versioned bucket keeps every rewrite.
"""

import contextlib
import os
import threading
import time
import uuid
from collections.abc import Callable

from pipeline import filesystem
from pipeline.errors import JobError, OutageError

LISTEN_SECONDS = 2.0
LAPSE_SECONDS = 15.0


class Lease:
    def __init__(self, root: str, say: Callable[[str], None]) -> None:
        self._root, self._uri, self._say = root, f"{root}/_lease", say
        self._name, self._knock = filesystem.shown(root), f"{root}/_lease.knock"
        self._token = uuid.uuid4().hex.encode()
        self._released = threading.Event()
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._made_folder = filesystem.is_local(root) and not os.path.exists(self._name)

    def __enter__(self) -> "Lease":
        try:
            self._take(self._wait_for_lapse())
            # Two newcomers may both have found it free. The later write wins, and the other sees that here.
            time.sleep(0.05 if filesystem.is_local(self._root) else 0.5)
            self.check()
        except OSError as error:
            raise JobError(f"Cannot write to {self._name}: {error.strerror or error}.") from error
        filesystem.remove_drafts(self._root)
        self._listener.start()
        return self

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        self._released.set()
        if isinstance(error, OutageError) and not filesystem.is_local(self._root):
            return  # the store may be what is out of reach, and the lease lapses by itself
        self._listener.join()
        with contextlib.suppress(JobError, OSError):
            self.check()
            self._clear_knock()
            filesystem.delete(self._uri)
            if self._made_folder:
                os.rmdir(self._name)  # succeeds only where the job wrote nothing

    def check(self) -> None:
        if not (_read(self._uri) or b"").startswith(self._token):
            raise JobError(f"Another job has taken over {self._name}; this one has stopped writing.")

    def _wait_for_lapse(self) -> bytes | None:
        """Returns what a dead holder left."""
        seen = _read(self._uri)
        if seen is None:
            return None
        self._say(f"Another job holds {self._name}; waiting up to {LAPSE_SECONDS:.0f} s to see whether it is alive.")
        filesystem.write(self._knock, b"", self._root)
        lapses = time.monotonic() + LAPSE_SECONDS
        while time.monotonic() < lapses:
            time.sleep(0.25)
            now = _read(self._uri)
            if now is None:
                return None
            if now != seen:
                raise self._busy()
        return seen

    def _take(self, left: bytes | None) -> None:
        def is_still_free() -> None:
            """Google turns down a second write to one name within a second, so a rival's may come before our retry."""
            now = _read(self._uri)
            if now and now != left and not now.startswith(self._token):
                raise self._busy()

        is_still_free()
        self._clear_knock()
        filesystem.write(self._uri, self._content(), self._root, guard=is_still_free)

    def _listen(self) -> None:
        is_owed = False
        while not self._released.wait(LISTEN_SECONDS):
            with contextlib.suppress(JobError, OSError):  # the next commit checks again, and reports it
                if is_owed := is_owed or _read(self._knock) is not None:
                    self.check()
                    self._clear_knock()  # first, so that no knock goes without an answer after it
                    filesystem.write(self._uri, self._content(), self._root, guard=self.check)
                    is_owed = False

    def _clear_knock(self) -> None:
        """On a versioned bucket, even deleting nothing leaves a mark."""
        if _read(self._knock) is not None:
            filesystem.delete(self._knock)

    def _busy(self) -> JobError:
        return JobError(f"Another job is writing to {self._name}; wait for it, or choose another output.")

    def _content(self) -> bytes:
        return self._token + b" " + uuid.uuid4().hex.encode()


def _read(uri: str) -> bytes | None:
    try:
        return filesystem.read(uri)
    except FileNotFoundError:
        return None
