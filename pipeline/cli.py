"""From arguments to settings, then one call."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from dataclasses import fields

from pipeline.arguments import build_parser
from pipeline.errors import JobError
from pipeline.settings import Settings


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        from pipeline import commands

        getattr(commands, arguments.command)(arguments, _settings(arguments))
    except KeyboardInterrupt:
        print(
            "Interrupted." + " Finished work is kept; the same command resumes." * _is_job(arguments), file=sys.stderr
        )
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        if os.environ.get("RECIPE_MEASURES_DEBUG"):
            raise
        from pipeline.display import printable

        print(f"error: {printable(_explain(error))}", file=sys.stderr)
        return error.exit_status if isinstance(error, JobError) else 1
    return 0


def _settings(arguments: argparse.Namespace) -> Settings:
    given = {field.name: getattr(arguments, field.name, None) for field in fields(Settings)}
    return Settings.of(**{name: value for name, value in given.items() if value is not None})


def _is_job(arguments: argparse.Namespace) -> bool:
    return bool(getattr(arguments, "inputs", None) and arguments.output)


def _explain(error: Exception) -> str:
    if isinstance(error, JobError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error}."
    last_line = (str(error).strip().splitlines() or [""])[-1]
    return f"{type(error).__name__}: {last_line} (RECIPE_MEASURES_DEBUG=1 shows where.)"
