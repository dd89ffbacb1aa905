"""One function a command. Each imports what it needs, so that a quick command stays quick."""

import json
import sys
import tempfile
from argparse import Namespace
from pathlib import Path

from pipeline.errors import JobError, UsageError
from pipeline.settings import Settings


def extract(arguments: Namespace, settings: Settings) -> None:
    from pipeline.batch.run import run_job
    from pipeline.cli.display import Terminal, printable

    print(printable("\n".join(run_job(arguments.inputs, arguments.output, settings, Terminal()).lines())))


fill = extract


def generate(arguments: Namespace, settings: Settings) -> None:
    from pipeline.cli.display import printable

    if "-" in arguments.inputs:
        if len(arguments.inputs) > 1 or arguments.output:
            raise UsageError("- is one prompt, answered on standard output; give it no other INPUT and no -o.")
        _stream(sys.stdin.read().removesuffix("\n"), settings)
    elif arguments.output:
        extract(arguments, settings)
    else:
        from pipeline.batch.run import run_job
        from pipeline.cli.display import Terminal
        from pipeline.store.export import read_output

        with tempfile.TemporaryDirectory(prefix="recipe-measures-") as out:
            run_job(arguments.inputs, out, settings, Terminal())
            for table in read_output(out, folder="generated"):
                for row in table.drop_columns(["fingerprint", "extractor"]).to_pylist():
                    print(printable(json.dumps(row, ensure_ascii=False)))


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
    from pipeline.store.export import export

    print(f"{export(arguments.out, arguments.file):,} measures in {arguments.file}")


def show(arguments: Namespace, settings: Settings) -> None:
    from pipeline.cli.table import print_measures

    print_measures(arguments.out, arguments.limit)


def report(arguments: Namespace, settings: Settings) -> None:
    from pipeline.store.export import read_output
    from pipeline.web.report import write_report

    tables = read_output(arguments.out)
    write_report((batch for table in tables for batch in table.to_batches()), Path(arguments.output), arguments.out)
    print(f"Report: {arguments.output}")


def serve(arguments: Namespace, settings: Settings) -> None:
    from pipeline.web.server import serve

    serve(settings, arguments.host, arguments.port, arguments.text_model, arguments.no_auth)
