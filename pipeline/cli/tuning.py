"""The commands `train` and `evaluate`, with their arguments."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.cli.values import positive
from pipeline.errors import UsageError
from pipeline.settings import Settings
from pipeline.tuning.hyperparameters import CORRECTING_RATE, DISTILLING_RATE, GOING_ON_RATE, PUPIL_LAYERS, Tuning

if TYPE_CHECKING:
    from pipeline.tuning.lessons import Lesson

COMMANDS = {
    "evaluate": ("Score the rules alone, and with the model.", "evaluate examples/labelled.jsonl"),
    "train": ("Tune a tagger on labelled recipes.", "train examples/labelled.jsonl --from default -o my-model"),
}


def add_evaluate(parser: ArgumentParser) -> None:
    parser.add_argument("labels", metavar="LABELS", help="recipes with their right measures (.jsonl, or marked .txt)")
    parser.add_argument("--errors", type=int, default=0, metavar="N", help="show this many disagreements")
    parser.add_argument("--simulate-fp8", action="store_true", help="round weights and activations as vLLM's fp8 does")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def add_train(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("labels", nargs="+", metavar="LABELS", help="recipes (.jsonl), marked text (.txt), offsets (.tsv), or an OUT")
    add("-o", "--output", required=True, metavar="DIR")
    add("--corrections", metavar="FILE", help="corrections to that OUT; implies --from default unless --base is given")
    add("--texts", nargs="+", default=[], metavar="INPUT", help="the recipes that offsets refer to")
    add("--from", dest="start_from", metavar="DIR|default", help="go on from a tagger, in place of a base")
    add(
        "--rehearse",
        nargs="+",
        default=[],
        metavar="LABELS",
        help="older labels, mixed in so that they are not forgotten",
    )
    add("--teacher", metavar="DIR", help="make a smaller, faster tagger that also learns from this one")
    add("--unlabelled", nargs="+", default=[], metavar="INPUT", help="more recipes for the teacher to read")
    add("--base", help=f"the encoder to tune (default: {Tuning.base})")
    add("--layers", type=positive, help=f"layers to keep (default: {Tuning.layers}, or {PUPIL_LAYERS} with --teacher)")
    add("--learning-rate", type=float, help=f"default: {Tuning.learning_rate}, and less with --from")
    add("--epochs", type=positive, default=Tuning.epochs, help="default: %(default)s")
    add("--force", action="store_true", help="replace a tuned model in DIR")


def evaluate(arguments: Namespace, settings: Settings) -> None:
    from pipeline.cli.scores import print_figures
    from pipeline.tuning.evaluate import evaluate

    figures, mistakes = evaluate(Path(arguments.labels), settings, arguments.simulate_fp8)
    if arguments.json:
        print(json.dumps(figures))
    else:
        print_figures(figures, mistakes[: arguments.errors])


def train(arguments: Namespace, settings: Settings) -> None:
    if arguments.unlabelled and not arguments.teacher:
        raise UsageError("--unlabelled needs a --teacher to read them.")
    (_distil if arguments.teacher else _tune)(arguments, settings)
    print(f"Use it with --model {Path(arguments.output).absolute()}")


def _distil(arguments: Namespace, settings: Settings) -> None:
    if arguments.start_from or arguments.base or arguments.rehearse or settings.corrections:
        raise UsageError(
            "--teacher starts a new tagger, so it goes with none of --from, --base, --rehearse and --corrections."
        )
    from pipeline.tuning.train import distil

    rate = arguments.learning_rate or DISTILLING_RATE
    tuning = Tuning(layers=arguments.layers or PUPIL_LAYERS, epochs=arguments.epochs, learning_rate=rate)
    folder = Path(arguments.output)
    distil(arguments.labels, arguments.texts, folder, tuning, arguments.teacher, arguments.unlabelled, arguments.force)


def _tune(arguments: Namespace, settings: Settings) -> None:
    lessons = _lessons(arguments.labels, settings.corrections) if settings.corrections else []
    from pipeline.tuning.train import train

    start_from = arguments.start_from or ("default" if lessons and not arguments.base else None)
    going_on = CORRECTING_RATE if lessons else GOING_ON_RATE
    rate = arguments.learning_rate or (going_on if start_from else Tuning.learning_rate)
    tuning, folder = (
        Tuning(arguments.base or Tuning.base, arguments.layers or Tuning.layers, arguments.epochs, rate),
        Path(arguments.output),
    )
    train(arguments.labels, arguments.texts, folder, tuning, start_from, arguments.rehearse, arguments.force, lessons)
    if lessons:
        _print_still_wrong(lessons, folder)


def _lessons(labels: list[str], file: str) -> list["Lesson"]:
    from pipeline.cli.display import printable
    from pipeline.tuning.labels import is_output
    from pipeline.tuning.lessons import read_lessons

    if not (outs := list(filter(is_output, labels))):
        raise UsageError("--corrections needs the output of extract that it corrects: train OUT --corrections FILE.")
    lessons, outcome = read_lessons(outs, file)
    for misfit in outcome.reported():
        print(printable(f"Check {misfit}"), flush=True)
    if not lessons:
        raise UsageError(f"No line of {file} changes a measure of {' or '.join(outs)}, so there is nothing to learn.")
    return lessons


def _print_still_wrong(lessons: list["Lesson"], folder: Path) -> None:
    from pipeline.cli.display import printable
    from pipeline.tuning.lessons import still_wrong

    wrong, taught = still_wrong(lessons, folder), {line for lesson in lessons for line in lesson.revision.edits}
    print(f"The new model gets {len(taught) - len(wrong):,} of {len(taught):,} corrections right.")
    for line, why in wrong.items():
        print(printable(f"Still wrong: {line}: {why}"))
    if wrong:
        print("Keep passing --corrections to extract for those.")
