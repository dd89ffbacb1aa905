"""Markdown, as the lines that a reader sees."""

import re
from functools import cache
from typing import Any

from pipeline.sources.headings import ends_sentence, is_ingredient, section_of
from pipeline.sources.markup import strip_markup
from pipeline.sources.outline import Line

_SIGNS = re.compile(r"^#{1,6} +\S|\*\*\w[^*\n]*\*\*|^(?:===+|---+) *$", re.MULTILINE)
_CHECKBOX = re.compile(r"^\[[ xX]\] ")
# Signs that are text: `2*10 minutes`, and a bracket that opens no link, whose end the parser would search far for.
_LITERAL = re.compile(r"(?<=\d)\*(?=\d)|(?<!\\)\[(?!(?:!\[)?[^\[\]]{0,300}\])")


def looks_like_markdown(text: str) -> bool:
    return _SIGNS.search(text) is not None


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable("code")  # people indent their steps


def markdown_lines(text: str) -> list[Line]:
    lines: list[Line] = []
    level = items = 0
    in_note, before = False, ""
    for token in _parser().parse(_LITERAL.sub(r"\\\g<0>", text)):
        if token.level == 0 and token.nesting >= 0:
            in_note, before = (before, token.type) == ("ordered_list_open", "blockquote_open"), token.type
        if in_note:  # a quotation under the numbered steps
            continue
        if token.type == "heading_open":
            level = int(token.tag[1])
        elif token.type.startswith("list_item"):
            items += token.nesting
        elif token.type in ("inline", "html_block", "fence"):
            shown = _shown(token.children) if token.children else token.content
            block = [line.strip() for line in strip_markup(_CHECKBOX.sub("", shown)).split("\n")]
            # An item is one step. But what follows a list with no blank line between is part of its last item.
            is_sentence = (
                block[0][:1].isupper() and ends_sentence(block[-1]) and not any(map(ends_sentence, block[:-1]))
            )
            is_one = items or (is_sentence and all(line[:1].islower() for line in block[1:]))
            if is_one and not any(map(section_of, block)) and not is_ingredient(block[0]):
                block = [" ".join(block)]
            # Over a rule, only the last line is meant as a heading, and a sentence is not.
            lines += [Line(line) for line in block[:-1]]
            lines += [Line(block[-1], 0 if block[-1].endswith(".") else level), Line("")]
            level = 0
    return lines


def without_emphasis(step: str) -> str:
    """Chowdown's steps are Markdown, and `**25** minutes` is no time to the grammar."""
    if not re.search(r"\*\*|\]\(", step):
        return step
    return _shown(_parser().parseInline(_LITERAL.sub(r"\\\g<0>", step))[0].children)


def _shown(tokens: list[Any]) -> str:
    return "".join("\n" if "break" in token.type else token.content for token in tokens if token.type != "image")
