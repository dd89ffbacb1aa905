"""From arguments to settings, then one call."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Callable, Sequence
from dataclasses import fields

from pipeline.cli.arguments import build_parser
from pipeline.errors import JobError
from pipeline.settings import Settings

_YOUNG_OBJECTS = 100_000  # between collections; at Python's own pace, they take a second of the imports


def command() -> int:
    """`main`, for a process that ends with it. After a success, Python need not spend seconds on taking torch apart."""
    status = None
    gc.set_threshold(_YOUNG_OBJECTS)

    @atexit.register  # first, so that it runs after all others
    def leave() -> None:
        if status == 0:
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            os._exit(0)

    status = main()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)

    def run() -> None:
        from pipeline.cli import commands, tuning

        given = {field.name: getattr(arguments, field.name, None) for field in fields(Settings)}
        settings = Settings.of(**{name: value for name, value in given.items() if value is not None})
        getattr(tuning if arguments.command in tuning.COMMANDS else commands, arguments.command)(arguments, settings)

    if not (getattr(arguments, "inputs", None) and arguments.output):
        return guarded(run)
    return guarded(run, " Finished work is kept; the same command resumes.")


def guarded(run: Callable[[], None], if_interrupted: str = "") -> int:
    """Run a command, and turn its failure into one sentence and an exit status."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        run()
    except KeyboardInterrupt:
        print(f"Interrupted.{if_interrupted}", file=sys.stderr)
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        if os.environ.get("RECIPE_MEASURES_DEBUG"):
            raise
        from pipeline.cli.display import printable

        print(f"error: {printable(_explain(error))}", file=sys.stderr)
        return error.exit_status if isinstance(error, JobError) else 1
    return 0


def _explain(error: Exception) -> str:
    if isinstance(error, JobError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error}."
    last_line = (str(error).strip().splitlines() or [""])[-1]
    return f"{type(error).__name__}: {last_line} (RECIPE_MEASURES_DEBUG=1 shows where.)"
