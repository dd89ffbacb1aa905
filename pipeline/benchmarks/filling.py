"""How often fill gives null for what a message does not say, and the right value for what it does.

A line has a `text`, its `keys` or a `schema`, and for each key the answers that are `right`. Or it has, beside its
`text` and `id`, a field for each key. A list is right if it holds every right item. Its items are counted too.
"""

import json
import time
from collections import Counter
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from pipeline.benchmarks.harness import print_heading, print_row
from pipeline.records import Record
from pipeline.runtime.runner import Runner
from pipeline.settings import Settings


def run(path: Path) -> None:
    messages = [_labelled(json.loads(line)) for line in path.read_text(encoding="utf-8").splitlines()]
    total, right = Counter[str](), Counter[str]()
    with Runner(Settings("generate")) as runner:
        assert runner.engine
        began = time.perf_counter()
        for (keys, schema), group in groupby(messages, lambda one: (tuple(one.get("keys", ())), one.get("schema"))):
            alike = list(group)
            records = [Record(str(path), n, str(n), text=message["text"]) for n, message in enumerate(alike)]
            rows = runner.run(records, replace(runner.settings, task="fill", keys=keys, schema=schema)).to_pylist()
            for message, row in zip(alike, rows, strict=True):
                for name, answers in message["right"].items():
                    kind = "absent" if answers[0] is None else "stated"
                    total[kind] += 1
                    if isinstance(value := row["values"][name], list):
                        items, wanted = (set(map(_plain, each or ())) for each in (value, answers[0]))
                        right[kind] += wanted <= items if wanted else not items
                        total["items"] += len(items)
                        right["items"] += len(items & wanted)
                    else:
                        right[kind] += _plain(value) in map(_plain, answers)
        seconds, counts = time.perf_counter() - began, runner.engine.take_counts()
        print_heading("Absent and null", "Stated and right", "Seconds", "Tokens computed", "From cache", "Generated")
        shares = (f"{right[kind]} of {total[kind]}" for kind in ("absent", "stated"))
        tokens = (f"{counts[f'{kind}_tokens']:,}" for kind in ("prompt", "cached", "generated"))
        print_row(*shares, f"{seconds:.0f}", *tokens)
        print(f"\n{len(messages)} messages; {runner.engine.backend.description}.")
        if total["items"]:
            print(f"Of the {total['items']} items in lists, {right['items']} are right.")


def _labelled(line: dict[str, Any]) -> dict[str, Any]:
    right = {name: [value] for name, value in line.items() if name not in ("id", "text")}
    return line if "right" in line else {"text": line["text"], "keys": list(right), "right": right}


def _plain(value: object) -> object:
    return value.casefold() if isinstance(value, str) else value
