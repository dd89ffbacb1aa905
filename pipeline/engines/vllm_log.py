"""Why vLLM failed. Its processes log the cause, and its client says only that the cause is "above"."""

import json
import re
import tempfile
from copy import deepcopy
from pathlib import Path

_ENTRY = "\x1e"
# A traceback's frames are indented, and what was raised follows the last of them.
_RAISED = re.compile(r"^  .*\n(\w[\w.]*(?:Error|Exception)\b(?:.*\n?)(?:(?!Traceback|  File).*\n?)*)\Z", re.MULTILINE)


class ErrorLog:
    """A file to which all processes of one engine copy their errors."""

    def __init__(self) -> None:
        from vllm.logger import DEFAULT_LOGGING_CONFIG

        self._folder = tempfile.TemporaryDirectory(prefix="recipe-measures-vllm-")
        self._file, self.config = Path(self._folder.name, "errors"), Path(self._folder.name, "logging.json")
        config = deepcopy(DEFAULT_LOGGING_CONFIG)
        config["formatters"]["entries"] = {"format": f"{_ENTRY}%(message)s"}
        handler = {"class": "logging.FileHandler", "filename": str(self._file), "encoding": "utf-8"}
        config["handlers"]["errors"] = handler | {"level": "ERROR", "formatter": "entries"}
        config["loggers"]["vllm"]["handlers"].append("errors")
        self.config.write_text(json.dumps(config))
        self._file.touch()

    def cause(self) -> str | None:
        """The first exception that ended a process. Later ones only follow from it."""
        for entry in self._file.read_text("utf-8", "replace").split(_ENTRY):
            if re.match(r".*(failed|fatal error)", entry) and (raised := _RAISED.search(entry)):
                return " ".join(raised[1].split())
        return None

    def close(self) -> None:
        self._folder.cleanup()
