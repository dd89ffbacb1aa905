"""The method of a page that does not mark it: what stands under a heading such as Method, or after the ingredients."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import TYPE_CHECKING

from pipeline.sources import headings
from pipeline.sources.formats.microdata import page_title
from pipeline.sources.formats.page_lines import Shown, ancestors, is_label, outermost, shown_in, steps_among
from pipeline.sources.outline import facts_in
from pipeline.sources.scalars import Fields

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_METHOD_CLASS = re.compile(
    r"instruction|direction(?!al)|method(?!s)|preparation|preparacion|zubereitung|bereiding|recipe.{0,3}step|(?<![a-z])steps",
    re.IGNORECASE,
)
_STYLE_CLASS = re.compile(r"(?:flex|layout)\W{0,2}direction\S*", re.IGNORECASE)
_SELLS = re.compile(r"add to (?:basket|cart|bag|trolley)|in den warenkorb|ajouter au panier", re.IGNORECASE)
_FIRST_STEP = re.compile(r"\D{3,8}0?1\b")
_ASIDES = (
    'footer, #comments, .comments, .comment, .comment-list, .commentlist, [itemprop="review"], [role="navigation"]'
)
_CANDIDATES = 30  # of each kind; a page that has more is an index
_LONGEST = 400  # lines of one method


def laid_out_recipe(tree: "LexborHTMLParser", is_recipe: bool) -> Fields | None:
    """`is_recipe` says that the page calls itself one."""
    for aside in outermost(tree.css(_ASIDES)):
        if aside.tag not in ("html", "body") and not aside.css_first("h1"):
            aside.decompose()
    lines = shown_in(tree.body) if tree.body else []
    lists = list(islice(_ingredient_lists(lines), _CANDIDATES))
    named = [at for at, line in enumerate(lines) if _heads(line) == "ingredients"]
    foods = [at for at in named if headings.names_food(lines[at].text)]
    has_ingredients = (
        is_recipe or bool(lists) or sum(bool(re.match(r"\W{0,2}[\d¼½¾]", text)) for text in _below(lines, foods)) >= 2
    )
    if not has_ingredients and any(_SELLS.fullmatch(line.text) for line in lines):
        return None  # the care of a pan, or what a packet says

    def is_method(steps: list[str]) -> bool:
        is_cooking = headings.is_cooking if named else headings.tells_to_cook
        return any(map(_is_prose, steps)) and (has_ingredients or is_cooking(steps))

    # `How to make it` may also head a summary or a video, so a heading such as `Method` comes first.
    starts = [at for at, line in enumerate(lines) if _heads(line) == "method"]
    plain = [at for at in starts if len(lines[at].text.split()) <= 3]
    first_steps = [at for at, line in enumerate(lines) if _is_first_step(line)]
    ways = (_under(lines, plain), _under(lines, starts), _by_class(tree), _under(lines, first_steps))
    found = next(filter(None, (list(filter(is_method, way)) for way in ways)), [])
    if not found and (is_recipe or named or lists):
        after = (_section(lines, end - 1) for _, end in lists)
        found = [steps for steps in after if is_method(steps) and (is_recipe or headings.tells_to_cook(steps))]
    if not found:
        return None
    texts = [line.text for line in lines]
    times = {label: value for label, value in facts_in(texts).items() if label not in ("id", "title", "url")}
    ingredients = [text for start, end in lists for text in texts[start:end]]
    return times | {"title": page_title(tree), "ingredients": ingredients, "directions": max(found, key=_weight)}


def _weight(steps: list[str]) -> tuple[bool, int]:
    return headings.is_cooking(steps), sum(len(step) for step in set(steps) if _is_prose(step))


def _is_first_step(line: Shown) -> bool:
    return headings.is_step_number(line.text) and _FIRST_STEP.match(line.text) is not None


def _below(lines: Sequence[Shown], places: Sequence[int]) -> Iterator[str]:
    return (line.text for at in places for line in lines[at + 1 : at + 8])


def _heads(line: Shown) -> headings.Section | None:
    """A link to another page is no heading, but that of a tab is."""
    section = headings.section_of(line.text)
    if section and line.is_control:
        link = next((above for above in ancestors(line.node) if above.tag == "a"), None)
        return section if link is None or (link.attributes.get("href") or "#").startswith("#") else None
    return section


def _is_prose(text: str) -> bool:
    return headings.is_sentence(text) or (
        len(text.split()) >= (4 if headings.is_order(text) else 5) and not headings.is_ingredient(text)
    )


def _ingredient_lists(lines: Sequence[Shown]) -> Iterator[tuple[int, int]]:
    """Runs of short lines, three or more of which measure something out."""
    measured: list[int] = []
    for at, line in enumerate([*lines, None]):
        is_prose = line is None or (headings.is_sentence(line.text) and len(line.text) > 50)
        if measured and (is_prose or at - measured[-1] > 8):
            if len(measured) >= 3:
                yield measured[0], measured[-1] + 1
            measured = []
        if line and not is_prose and headings.is_measured(line.text):
            measured.append(at)


def _under(lines: Sequence[Shown], starts: Sequence[int]) -> Iterator[list[str]]:
    parts = [(lines[at], _section(lines, at)) for at in starts[:_CANDIDATES]]
    yield from (steps for _, steps in parts)
    # The cake and its icing may each have their own `Method`.
    for heading, _ in parts:
        alike = [steps for other, steps in parts if (other.text, other.level) == (heading.text, heading.level)]
        yield [step for steps in dict.fromkeys(map(tuple, alike)) if any(map(_is_prose, steps)) for step in steps]


def _by_class(tree: "LexborHTMLParser") -> Iterator[list[str]]:
    def is_named(node: "LexborNode") -> bool:
        names = f"{node.attributes.get('class')} {node.id}"
        return _METHOD_CLASS.search(_STYLE_CLASS.sub("", names)) is not None and not node.css_first("h1")

    groups: dict[object, list[Shown]] = {}  # each step may be an element of its own
    for node in outermost([node for node in tree.css("body [class], body [id]") if is_named(node)]):
        groups.setdefault(node.attributes.get("class") or node.id, []).extend(shown_in(node))
    for lines in islice(groups.values(), _CANDIDATES):
        yield _listed(list(takewhile(lambda line: _heads(line) != "other", lines)))


def _section(lines: Sequence[Shown], at: int) -> list[str]:
    """The steps below a line, to the end of the element that holds it and them, or to the next part of the page."""
    heading, below = lines[at], lines[at + 1 : at + _LONGEST]
    first = next((n for n, line in enumerate(below) if _is_prose(line.text) and not is_label(line)), None)
    if first is None or first > 30:
        return []
    second = 0
    if _is_first_step(heading):  # the other steps stand beside it, or beside what holds it
        second = next((n for n, line in enumerate(below) if headings.is_step_number(line.text)), first)
    elif _heads(heading) != "method":
        below, first = below[first:], 0
    elif any(_heads(line) == "other" and not line.is_control for line in below[:first]):
        return []
    while first and not headings.is_ingredient(below[first - 1].text) and _is_beside(below[first - 1], below[first]):
        first -= 1
    around = {node.mem_id for node in ancestors(heading.node)}
    container = next((node.mem_id for node in ancestors(below[max(first, second)].node) if node.mem_id in around), 0)
    rank = heading.level if 0 < heading.level < 7 else 3
    section = []
    for line in below[first:]:
        if all(node.mem_id != container for node in ancestors(line.node)) or _heads(line) in ("other", "ingredients"):
            break
        if 0 < line.level <= rank and not (line.item or headings.starts_step(line.text) or _is_part(line.text)):
            break
        section.append(line)
    return _listed(section)


def _is_beside(line: Shown, step: Shown) -> bool:
    """Whether a short line is a step like the one below it."""
    tags = [[node.tag for node in islice(ancestors(shown.node), 2)] for shown in (line, step)]
    return tags[0] == tags[1] and bool(step.item or tags[0][0] == "p") and not is_label(line)


def _is_part(heading: str) -> bool:
    return headings.is_step_number(heading) or bool(re.match(r"(?:for|to|make) ", heading, re.IGNORECASE))


def _listed(lines: Sequence[Shown]) -> list[str]:
    """Where the steps are a list, the text before and after it is something else."""
    items = [at for at, line in enumerate(lines) if line.item and not is_label(line)]
    if not items or not any(_is_prose(lines[at].text) for at in items):
        return steps_among(lines)
    is_numbered = any(node.tag == "ol" for node in islice(ancestors(lines[items[0]].node), 6))
    is_most = 2 * sum(len(lines[at].text) for at in items) >= sum(len(line.text) for line in lines)
    if not (is_most or (is_numbered and items[0] <= 3)):
        return steps_among(lines)
    # `Preheat the oven to 200°C.` often stands above the list.
    above = [line for line in lines[: items[0]] if headings.is_cooking([line.text])]
    return steps_among([*above, *lines[items[0] : items[-1] + 1]])
