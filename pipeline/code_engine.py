"""A stand-in for the script of IBM Code Engine's batch-inference tutorial: same argument, variables and output."""

import argparse
import json
import os
import sys
import time
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import Any

from pipeline import filesystem, measures
from pipeline.errors import JobError, UsageError
from pipeline.records import Record
from pipeline.runtime.runner import Runner
from pipeline.settings import CHOICES, Settings
from pipeline.sources.fetch import read_all
from pipeline.sources.listing import Source, read_list, stat_files

SCRIPT_MODEL = "ibm-granite/granite-4.0-h-small"
TEMPLATE = (
    "User: Find the temperature and the duration in every sentence of the recipe below. "
    "Answer with one line for each sentence, in the form temperature=..., duration=...\n"
    "Recipe:\n{recipe}\n\nAssistant:"
)
_CHUNK = 5000  # recipes in the engine's hands at once

Entry = dict[str, Any]


def run(argv: Sequence[str] | None = None) -> None:
    arguments = _parser().parse_args(argv)
    template = Path(arguments.prompt_template).read_text(encoding="utf-8") if arguments.prompt_template else TEMPLATE
    if "{recipe}" not in template:
        raise UsageError(f"{arguments.prompt_template} needs the placeholder {{recipe}}.")
    if token := os.environ.get("HUGGINGFACEHUB_API_TOKEN"):
        os.environ.setdefault("HF_TOKEN", token)
    if arguments.raw:
        settings = raw_settings(os.environ.get("MODEL_NAME") or SCRIPT_MODEL, arguments.engine)
    else:
        name = os.environ.get("MODEL_NAME") or None
        if name and arguments.engine == "rules":
            print(f"--engine rules uses no model, so {name} is not loaded.")
        settings = Settings(engine=arguments.engine, model=None if arguments.engine == "rules" else name)
    records = read_listed(arguments.list)
    folder = filesystem.absolute(os.environ.get("OUTPUT_DIR") or "/output")
    target = f"{folder}/inferencing_vllm_task-{os.environ.get('CE_TASK_INDEX') or 0}.jsonl"
    if filesystem.is_local(folder):
        os.makedirs(filesystem.shown(folder), exist_ok=True)  # fail now, and not after the inference

    began = time.perf_counter()
    with Runner(settings) as runner:
        started = time.perf_counter()
        print(f"Model start: {started - began:.2f} seconds", flush=True)
        entries = list(answer(runner, records, template))
        answered = time.perf_counter()
        print(f"Inference: {answered - started:.2f} seconds for {len(entries)} recipes")
        filesystem.write(target, json.dumps(entries).encode() + b"\n", scratch=folder)
        print(f"Writing: {time.perf_counter() - answered:.2f} seconds to {filesystem.shown(target)}")
    for record in records:
        if record.error:
            print(f"Not read: {filesystem.shown(record.source_uri)!r}: {record.error}", file=sys.stderr)
    if all(record.error for record in records):
        raise JobError(f"Nothing in {arguments.list} could be read.")


def raw_settings(model: str, engine: str = "auto") -> Settings:
    """The script's: vLLM with its default sampling, 300 tokens, no chat template."""
    engine = "vllm" if engine == "auto" and find_spec("vllm") else engine
    return Settings("generate", engine, model, temperature=1.0, top_k=0, max_new_tokens=300)


def read_listed(name: str) -> list[Record]:
    """In the order of the list, repeats included."""
    sources = [
        source or Source(uri, named=True, problem="the file was not found")
        for uri, source in stat_files(read_list(name))
    ]
    return read_all(sources)


def answer(runner: Runner, records: Sequence[Record], template: str = TEMPLATE) -> Iterator[Entry]:
    for first in range(0, len(records), _CHUNK):
        chunk = [
            replace(r, text=template.replace("{recipe}", " ".join(r.steps))) for r in records[first : first + _CHUNK]
        ]
        for record, row in zip(chunk, runner.run(chunk).to_pylist(), strict=True):
            entry: Entry = {"input": "" if record.error else record.text}
            if "measures" in row:
                entry |= {"output": _lines(record, row["measures"]), "measures": row["measures"]}
            else:
                entry["output"] = row["text"] or ""
            error = row["error"] or (row.get("prompt_cut") and "the prompt lost its start to fit the context")
            yield entry | ({"error": error} if error else {})


def _lines(record: Record, found: list[dict[str, Any]]) -> str:
    """One line for each sentence that holds a measure, in the recipe's own words."""
    sentences = measures.sentence_starts(record.steps, record.language)
    lines = []
    for _, group in groupby(found, lambda m: bisect_right(sentences, (m["step"], m["char_start"]))):
        said = [(m["kind"], " ".join(m["text"].split())) for m in group]
        parts = {kind: "; ".join(text for k, text in said if k == kind) for kind in ("temperature", "duration")}
        lines.append(", ".join(f"{kind}={text or 'none'}" for kind, text in parts.items()))
    return "\n".join(lines)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("list", metavar="LIST", help="a file that lists recipe files, one a line")
    parser.add_argument(
        "--raw", action="store_true", help="prompt MODEL_NAME with each whole recipe, as the script does"
    )
    parser.add_argument("--prompt-template", metavar="FILE", help="a prompt in which {recipe} stands for the text")
    parser.add_argument("--engine", choices=CHOICES["engine"], default="auto")
    return parser
