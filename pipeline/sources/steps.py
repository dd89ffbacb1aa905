"""A method in any stored form, as a flat list of steps."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from pipeline.sources import limits
from pipeline.sources.entries import Unreadable, valid_utf8
from pipeline.sources.headings import is_step_number
from pipeline.sources.markup import strip_markup
from pipeline.sources.scalars import kind_of, plain_name

_SECTION_KEYS = ("itemlistelement", "steps", "instructions", "directions", "items", "item")
_TEXT_KEYS = (
    *("text", "instruction", "direction", "step", "description", "displaytext", "content", "body", "@value"),
    "action",
)
_LINE_BREAK = re.compile(r"[\r\n]+")
# A site that prints its list of steps as one string leaves `pastry.,Chill`.
_JOINING_COMMA = re.compile(r"(?:(?<=[.!。])|(?<=\.\)))\s?,(?=[^\sa-z])|(?<=[a-z]{5}\.), (?=[A-Z][a-z])")
_BARE_COMMA = re.compile(r"(?<=\S),(?=[A-ZÀ-Ý][a-zà-ÿ])")  # the same, where steps have no full stops
_SHORTCODE = re.compile(r"\[/?(?:wprm-[\w-]++|timer(?= \w+=|\])|adjustable(?=\]))([^\[\]]*+)\]")
_UNIT = r"hours?|hrs?|h|minut\w*|mins?|seconds?|secs?|days?|weeks?|degr\w+|grad\w*|stunden?|heures?|horas?"
# In lower case or in capitals, since `Day 2` and `Second, stir` start steps of their own.
_CUT_FIGURE = re.compile(
    rf"""(?<![Ss]tep\ )(?<![Ss]tep\ \d)[\d¼½¾]\n(?:
        (?:{_UNIT}|HOURS?|MINUTES?|MINS?|DEGREES|Minuten|Stunden?|Grad|[CF]|(?:to|or|bis|à)\ \d+)\b | [°º℃℉分]
        | (?:\d/\d|[¼½¾]|[-–]\d+)\ ?(?:{_UNIT})\b
    )
    | \d\ (?:to|or|bis|à)\n\d
    | \d\ ?(?:hours?|hrs?|h)(?:\ and)?\n(?:and\ )?\d+\ ?min\w*(?:[.,;]|\ (?:or|until|at|in)\b|$)""",
    re.VERBOSE,
)
_LIST_START = re.compile(r"""\s*(?:\[\s*(?:["'{\]]|null\b|None\b)|c\(")""")
_LITERAL = re.compile(r"""\s*+(?:("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')|None|nan|NA)\s*+,?""", re.DOTALL)
_UNKNOWN_ESCAPE = re.compile(r"""(\\[\\'"nrtxuU])|\\""")


def read_steps(value: object, field: str, keep_markup: bool = False) -> tuple[str, ...]:
    """A list keeps its indexes; one string gives a step for each line that is not blank."""
    if type(value) is list and len(value) == 1 and isinstance(value[0], str) and ".," in value[0]:
        value = parts if len(parts := _unjoined(value[0], field).split("\n")) > 1 + value[0].count("\n") else value
    if type(value) is list and _is_plain(value):
        return tuple(value)
    if isinstance(value, str):
        check_size(len(value), field)
        value = list_in_cell(value, field)
    if isinstance(value, str):
        text = _unjoined(real_breaks(value if keep_markup else strip_markup(value)), field)
        steps = [step for line in _LINE_BREAK.split(text) if (step := line.strip())]
        if plain_name(field) == "strinstructions":  # TheMealDB gives `STEP 1` and tick boxes a line each
            steps = [step for step in steps if len(step) > 1 and not is_step_number(step)]
        if not keep_markup and len(steps) <= limits.STEPS:
            steps = _with_whole_figures(steps)
    else:
        steps = list(_flatten(value, field, 0))
        check_size(sum(map(len, steps)), field)
        if not keep_markup:
            steps = [strip_markup(step) for step in steps]
    if len(steps) > limits.STEPS:
        raise Unreadable(f"{field!r} holds more than the limit of {limits.STEPS:,} steps")
    return tuple(map(valid_utf8, steps)) if any(map(str.strip, steps)) else ()


def _unjoined(text: str, field: str) -> str:
    """With a line break for each comma that joins two steps."""
    if plain_name(field) != "recipeinstructions" or "\n" in text.strip():
        return text
    parts = _BARE_COMMA.split(text)
    if len(parts) > 2 and all(" " in part for part in parts[:-1]):  # and so not `Flour,Sugar,Salt`
        text = "\n".join(parts)
    return _JOINING_COMMA.sub("\n", text)


def _is_plain(steps: list[Any]) -> bool:
    """The usual case, in one pass: a list of texts with nothing to change."""
    try:
        text = "".join(steps)
    except TypeError:
        return False
    is_within = len(text) <= limits.TEXT_SIZE and len(steps) <= limits.STEPS
    return is_within and "<" not in text and "&" not in text and bool(text.strip()) and valid_utf8(text) is text


def cuts_figure(before: str, line: str) -> bool:
    """Whether the break between two lines falls inside a time or a temperature."""
    return _CUT_FIGURE.search(f"{before[-20:]}\n{line[:20]}") is not None


def _with_whole_figures(lines: list[str]) -> list[str]:
    steps: list[list[str]] = []
    for line in lines:
        if steps and cuts_figure(steps[-1][-1], line):
            steps[-1].append(line)
        else:
            steps.append([line])
    return [" ".join(step) for step in steps]


def check_size(characters: int, field: str) -> None:
    if characters > limits.TEXT_SIZE:
        raise Unreadable(f"{field!r} is longer than the limit of {limits.TEXT_SIZE:,} characters")


def list_in_cell(text: str, field: str) -> object:
    """The list that JSON, pandas, NumPy or R wrote into one cell. Other text comes back as it is."""
    if not _LIST_START.match(text):
        return text
    cell = text.strip()
    try:
        return json.loads(cell, strict=False)
    except (ValueError, RecursionError):
        pass
    items, position = [], 2 if cell.startswith("c") else 1
    try:
        while match := _LITERAL.match(cell, position):
            items.append(_literal(match[1]) if match[1] else "")
            position = match.end()
    except (SyntaxError, ValueError):
        pass
    if cell[position:].strip() not in ("]", ")"):
        raise Unreadable(f"{field!r} starts as a list, but is cut off or wrongly quoted near {cell[position:][:30]!r}")
    return items


def unquoted(cell: str) -> object:
    """R writes a list of one step without its `c()`, and one of none as `character(0)`."""
    if cell.strip() in ("NA", "character(0)"):
        return None
    if cell.startswith('"') and (match := _LITERAL.fullmatch(cell.strip())):
        with suppress(SyntaxError, ValueError):
            return [_literal(match[1])]
    return cell


def is_step_key(name: str) -> bool:
    return plain_name(name) in (*_TEXT_KEYS, *_SECTION_KEYS, "name")


def _literal(quoted: str) -> str:
    escaped = _UNKNOWN_ESCAPE.sub(lambda match: match[1] or "\\\\", quoted)
    return str(ast.literal_eval(escaped.replace("\n", "\\n").replace("\r", "\\r")))


def _flatten(value: object, where: str, depth: int) -> Iterator[str]:
    if depth > limits.NESTING:
        raise Unreadable(limits.nested_too_deep())
    if value is None or (isinstance(value, float) and value != value):  # pandas stores a gap as NaN
        yield ""
    elif isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple):
        for index, item in enumerate(_in_order(value)):
            if isinstance(item, str):
                yield item
            else:
                yield from _flatten(item, f"{where}[{index}]", depth + 1)
    elif isinstance(value, dict):
        yield from _step_object(value, where, depth)
    else:
        raise Unreadable(f"{where!r} is {kind_of(value)}; it must be text, or a list of texts")


def _in_order(steps: Sequence[Any]) -> Sequence[object]:
    """Crouton stores steps in any order, and numbers them."""
    places = []
    for step in steps:
        fields = {str(key).lower(): item for key, item in step.items()} if isinstance(step, dict) else {}
        if "step" not in fields or type(fields.get("order")) is not int:
            return steps
        places.append(fields["order"])
    return [steps[at] for at in sorted(range(len(steps)), key=places.__getitem__)]


def _step_object(value: dict[object, object], where: str, depth: int) -> Iterator[str]:
    fields = {plain_name(str(key)): item for key, item in value.items()}
    is_section = "Section" in str(fields.get("@type"))
    texts = [item for key in _TEXT_KEYS if isinstance(item := fields.get(key), str) and item]
    text = min(texts, key=is_step_number, default=None)  # `step` may be only its number
    parts = next((key for key in _SECTION_KEYS if fields.get(key)), None)
    if parts and (is_section or text is None or parts != "itemlistelement"):
        yield from _flatten(fields[parts], f"{where}.{parts}", depth + 1)
    elif fields.get("issection") is True or fields.get("type") in ("group", "tip"):  # Crouton, WP Recipe Maker
        return
    elif text is not None:
        yield _SHORTCODE.sub(_shortcode_text, real_breaks(text))
    elif is_section:
        return
    elif isinstance(name := fields.get("name"), str) and not fields.keys() & {"instruction", *_SECTION_KEYS}:
        yield name
    elif known := [fields[key] for key in (*_TEXT_KEYS, *_SECTION_KEYS) if key in fields]:
        yield from _flatten(known[0], where, depth + 1)
    elif not fields.keys() - {"@type"}:
        yield ""
    else:
        raise Unreadable(f"{where!r} is an object with no 'text' field; it must be text, or a list of texts")


def _shortcode_text(code: re.Match[str]) -> str:
    """WP Recipe Maker stores 350°F as `[wprm-temperature value="350" unit="F"]`."""
    given = dict(re.findall(r"""\b(value|unit|text)=(?:"|'|&quot;)(.{0,200}?)(?:"(?!\w)|'(?!\w)|&quot;)""", code[1]))
    return f"{given['value']}°{given.get('unit', '')}" if "value" in given else given.get("text", "")


def real_breaks(text: str) -> str:
    """Some apps store a line break as a backslash and an `n`."""
    return text if "\n" in text else text.replace("\\r\\n", "\n").replace("\\n", "\n")
