"""The benchmark's command line. Each suite prints Markdown."""

import argparse
import platform
import random
import tempfile
from pathlib import Path

from pipeline.benchmarks import filling, host, libraries, reporting, scale, serving, speed, startup
from pipeline.benchmarks.harness import distinct
from pipeline.errors import UsageError
from pipeline.runtime import start
from pipeline.tuning.labels import read_labels, read_texts

_COUNTS = {"speed": 20_000, "host": 30_000, "scale": 10_000, "serve": 1000, "report": 1_000_000, "startup": 5}


def run() -> None:
    parser = argparse.ArgumentParser(description="Compare recipe-measures with the script that it replaces.")
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="recipes, as extract takes them; for fill and libraries, labels")
    add("--suite", choices=(*_COUNTS, "fill", "libraries"), default="speed")
    add("--count", type=int, help=f"recipes to use (default: {', '.join(f'{n} for {s}' for s, n in _COUNTS.items())})")
    add("--labels", type=Path, metavar="LABELS.jsonl", help="labelled recipes, which join the sample and give F1")
    add("--no-baseline", action="store_true", help="leave out the script")
    add("--rounds", type=int, default=2, help="times that extract and the bare engine take turns (default: 2)")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be 1 or more")
    count = arguments.count or _COUNTS.get(arguments.suite, 0)
    print(f"{start.cores()} cores, {platform.machine()}, Python {platform.python_version()}\n", flush=True)
    if arguments.suite == "fill":
        filling.run(Path(arguments.inputs[0]))
        return
    if arguments.suite == "libraries":
        libraries.run(read_labels(arguments.labels or arguments.inputs[0])[: arguments.count])
        return
    labelled = read_labels(arguments.labels)[:count] if arguments.labels else []
    taken = {recipe.record.id for recipe in labelled}
    others = [record for record in read_texts(arguments.inputs).values() if record.steps and record.id not in taken]
    if not others and not labelled:
        raise UsageError("The inputs hold no recipe with steps.")
    random.Random(0).shuffle(others)
    records = [recipe.record for recipe in labelled] + others
    with tempfile.TemporaryDirectory(prefix="recipe-measures-") as folder:
        if arguments.suite == "speed":
            speed.run(
                list(distinct(records, count)), labelled, Path(folder), not arguments.no_baseline, arguments.rounds
            )
        else:
            suites = {"host": host, "scale": scale, "serve": serving, "report": reporting, "startup": startup}
            suites[arguments.suite].run(records, count, Path(folder))
