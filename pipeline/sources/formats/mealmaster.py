"""Meal-Master: a header, ingredients in fixed columns, then wrapped paragraphs."""

import re
from collections.abc import Iterable, Iterator

from pipeline.records import ReadOptions
from pipeline.sources import limits
from pipeline.sources.entries import Entry
from pipeline.sources.headings import ends_sentence, is_ingredient
from pipeline.sources.outline import facts_in
from pipeline.sources.recipes import entry_from
from pipeline.sources.scalars import Fields
from pipeline.sources.wrapping import unwrapped

_START = re.compile(r"(?<![^\r\n])[ \t]*(?:MMMMM|-----).{0,60}(?:meal-?master|- recipe via )", re.IGNORECASE)
_END = re.compile(r"MMMMM|-----", re.IGNORECASE)
_OLD_END = re.compile(r"-{5,}")  # of a recipe `extracted from` an early version; in later ones it is a mere rule
_CREDIT = re.compile(r"(?:per serving|from|posted (?:to|by)|recipe by|typed by|date) ?:", re.IGNORECASE)
_HEADING = re.compile(r"(?:MMMMM|-----).*-", re.IGNORECASE)
_FIELD = re.compile(r"\s*(title|categories|yield|servings) ?:(.*)", re.IGNORECASE)
_INGREDIENT = re.compile(r"[ \d./-]{7} [ a-zA-Z]{2} +\S")
_MEASURED = re.compile(r"[ \d./]{6}\d (?:  |[clgx] |t[sb ]|oz|lb|[kmc]g|[mcd]l|pt|qt|pn|ds|cn|pk|ea|sm|md|lg) \S", re.I)


def looks_like_mealmaster(head: str) -> bool:
    return _START.search(head) is not None


def read_mealmaster(lines: Iterable[tuple[int, str | None]], options: ReadOptions) -> Iterator[Entry]:
    recipe: list[str] | None = None
    size, end = 0, _END
    for _, line in lines:
        size += limits.RECORD_SIZE if line is None else len(line)
        line = (line or "").rstrip().rstrip("\x1a").replace("\xa0", " ").expandtabs()
        starts = _START.match(line)
        if recipe is not None and (starts or end.fullmatch(line.strip())):
            yield _entry(recipe, size, options)
            recipe = None
        if starts:
            recipe, size, end = [], 0, _OLD_END if "extracted" in line.lower() and "MMMMM" not in line else _END
        elif recipe is not None and size <= limits.TEXT_SIZE:
            recipe.append(line)
    if recipe is not None:
        yield _entry(recipe, size, options)


def _entry(lines: list[str], size: int, options: ReadOptions) -> Entry:
    fields: Fields = {}
    ingredients: list[str] = []
    method: list[str] = []
    listing = True  # ingredients follow the header, and each heading
    for line in lines:
        text = line.strip()
        if not method and (field := _FIELD.match(line)):
            fields[field[1].lower()] = field[2].strip()
        elif _HEADING.fullmatch(text):
            listing = True
        elif _MEASURED.match(line) or (
            listing and (_INGREDIENT.match(line) or (is_ingredient(text) and not ends_sentence(text)))
        ):
            ingredients.append(" ".join(text.split()))
        elif text or method:
            listing = listing and not text
            method.append(text)
    if size > limits.TEXT_SIZE:
        return Entry(
            title=fields.get("title"), error=f"the recipe is over the limit of {limits.TEXT_SIZE:,} characters"
        )
    steps = unwrapped(method, wrapped=True)
    fields = facts_in(method) | fields | {"ingredients": ingredients}
    return entry_from(fields | {"directions": [step for step in steps if not _is_fact(step)]}, options, is_clean=True)


def _is_fact(step: str) -> bool:
    return len(step) < 80 and not step.endswith(".") and bool(facts_in([step]) or _CREDIT.match(step))
