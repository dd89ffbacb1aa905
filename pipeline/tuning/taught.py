"""An output of `extract` as labels, so that a large model can teach a fast tagger."""

from collections.abc import Iterator
from typing import Any

from pipeline.measures.types import QUOTES, TIMER_ROLES
from pipeline.store.export import read_output


def from_output(out: str) -> Iterator[dict[str, Any]]:
    """Recipes shaped as in JSON Lines. A row that is not whole would teach that what it lacks is no measure."""
    for table in read_output(out, ["id", "title", "language", "steps", "status", "measures", "extractor"]):
        rows = [row for row in table.to_pylist() if row["status"] == "ok"]
        # The rules and the adapters leave the timers null without having looked.
        looked = {row["extractor"] for row in rows if any(m["action"] for m in row["measures"])}
        for row in rows:
            measures = [
                _label(m, row["extractor"] in looked, " + tagger " in row["extractor"]) for m in row["measures"]
            ]
            yield row | {"directions": row["steps"], "measures": measures}


def _label(m: dict[str, Any], has_timers: bool, has_flags: bool) -> dict[str, Any]:
    unit = "celsius" if m["kind"] == "temperature" else "seconds"
    label = {name: m[name] for name in ("step", "kind", "role", "level")}
    label |= {"start": m["char_start"], "end": m["char_end"], "low": m[f"{unit}_min"], "high": m[f"{unit}_max"]}
    if has_timers and m["role"] in TIMER_ROLES:
        label |= {name: m[name] and [m[name]["char_start"], m[name]["char_end"]] for name in QUOTES}
        label |= {"heat": m["heat"]} | ({"flags": m["flags"]} if has_flags else {})
    return label
