"""HTML as text: the lines of a page, and a step without its tags."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from html.entities import html5
from typing import TYPE_CHECKING, NamedTuple

from pipeline.sources import limits
from pipeline.sources.entries import Unreadable, valid_utf8

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_BLOCK = "p|br|div|li|ol|ul|dl|dt|dd|h[1-6]|hr|tr|table|tbody|thead|section|article|blockquote|figure|figcaption|pre"
_INLINE = "a|b|i|u|s|em|strong|span|font|img|sub|sup|small|big|mark|code|abbr|nobr|wbr|strike|del|ins|center|td|th"
_IS_BLOCK = re.compile(f"{_BLOCK}|body|main|header|footer|nav|aside|form|details|summary|fieldset|legend|address")
# In a step, `<5 minutes` and `<a minute or so>` are text, which a parser would drop. A tag has a known name, closes
# something, or has a quoted attribute.
_NOT_A_TAG = re.compile(
    rf"""<(?!!--(?:(?!<!--).)*?-->
        | (?:{_BLOCK}|{_INLINE}|script|style|[a-z]+:[a-z]+)(?:\s[^<>=]*=[^<>]*|\s*/?)>
        | /[a-z][\w:-]*\s*>
        | [a-z][\w:-]*\s+[\w:-]+=["'][^<>]*>
    )""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
# html.unescape alone would also read `salt&notes` as `salt¬es`.
_ENTITY = re.compile(r"&(?:#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{2,31};|(?:deg|nbsp|frac\d\d)(?![a-z]))")
# As a parser finds them: `</div>` in a comment, a script or an attribute closes nothing.
_TAG = re.compile(
    r"""<!--(?:-?>|.*?(?:--!?>|\Z)) | <script\b.*?(?:</script|\Z) | <style\b.*?(?:</style|\Z)
    | <(/?)([a-z][\w:-]*+)((?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?)?)*+)""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(r"""=\s*+(?:"[^"]*+"?|'[^']*+'?)""")
_NEVER_NESTS = re.compile("p|li|d[td]|t[rdh]|option|a|br|hr|img|input|meta|link|source|wbr|area|col|param|path|use")
_REOPENED = frozenset({"b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"})


class Block(NamedTuple):
    """What a browser shows on one line, or in one paragraph."""

    text: str
    nodes: "list[LexborNode]"  # its text nodes that are not blank


def strip_markup(text: str) -> str:
    """Leaves every other character where it was."""
    if "&" in text:
        # Twice, because sites often escape text that was escaped already.
        text = _ENTITY.sub(_character, _ENTITY.sub(_character, text))
    if "<" not in text or "<" not in (escaped := _NOT_A_TAG.sub("&lt;", text.replace("&", "&amp;"))):
        return text
    tree = parsed("<body>" + escaped.replace("\r", "&#13;"))
    tree.strip_tags(["script", "style"])
    blocks = [block.text for block in blocks_of(tree.body)] if tree.body else []
    return blocks[0] if len(blocks) == 1 else "\n".join(filter(None, map(str.strip, blocks)))


def _character(match: re.Match[str]) -> str:
    entity = match[0]
    return html.unescape(entity) if entity[1] == "#" else html5.get(entity[1:], entity)


def parsed(page: str) -> "LexborHTMLParser":
    from selectolax.lexbor import LexborHTMLParser

    _check_limits(page)
    return LexborHTMLParser(valid_utf8(page))


def _check_limits(page: str) -> None:
    """The parser's time grows with the square of the depth and of a tag's attributes, and it cannot be told to stop."""
    opened: list[tuple[str, str]] = []
    counts: Counter[str] = Counter()
    reopened = set()  # a parser opens an unclosed <b> again in each paragraph that follows
    for tag in _TAG.finditer(page):
        if not tag[2]:
            continue
        if len(tag[3]) > 2 * limits.HTML_ATTRIBUTES and len(_QUOTED.sub(" ", tag[3]).split()) > limits.HTML_ATTRIBUTES:
            raise Unreadable(f"an HTML tag has more than the limit of {limits.HTML_ATTRIBUTES:,} attributes")
        name = tag[2].lower()
        if _NEVER_NESTS.fullmatch(name):
            continue
        if not tag[1] and (name == "div" or not tag[3].endswith("/")):
            opened.append((name, tag[0]))
            counts[name] += 1
        while tag[1] and counts[name]:
            inner, text = opened.pop()
            counts[inner] -= 1
            if inner == name:
                break
            if inner in _REOPENED:
                reopened.add(text)
        if len(opened) + len(reopened) > limits.HTML_NESTING:
            raise Unreadable(f"the HTML is nested deeper than the limit of {limits.HTML_NESTING:,} levels")


def blocks_of(root: "LexborNode") -> Iterator[Block]:
    """Blank ones too, with their white space as it is stored."""
    parts: list[str] = []
    nodes: list[LexborNode] = []
    ahead: list[LexborNode | None] = [*reversed(list(root.iter(include_text=True)))]  # None: a block ends
    while ahead:
        node = ahead.pop()
        if node is not None and node.is_text_node:
            parts.append(node.text_content or "")
            nodes += [node] if parts[-1].strip() else []
            continue
        style = (node.attrs.get("style") or "").replace(" ", "") if node is not None and node.tag == "span" else ""
        if "display:none" in style:  # a timer's seconds, or the other scale
            continue
        if node is None or _IS_BLOCK.fullmatch(node.tag or "") or "display:block" in style:
            yield Block("".join(parts), nodes)
            parts, nodes = [], []
            ahead += [] if node is None else [None]
        elif parts and node.tag in ("td", "th"):
            parts.append(" ")
        elif parts and node.tag == "sup" and parts[-1][-1:].isdigit() and node.text(deep=False)[:1].isdigit():
            parts.append(" ")  # 1<sup>1</sup>/2 is not 11/2
        if node is not None:
            ahead += list(node.iter(include_text=True))[::-1]
    yield Block("".join(parts), nodes)
