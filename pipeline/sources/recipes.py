"""One parsed object or table row, as an entry."""

from pipeline.records import ReadOptions
from pipeline.sources.entries import Entry, Unreadable, valid_utf8
from pipeline.sources.fields import Layout, layout_of, missing_field
from pipeline.sources.markup import strip_markup
from pipeline.sources.scalars import Fields, kind_of, scalar, verbatim, without_credentials
from pipeline.sources.steps import check_size, list_in_cell, read_steps
from pipeline.sources.time_fields import declared_in

_INGREDIENT_KEYS = ("originalText", "original", "original_text", "display", "text", "note", "name")


def entry_of(fields: Fields, layout: Layout, options: ReadOptions, is_clean: bool = False) -> Entry:
    """`is_clean` says that the markup is gone already, so that what is left of `<` is text."""
    own_id, title, url = _label(fields, layout.id), _label(fields, layout.title), _label(fields, layout.url)
    steps: tuple[str, ...] = ()
    text = error = None
    try:
        title = title and (strip_markup(title).strip() or None)
        if options.wants_text:
            text = _text(fields, layout, options)
        elif options.steps_field and not layout.has_content:
            error = missing_field(fields, options)
        else:
            steps = _steps(fields, layout, is_clean)
    except Unreadable as problem:
        error = str(problem)
    lacks_id = options.id_field and not own_id and options.id_field not in layout.lacks
    lacks = (str(options.id_field), *layout.lacks) if lacks_id else layout.lacks
    kept = tuple([(given, None if name is None else verbatim(fields[name])) for given, name in layout.kept])
    labels = (own_id, title, _label(fields, layout.language), url and without_credentials(url))
    return Entry(*labels, steps, text, error, declared_in(fields, layout.times), kept, lacks)


def entry_from(fields: Fields, options: ReadOptions, is_clean: bool = False) -> Entry:
    """The entry for the fields that a format's reader has gathered."""
    return entry_of(fields, layout_of(fields, options), options, is_clean)


def entry_of_text(text: str, options: ReadOptions) -> Entry:
    """A bare string, for `fill` or `generate`."""
    blank = entry_from({}, options)
    try:
        return blank._replace(text=_checked_text(text, "text"), error=None)
    except Unreadable as problem:
        return blank._replace(error=str(problem))


def _label(fields: Fields, names: tuple[str, ...]) -> str | None:
    for name in names:
        if text := scalar(fields[name]):
            return text
    return None


def _steps(fields: Fields, layout: Layout, keep_markup: bool = False) -> tuple[str, ...]:
    for name in layout.steps:
        if steps := read_steps(fields[name], name, keep_markup):
            return steps
    if layout.numbered_steps:
        cells = [fields[name] for name in layout.numbered_steps]
        while cells and not cells[-1]:
            cells.pop()
        return read_steps(cells, "steps", keep_markup)
    return ()


def _text(fields: Fields, layout: Layout, options: ReadOptions) -> str:
    if options.text_field and not layout.text:
        raise Unreadable(missing_field(fields, options))
    for name in layout.text:
        if fields[name] not in (None, ""):
            return _checked_text(_field_text(fields[name], name), name)
    if options.text_field or (layout.text and not layout.steps):
        raise Unreadable(f"{layout.text[0]!r} is empty")
    ingredients = _ingredients(fields[layout.ingredients[0]]) if layout.ingredients else []
    lines = [_label(fields, layout.title), *ingredients, *_steps(fields, layout, keep_markup=True)]
    if not any(lines):
        raise Unreadable(missing_field(fields, options))
    return _checked_text("\n".join(filter(None, lines)), "recipe")


def _field_text(value: object, name: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return "\n".join(read_steps(value, name, keep_markup=True))
    if isinstance(value, dict) or (number := scalar(value)) is None:
        raise Unreadable(f"{name!r} is {kind_of(value)}; it must be text")
    return number


def _checked_text(text: str, name: str) -> str:
    check_size(len(text), name)
    if not text.strip():
        raise Unreadable(f"{name!r} is empty")
    return valid_utf8(text)


def _ingredients(value: object) -> list[str]:
    if isinstance(value, str):
        value = list_in_cell(value, "ingredients")
    lines = []
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict):
            item = next((item[key] for key in _INGREDIENT_KEYS if item.get(key)), None)
        if isinstance(item, str):
            lines.append(item)
    return lines
