"""Recognizers-Text and quantulum3 beside our rules and our default engine, on the same labelled recipes.

Each reads every other recipe to warm up, and is timed on the rest, so that no cache has seen a timed recipe.
"""

import json
import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

from pipeline.benchmarks import glue
from pipeline.benchmarks.harness import print_heading, print_row
from pipeline.errors import JobError, UsageError
from pipeline.records import Record
from pipeline.runtime.runner import Runner
from pipeline.settings import Settings
from pipeline.tuning.labels import Labelled
from pipeline.tuning.scoring import Found, score

_ROOT = Path(__file__).parents[2]
_ENVIRONMENT = _ROOT / ".venv-libraries"
_OTHERS = ("Recognizers-Text", "Recognizers-Text, no dates", "quantulum3", "quantulum3, no classifier")
# On a CPU the default engine is transformers, which works in the process whose time is counted.
_OURS = {"extract --engine rules": Settings(engine="rules"), "extract": Settings(engine="transformers", device="cpu")}

Halves = tuple[list[Record], list[Record]]


def run(labelled: Sequence[Labelled]) -> None:
    if len(labelled) < 2:
        raise UsageError("This suite needs two labelled recipes or more.")
    if not (_ENVIRONMENT / ".installed").exists():
        raise UsageError("Recognizers-Text and quantulum3 are not installed. Run `make other-libraries`.")
    ordered = sorted(labelled, key=lambda recipe: _language(recipe.record))  # so each language is warmed up
    recipes = ordered[::2] + ordered[1::2]
    halves = [recipe.record for recipe in ordered[::2]], [recipe.record for recipe in ordered[1::2]]
    print_heading(
        "", "Recipes per CPU second", "Value F1", "Figures only", "Figures only, English", "Steps that raised"
    )
    for name in (*_OTHERS, *_OURS):
        if name in _OURS:
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                seconds, found, failures = process.submit(_ours, _OURS[name], halves).result()
        else:
            seconds, found, failures = _other(name, halves)
        everything = list(zip(recipes, found, strict=True))
        figures = [figures_only(*pair) for pair in everything]
        english = [pair for pair in figures if _language(pair[0].record) == "en"]
        print_row(name, f"{len(halves[1]) / seconds:.1f}", *map(_f1, (everything, figures, english)), failures)
    counts = (sum(len(recipe.labels) for recipe, _ in pairs) for pairs in (everything, figures, english))
    print("\n{} recipes, with {} measures; {} have figures, {} of them in English.".format(len(recipes), *counts))


def figures_only(recipe: Labelled, found: Sequence[Found]) -> tuple[Labelled, list[Found]]:
    """Without levels and vague times, whether labelled or found."""
    labels = tuple(label for label in recipe.labels if (label.low, label.high) != (None, None))
    bounds = ("seconds_min", "seconds_max", "celsius_min", "celsius_max")
    return replace(recipe, labels=labels), [each for each in found if any(each.get(b) is not None for b in bounds)]


def _f1(pairs: Sequence[tuple[Labelled, list[Found]]]) -> str:
    return f"{score(*zip(*pairs, strict=True))['all']['value']:.3f}" if pairs else ""


def _language(record: Record) -> str:
    return (record.language or "en")[:2].lower()


def _ours(settings: Settings, halves: Halves) -> tuple[float, list[list[Found]], int]:
    with Runner(settings) as runner:
        warming = runner.run(halves[0])
        began = time.process_time()
        timed = runner.run(halves[1])
        seconds = time.process_time() - began
    rows = warming.to_pylist() + timed.to_pylist()
    return seconds, [row["measures"] or [] for row in rows], sum(row["status"] == "error" for row in rows)


def _other(name: str, halves: Halves) -> tuple[float, list[list[Found]], int]:
    given = json.dumps([[(_language(record), record.steps) for record in half] for half in halves])
    command = [str(_ENVIRONMENT / "bin/python"), "-I", str(_ROOT / "scripts/other_libraries.py"), name]
    done = subprocess.run(command, input=given, capture_output=True, text=True)
    if done.returncode:
        raise JobError(f"{name} failed: {done.stderr[-2000:]}")
    result = json.loads(done.stdout)
    pairs = zip(halves[0] + halves[1], result["hits"], strict=True)
    found = [glue.measures(record.steps, hits, _language(record)) for record, hits in pairs]
    return result["seconds"], found, len(result["failures"])
