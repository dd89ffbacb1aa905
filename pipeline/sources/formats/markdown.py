"""Markdown, as the lines that a reader sees."""

import re
from functools import cache
from typing import Any

from pipeline.sources.markup import strip_markup
from pipeline.sources.outline import Line

_SIGNS = re.compile(r"^#{1,6} +\S|\*\*\w[^*\n]*\*\*|^(?:===+|---+) *$", re.MULTILINE)
_CHECKBOX = re.compile(r"^\[[ xX]\] ")
_TIMES = re.compile(r"(?<=\d)\*(?=\d)")  # 2*10 minutes


def looks_like_markdown(text: str) -> bool:
    return _SIGNS.search(text) is not None


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable("code")  # people indent their steps


def markdown_lines(text: str) -> list[Line]:
    lines: list[Line] = []
    level, number = 0, ""
    for token in _parser().parse(_TIMES.sub(r"\\*", text)):
        if token.type == "heading_open":
            level = int(token.tag[1])
        elif token.type == "list_item_open":
            number = token.info + token.markup if token.info else ""
        elif token.type in ("inline", "html_block", "fence"):
            shown = _shown(token.children) if token.children else token.content
            block = [line.strip() for line in strip_markup(_CHECKBOX.sub("", shown)).split("\n")]
            if token.level and number and lines[-2:] and lines[-2].text.endswith((" at", " to", " for")):
                lines[-1:] = [Line(f"{number} {block.pop(0)}")]  # no list: a line was wrapped before `180. Then`
            # Over a rule, only the last line is meant as a heading, and a sentence is not.
            lines += [Line(line, level if line is block[-1] and not line.endswith(".") else 0) for line in block]
            lines.append(Line(""))
            level, number = 0, ""
    return lines


def _shown(tokens: list[Any]) -> str:
    return "".join(
        "\n" if "break" in token.type else "" if token.type == "image" else token.content for token in tokens
    )
