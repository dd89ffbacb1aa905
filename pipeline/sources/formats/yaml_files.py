"""YAML, as a file or as the front matter of one, as Chowdown keeps its recipes."""

import re
import tomllib
from functools import cache
from typing import Any

from pipeline.records import ReadOptions
from pipeline.sources import limits
from pipeline.sources.documents import recipes_in
from pipeline.sources.entries import Entry, NotRecipes, Unreadable
from pipeline.sources.fields import layout_of
from pipeline.sources.formats.markdown import without_emphasis
from pipeline.sources.headings import is_step_number
from pipeline.sources.scalars import Fields
from pipeline.sources.steps import is_step_key
from pipeline.sources.wrapping import unwrapped

_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?=\s*(?:#.*\n\s*)*[\w\"'][^\n:]{0,40}:)((?s:.*?)\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
)
_TOML = re.compile(r"\+\+\+[ \t]*\n(.*?\n)\+\+\+", re.DOTALL)  # Hugo's and Zola's front matter
_RECIPE_KEY = re.compile(
    r"^[ -]*(?:\w*ingredients?|directions|\w*instructions|method) ?:", re.IGNORECASE | re.MULTILINE
)
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)
_OTHER = "YAML that is not a recipe file"
_COMMAND_KEYS = frozenset({"run", "uses", "script", "command", "commands", "args", "task", "bash", "template"})


def read_yaml(text: str, options: ReadOptions) -> list[Entry]:
    try:
        documents = [document for document in _documents(_FENCE.sub("", text)) if document]
    except _Invalid as problem:
        if _RECIPE_KEY.search(text):
            raise
        raise NotRecipes(_OTHER, str(problem)) from None  # a template, or a program's own dialect
    if entries := recipes_of(documents, options):
        return entries
    raise NotRecipes(_OTHER)


def front_matter(text: str) -> tuple[Fields, str]:
    """The fields above a text, and the text."""
    if match := _TOML.match(text):
        if len(match[1]) > limits.TOML_SIZE:  # tomllib's time grows with the square of a key's length
            raise Unreadable(f"the front matter is longer than the limit of {limits.TOML_SIZE:,} characters")
        try:
            return tomllib.loads(match[1]), text[match.end() :]
        except (ValueError, RecursionError) as error:
            raise Unreadable(f"the front matter is not valid TOML ({error})") from None
    if not (match := _FRONT_MATTER.match(text)):
        return {}, text
    try:
        fields = next(iter(_documents("\n" + match[1])), None)
    except _Invalid:
        if _RECIPE_KEY.search(match[1]):
            raise
        fields = dict(re.findall(r"^(\w[^:\n]*): +(.*)", match[1], re.MULTILINE))  # `title: Soup: a classic`
    if not isinstance(fields, dict):
        return {}, text
    return {str(key): value for key, value in fields.items()}, text[match.end() :]


def recipes_of(value: object, options: ReadOptions) -> list[Entry]:
    while isinstance(value, list) and len(value) == 1:
        value = value[0]
    return recipes_in(_mended(value, options), options) if _holds_recipe(value, options, 0) else []


def _holds_recipe(value: object, options: ReadOptions, depth: int) -> bool:
    """Stricter than for JSON, since the settings of many programs have `steps`, a `method` or a `message`."""
    if isinstance(value, dict):
        layout = layout_of(map(str, value), options)
        steps = value.get(layout.steps[0]) if layout.steps else None
        if isinstance(steps, list) and any(isinstance(step, dict) and _COMMAND_KEYS & step.keys() for step in steps):
            return False
        if (layout.steps and (layout.ingredients or isinstance(steps, list) or " " in str(steps))) or (
            options.text_field and layout.text
        ):
            return True
    children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return depth < 3 and any(_holds_recipe(child, options, depth + 1) for child in children)


def _mended(value: object, options: ReadOptions, in_steps: bool = False) -> object:
    """YAML takes the step `- Finish with lemon: zest first` for an object, and `- Sauce: [...]` names a section."""
    if isinstance(value, list):
        return [_mended(item, options, in_steps) for item in value]
    if not isinstance(value, dict):
        return without_emphasis(value) if in_steps and isinstance(value, str) else value
    if not in_steps:
        steps = layout_of(map(str, value), options).steps
        return {
            str(key): _mended(_unwrapped(item) if key in steps else item, options, key in steps)
            for key, item in value.items()
        }
    if any(is_step_key(str(key)) for key in value):
        return {str(key): _mended(item, options, isinstance(item, list)) for key, item in value.items()}
    return [
        _mended(
            item if isinstance(item, list | dict) or is_step_number(str(key)) else f"{key}: {item or ''}".strip(),
            options,
            True,
        )
        for key, item in value.items()
    ]


def _unwrapped(method: object) -> object:
    """A block of text keeps the line breaks that its author made to fit the editor."""
    if not isinstance(method, str) or method.count("\n") > limits.STEPS:
        return method
    return "\n".join(unwrapped([line.strip() for line in method.split("\n")]))


class _Invalid(Unreadable):
    pass


@cache
def _loader() -> Any:
    """Reads every value as text. YAML's own rules would make 90 of `1:30`, and 7 of the id `007`."""
    import yaml

    class Loader(yaml.CSafeLoader):
        yaml_implicit_resolvers = {  # noqa: RUF012
            first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
            for first, resolvers in yaml.CSafeLoader.yaml_implicit_resolvers.items()
        }

    return Loader


def _documents(text: str) -> list[Any]:
    import yaml

    try:
        _check_limits(text)
        return list(yaml.load_all(text, _loader()))
    except yaml.YAMLError as error:
        if "nesting depth" in str(error):  # libyaml looks ahead, and has a limit of its own
            raise Unreadable(limits.nested_too_deep()) from None
        mark = getattr(error, "problem_mark", None)
        place = f"line {mark.line + 1}, column {mark.column + 1}: " if mark else ""
        raise _Invalid(f"{place}not valid YAML ({getattr(error, 'problem', None) or error})") from None


def _check_limits(text: str) -> None:
    """Measures what the aliases stand for, without building it."""
    import yaml

    sizes: dict[str | None, float] = {}
    opened: list[tuple[str | None, float]] = []
    size = repeated = 0.0
    for event in yaml.parse(text, _loader()):
        if isinstance(event, yaml.AliasEvent):
            size += sizes.get(event.anchor, 0)
            repeated += sizes.get(event.anchor, 0)
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = len(event.value) + 10
            size += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            sizes[event.anchor] = float("inf")  # were it to hold itself
            size += 10
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = size - start
        if len(opened) > limits.NESTING:
            raise Unreadable(limits.nested_too_deep())
        if repeated > limits.TEXT_SIZE:
            raise Unreadable(f"its YAML aliases stand for more than the limit of {limits.TEXT_SIZE:,} characters")
