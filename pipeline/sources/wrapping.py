"""Joins the lines of a text that was wrapped in mid-sentence, and no others."""

import re
from collections.abc import Sequence

from pipeline.sources.headings import ends_sentence, starts_step

# No instruction ends in one of these. `in`, `on` and `over` are left out: "put the lid on".
_DANGLING = re.compile(
    r"(?:\b(?:the|a|an|and|or|to|for|at|of|with|until|about|into|then|another|least|approx\.|ca\."
    r"|und|oder|bei|für|etwa|bis|et|ou|à|pendant|environ|durante|unos|y|por|per|circa|cerca|de|del|les|la|ongeveer)"
    r"|\d ?[-–]|[,(、，])$"
)
_REST_OF_FIGURE = re.compile(
    r"(?:hours?|hrs?|h|minut\w*|mins?|seconds?|secs?|days?|weeks?|degr\w+|grad\w*|stunden?|heures?|horas?|[CF]"
    r"|(?:to|or|bis|à) \d+|\d/\d)\b|[°º℃℉¼½¾分]|[-–]\d",
    re.IGNORECASE,
)
_HOURS = re.compile(r"\d ?(?:hours?|hrs?|h)$", re.IGNORECASE)
_MINUTES = re.compile(r"(?:and )?\d+ ?min\w*[.,;]", re.IGNORECASE)
_BULLET = re.compile(r"[-*•‣▢□◦·+] ")
_NARROWEST = 30  # characters; nobody wraps text more tightly


def unwrapped(lines: Sequence[str], wrapped: bool = False) -> list[str]:
    """Trimmed lines, where a blank one ends a paragraph, as steps. `wrapped` says that the format always wraps."""
    width = max(map(len, lines), default=0)
    closes = [False] * (len(lines) + 1)  # whether the sentence gets its full stop before another starts
    for at in reversed(range(len(lines))):
        goes_on = closes[at + 1] and not _starts_item(lines[at + 1])
        closes[at] = bool(lines[at]) and (ends_sentence(lines[at]) or goes_on)
    pairs = list(zip(["", *lines], lines, strict=False))
    certain = [_is_cut(before, line, closes[at], width) for at, (before, line) in enumerate(pairs)]
    wrapped = wrapped or (any(certain) and width >= _NARROWEST)
    by_paragraphs = "" in "\n".join(lines).strip().split("\n") or any(map(_starts_item, lines))
    steps: list[list[str]] = []
    for at, (before, line) in enumerate(pairs):
        if not line:
            continue
        fills = wrapped and before and not _starts_item(line) and _is_full(before, line, width)
        if certain[at] or (fills and (by_paragraphs or (closes[at] and not ends_sentence(before)))):
            steps[-1].append(
                line if before.endswith(("、", "，")) or re.search(r"\d[-–]$", before[-2:]) else f" {line}"
            )
        else:
            steps.append([line])
    return ["".join(step) for step in steps]


def _starts_item(line: str) -> bool:
    return starts_step(line) or _BULLET.match(line) is not None


def _is_full(before: str, line: str, width: int) -> bool:
    """Whether the next word had no room. A page's lines hold more or fewer letters, by their widths."""
    return len(before) + 1 + len(line.partition(" ")[0]) > 0.85 * width


def _is_cut(before: str, line: str, closes: bool, width: int) -> bool:
    if not before or not line or _BULLET.match(line):
        return False
    if before[-1].isdigit() and not starts_step(before[-8:]) and _REST_OF_FIGURE.match(line):
        return True
    if _HOURS.search(before[-12:]) and _MINUTES.match(line):
        return True
    if _DANGLING.search(before[-12:]):
        # A list may end each of its items with a comma.
        return before[-1] not in ",、，" or (not starts_step(line) and closes and _is_full(before, line, width))
    if ends_sentence(before) or before.endswith((":", ";")) or not line[0].islower():
        return False
    return closes and width >= _NARROWEST and _is_full(before, line, width) and not _is_list(before, line)


def _is_list(before: str, line: str) -> bool:
    """Some cooks type a step a line, with no capitals and no full stops."""
    return _ORDER.match(line) is not None and _ORDER.match(before) is not None


_ORDER = re.compile(
    r"(?:pre-?heat|heat|mix|add|stir|bake|cook|boil|simmer|put|place|pour|let|serve|cool|chill|cut|combine|remove"
    r"|cover|whisk|beat|fry|roast|season|drain|bring|melt|chop|spread|grease|rest|enjoy)\b",
    re.IGNORECASE,
)
