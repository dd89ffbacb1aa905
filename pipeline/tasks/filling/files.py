"""The files of --schema and --examples, on disk or in object storage."""

import json
import os
from typing import Any

from pipeline import filesystem
from pipeline.errors import UsageError
from pipeline.sources import text_of


def load_schema(name: str | os.PathLike[str]) -> Any:
    schema = parse_json(_text("--schema", name), f"--schema: {name}")
    return {} if schema is None else schema


def load_examples(name: str | os.PathLike[str]) -> list[Any]:
    """From JSON Lines, or JSON."""
    text = _text("--examples", name)
    lines = [(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    if lines and lines[0][1].lstrip().startswith("{") and lines[0][1].rstrip().endswith("}"):
        return [parse_json(line, f"--examples: line {n} of {name}") for n, line in lines]
    found = parse_json(text, f"--examples: {name}")
    return found if isinstance(found, list) else [found]


def parse_json(text: str, what: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{what} is not valid JSON: {error}.") from None


def _text(flag: str, name: str | os.PathLike[str]) -> str:
    try:
        return text_of(filesystem.read(filesystem.absolute(os.fspath(name))))
    except OSError as error:
        raise UsageError(f"{flag} takes a file, and {name} cannot be read: {error.strerror or 'not found'}.") from None
