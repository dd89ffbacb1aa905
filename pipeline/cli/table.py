"""An output's measures as a table for the terminal."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from pipeline.cli.display import printable
from pipeline.measures.types import QUOTES
from pipeline.store.export import read_output


def print_measures(out: str, limit: int) -> None:
    table = Table("Recipe", "Step", "Text", "Value", "Role", "Timer", box=box.SIMPLE_HEAD, show_edge=False)
    parts = read_output(out, ["id", "title", "status", "error", "measures"])
    rows = list(islice((row for part in parts for row in part.slice(0, limit + 1).to_pylist()), limit + 1))
    for row in rows[:limit]:
        lines = [
            (str(m["step"] + 1), m["text"], value(m), m["role"], timer(m, row["measures"])) for m in row["measures"]
        ]
        for number, line in enumerate(lines or [("", row["error"] or "no measures", "", "", "")]):
            table.add_row(*map(printable, ("" if number else row["title"] or row["id"], *line)))
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(table)
    if len(rows) > limit:
        console.print(f"These are the first {limit} recipes; --limit shows more.")


def timer(measure: Mapping[str, Any], measures: Sequence[Mapping[str, Any]]) -> str:
    """As in "bake · galette · 200 °C · until golden"."""
    action, food, until = (measure[name] and measure[name]["text"] for name in QUOTES)
    heat = None if measure["heat"] is None else value(measures[measure["heat"]])
    return " · ".join(filter(None, (action, food, heat, until)))


def value(measure: Mapping[str, Any]) -> str:
    name, unit, scale = "celsius", "°C", 1
    if measure["kind"] == "duration":
        name, longest = "seconds", measure["seconds_max"] or measure["seconds_min"] or 0
        units = (("d", 86400, 2), ("h", 3600, 2), ("min", 60, 1))
        unit, scale = next(((word, size) for word, size, least in units if longest >= least * size), ("s", 1))
    low, high = (
        None if (n := measure[f"{name}_{end}"]) is None else f"{round(n / scale, 1):g}" for end in ("min", "max")
    )
    if low is None and high is None:
        return measure["level"] or ", ".join(flag for flag in measure["flags"] if flag in ("vague", "overnight"))
    to = " to " if low and low[0] == "-" else "–"
    figure = f"≤ {high}" if low is None else f"≥ {low}" if high is None else low if low == high else f"{low}{to}{high}"
    return f"{figure} {unit}" + (f" per {measure['per']}" if measure["per"] else "")
