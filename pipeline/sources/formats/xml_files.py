"""XML in which each `recipe` element is a recipe, as Cookmate, Gourmet and RecipeML write it."""

import re
from collections.abc import Iterator
from typing import Any, TextIO

from pipeline.records import ReadOptions
from pipeline.sources import limits
from pipeline.sources.entries import Entry, NotRecipes, Unreadable
from pipeline.sources.recipes import entry_from
from pipeline.sources.scalars import Fields

_START = re.compile(r"<\?xml|<!doctype (?!html)|<(?:cookbook|recipes?|recipeml)[\s>]", re.IGNORECASE)
_OTHER = "XML with no recipe"
_ITEMS = frozenset({"li", "step", "item", "p", "instruction", "direction", "ing", "ingredient", "line"})
_WORDING = ("text", "instruction", "description")


def looks_like_xml(head: str) -> bool:
    return _START.match(head) is not None


class _Feed:
    """The text for the parser, which is refused once too much of it belongs to one record."""

    def __init__(self, text: TextIO) -> None:
        self._text = text
        self._started = False
        self.held = 0

    def read(self, _: int) -> str:
        if self.held > limits.RECORD_SIZE:
            raise Unreadable(limits.record_too_large())
        chunk = self._text.read(max(self.held, 1 << 16))  # expat reads an unfinished tag again with each chunk
        self.held += len(chunk)
        chunk, self._started = chunk if self._started else chunk.lstrip("\ufeff \t\n"), True
        return chunk


def read_xml(text: TextIO, options: ReadOptions) -> Iterator[Entry]:
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import ParseError, iterparse

    feed, opened, found = _Feed(text), [], False
    recipe: Any = None
    try:
        for event, element in iterparse(feed, ("start", "end")):
            if event == "start":
                opened.append(element)
                recipe = element if recipe is None and _name(element.tag) == "recipe" else recipe
                if len(opened) > limits.NESTING:
                    raise Unreadable(limits.nested_too_deep())
                continue
            opened.pop()
            if element is recipe:
                recipe = None
                if len(element):
                    found = True
                    yield entry_from(_fields(element), options)
            if recipe is None and opened:
                opened[-1].remove(element)
                feed.held = 0
    except DefusedXmlException:
        raise Unreadable("the XML declares entities, which are refused: they can unpack without limit") from None
    except ParseError as error:
        if found or any(re.search("recipe|cookbook", _name(element.tag)) for element in opened):
            raise Unreadable(f"not valid XML ({error})") from None
        raise NotRecipes(_OTHER, f"it is not valid XML ({error})") from None
    if not found:
        raise NotRecipes(_OTHER)


def _name(tag: str) -> str:
    return tag.rpartition("}")[2].lower()


def _fields(recipe: Any) -> Fields:
    found: dict[str, list[object]] = {}
    for child in recipe:
        for field in child if _name(child.tag) == "head" else [child]:
            name = _name(field.tag)
            if name == "preptime" and field.get("type"):  # RecipeML's name for a time of any kind
                name = f"{field.get('type')} time"
            found.setdefault(name, []).append(_value(field))
    fields = {name: values[0] if len(values) == 1 else values for name, values in found.items()}
    plurals = {f"{name}s": fields[name] for name in ("step", "ingredient") if name in fields}
    return {_name(name): value for name, value in recipe.items()} | plurals | fields


def _value(element: Any) -> object:
    parts = {_name(child.tag): child for child in element}
    if _name(element.tag) in _ITEMS and (wording := [parts[name] for name in _WORDING if name in parts]):
        return _value(wording[0])  # and not the step's number or title
    if not any(_name(child.tag) in _ITEMS for child in element.iter() if child is not element):
        for child in element.iter():
            child.tail = {"br": "\n", "qty": "" if child.tail else " "}.get(_name(child.tag), "") + (child.tail or "")
        return "".join(element.itertext()).strip()
    items = (child.tail if is_tail else _value(child) for child in element for is_tail in (False, True))
    return [_unfolded(item) for item in (element.text, *items) if item and not str(item).isspace()]


def _unfolded(item: object) -> object:
    return re.sub(r"\s*\n\s*", " ", item.strip()) if isinstance(item, str) else item
