"""The version of the rules. Stored rows name it, and go stale when it changes."""

import hashlib
import json
from collections.abc import Iterable
from functools import cache
from typing import Any

from pipeline.measures.languages.wordlists import FOLDER, read_list

# Stands for the code. `python -m tests.measures.test_version` raises it when the results on a fixed set have changed.
REVISION = 14


def _content(value: Any) -> Any:
    """A list without its layout: comments are gone already, and line breaks go here."""
    if isinstance(value, dict):
        return [(key, _content(entries)) for key, entries in value.items()]  # in order, since the later entry wins
    return sorted(" ".join(entry.split()) for entry in value.split(",")) if isinstance(value, str) else value


def digest(lists: Iterable[dict[str, Any]]) -> str:
    return hashlib.sha256(json.dumps([_content(parsed) for parsed in lists]).encode()).hexdigest()[:8]


@cache
def rules_version() -> str:
    return f"{REVISION}-{digest(read_list(path.stem) for path in sorted(FOLDER.glob('*.toml')))}"
