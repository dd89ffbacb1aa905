"""Labelled recipes: as JSON Lines, as marked lines, or as offsets into recipes that are kept elsewhere."""

import csv
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pipeline.errors import UsageError
from pipeline.measures.types import ROLES
from pipeline.records import Record
from pipeline.sources.fetch import read_all
from pipeline.sources.listing import list_inputs
from pipeline.tuning.marked_text import read_markup

KIND_OF = {role: kind for kind, roles in ROLES.items() for role in roles}


@dataclass(frozen=True)
class Label:
    step: int
    char_start: int
    char_end: int
    kind: str | None  # None, with the role "none", marks a span that is no measure
    role: str | None
    text: str = ""
    low: float | None = None
    high: float | None = None
    level: str | None = None


@dataclass(frozen=True)
class Labelled:
    record: Record
    labels: tuple[Label, ...]
    exhaustive: bool = True  # what has no label is no measure


def read_labels(path: Path, texts: dict[str, Record] | None = None) -> list[Labelled]:
    if not path.is_file():
        raise UsageError(f"{path} is not a file.")
    if path.suffix == ".tsv":
        return list(_from_offsets(path, texts or {}))
    found: list[Labelled] = []
    try:
        lines = (
            read_markup(path)
            if path.suffix == ".txt"
            else map(json.loads, filter(bytes.strip, path.read_bytes().splitlines()))
        )
        for recipe in lines:
            found.append(_labelled(recipe, path, len(found)))
    except (ValueError, KeyError, TypeError, IndexError) as error:
        raise UsageError(
            f"{path}, recipe {len(found) + 1}: {type(error).__name__}: {error}. Each needs `directions`, and "
            "`measures` with step, start, end, kind, role, low and high."
        ) from error
    if not found:
        raise UsageError(f"{path} holds no recipes.")
    return found


def read_texts(names: Sequence[str]) -> dict[str, Record]:
    """Recipes by id, for the offsets to refer to."""
    return {record.id: record for record in read_all(list_inputs(names).sources.values())}


def _labelled(recipe: dict[str, Any], path: Path, number: int) -> Labelled:
    steps = recipe["directions"]
    if not isinstance(steps, list) or not all(isinstance(step, str) for step in steps):
        raise TypeError("directions must be a list of strings")
    labels = []
    for m in recipe["measures"]:
        text = steps[m["step"]][m["start"] : m["end"]]
        if not text or m.get("role") not in (None, *ROLES[m["kind"]]):
            raise ValueError(f"the measure at step {m['step']}, offset {m['start']} is empty or has an unknown role")
        value = m.get("low"), m.get("high"), m.get("level")
        labels.append(Label(m["step"], m["start"], m["end"], m["kind"], m.get("role"), text, *value))
    name = str(recipe.get("id", number))
    record = Record(str(path), number, name, recipe.get("title"), recipe.get("language"), steps=tuple(steps))
    return Labelled(record, tuple(labels), recipe.get("exhaustive", True))


def _from_offsets(path: Path, texts: dict[str, Record]) -> Iterator[Labelled]:
    """Columns: id, step, start, end, role. Only the spans that are listed count."""
    labels: dict[str, list[Label]] = {}
    with path.open(encoding="utf-8", newline="") as file:
        for line, row in enumerate(csv.DictReader(file, delimiter="\t"), 2):
            try:
                kind = None if row["role"] == "none" else KIND_OF[row["role"]]
                label = Label(int(row["step"]), int(row["start"]), int(row["end"]), kind, row["role"])
                labels.setdefault(row["id"], []).append(label)
            except (KeyError, ValueError, TypeError):
                raise UsageError(f"{path}, line {line}: expected the columns id, step, start, end and role.") from None
    if missing := [name for name in labels if name not in texts]:
        raise UsageError(f"{path} refers to {len(missing)} recipes, such as {missing[0]}, that --texts does not hold.")
    for number, (name, spans) in enumerate(labels.items()):
        yield Labelled(replace(texts[name], record=number), tuple(spans), exhaustive=False)
