"""The figures of `evaluate` as a table for the terminal."""

from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from pipeline.cli.display import printable


def print_figures(figures: dict[str, Any], mistakes: list[str]) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    for mistake in mistakes:
        console.print(printable(mistake), soft_wrap=True)
    sides = [side for side in ("rules", "model") if side in figures]
    headings = [
        f"{'Rules' if side == 'rules' else 'With model'}\n{name} F1" for side in sides for name in ("value", "full")
    ]
    table = Table("", "Labelled", *headings, box=box.SIMPLE_HEAD, show_edge=False)
    for group, line in figures["rules"].items():
        if line["labelled"]:
            scores = [f"{figures[side][group][name]:.3f}" for side in sides for name in ("value", "full")]
            table.add_row(printable(group), str(line["labelled"]), *scores)
    console.print(table)
    if figures.get("timers"):
        names = ("action", "food", "until", "heat")
        table = Table("Timers", "Labelled", *names, box=box.SIMPLE_HEAD, show_edge=False)
        for group, line in figures["timers"].items():
            shares = [f"{line[name]:.3f}" if name in line else "" for name in names]
            table.add_row(printable(group), str(line["labelled"]), *shares)
        console.print("", table)
    if "model" in figures:
        counts = figures["counts"]
        console.print(f"\nThe model read {counts.get('prompt_tokens', 0):,} tokens.")
        for change, n in figures["changes"].items():
            console.print(f"It {change}: {n['rightly']} rightly, {n['wrongly']} wrongly.")
        console.print(f"Dropped quotes: {counts['dropped_quotes']}.")
