"""Finds the recipes in a parsed JSON value: the value itself, a list, a JSON-LD graph, or an API's envelope."""

import re
from collections.abc import Iterable, Iterator

from pipeline.records import ReadOptions
from pipeline.sources import limits
from pipeline.sources.entries import Entry, Unreadable
from pipeline.sources.fields import layout_of, missing_field
from pipeline.sources.recipes import entry_of, entry_of_text
from pipeline.sources.scalars import Fields, kind_of

_RECIPE_TYPE = re.compile(r"(?<![a-z])recipe(?![a-z])", re.IGNORECASE)
_RATINGS = frozenset({"aggregateRating", "review"})


def recipes_in(value: object, options: ReadOptions) -> list[Entry]:
    """Empty where the value is something else. The keys of its objects are text."""
    if isinstance(value, str):
        return [entry_of_text(value, options)] if options.wants_text else []
    try:
        entries = _search(value, options, 0, by_hint=True)
        return list(without_stubs(entries)) if len(entries) > 1 else entries
    except Unreadable as problem:
        return [Entry(error=str(problem))]


def without_stubs(entries: Iterable[Entry]) -> Iterator[Entry]:
    """A rating widget writes a second Recipe beside the real one, with only its name and its stars."""
    before = stub = None
    for entry in entries:
        if stub and not _stands_for(stub, entry):
            yield stub
        stub = None
        if not entry.is_stub:
            yield (before := entry)
        elif not (before and _stands_for(entry, before)):
            stub = entry
    if stub:
        yield stub


def _stands_for(stub: Entry, recipe: Entry) -> bool:
    shorter, longer = sorted(((entry.title or "").casefold() for entry in (stub, recipe)), key=len)
    return not recipe.is_stub and shorter in longer


def why_not(value: object, options: ReadOptions) -> Entry:
    """The error for a value that stands where a recipe should."""
    if isinstance(value, dict):
        entry = entry_of(value, layout_of(value, options), options)
        return Entry(entry.id, error=missing_field(value, options), kept=entry.kept)
    wanted = "a 'text' field" if options.wants_text else "a 'directions' field"
    return Entry(error=f"expected an object with {wanted}, found {kind_of(value)}")


def is_other_node(value: object) -> bool:
    """JSON-LD lists a page's author and breadcrumbs beside its recipe. Those are not failed recipes."""
    if isinstance(value, list):  # some sites nest the lists of their `@graph`
        return bool(value) and all(isinstance(node, dict) and is_other_node(node) for node in value)
    return isinstance(value, dict) and ("@type" in value or "@id" in value or "@graph" in value)


def _search(value: object, options: ReadOptions, depth: int, by_hint: bool) -> list[Entry]:
    """With `by_hint`, a title is enough. Deep inside a document it is not, as all sorts of things have one."""
    if depth > limits.NESTING:
        raise Unreadable(limits.nested_too_deep())
    if isinstance(value, list | tuple):
        return _among(list(value), options, depth, by_hint)
    if not isinstance(value, dict):
        return []
    fields: Fields = value
    layout = layout_of(fields, options)
    if isinstance(fields.get("recipes"), list):
        if "recipe_instructions" in fields and "recipes_ingredients" in fields:
            raise Unreadable("this is a backup of Mealie's database; export the recipes from Mealie instead")
        if inside := _search(fields["recipes"], options, depth + 1, by_hint=True):
            return inside
        fields = {**fields, "recipes": None}  # searching it again would double the work at every level
    types = fields.get("@type")
    if types is not None and _RECIPE_TYPE.search(str(types)):
        is_stub = not (layout.has_content or layout.ingredients) and not _RATINGS.isdisjoint(fields)
        return [entry_of(fields, layout, options)._replace(is_stub=is_stub)]
    if layout.steps or layout.numbered_steps or (layout.ingredients and layout.title):
        return [entry_of(fields, layout, options)]
    if layout.text and (types is None or options.text_field):
        return [entry_of(fields, layout, options)]
    if inside := list(_inside(fields, options, depth)):
        return inside
    if by_hint and types is None and (layout.hints_at_recipe or layout.ingredients or options.text_field):
        return [entry_of(fields, layout, options)]
    return []


def _inside(fields: Fields, options: ReadOptions, depth: int) -> Iterator[Entry]:
    children = [(key, child) for key, child in fields.items() if isinstance(child, dict | list)]
    found = [_search(child, options, depth + 1, by_hint=key == "recipe") for key, child in children]
    # An object that maps ids to recipes is a list in all but name.
    is_map = sum(bool(entries) and isinstance(child, dict) for entries, (_, child) in zip(found, children, strict=True))
    for entries, (_, child) in zip(found, children, strict=True):
        yield from entries or (_hinted(child, options) if is_map > 1 else ())


def _among(items: list[object], options: ReadOptions, depth: int, by_hint: bool) -> list[Entry]:
    found = [_search(item, options, depth + 1, by_hint) for item in items]
    if not any(found):
        return []
    entries = []
    for index, (item, inside) in enumerate(zip(items, found, strict=True)):
        if inside or not (is_other_node(item) or (item == [] and depth)):
            entries += inside or _hinted(item, options) or [why_not(item, options).at(f"element {index}")]
    return entries


def _hinted(value: object, options: ReadOptions) -> list[Entry]:
    if not isinstance(value, dict) or is_other_node(value):
        return []
    layout = layout_of(value, options)
    return [entry_of(value, layout, options)] if layout.hints_at_recipe or layout.ingredients else []
