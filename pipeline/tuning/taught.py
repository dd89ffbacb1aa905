"""An output of `extract` as labels, so that a large model can teach a fast tagger."""

import random
from collections.abc import Iterator
from typing import Any

from pipeline.measures.types import QUOTES, TIMER_ROLES
from pipeline.store.changes import take
from pipeline.store.integrity import whole_parts

_COLUMNS = ["id", "title", "language", "steps", "status", "measures", "extractor"]


def from_output(out: str, sample: int | None = None) -> Iterator[dict[str, Any]]:
    """Recipes shaped as in JSON Lines: all, or about as many as `sample`.

    A row that is not whole would teach that what it lacks is no measure.
    """
    parts, chance = whole_parts(out, "recipes"), random.Random(0)
    share = 1 if sample is None else sample / max(sum(part.rows for part in parts), 1)
    for table in (part.read(_COLUMNS) for part in parts):
        chosen = take(table, [at for at in range(len(table)) if chance.random() < share])
        rows = [row for row in chosen.to_pylist() if row["status"] == "ok"]
        looked = {row["extractor"] for row in rows if has_timers(row)}
        for row in rows:
            timed = row["extractor"] in looked
            yield row | {"directions": row["steps"], "measures": [label_of(m, row, timed) for m in row["measures"]]}


def has_timers(row: dict[str, Any]) -> bool:
    """The rules and the adapters leave the timers null without having looked."""
    return _is_tagged(row) or any(m["action"] and "corrected" not in m["flags"] for m in row["measures"])


def label_of(m: dict[str, Any], row: dict[str, Any], timed: bool) -> dict[str, Any]:
    unit = "celsius" if m["kind"] == "temperature" else "seconds"
    label = {name: m[name] for name in ("step", "kind", "role", "level")}
    label |= {"start": m["char_start"], "end": m["char_end"], "low": m[f"{unit}_min"], "high": m[f"{unit}_max"]}
    if timed and m["role"] in TIMER_ROLES:
        label |= {name: m[name] and [m[name]["char_start"], m[name]["char_end"]] for name in QUOTES}
        label |= {"heat": m["heat"]} | ({"flags": m["flags"]} if _is_tagged(row) else {})
    return label


def _is_tagged(row: dict[str, Any]) -> bool:
    return " + tagger " in row["extractor"]
