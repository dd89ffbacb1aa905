"""fill beside simply asking the same model for JSON, on messages whose city and time are known."""

import json
import re
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from pipeline.benchmarks.harness import print_heading, print_row
from pipeline.records import Record
from pipeline.runtime.runner import Runner
from pipeline.settings import Settings

KEYS = ("city", "time")
_ASKING = (
    'Reply with one JSON object and nothing else. It has the keys "id" (the message\'s id), "city" and "time". '
    "Use null where the message does not say."
)


def run(path: Path) -> None:
    messages = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    records = [Record(str(path), n, m["id"], text=m["text"]) for n, m in enumerate(messages)]
    fill = Settings("fill", keys=KEYS)
    contestants = {
        "fill": (fill, records),
        "fill --grounded": (replace(fill, grounded=True), records),
        "asking for JSON": (
            Settings("generate", prefix=_ASKING, chat=True, temperature=0, max_new_tokens=96),
            [replace(record, text=f"Id: {record.id}\nMessage: {record.text}") for record in records],
        ),
    }
    print_heading("", "Valid", "Right city", "Right time", "Seconds", "Tokens computed", "From cache", "Generated")
    with Runner(fill) as runner:
        assert runner.engine
        for name, (settings, given) in contestants.items():
            began = time.perf_counter()
            rows = runner.run(given, settings).to_pylist()
            seconds, counts = time.perf_counter() - began, runner.engine.take_counts()
            found = [{"id": r["id"], **r["values"]} if "values" in r else _object_in(r["text"]) for r in rows]
            pairs = list(zip(found, messages, strict=True))
            valid = sum(set(got) == {"id", *KEYS} and got["id"] == message["id"] for got, message in pairs)
            right = [sum(key in got and _same(got[key], message[key]) for got, message in pairs) for key in KEYS]
            tokens = (f"{counts[f'{kind}_tokens']:,}" for kind in ("prompt", "cached", "generated"))
            print_row(name, valid, *right, f"{seconds:.1f}", *tokens)
        print(f"\n{len(messages)} messages; {runner.engine.backend.description}.")


def _object_in(text: str) -> dict[str, Any]:
    """Words or a code fence around the object are forgiven."""
    braces = re.search(r"\{.*\}", text, re.DOTALL)
    try:
        return json.loads(braces[0]) if braces else {}
    except ValueError:
        return {}


def _same(got: object, wanted: object) -> bool:
    return str(got).strip().casefold() == str(wanted).casefold()
