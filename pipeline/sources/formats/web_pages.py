"""Saved web pages: by their JSON-LD, else by their markup, else by their headings."""

import html
import json
import re
from collections.abc import Iterator

from pipeline.records import ReadOptions
from pipeline.sources.documents import recipes_in
from pipeline.sources.entries import Entry, NotRecipes, Unreadable
from pipeline.sources.formats.json_cursor import parse, repaired, syntax_error
from pipeline.sources.formats.microdata import exported_recipes, marked_recipes
from pipeline.sources.formats.page_layout import laid_out_recipe
from pipeline.sources.markup import parsed
from pipeline.sources.recipes import entry_from
from pipeline.sources.scalars import Fields

_START = re.compile(
    r"\s*<(?:!doctype\s+html|!--|html|head|body|script|meta|div|\?xml[^>]*>\s*<(?:!doc\w+\s+)?html)", re.I
)
_WHOLE = re.compile(r"\s*<(?:!doctype\s+html|html)", re.IGNORECASE)
_SCRIPT = re.compile(r"<script\b([^<>]*)>", re.IGNORECASE)
_SCRIPT_END = re.compile(r"</script|\Z", re.IGNORECASE)
_WRAPPING = re.compile(r"(?:/\*|//)? ?(?:<!\[CDATA\[|\]\]>) ?(?:\*/)?|\A\s*<!--|-->\Z")
_UNSEEN = ["script", "style", "noscript", "svg", "iframe", "select", "textarea", "input", "nav", "figcaption", "rt"]


def looks_like_page(head: str) -> bool:
    return _START.match(head) is not None


def is_whole_page(text: str) -> bool:
    """Or a recipe's part of one, as against a method with some tags in it."""
    return _WHOLE.match(text) is not None or ("schema.org/Recipe" in text and "itemprop" in text)


def read_page(page: str, options: ReadOptions) -> list[Entry]:
    entries, broken = _json_ld(page, options)
    # A rating widget, or a link to another recipe, is often a Recipe with no method.
    whole = [entry for entry in entries if (entry.steps or entry.text or entry.error) and not entry.is_stub]
    if not all(entry.error for entry in whole):
        return _distinct(whole)
    tree = parsed(page)
    tree.strip_tags(_UNSEEN)
    if len({entry.title for entry in entries if not entry.error and not entry.is_stub}) > 1:
        entries = [entry for entry in entries if entry.error]  # a category's page lists recipes that are elsewhere
    exported = exported_recipes(tree)
    marked = exported or marked_recipes(tree)
    titles = {fields["title"] for fields in marked if fields["directions"]}
    recipes = exported or [
        fields for fields in marked if fields["directions"] or (titles and _is_another(fields, titles))
    ]
    if not recipes and (fields := laid_out_recipe(tree, is_recipe=bool(entries or len(marked) == 1 or broken))):
        recipes = [fields | {name: value for name, value in (marked[0] if len(marked) == 1 else {}).items() if value}]
    if recipes:
        found = _distinct([entry_from(fields, options, is_clean=True) for fields in recipes])
        return [_completed(found[0], entries[0])] if len(found) == len(entries) == 1 else found
    if entries:
        return _distinct(entries)
    if broken:
        raise Unreadable(f"the page's JSON-LD is broken at {broken}")
    if len(marked) == 1 and marked[0]["ingredients"]:
        return [entry_from(marked[0], options)]
    raise NotRecipes("a page with no recipe", "it has no schema.org Recipe, and no method under a heading")


def _is_another(fields: Fields, titles: set[str | None]) -> bool:
    """Whether this is a further recipe that has no method, and not a link to one or a part of the same."""
    return bool(fields["ingredients"] and fields["title"]) and fields["title"] not in titles


def _distinct(entries: list[Entry]) -> list[Entry]:
    """A theme and a plug-in often both write the recipe."""
    firsts: dict[object, Entry] = {}
    for entry in entries:
        firsts.setdefault((entry.id, entry.title, entry.steps, entry.text, entry.error), entry)
    return list(firsts.values())


def _completed(entry: Entry, described: Entry) -> Entry:
    """With what the page's JSON-LD says of a recipe whose method it lacks."""
    return entry._replace(
        id=described.id or entry.id,
        title=described.title or entry.title,
        language=described.language or entry.language,
        url=described.url or entry.url,
        declared=described.declared if any(described.declared) else entry.declared,
        kept=tuple(own if own[1] else other for own, other in zip(described.kept, entry.kept, strict=True)),
        lacks=tuple(name for name in entry.lacks if name in described.lacks),
    )


def _json_ld(page: str, options: ReadOptions) -> tuple[list[Entry], str | None]:
    """The recipes, and where the first block that may hold another is broken beyond repair."""
    entries: list[Entry] = []
    broken = None
    for start, block in _json_ld_blocks(page):
        block = _WRAPPING.sub("", block.rstrip()).rstrip().removesuffix(";")
        try:
            entries += recipes_in(parse(block), options)
        except json.JSONDecodeError as error:
            if "Recipe" in block:
                found = recipes_in(repaired(block if '"' in block else html.unescape(block)), options)
                entries += [entry for entry in found if not entry.error]
                broken = broken or syntax_error(error, page.count("\n", 0, start) + error.lineno, error.colno)
    return entries, broken


def _json_ld_blocks(page: str) -> Iterator[tuple[int, str]]:
    """Most pages need nothing else, and this is far quicker than parsing them."""
    position = 0
    while (tag := _SCRIPT.search(page, position)) and (end := _SCRIPT_END.search(page, tag.end())):
        position = end.end()
        if re.search(r"ld(?:\+|&#x2b;|&#43;)json", tag[1], re.IGNORECASE):
            yield tag.end(), page[tag.end() : end.start()]
