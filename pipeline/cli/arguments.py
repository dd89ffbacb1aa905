"""The command line. Defaults are those of Settings; nothing heavy is imported here."""

import argparse
import re

from pipeline.cli import tuning
from pipeline.cli.values import positive
from pipeline.settings import CHOICES, GENERAL_MODEL, Settings, split_keys

Parser = argparse.ArgumentParser

_COMMANDS = {
    "extract": ("Find every temperature and duration in recipes.", "extract examples/recipes -o out"),
    "export": ("Write an output's measures or values as Parquet, CSV or JSON Lines.", "export out measures.csv"),
    "show": ("Print an output's measures or values as a table.", "show out"),
    "report": ("Write one HTML file to check a batch by.", "report out -o report.html"),
    **tuning.COMMANDS,
    "serve": ("Answer over HTTP, with a page to try it on.", "serve --port 8000"),
    "fill": ("Fill the same JSON keys for each record.", "fill examples/messages.jsonl --keys city,time -o out"),
    "generate": ("Continue texts, or answer them.", "generate examples/prompts.txt --chat --max-new-tokens 40 -o out"),
}


def build_parser() -> Parser:
    parser = Parser(prog="recipe-measures", description="Every temperature and duration in your recipes, as a table.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    sub = {
        name: commands.add_parser(
            name,
            help=summary,
            description=summary,
            epilog=f"example:\n  recipe-measures {example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        for name, (summary, example) in _COMMANDS.items()
    }
    for name in ("extract", "fill", "generate"):
        _add_job(sub[name], name)
    for name in ("extract", "fill", "generate", "evaluate", "serve"):
        _add_engine(sub[name])
    for name in ("extract", "evaluate", "serve"):
        sub[name].add_argument("--ask-all", action="store_true", help="have the model read every step")
    for name in ("extract", "fill", "generate", "serve"):
        engines = "how many engines to run; with a MIN above the number of GPUs, several share each"
        sub[name].add_argument("--workers", type=_workers, metavar="MIN:MAX", help=engines)
        sub[name].add_argument("--address", metavar="RAY_ADDRESS", help="a cluster to join (default: this machine)")
    for name in ("export", "show", "report"):
        tasks = "extract" if name == "report" else "extract, fill or generate"
        sub[name].add_argument("out", metavar="OUT", help=f"the output of {tasks}")
    for name in ("export", "report"):
        sub[name].add_argument("--force", action="store_true", help=f"replace a file that is no untouched {name}")
    _add_export(sub["export"])
    sub["show"].add_argument("--limit", type=positive, default=50, help="records to show (default: 50)")
    sub["report"].add_argument("-o", "--output", required=True, metavar="FILE.html")
    _add_fill(sub["fill"])
    _add_generate(sub["generate"])
    tuning.add_evaluate(sub["evaluate"])
    tuning.add_train(sub["train"])
    _add_serve(sub["serve"])
    return parser


def _add_job(parser: Parser, task: str) -> None:
    parser.set_defaults(task=task)
    inputs = "a file, pipe, folder, glob, s3:// or gs:// prefix, or @FILE that lists those"
    inputs += "; - is one prompt on standard input" * (task == "generate")
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help=inputs)
    parser.add_argument("-o", "--output", required=task != "generate", metavar="OUT", help="a folder or prefix")
    add = parser.add_argument_group("the run").add_argument
    add("--redo", action="store_true", help="work every row out again, replacing what OUT holds file by file")
    add("--prune", action="store_true", help="remove the rows of inputs that this run does not name")
    add("--dry-run", action="store_true", help="say what would be read and removed, and write nothing")
    failed = f"fail if a larger share of the records has an error or no directions (default: {Settings.max_failed})"
    add("--max-failed", type=float, metavar="SHARE", help=failed)
    add("--json", action="store_true", help="print the run's record in place of the summary")
    parser.add_argument("--id-field", metavar="NAME", help="the field that holds each record's id")
    parser.add_argument("--keep", type=_names, action="extend", metavar="A,B", help="fields to copy into `kept`")
    parser.add_argument("--steps-field", metavar="NAME", help="the field that holds a recipe's steps")
    parser.add_argument("--encoding", metavar="NAME", help="that of text files, such as cp1250 (default: detected)")
    if task == "extract":
        parser.add_argument("--corrections", metavar="FILE", help="lines of an export, with the wrong cells put right")
    else:
        parser.add_argument("--text-field", metavar="NAME", help="the field that holds each record's text")


def _add_export(parser: Parser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="ends in .parquet, .csv or .jsonl")
    add("--recipes", action="store_true", help="write one row a recipe, with its steps, totals and kept fields")
    add("--latest", action="store_true", help="of the records that share an id, keep the newest")
    add("--scale", choices=("celsius", "fahrenheit"), help="as --recipes, with the steps' temperatures in this scale")


def _add_engine(parser: Parser) -> None:
    add = parser.add_argument_group("engine").add_argument
    add("--engine", choices=CHOICES["engine"], help="auto is vLLM on GPUs, else transformers; rules uses no model")
    add("--model", metavar="NAME_OR_DIR", help="a hub name, a folder, or a prefix in object storage")
    add("--device", choices=CHOICES["device"], help="gpu waits for the autoscaler; auto takes what is there")
    add("--quantization", choices=CHOICES["quantization"], help="auto is fp8 where the card supports it")
    add("--tensor-parallel", type=int, metavar="N", help="spread each vLLM engine over N GPUs of one node")
    add("--device-map", metavar="auto|0,1", help="spread a transformers model over these GPUs, then memory and disk")
    add("--max-memory", metavar="SIZE", help="the most that a spread model puts on each device, such as 20GB")
    share = "the share of each GPU's memory that vLLM's engines take (default: what is free, up to 0.92)"
    add("--gpu-memory-utilization", type=float, metavar="SHARE", help=share)
    add("--seq-length", type=int, metavar="N", help="tokens of prompt and answer together (default: 4096)")
    add("--trust-remote-code", action="store_true", help="run the code that a model brings with it")


def _add_fill(parser: Parser) -> None:
    values = parser.add_argument_group("values")
    add = values.add_argument
    keys = r"name[:int|float|bool|a|b][=description], with commas between keys and \, within one"
    either = values.add_mutually_exclusive_group(required=True).add_argument
    either("--keys", type=split_keys, action="extend", metavar="A,B", help=keys)
    either("--schema", dest="schema_file", metavar="FILE", help="a JSON Schema, in place of --keys")
    add(
        "--examples",
        dest="examples_file",
        metavar="FILE",
        help='a few worked cases: lines of {"text": ..., "values": ...}',
    )
    grounded = "take text, numbers and dates only from the record, with their spans (default), or work them out"
    add("--grounded", action=argparse.BooleanOptionalAction, help=grounded)
    add("--max-value-tokens", type=int, metavar="N", help=f"cut a text value (default: {Settings.max_value_tokens})")


def _add_generate(parser: Parser) -> None:
    add = parser.add_argument_group("sampling").add_argument
    add("--temperature", type=float, help=f"0 takes the likeliest token (default: {Settings.temperature})")
    add("--top-k", type=int, help=f"0 means off (default: {Settings.top_k})")
    add("--top-p", type=float, help="0 means off (default: 0)")
    add("--repetition-penalty", type=float, help="1 means off (default: 1)")
    add("--seed", type=int, help="repeat the same draws")
    add("--max-new-tokens", type=int, metavar="N", help=f"default: {Settings.max_new_tokens}")
    add("--prefix", metavar="TEXT", help="a standing instruction before every prompt, computed once")
    add("--chat", action="store_true", help="answer through the model's chat template")
    add("--stop", action="append", metavar="TEXT", help="end before this text; may be given several times")


def _add_serve(parser: Parser) -> None:
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="any address but loopback needs a token in RECIPE_MEASURES_TOKEN")
    add("--port", type=int, default=8000)
    add("--no-auth", action="store_true", help="answer anyone, on any address")
    add("--text-model", metavar="NAME_OR_DIR", help=f"for fill and generate (default: {GENERAL_MODEL})")


def _names(text: str) -> list[str]:
    return [name.strip() for name in split_keys(text)]


def _workers(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d+)(?::(\d+))?", text)):
        raise argparse.ArgumentTypeError(f"expected MIN:MAX, such as 1:4, not {text!r}")
    return int(match[1]), int(match[2] or match[1])
