"""extract beside the script that it replaces, and beside its own bare engine."""

import json
import os
import statistics
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pipeline import measures
from pipeline.benchmarks.harness import Result, print_heading, print_row, run_extract, watch, write_files
from pipeline.model.locate import fetch, find_named
from pipeline.records import Record
from pipeline.runtime.resolve import find_model
from pipeline.runtime.start import cores
from pipeline.settings import GENERAL_MODEL, Settings
from pipeline.store.export import read_output
from pipeline.tuning.labels import Labelled
from pipeline.tuning.scoring import score

Value = tuple[str, int | None, int | None, str | None]
_FOR_THE_SCRIPT = 200  # recipes on a CPU, which take it as long as thousands take extract


def run(records: Sequence[Record], labelled: Sequence[Labelled], folder: Path, baseline: bool, rounds: int = 1) -> None:
    source, tuned = write_files(records, folder / "in"), find_model(Settings())
    assert tuned
    fetch(tuned)  # no contestant pays for a download
    results: dict[str, list[Result]] = defaultdict(list)
    print_heading(
        *("", "Engine", "Recipes/s", "With start-up", "Prompt tokens", "Generated tokens"),
        *("Peak GB", "Steps read", "Unplaced F1", "Full F1"),
    )

    def report(name: str, result: Result, values: list[list[Value]] | None = None, full: float | None = None) -> None:
        results[name].append(result)
        print_row(
            *(name, result.engine, f"{result.rate:.2f}", f"{result.recipes / result.seconds:.2f}"),
            *(f"{tokens / result.recipes:.1f}" for tokens in (result.prompt_tokens, result.generated_tokens)),
            f"{result.peak_bytes / 1e9:.1f}",
            "" if result.asked is None else f"{result.asked:.0%}",
            f"{_unplaced_f1(labelled, values):.3f}" if labelled and values else "",
            f"{full:.3f}" if labelled and full is not None else "",
        )

    def extract(name: str, *options: str) -> None:
        out = folder / f"out-{sum(map(len, results.values()))}"
        result = run_extract(source, out, *options)
        rows = sorted(
            (row for part in read_output(str(out)) for row in part.to_pylist()), key=lambda r: r["source_uri"]
        )
        found = [row["measures"] for row in rows[: len(labelled)]]
        report(name, result, [list(map(_value, each)) for each in found], score(labelled, found)["all"]["full"])

    def bare(name: str, kind: str, given: Path, option: object) -> None:
        seconds, peak = watch([sys.executable, "-m", "pipeline.benchmarks.bare", kind, given, folder / "bare", option])
        found = json.loads((folder / "bare").read_text())
        tokens = found.get("prompt_tokens", 0), found.get("generated_tokens", 0)
        values = list(map(_values_in, found["texts"][: len(labelled)]))
        report(name, Result(len(os.listdir(given)), found["working"], seconds, *tokens, peak, found["engine"]), values)

    for _ in range(rounds):  # these are close, and a machine's speed drifts by more than they differ
        extract("extract", "--engine", "vllm")
        on_gpu = "GPU" in results["extract"][0].engine
        bare("bare engine", "tagger", source, 1)
        if not on_gpu and cores() > 1:  # one engine's Python leaves the other cores idle
            extract("extract --workers 1", "--engine", "vllm", "--workers", "1")
            bare("two bare engines", "tagger", source, 2)
    script, few = f"the script, {GENERAL_MODEL}", records[: None if on_gpu else max(len(labelled), _FOR_THE_SCRIPT)]
    if baseline:
        fetch(find_named(GENERAL_MODEL))
        bare(script, "script", write_files(few, folder / "few"), GENERAL_MODEL)
    if on_gpu:
        extract("extract --quantization none", "--engine", "vllm", "--quantization", "none")
    else:
        extract("extract, the default on a CPU")
    print(f"\n{len(records):,} recipes, {len(labelled)} of them labelled. Start-up aside, by each line's median:")
    rates = {name: statistics.median(result.rate for result in runs) for name, runs in results.items()}
    for name in (name for name in rates if name.startswith("extract")):
        ratios = [f"{rates[name] / rates[other]:.0%} of the {other}" for other in rates if "bare" in other]
        ratios += [f"{rates[name] / rates[script]:.1f} times the script"] if baseline else []
        print(f"- {name}: {', '.join(ratios)}.")
    if baseline:
        print(f"- The script had the first {len(few)} recipes, and the wait for its slowest tenth is not counted.")


def _value(measure: dict[str, Any]) -> Value:
    name = "celsius" if measure["kind"] == "temperature" else "seconds"
    return _rounded(measure["kind"], measure[f"{name}_min"], measure[f"{name}_max"], measure["level"])


def _rounded(kind: str, low: float | None, high: float | None, level: str | None) -> Value:
    return kind, None if low is None else round(low), None if high is None else round(high), level


def _values_in(text: str) -> list[Value]:
    """The script's answer is loose text, so it gets the help of our grammar."""
    return [_value(asdict(p.measure)) for p in measures.select(text.splitlines(), language="en").proposals if p.keep]


def _unplaced_f1(labelled: Sequence[Labelled], found: Sequence[Sequence[Value]]) -> float:
    """F1 over each recipe's values, whatever their place and role: all that the script's output can be scored on."""
    right = total = 0
    for recipe, values in zip(labelled, found, strict=True):
        wanted = Counter(_rounded(str(label.kind), label.low, label.high, label.level) for label in recipe.labels)
        right += 2 * (wanted & Counter(values)).total()
        total += wanted.total() + len(values)
    return right / max(total, 1)
