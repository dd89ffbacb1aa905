"""The names of runs, and their records in OUT/runs."""

import json
import re
import uuid
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from pipeline import filesystem

_TIME = re.compile(r"/_?(\d{8}T\d{6}\.\d{3}Z)-[^/]*$")


def new_run_name(root: str, started: float) -> str:
    """It sorts after every earlier one, even where this machine's clock is behind that of the last job's."""
    earlier = [found[1] for entry in filesystem.walk(f"{root}/runs") if (found := _TIME.search(entry.uri))]
    moment = datetime.fromtimestamp(started, UTC)
    if earlier:
        moment = max(moment, datetime.fromisoformat(max(earlier)) + timedelta(milliseconds=1))
    return f"{moment:%Y%m%dT%H%M%S}.{moment.microsecond // 1000:03}Z-{uuid.uuid4().hex[:4]}"


def record_uri(root: str, run: str) -> str:
    return f"{root}/runs/{run}.json"


def write_record(root: str, run: str, record: Mapping[str, object]) -> None:
    filesystem.write(record_uri(root, run), json.dumps(record, indent=1).encode(), scratch=root)
