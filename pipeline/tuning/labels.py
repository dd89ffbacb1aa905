"""Labelled recipes: JSON Lines, marked text, offsets into recipes that are kept elsewhere, or an output."""

import csv
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pipeline.errors import UsageError
from pipeline.measures.types import QUOTES, ROLES
from pipeline.records import Record
from pipeline.sources.fetch import read_all
from pipeline.sources.listing import list_inputs
from pipeline.tagging.head import LEVELS, NONE
from pipeline.tuning.marked_text import KIND_OF, read_marked
from pipeline.tuning.taught import from_output

Span = tuple[int, int]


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
    has_value: bool = True  # whether `low` and `high` were labelled
    links: dict[str, Any] = field(default_factory=dict)  # of QUOTES (a Span) and "heat" (an index), those labelled
    in_oven: bool | None = None  # None where it was not labelled
    flags: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Labelled:
    record: Record
    labels: tuple[Label, ...]  # in reading order
    exhaustive: bool = True  # what has no label is no measure


def is_output(name: str | Path) -> bool:
    return "://" in str(name) or Path(name).is_dir()


def read_labels(name: str | Path, texts: dict[str, Record] | None = None) -> list[Labelled]:
    path = Path(name)
    if is_output(name):
        recipes = from_output(str(name))
    elif not path.is_file():
        raise UsageError(f"{path} is neither a file of labels nor an output of extract.")
    elif path.suffix == ".tsv":
        recipes = _from_offsets(path, texts or {})
    elif path.suffix == ".txt":
        recipes = read_marked(path)
    else:
        recipes = map(json.loads, filter(bytes.strip, path.read_bytes().splitlines()))
    found: list[Labelled] = []
    try:
        for recipe in recipes:
            found.append(labelled(recipe, str(path), len(found)))
    except (ValueError, KeyError, TypeError, IndexError) as error:
        raise UsageError(
            f"{path}, recipe {len(found) + 1}: {type(error).__name__}: {error}. Each needs `directions`, and "
            "`measures` with step, start, end, kind, role, low and high."
        ) from error
    if not found:
        raise UsageError(f"{path} holds no recipes.")
    return found


def read_texts(names: Sequence[str]) -> dict[str, Record]:
    """Recipes by id, for the offsets to refer to. Of two with one id, the later input's counts."""
    return {record.id: record for name in names for record in read_all(list_inputs([name]).sources.values())}


def labelled(recipe: dict[str, Any], source: str, number: int) -> Labelled:
    steps, measures = recipe["directions"], recipe["measures"]
    if not isinstance(steps, list) or not all(isinstance(step, str) for step in steps):
        raise TypeError("directions must be a list of strings")
    order = sorted(range(len(measures)), key=lambda n: (measures[n]["step"], measures[n]["start"]))
    labels = tuple(_label(measures[n], steps[measures[n]["step"]], measures, order) for n in order)
    name = str(recipe.get("id", number))
    record = Record(source, number, name, recipe.get("title"), recipe.get("language"), steps=tuple(steps))
    return Labelled(record, labels, recipe.get("exhaustive", True))


def _label(m: dict[str, Any], step: str, measures: list[dict[str, Any]], order: list[int]) -> Label:
    place = f"the measure at step {m['step']}, offset {m['start']}"
    text, role, heat = step[m["start"] : m["end"]], m.get("role"), m.get("heat")
    if not text or m["step"] < 0 or (role != NONE and role not in (None, *ROLES[m["kind"]])):
        raise ValueError(f"{place} is empty or has an unknown role")
    if m.get("level") not in (None, *LEVELS):
        raise ValueError(f"{place} has an unknown level")
    links: dict[str, Any] = {name: tuple(m[name]) if m[name] else None for name in QUOTES if name in m}
    if not all(len(span) == 2 and 0 <= span[0] < span[1] <= len(step) for span in links.values() if span):
        raise ValueError(f"{place} has a quote that is not [start, end] within its step")
    if heat is not None and not (0 <= heat < len(measures) and measures[heat]["kind"] == "temperature"):
        raise ValueError(f"the heat of {place} is not the index of a temperature")
    if "heat" in m:
        links["heat"] = None if heat is None else order.index(heat)
    return Label(
        *(m["step"], m["start"], m["end"], m["kind"], role, text, m.get("low"), m.get("high"), m.get("level")),
        has_value="low" in m or "high" in m,
        links=links,
        in_oven=m.get("in_oven", None if heat is None else measures[heat].get("role") == "oven"),
        flags=tuple(m["flags"]) if "flags" in m else None,
    )


def _from_offsets(path: Path, texts: dict[str, Record]) -> Iterator[dict[str, Any]]:
    """A file with the timers' columns lists every measure of its recipes. In another, only the listed spans count."""
    measures: dict[str, list[dict[str, Any]]] = {}
    with path.open(encoding="utf-8-sig", newline="") as file:
        for line, row in enumerate(table := csv.DictReader(file, delimiter="\t"), 2):
            try:
                measures.setdefault(row["id"], []).append(_from_row(row))
            except (KeyError, ValueError, TypeError):
                raise UsageError(f"{path}, line {line}: expected the columns id, step, start, end and role.") from None
        exhaustive = "heat" in (table.fieldnames or ())
    if missing := [name for name in measures if name not in texts]:
        raise UsageError(f"{path} refers to {len(missing)} recipes, such as {missing[0]}, that --texts does not hold.")
    for name, found in measures.items():
        index = {f"{m['step']}:{m['start']}": n for n, m in enumerate(found)}
        for m in found:
            if m.get("heat"):
                m["heat"] = index[m["heat"]]
                m["in_oven"] = found[m["heat"]]["role"] == "oven"
        about = {"id": name, "title": texts[name].title, "language": texts[name].language}
        yield about | {"directions": list(texts[name].steps), "measures": found, "exhaustive": exhaustive}


def _from_row(row: dict[str, str]) -> dict[str, Any]:
    measure: dict[str, Any] = {name: int(row[name]) for name in ("step", "start", "end")}
    kind = None if row["role"] == NONE else KIND_OF[row["role"]]
    measure |= {"kind": kind, "role": row["role"], "level": row.get("level") or None}
    if heat := row.get("heat"):
        measure |= {name: None if row[name] == "-" else list(map(int, row[name].split(":"))) for name in QUOTES}
        measure |= {"heat": None if heat in ("-", "oven") else heat, "in_oven": heat == "oven"}
        measure["flags"] = row["flags"].split(",") if row["flags"] else []
    return measure
