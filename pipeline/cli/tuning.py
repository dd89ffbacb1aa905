"""The commands `train` and `evaluate`, with their arguments."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pipeline.cli.values import positive
from pipeline.settings import Settings
from pipeline.tuning.options import GOING_ON_RATE, Tuning

COMMANDS = {
    "evaluate": ("Score the rules alone, and with the model.", "evaluate examples/labelled.jsonl"),
    "train": ("Tune a tagger on labelled recipes.", "train examples/labelled.jsonl --from default -o my-model"),
}


def add_evaluate(parser: ArgumentParser) -> None:
    parser.add_argument("labels", metavar="LABELS.jsonl", help="recipes with their right measures")
    parser.add_argument("--errors", type=int, default=0, metavar="N", help="show this many disagreements")
    parser.add_argument("--simulate-fp8", action="store_true", help="round weights and activations as vLLM's fp8 does")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def add_train(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("labels", nargs="+", metavar="LABELS", help="recipes (.jsonl), marked text (.txt), offsets (.tsv), or an OUT")
    add("-o", "--output", required=True, metavar="DIR")
    add("--texts", nargs="+", default=[], metavar="INPUT", help="the recipes that offsets refer to")
    add("--from", dest="start_from", metavar="DIR|default", help="go on from a tagger, in place of a base")
    add(
        "--rehearse",
        nargs="+",
        default=[],
        metavar="LABELS",
        help="older labels, mixed in so that they are not forgotten",
    )
    add("--base", default=Tuning.base, help="the encoder to tune (default: %(default)s)")
    add("--layers", type=positive, default=Tuning.layers, help="how many of its layers to keep (default: %(default)s)")
    add("--learning-rate", type=float, help=f"default: {Tuning.learning_rate}, or {GOING_ON_RATE} with --from")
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
    from pipeline.tuning.train import train

    rate = arguments.learning_rate or (GOING_ON_RATE if arguments.start_from else Tuning.learning_rate)
    tuning = Tuning(arguments.base, arguments.layers, arguments.epochs, rate)
    labels, rehearse = arguments.labels, arguments.rehearse
    train(labels, arguments.texts, Path(arguments.output), tuning, arguments.start_from, rehearse, arguments.force)
    print(f"Use it with --model {Path(arguments.output).absolute()}")
