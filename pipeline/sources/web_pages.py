"""Saved web pages, through their JSON-LD."""

import json
import re
from collections.abc import Iterator
from typing import TextIO

from pipeline.records import ReadOptions
from pipeline.sources import limits
from pipeline.sources.documents import recipes_in
from pipeline.sources.entries import Entry, NotRecipes, Unreadable
from pipeline.sources.json_cursor import parse, syntax_error

_START = re.compile(r"\s*<(?:!doctype\s+html|!--|html|head|body|script|meta|div|\?xml[^>]*>\s*<(?:!doc|html))", re.I)
_SCRIPT = re.compile(r"<script\b([^<>]*)>", re.IGNORECASE)
_SCRIPT_END = re.compile(r"</script|\Z", re.IGNORECASE)
_WRAPPING = re.compile(r"(?:/\*|//)? ?(?:<!\[CDATA\[|\]\]>) ?(?:\*/)?|\A\s*<!--|-->\Z")
_MICRODATA = re.compile(r"""itemprop=["']?recipeInstructions""")


def looks_like_page(head: str) -> bool:
    return _START.match(head) is not None


def read_page(text: TextIO, options: ReadOptions) -> Iterator[Entry]:
    page = text.read(limits.RECORD_SIZE + 1)
    if len(page) > limits.RECORD_SIZE:
        raise Unreadable(limits.record_too_large())
    entries: list[Entry] = []
    broken = None
    for start, block in _json_ld_blocks(page):
        try:
            entries += recipes_in(parse(_WRAPPING.sub("", block.rstrip()).rstrip().removesuffix(";")), options)
        except json.JSONDecodeError as error:
            if broken is None and "Recipe" in block:
                broken = syntax_error(error, page.count("\n", 0, start) + error.lineno, error.colno)
    if not entries and broken:
        raise Unreadable(f"the page's JSON-LD is broken at {broken}")
    if not entries and _MICRODATA.search(page):
        raise Unreadable("the page marks its recipe with microdata; only JSON-LD is read")
    if not entries:
        raise NotRecipes("a page with no schema.org Recipe")
    yield from dict.fromkeys(entries)  # a theme and a plug-in often both write the recipe


def _json_ld_blocks(page: str) -> Iterator[tuple[int, str]]:
    position = 0
    while (tag := _SCRIPT.search(page, position)) and (end := _SCRIPT_END.search(page, tag.end())):
        position = end.end()
        if re.search(r"ld(?:\+|&#x2b;|&#43;)json", tag[1], re.IGNORECASE):
            yield tag.end(), page[tag.end() : end.start()]
