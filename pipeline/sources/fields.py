"""Which of a record's fields, or a table's columns, holds what."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from pipeline.records import ReadOptions
from pipeline.sources.scalars import plain_name
from pipeline.sources.time_fields import TimeField, time_fields

# Best first, and as `plain_name` spells them.
_STEPS = (
    *("recipeinstructions", "directions", "instructions", "steps", "method"),
    *("recipedirections", "recipesteps", "cookingdirections", "cookinginstructions", "preparationsteps"),
    # Spoonacular, WP Recipe Maker, TheMealDB and Cookmate
    *("analyzedinstructions", "instructionsflat", "strinstructions", "recipetext"),
    *("direction", "instruction", "zubereitung", "anleitung", "bereiding", "bereidingswijze", "étapes"),
    *("instrucciones", "preparación", "mododepreparo", "preparazione", "procedimento", "instruktioner"),
    *("fremgangsmåde", "fremgangsmåte", "préparation", "preparation"),
)
_ID = ("recipeid", "idmeal")
_TITLE = ("title", "name", "recipename", "recipetitle", "headline", "strmeal", "titel", "titre", "título", "titolo")
_LANGUAGE = ("language", "inlanguage", "lang")
_URL = ("url", "sourceurl", "orgurl", "recipeurl", "link", "weblink", "strsource")
_INGREDIENTS = (
    "ingredients",
    "recipeingredient",
    "recipeingredients",
    "ingredientlines",
    "zutaten",
    "ingrédients",
    "ingredientsflat",
    "extendedingredients",
)
_TEXT = ("text", "prompt", "message")
_HINTS = ("title", "recipename", "servings", "recipeyield", "cooktime", "preptime", "totaltime", "cuisine")
_NUMBERED_STEP = re.compile(r"(?:step|directions?|instructions?)(\d{1,3})")


@dataclass(frozen=True, slots=True)
class Layout:
    """For each meaning, the names that a record has for it, best first."""

    id: tuple[str, ...]
    title: tuple[str, ...]
    language: tuple[str, ...]
    url: tuple[str, ...]
    ingredients: tuple[str, ...]
    steps: tuple[str, ...]
    numbered_steps: tuple[str, ...]  # `Step 1`, `Step 2`: one column a step
    text: tuple[str, ...]
    times: tuple[TimeField, ...]
    kept: tuple[tuple[str, str | None], ...]  # each name given to --keep, and the record's spelling of it
    lacks: tuple[str, ...]
    has_content: bool  # the field that the task needs is there
    hints_at_recipe: bool

    @property
    def used(self) -> tuple[str, ...]:
        groups = (self.id, self.title, self.language, self.url, self.ingredients, self.steps, self.numbered_steps)
        return tuple(dict.fromkeys(name for group in (*groups, self.text) for name in group))

    @property
    def columns(self) -> tuple[str, ...]:
        """All that a table's reader must fetch."""
        more = [name for _, name, _ in self.times] + [name for _, name in self.kept if name is not None]
        return tuple(dict.fromkeys((*self.used, *more)))


def layout_of(names: Iterable[str], options: ReadOptions) -> Layout:
    """Remembered, as the records of a collection nearly all have the same fields."""
    names = tuple(names)
    small = len(names) <= 200 and sum(map(len, names)) <= 5000
    return (_layout if small else _layout.__wrapped__)(names, options)


@lru_cache(maxsize=512)
def _layout(names: tuple[str, ...], options: ReadOptions) -> Layout:
    spellings: dict[str, list[str]] = {}
    for name in names:
        spellings.setdefault(plain_name(name), []).append(name)

    def find(*wanted: str) -> tuple[str, ...]:
        return tuple(name for plain in wanted for name in spellings.get(plain, ()))

    def chosen(field: str | None) -> tuple[str, ...]:
        return () if field is None else (field,) if field in names else find(plain_name(field))

    steps = chosen(options.steps_field) or find(*_STEPS)
    numbers = sorted((int(match[1]), plain) for plain in spellings if (match := _NUMBERED_STEP.fullmatch(plain)))
    numbered = () if steps else find(*(plain for _, plain in numbers))
    text = () if not options.wants_text else chosen(options.text_field) if options.text_field else find(*_TEXT)
    return Layout(
        id=chosen(options.id_field) if options.id_field else ("id",) if "id" in names else find("id") or find(*_ID),
        title=find(*_TITLE),
        language=find(*_LANGUAGE),
        url=find(*_URL),
        ingredients=find(*_INGREDIENTS),
        steps=steps,
        numbered_steps=numbered,
        text=text,
        times=() if options.wants_text else time_fields(names),
        kept=tuple((field, next(iter(chosen(field)), None)) for field in options.keep),
        lacks=tuple(field for field in (options.steps_field, *options.keep) if field and not chosen(field)),
        has_content=bool(text if options.wants_text and options.text_field else text or steps or numbered),
        hints_at_recipe=bool(find(*_HINTS)) and "$schema" not in spellings,
    )


def missing_field(names: Iterable[str], options: ReadOptions, noun: str = "field") -> str:
    """Says that the steps or the text were not found, what there is instead, and which option to pass."""
    what, given = ("text", options.text_field) if options.wants_text else ("steps", options.steps_field)
    shown = [repr(name[:40]) for name in names]
    found = ", ".join(shown[:30]) + (", ..." if len(shown) > 30 else "")
    lack = f"no {noun} {given!r}" if given else f"no {what} {noun}"
    among = f" among {found}" if shown else " in an empty record"
    return f"{lack}{among}; name the {noun} that holds the {what} with --{what}-field"
