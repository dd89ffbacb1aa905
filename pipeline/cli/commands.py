"""One function a command. Each imports what it needs, so that a quick command stays quick."""

import json
import sys
import tempfile
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, BinaryIO

from pipeline.errors import JobError, UsageError
from pipeline.settings import Settings


def extract(arguments: Namespace, settings: Settings) -> None:
    from pipeline.batch.run import run_job
    from pipeline.cli.display import Terminal, printable

    summary = run_job(arguments.inputs, arguments.output, settings, Terminal())
    print(json.dumps(summary.record()) if arguments.json else printable("\n".join(summary.lines())), flush=True)
    summary.raise_failure()


def fill(arguments: Namespace, settings: Settings) -> None:
    from pipeline.tasks.filling.files import load_examples, load_schema

    schema = None if arguments.schema_file is None else load_schema(arguments.schema_file)
    examples = () if arguments.examples_file is None else tuple(load_examples(arguments.examples_file))
    extract(arguments, replace(settings, schema=schema, examples=examples))


def generate(arguments: Namespace, settings: Settings) -> None:
    if not arguments.output and (arguments.json or settings.dry_run or settings.prune):
        raise UsageError("--json, --dry-run and --prune are about an output; give -o OUT.")
    if "-" in arguments.inputs:
        if len(arguments.inputs) > 1 or arguments.output:
            raise UsageError("- is one prompt, answered on standard output; give it no other INPUT and no -o.")
        _stream(sys.stdin.read().removesuffix("\n"), settings)
    elif arguments.output:
        extract(arguments, settings)
    else:
        _print_generated(arguments.inputs, settings)


def _print_generated(inputs: list[str], settings: Settings) -> None:
    from pipeline.batch.run import run_job
    from pipeline.cli.display import Terminal, printable
    from pipeline.store.export import read_output

    with tempfile.TemporaryDirectory(prefix="recipe-measures-") as out:
        summary = run_job(inputs, out, settings, Terminal())
        for table in read_output(out, folder="generated") if summary.counts["records"] else ():
            for row in table.drop_columns(["fingerprint", "extractor", "run"]).to_pylist():
                kept = dict(row.pop("kept"))
                print(printable(json.dumps(row | ({"kept": kept} if settings.keep else {}), ensure_ascii=False)))
    summary.raise_failure()


def _stream(prompt: str, settings: Settings) -> None:
    from pipeline.cli.display import printable
    from pipeline.runtime.runner import Runner

    if not prompt.strip():
        raise UsageError("Standard input held no prompt.")
    with Runner(settings) as runner:
        answer = runner.stream(prompt, lambda text: print(printable(text), end="", flush=True))
    if answer.error:
        raise JobError(f"No answer: {answer.error}.")
    print()
    if answer.prompt_cut:
        print("The prompt lost its start to fit; raise --seq-length.", file=sys.stderr)


def export(arguments: Namespace, settings: Settings) -> None:
    from pipeline.measures.rows import from_row
    from pipeline.store.export import export
    from pipeline.store.integrity import find_table

    def rescaled(steps: list[str], measures: list[dict[str, Any]]) -> Sequence[str]:
        from pipeline.measures.kitchen.rescale import rescale_steps

        return rescale_steps(steps, list(map(from_row, measures)), arguments.scale)

    recipes, rewrite = arguments.recipes or bool(arguments.scale), rescaled if arguments.scale else None
    out, folder = find_table(arguments.out)
    if recipes and folder != "recipes":
        raise UsageError(f"--recipes and --scale are for the output of extract, and {out} holds {folder}/.")
    counts = export(out, arguments.file, recipes, arguments.latest, rewrite, arguments.force, folder)
    unit = "records" if folder != "recipes" else "recipes" if recipes else "measures"
    print(f"{counts['rows']:,} {unit} in {arguments.file}")
    if arguments.latest:
        print(f"Left out: {counts['older']:,} older records, and {counts['tied']:,} tied with one of the same run.")
    _say_if_unfinished(out, folder)


def show(arguments: Namespace, settings: Settings) -> None:
    from pipeline.cli.table import print_output
    from pipeline.store.integrity import find_table

    print_output(*find_table(arguments.out), arguments.limit)


def report(arguments: Namespace, settings: Settings) -> None:
    from pipeline.store.integrity import whole_parts
    from pipeline.store.overwriting import replacing
    from pipeline.web.report import write_report

    def is_report(stream: BinaryIO) -> bool:
        return "<title>Batch report · Recipe measures</title>".encode() in stream.read(4096)

    parts = whole_parts(arguments.out, "recipes")
    with replacing(arguments.output, arguments.out, parts, is_report, arguments.force) as draft:
        write_report((batch for part in parts for batch in part.read().to_batches()), draft, arguments.out)
    print(f"Report: {arguments.output}")
    _say_if_unfinished(arguments.out)


def _say_if_unfinished(out: str, folder: str = "recipes") -> None:
    from pipeline.store.integrity import is_unfinished

    if is_unfinished(out, folder):
        print(f"A run on {out} has not finished, so some rows are old or yet to come.", file=sys.stderr)


def serve(arguments: Namespace, settings: Settings) -> None:
    from pipeline.web.server import serve

    serve(settings, arguments.host, arguments.port, arguments.text_model, arguments.no_auth)
