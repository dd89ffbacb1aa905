"""A recipe as a person types or pastes it: plain text, Markdown, or JSON in the midst of either."""

import io
import json
import re
from collections.abc import Iterator

from pipeline.records import ReadOptions
from pipeline.sources import headings, limits
from pipeline.sources.documents import recipes_in, why_not
from pipeline.sources.entries import Entry, NotRecipes, Unreadable
from pipeline.sources.formats import json_cursor, json_files, markdown, mealmaster, web_pages, yaml_files
from pipeline.sources.markup import strip_markup
from pipeline.sources.outline import Line, Outline, has_parts, outlines
from pipeline.sources.recipes import entry_from
from pipeline.sources.scalars import Fields
from pipeline.sources.steps import check_size, list_in_cell, real_breaks
from pipeline.sources.wrapping import unwrapped

_FENCE = re.compile(r"^[ \t]*(?:```|~~~)[ \t]*(\w*)[ \t]*\n(.*?)(?:^[ \t]*(?:```|~~~)|\Z)", re.MULTILINE | re.DOTALL)
_OBJECT = re.compile(r"""\s*(?:\[\s*)?\{\s*(?:"|(?P<loose>['‘“][^\n:]{1,60}:|\w+ ?: ?["'\[]))""")
_WRAPPED = re.compile(
    r"\s*+(?:`{1,3}(?:json)?|'|<script[^<>]*>)\s*+([\[{].*[\]}])\s*+(?:`{1,3}|'|</script>)\s*",
    re.DOTALL | re.IGNORECASE,
)


def read_prose(text: str, options: ReadOptions, is_markdown: bool = False) -> list[Entry]:
    """Text that was given as a recipe. Where it has no other parts, it is the method."""
    text = _tidied(text)
    if entries := _embedded(text, options):
        return entries
    check_size(len(text), "text")
    if not isinstance(steps := list_in_cell(text, "text"), str):
        return [entry_from({"directions": steps}, options)]
    fields, text = yaml_files.front_matter(text)
    if entries := yaml_files.recipes_of(fields, options):
        return entries
    lines = _lines(text, is_markdown)
    if fields or has_parts(lines):
        return [_entry(fields, outline, options) for outline in outlines(lines)]
    return [entry_from({"directions": unwrapped(_as_typed(text))}, options, is_clean=True)]


def find_recipes(text: str, options: ReadOptions, is_markdown: bool) -> list[Entry]:
    """Text that lies in a folder, which is a recipe only where it shows as much."""
    fields, text = yaml_files.front_matter(_tidied(text)) if len(text) <= limits.TEXT_SIZE else ({}, "")
    if entries := yaml_files.recipes_of(fields, options):
        return entries
    lines = _lines(text, is_markdown) if text.count("\n") <= limits.LINES else []
    found = [outline for outline in outlines(lines) if _is_recipe(outline, fields, is_markdown)]
    if not found:
        raise NotRecipes("text with no recipe's headings")
    return [_entry(fields, outline, options) for outline in found]


def _is_recipe(outline: Outline, front: Fields, is_markdown: bool) -> bool:
    steps, ingredients = outline.fields["directions"], outline.fields["ingredients"]
    if {"ingredients", "method"} <= outline.sections:
        return outline.names_food or any(map(headings.is_measured, ingredients)) or headings.is_cooking(steps)
    parts = {*outline.sections, *map(str.lower, front)}
    has_list = "ingredients" in parts or sum(map(headings.is_measured, ingredients)) >= 2
    return is_markdown and (has_list or "method" in outline.sections) and headings.is_cooking(steps)


def _tidied(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").rstrip("\x1a")


def _lines(text: str, is_markdown: bool) -> list[Line]:
    if text.count("\n") > limits.LINES:
        raise Unreadable(f"the text has more than the limit of {limits.LINES:,} lines")
    text = text.replace("\xa0", " ")  # text copied from a page is full of no-break spaces
    if is_markdown or markdown.looks_like_markdown(text):
        return markdown.markdown_lines(text)
    return [Line(line) for line in _as_typed(text)]


def _as_typed(text: str) -> list[str]:
    return [line.strip() for line in real_breaks(strip_markup(text)).split("\n")]


def _entry(front: Fields, outline: Outline, options: ReadOptions) -> Entry:
    found = {name: value for name, value in outline.fields.items() if not front.get(name)}
    return entry_from(front | found, options, is_clean=True)


def _embedded(text: str, options: ReadOptions) -> list[Entry]:
    """The recipes of a text that is, or holds, another format."""
    if mealmaster.looks_like_mealmaster(text):
        return list(mealmaster.read_mealmaster(enumerate(text.split("\n"), 1), options))
    if (start := _OBJECT.match(text)) and not start["loose"]:
        return _document(text, options)
    if start:
        return _json(text, 0, options, alone=True)
    if "ld+json" in text.lower() or web_pages.is_whole_page(text):
        return web_pages.read_page(text, options)
    if (code := _WRAPPED.fullmatch(text)) and _OBJECT.match(code[1]) and "```" not in code[1]:
        return _json(code[1], text.count("\n", 0, code.start(1)), options, alone=True)
    return list(_fenced(text, options))


def _document(text: str, options: ReadOptions) -> list[Entry]:
    try:
        return list(json_files.read_document(io.StringIO(text), options))
    except NotRecipes:
        if isinstance(steps := list_in_cell(text, "text"), str):
            raise
        return [entry_from({"directions": steps}, options)]  # [{"text": ...}, ...]


def _fenced(text: str, options: ReadOptions) -> Iterator[Entry]:
    line = end = 0
    for fence in _FENCE.finditer(text):
        line, end = line + text.count("\n", end, fence.start(2)), fence.start(2)
        alone = len(text) - len(fence[0]) < 200
        if _OBJECT.match(fence[2]):
            yield from _json(fence[2], line, options, alone)
        elif fence[1].lower() in ("yaml", "yml"):
            yield from yaml_files.recipes_of(yaml_files.front_matter(f"---\n{fence[2]}\n---\n")[0], options)


def _json(text: str, lines_above: int, options: ReadOptions, alone: bool) -> list[Entry]:
    text = text.rstrip().removesuffix(";")
    try:
        value = json_cursor.parse(text)
    except json.JSONDecodeError as error:
        start = _OBJECT.match(text)
        # As Python prints it, as JavaScript has it, or with a word processor's quotes.
        value = json_cursor.repaired(text) if start and start["loose"] else None
        if value is None:
            raise Unreadable(json_cursor.syntax_error(error, lines_above + error.lineno, error.colno)) from None
    if not alone:
        return recipes_in(value, options)
    return recipes_in(value, options) or [why_not(value, options)]
