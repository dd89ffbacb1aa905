"""A page as the lines that it shows, and those of them that are steps."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pipeline.sources import headings
from pipeline.sources.markup import Block, blocks_of
from pipeline.sources.outline import facts_in
from pipeline.sources.steps import cuts_figure

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_SPACE = re.compile(r"[ \t\r\n\f\xa0]+")
_BOLD = 7  # the level of a line that is all in bold


class Shown(NamedTuple):
    text: str
    level: int  # of a heading, from 1
    item: int  # the `mem_id` of the list item that it is in, or 0
    is_control: bool  # a link or a button
    node: "LexborNode"


def ancestors(node: "LexborNode") -> Iterator["LexborNode"]:
    while (parent := node.parent) is not None and parent.is_element_node:
        yield (node := parent)


def outermost(nodes: "Sequence[LexborNode]") -> "list[LexborNode]":
    ids = {node.mem_id: node for node in nodes}
    return [node for node in ids.values() if not any(above.mem_id in ids for above in ancestors(node))]


def shown_in(root: "LexborNode") -> list[Shown]:
    lines = []
    for block in blocks_of(root):
        if not block.nodes:
            continue
        around = [_tags_above(node, root) for node in (block.nodes[0], block.nodes[-1])]
        tags = around[0].keys() & around[1].keys()
        level = next((int(tag[1]) for tag in tags if re.fullmatch("h[1-6]", tag)), 0)
        is_whole = len(block.nodes) <= 2  # and so not plain text between two links
        level = level or (_BOLD if is_whole and tags & {"b", "strong"} else 0)
        is_control = is_whole and bool(tags & {"a", "button"})
        if text := _SPACE.sub(" ", _unnumbered(block)).strip():
            lines.append(Shown(text, level, around[0].get("li", 0), is_control, block.nodes[0]))
    return lines


def _unnumbered(block: Block) -> str:
    """Only a style sheet sets a step's number apart: `<i>2</i>25 minutes` is not 225 minutes."""
    number = (block.nodes[0].text_content or "").strip()
    rest = block.text.strip().removeprefix(number)
    if not headings.is_step_number(number) or number.endswith(tuple("-–,/")) or cuts_figure(number, rest):
        return block.text
    is_step = headings.ends_sentence(rest) or headings.is_order(rest)
    return rest if is_step and re.match(r"[A-ZÀ-ÝА-Я][^\W\dA-Z]|\d(?!/)", rest) else block.text


def _tags_above(node: "LexborNode", root: "LexborNode") -> dict[str, int]:
    tags: dict[str, int] = {}
    for above, _ in zip(ancestors(node), range(8), strict=False):
        tags.setdefault(above.tag or "", above.mem_id)
        if above.mem_id == root.mem_id:
            break
    return tags


def text_in(node: "LexborNode") -> str:
    return " ".join(line.text for line in shown_in(node))


def steps_among(lines: Iterable[Shown]) -> list[str]:
    """An item of a list is a step, and so is any other paragraph. Headings, numbers and buttons are not."""
    steps: list[str] = []
    item = 0
    for line in lines:
        if is_label(line):
            continue
        if line.item and line.item == item:
            steps[-1] += f"\n{line.text}"
        else:
            steps.append(line.text)
        item = line.item
    return steps


def is_label(line: Shown) -> bool:
    text = line.text
    if line.is_control:  # some sites make each step a link, to tick it off
        return not (headings.ends_sentence(text) and len(text) > 40)
    if headings.is_step_number(text) or headings.section_of(text) or headings.is_subheading(text):
        return True
    if headings.ends_sentence(text) or len(text) > 80:
        return False
    has_figure = re.search(r"\d", text[10:] if headings.starts_step(text) else text)
    return bool(line.level and not has_figure) or bool(facts_in([text]))
