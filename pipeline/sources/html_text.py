"""Removes HTML from a step, and leaves every other character where it was."""

import html
import re
from html.entities import html5

_BLOCK = "p|br|div|li|ol|ul|dl|dt|dd|h[1-6]|hr|tr|table|tbody|thead|section|article|blockquote|figure|figcaption|pre"
_INLINE = "a|b|i|u|s|em|strong|span|font|img|sub|sup|small|big|mark|code|abbr|nobr|wbr|strike|del|ins|center|td|th"
# `<5 minutes` and `<a minute or so>` are text: a tag has a known name, closes something, or has a quoted attribute.
_TAG = re.compile(
    rf"""<(?:
        (?P<block>/?(?:{_BLOCK})(?:\s[^<>=]*=[^<>]*|\s*/?))
        | (?P<cell>/t[dh])
        | (?:{_INLINE}|[a-z]+:[a-z]+)(?:\s[^<>=]*=[^<>]*|\s*/?)
        | /[a-z][\w:-]*\s*
        | [a-z][\w:-]*\s+[\w:-]+=["'][^<>]*
    )>""",
    re.IGNORECASE | re.VERBOSE,
)
_HIDDEN = re.compile(r"<!--(?:(?!<!--).)*?-->|<(script|style)\b(?:(?!<\1).)*?</\1>", re.IGNORECASE | re.DOTALL)
_RAISED_DIGIT = re.compile(r"(?<=\d)(?=<sup>\d+</sup>\s*[/⁄])", re.IGNORECASE)
# html.unescape alone would also read `salt&notes` as `salt¬es`.
_ENTITY = re.compile(r"&(?:#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{2,31};|(?:deg|nbsp|frac\d\d)(?![a-z]))")
_BREAK = "\ue000"


def strip_markup(text: str) -> str:
    if "&" in text:
        # Twice, because sites often escape text that was escaped already.
        text = _ENTITY.sub(_character, _ENTITY.sub(_character, text))
    if "<" not in text:
        return text
    text = _RAISED_DIGIT.sub(" ", _HIDDEN.sub("", text))  # 1<sup>1</sup>/2 is not 11/2
    bare = _TAG.sub(lambda tag: _BREAK if tag["block"] else " " if tag["cell"] else "", text)
    if bare == text or _BREAK not in bare:
        return bare
    return "\n".join(filter(None, (block.strip() for block in bare.split(_BREAK))))


def _character(match: re.Match[str]) -> str:
    entity = match[0]
    return html.unescape(entity) if entity[1] == "#" else html5.get(entity[1:], entity)
