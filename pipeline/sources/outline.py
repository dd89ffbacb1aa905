"""Finds the title, the stated times and the method in a recipe that is written for people."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pipeline.sources import headings
from pipeline.sources.scalars import Fields
from pipeline.sources.time_fields import time_fields
from pipeline.sources.wrapping import unwrapped

_LABEL = (
    r"(?:prep(?:aration)?|cook(?:ing)?|bak(?:e|ing)|total|active|inactive|additional|rest(?:ing)?|chill(?:ing)?"
    r"|hands.on|stand(?:ing)?|cool(?:ing)?|ris(?:e|ing)|marinat(?:e|ing)) time|ready in|servings?|serves|yields?|makes"
    r"|(?:arbeits|vorbereitungs|zubereitungs|koch|back|ruhe|gesamt)zeit|portionen|temps (?:de \w+|total)"
    r"|tiempo (?:de \w+|total)|tempo (?:d[ei] \w+|totale?)|\w{3,14}tijd"
)
_WITH_COLON = (
    "prep|cook|total|time|active|préparation|cuisson|course|cuisine|category|categories|author|source|url"
    "|calories|difficulty|keywords?|tags|title|id"
)
_FACT = re.compile(rf"\b(?:({_LABEL})\b ?:?|({_WITH_COLON}) ?:) *", re.IGNORECASE)
_FIGURE = re.compile(r"(?:about |approx\.? |ca\.? |~)?[\d¼½¾]|PT\d", re.IGNORECASE)
_BULLET = re.compile(r"^[-*•‣▢□☐◦·+] *(?=[^\d\s]|\d.*\w)")
_ICON = re.compile("^[\u2300-\u27bf\U0001f300-\U0001faff\ufe0f]+ *")
_SPOKEN_UNIT = re.compile(r"(?<=minutes) mins\b|(?<=hours) hrs\b|(?<=hour) hr\b")  # once for screen readers
_COLLECTION = re.compile(r"book|menu|collection|favou?rites|recipes|rezepte|recettes|recetas|ricette", re.IGNORECASE)
_INLINE_HEADING = re.compile(r"([^:：]{2,30})[:：] *(\S.*)")


class Line(NamedTuple):
    text: str  # trimmed; empty between paragraphs
    level: int = 0  # of a heading, from 1


class Outline(NamedTuple):
    fields: Fields  # `directions`, `ingredients`, and the title and facts that it has
    sections: frozenset[str]  # those that have a heading
    names_food: bool  # in the heading of its ingredients


def outlines(lines: Sequence[Line]) -> Iterator[Outline]:
    """One for each recipe. A new one has a method under a top heading, or ingredients and a method under a title."""
    starts, title, has_method = [0], None, False
    first = None
    for at, line in enumerate(lines):
        section = headings.section_of(line.text)
        if line.level == 1 and not section and has_method:
            title = at
        elif section == "ingredients" and title is None:
            title, first = (_title_above(lines, at), first) if has_method else (None, first or _title_above(lines, at))
        elif section == "method":
            starts += [] if title is None else [title]
            title, has_method = None, True
    top = next((line for line in lines[: first or 0] if line.text), None)
    if first and top and len(starts) > 1 and lines[first].level == lines[starts[1]].level != 1:
        # Under one title stand the recipes of a collection, or the pastry and the filling of a pie.
        if len(starts) > 3 or _COLLECTION.search(top.text):
            starts[0] = first
        else:
            starts = [at for at in starts if not at or lines[at].level == 1]
    return (_outline(lines[start:end]) for start, end in pairwise([*starts, len(lines)]))


def _title_above(lines: Sequence[Line], at: int) -> int | None:
    """The title of the recipe whose ingredients are headed at `at`. `For the icing` is a part of one."""
    level = lines[at].level
    for above in reversed(range(max(at - 20, 0), at)):
        line = lines[above]
        if line.level or (not level and line.text and not _facts(line.text)):
            stands_out = line.level < (level or 7) if line.level else not (above and lines[above - 1].text)
            is_part = headings.section_of(line.text) or re.match("(?:for|für|pour|para|per) ", line.text, re.IGNORECASE)
            return above if stands_out and _is_title(line.text) and not is_part else None
    return None


def has_parts(lines: Sequence[Line]) -> bool:
    """Whether there is more to a text than its method."""
    filled = [line for line in lines if line.text]
    sections = [_section(line.text)[0] for line in filled]
    if not filled or filled[0].level == 1 or {"ingredients", "method"} <= set(sections):
        return bool(filled)
    # A page's chatter may stand above the recipe, but a method has no list of times or ingredients above a heading.
    above = [line.text for line in filled[: sections.index("method")]] if "method" in sections else []
    if len(time_fields(facts_in(above))) >= 2 or sum(map(_is_listed, above)) >= 2:
        return True
    opening: list[str] = []  # what stands above the first instruction
    for line, section in zip(filled, sections, strict=True):
        text = _BULLET.sub("", line.text)
        if section in ("method", "ingredients"):
            return True
        may_describe = 0 < len(opening) <= 2 and _is_title(opening[0]) and not headings.starts_step(text)
        if headings.is_order(text) and not _facts(text) and (opening or not _is_title(text)):
            break
        if _is_instruction(text) and not (may_describe or (not opening and _is_title(text))):
            break
        opening.append(text)
    labels = {label for text in opening for label in _facts(text)}
    # `Cook: 20 minutes` may well be a step.
    return len(opening) < len(filled) and (bool(labels - {"cook"}) or sum(map(_is_listed, opening)) >= 2)


def _is_title(line: str) -> bool:
    if len(line) > 100 or line.endswith((".", ":", "。")) or _facts(line) or headings.starts_step(line):
        return False
    # `Roast squash with lentils` is a dish, and `Roast the squash` an instruction.
    is_worded = re.search(r"\d|\b(?:the|a|it|them|until|into|overnight)\b", line, re.IGNORECASE)
    return not (headings.is_order(line) and is_worded and _is_plain_case(line))


def _is_plain_case(line: str) -> bool:
    """As against `Roast Chicken with Thyme`."""
    return line.isupper() or sum(word[0].isupper() for word in line.split()[1:]) < len(line.split()) / 3


def facts_in(lines: Sequence[str]) -> Fields:
    """`Prep Time: 10 mins`, and the like. A site often puts the figure on the line below."""
    facts: Fields = {}
    for line, below in pairwise([*lines, ""]):
        for label, value in _facts(line).items():
            value = value or (below if _FIGURE.match(below) and len(below) <= 40 else "")
            if value:
                facts.setdefault(label, _SPOKEN_UNIT.sub("", value))
    return facts


def _facts(line: str) -> dict[str, str]:
    line = _ICON.sub("", _BULLET.sub("", line))
    if len(line) > 200 or not _FACT.match(line):
        return {}
    _, *parts = _FACT.split(line)
    facts = {(a or b).lower(): value.strip(" |·•,;") for a, b, value in zip(*[iter(parts)] * 3, strict=True)}
    facts = {"prep" if label == "préparation" else label: value for label, value in facts.items()}
    # `Cook time will vary`, `Serves well with rice` and `Prep: heat the oven` are sentences.
    is_text = {label: ":" in line and not time_fields([label]) and len(value) <= 100 for label, value in facts.items()}
    return facts if all(not value or _FIGURE.match(value) or is_text[label] for label, value in facts.items()) else {}


def _section(line: str) -> tuple[headings.Section | None, str]:
    """The section that a line starts, and the text that follows `Method:` on the same line."""
    if section := headings.section_of(line):
        return section, ""
    match = _INLINE_HEADING.fullmatch(line)
    if match and (section := headings.section_of(match[1])) in ("method", "ingredients"):
        is_time = section == "method" and _FIGURE.match(match[2]) and len(match[2]) < 20
        return (None, "") if is_time else (section, match[2])
    return None, ""


def _is_instruction(line: str) -> bool:
    line = _BULLET.sub("", line)
    if not line or _facts(line) or headings.is_ingredient(line):
        return False
    is_long = len(line.split()) >= 4 or (len(line) > 12 and " " not in line)  # `Olive oil.` is not
    is_order = headings.is_order(line) and (len(line.split()) >= 3 or line.endswith(".")) and _is_plain_case(line)
    return headings.starts_step(line) or is_order or (headings.is_sentence(line) and is_long)


def _outline(lines: Sequence[Line]) -> Outline:
    marks = [_section(line.text) for line in lines]
    sections = frozenset(section for section, _ in marks if section)
    start = None if "method" in sections else _method_start(lines, [section for section, _ in marks])
    parts: dict[str, list[str]] = {"intro": [], "ingredients": [], "method": [], "other": []}
    part, depth = "intro", 0
    for at, (line, (section, rest)) in enumerate(zip(lines, marks, strict=True)):
        text = line.text
        if at == start:
            part = "method"
        if section:
            part, depth, text = section, line.level, rest
            parts[part].append("")
        elif parts["method"] and part != "method" and _resumes(line, part, depth):
            part = "method"
        if part == "method" and (_is_label(line) or (_facts(text) and not headings.ends_sentence(text))):
            parts["other"].append(text)
            text = ""
        parts[part].append(text)
    intro = list(filter(None, parts["intro"]))
    facts = facts_in([*intro, *filter(None, parts["ingredients"]), *filter(None, parts["other"])])
    title = next((line.text for line in lines if line.level and line.text in intro[:20]), None)
    if not title and intro and _is_title(intro[0]) and not headings.is_measured(intro[0]):
        title = intro[0]
    ingredients = list(filter(None, parts["ingredients"])) or list(filter(headings.is_ingredient, intro))
    fields = {"title": title, **facts, "ingredients": ingredients, "directions": unwrapped(parts["method"])}
    return Outline(fields, sections, any(headings.names_food(line.text.partition(":")[0]) for line in lines))


def _is_label(line: Line) -> bool:
    if line.level and not headings.ends_sentence(line.text):  # `### Bake at 200°C` is a step
        return not re.search(
            r"\d", re.sub(r"^\D{0,8}\d+", "", line.text) if headings.starts_step(line.text) else line.text
        )
    return headings.is_step_number(line.text) or headings.is_subheading(line.text)


def _resumes(line: Line, part: str, depth: int) -> bool:
    """Whether the method goes on after a tip or a second list of ingredients."""
    if part == "ingredients":
        return _is_instruction(line.text)
    return 0 < line.level <= depth and depth > 2


def _method_start(lines: Sequence[Line], sections: Sequence[str | None]) -> int:
    """Where a method with no heading starts: at the first instruction below the facts and the ingredients."""
    after = max((at + 1 for at, line in enumerate(lines[:1]) if _is_title(line.text)), default=0)
    run = 0
    for at, line in enumerate(lines):
        text = _BULLET.sub("", line.text)
        run = run + 1 if headings.is_ingredient(text) else run if not text else 0
        if sections[at] == "ingredients" or (run >= 2 and "ingredients" not in sections):
            after = at + 1
            break
    first = next(
        (at for at in range(after, len(lines)) if _is_instruction(lines[at].text) and not lines[at].level), None
    )
    if first is None:  # steps with no full stops
        listed = [at for at, line in enumerate(lines) if line.level or _facts(line.text) or _is_listed(line.text)]
        return max([after - 1, *listed]) + 1
    # The first instruction may have been wrapped.
    while (
        first > after and (above := lines[first - 1]).text and len(unwrapped([above.text, lines[first].text], True)) < 2
    ):
        if above.level or _facts(above.text) or _is_listed(above.text):
            break
        first -= 1
    return first


def _is_listed(line: str) -> bool:
    return headings.is_ingredient(_BULLET.sub("", line))
