"""An output as a table for the terminal."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table

from pipeline.cli.display import printable
from pipeline.measures.types import QUOTES
from pipeline.store.export import read_output
from pipeline.store.writers import to_json

Line = tuple[str, ...]


def print_output(out: str, folder: str, limit: int) -> None:
    columns, headings, lines_of = {
        "recipes": (["title", "measures"], ("Recipe", "Step", "Text", "Value", "Role", "Timer"), _measures),
        "filled": (["values"], ("Record", "Key", "Value"), _values),
        "generated": (["prompt", "text"], ("Record", "Prompt", "Text"), _texts),
    }[folder]
    table = Table(*(Column(name, overflow="fold") for name in headings), box=box.SIMPLE_HEAD, show_edge=False)
    parts = read_output(out, ["id", "error", *columns], folder)
    rows = list(islice((row for part in parts for row in part.slice(0, limit + 1).to_pylist()), limit + 1))
    for row in rows[:limit]:
        for number, line in enumerate(lines_of(row)):
            table.add_row(*map(printable, ("" if number else row.get("title") or row["id"], *line)))
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(table)
    if len(rows) > limit:
        console.print(f"These are the first {limit} {headings[0].lower()}s; --limit shows more.")


def _measures(row: Mapping[str, Any]) -> list[Line]:
    found = row["measures"]
    lines: list[Line] = [(str(m["step"] + 1), m["text"], value(m), m["role"], timer(m, found)) for m in found]
    return lines or [("", row["error"] or "no measures", "", "", "")]


def _values(row: Mapping[str, Any]) -> list[Line]:
    def lines(values: Mapping[str, Any], path: str) -> Iterator[Line]:
        for name, own in values.items():
            yield from lines(own, f"{path}{name}.") if isinstance(own, dict) else [(path + name, to_json(own))]

    return [*lines(row["values"], ""), *[("", row["error"])] * bool(row["error"])]


def _texts(row: Mapping[str, Any]) -> list[Line]:
    prompt = row["prompt"] or ""
    return [(prompt if len(prompt) <= 200 else f"{prompt[:200]}…", row["error"] or row["text"] or "")]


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
