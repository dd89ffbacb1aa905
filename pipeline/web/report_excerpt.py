"""Cuts a row down to what a report has room for, keeping the words that need a look."""

import math
from typing import Any

from pipeline.web.report_checks import CONCERNS

FIELD_CHARS = 500
RECIPE_CHARS = 12_000
MOST_STEPS = 60
MOST_MEASURES = 100
WINDOW_CHARS = 1500


def excerpt(row: dict[str, Any]) -> dict[str, Any]:
    steps, measures = row["steps"], row["measures"]
    if sum(map(len, steps)) > RECIPE_CHARS or len(steps) > MOST_STEPS or len(measures) > MOST_MEASURES:
        row = row | _shortened(steps, measures) | {"timeline": None, "oven_stages": None}
    return _lean(row | {"kept": None})


def _shortened(steps: list[str], measures: list[dict[str, Any]]) -> dict[str, Any]:
    urgent_first = sorted(measures, key=_urgency)[:MOST_MEASURES]
    starts: dict[int, int] = {}
    for measure in urgent_first:
        starts.setdefault(measure["step"], max(0, measure["char_start"] - WINDOW_CHARS // 2))
    chosen = sorted(list(dict.fromkeys([*starts, *range(len(steps))[:MOST_STEPS]]))[: RECIPE_CHARS // WINDOW_CHARS])

    texts: list[str] = []
    kept = []
    for step in chosen:
        start = starts.get(step, 0) if len(steps[step]) > WINDOW_CHARS else 0
        end = start + WINDOW_CHARS
        before, after = "… " * (start > 0), " …" * (end < len(steps[step]))
        shift = len(before) - start
        kept += [
            m
            | {"step": len(texts), "char_start": m["char_start"] + shift, "char_end": m["char_end"] + shift}
            | {"heat": None, "heat_text": None if m["heat"] is None else measures[m["heat"]]["text"]}  # it may be cut
            for m in sorted(urgent_first, key=lambda m: m["char_start"])
            if m["step"] == step and start <= m["char_start"] and m["char_end"] <= end
        ]
        texts.append(before + steps[step][start:end] + after)
    return {"steps": texts, "measures": kept, "step_numbers": [step + 1 for step in chosen], "shortened": True}


def _urgency(measure: dict[str, Any]) -> int:
    return next((rank for rank, name in enumerate(CONCERNS) if name in measure["flags"]), len(CONCERNS))


def _lean(value: Any) -> Any:
    """Without nulls and the numbers that JSON lacks, and with long strings cut, but for the steps."""
    if isinstance(value, dict):
        return {
            name: field if name == "steps" else _lean(field)
            for name, field in value.items()
            if field is not None and not (isinstance(field, float) and not math.isfinite(field))
        }
    if isinstance(value, list):
        return list(map(_lean, value))
    return value[:FIELD_CHARS] + "…" if isinstance(value, str) and len(value) > FIELD_CHARS else value
