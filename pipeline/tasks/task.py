"""What the runner needs of a task."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from typing import Any, Protocol

import pyarrow as pa

from pipeline.records import Record


class Task(Protocol):
    folder: str  # under OUT
    schema: pa.Schema
    version: str  # everything that shapes a row, the record aside
    quick: bool  # its model generates nothing, or it has none

    def fingerprint(self, record: Record) -> str: ...

    def select(self, record: Record) -> tuple[Any, list[Any]]:
        """The prompts for a record, and whatever `parse` will want back."""

    def parse(self, record: Record, state: Any, answers: Sequence[Any], counts: Counter[str]) -> dict[str, Any]:
        """The task's own columns of the row."""


def digest(*content: object) -> str:
    return hashlib.blake2b(ascii(content).encode(), digest_size=16).hexdigest()
