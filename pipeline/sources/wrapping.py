"""Joins the lines of a text that was wrapped in mid-sentence, and no others."""

import re
from collections.abc import Sequence

from pipeline.sources.headings import ends_sentence, starts_step
from pipeline.sources.steps import cuts_figure

# No instruction ends in one of these. `in`, `on` and `over` are left out: "put the lid on".
_DANGLING = re.compile(
    r"(?:\b(?:the|a|an|and|or|to|for|at|of|with|until|about|into|then|another|least|approx\.|ca\."
    r"|und|oder|bei|für|etwa|bis|et|ou|à|pendant|environ|durante|unos|y|por|per|circa|cerca|de|del|les|la|ongeveer)"
    r"|\d ?[-–]|[,(])$"
)
_BULLET = re.compile(r"[-*•‣▢□◦·+] ")
_WIDTHS = range(30, 121)  # at which text is wrapped, in characters


def unwrapped(lines: Sequence[str], wrapped: bool = False) -> list[str]:
    """Trimmed lines, where a blank one ends a paragraph, as steps. `wrapped` says that the format always wraps."""
    typed, lines = lines, [line.replace("\xa0", " ") for line in lines]
    lengths = sorted(filter(None, map(len, lines)), reverse=True)
    # A long link cannot be wrapped, so a few lines may be longer.
    width = next((length for length in lengths[: len(lengths) // 8 + 1] if length in _WIDTHS), 0)
    closes = [False] * (len(lines) + 1)  # whether the sentence gets its full stop before another item starts
    for at in reversed(range(len(lines))):
        goes_on = closes[at + 1] and not _starts_item(lines[at + 1])
        closes[at] = bool(lines[at]) and (ends_sentence(lines[at]) or goes_on)
    pairs = list(zip(["", *lines], lines, strict=False))
    has_capitals = any(line != line.lower() and not line[0].islower() for line in lines)  # as some cooks type none
    certain = [_is_cut(before, line, closes[at] and has_capitals, width) for at, (before, line) in enumerate(pairs)]
    wrapped = wrapped or any(cut and _is_full(*pair, width) for cut, pair in zip(certain, pairs, strict=True))
    by_paragraphs = "" in "\n".join(lines).strip().split("\n") or any(map(_starts_item, lines))
    steps: list[list[str]] = []
    for at, (before, line) in enumerate(pairs):
        if not line:
            continue
        fills = wrapped and before and not _starts_item(line) and _is_full(before, line, width)
        # An edit leaves a line too long or too short for the width to tell.
        runs_on = wrapped and has_capitals and closes[at] and line[0].islower() and before[-1:].isalpha()
        if certain[at] or runs_on or (fills and (by_paragraphs or (closes[at] and not ends_sentence(before)))):
            steps[-1].append(typed[at] if re.search(r"\d[-–]$", before[-2:]) else f" {typed[at]}")
        else:
            steps.append([typed[at]])
    return ["".join(step) for step in steps]


def _starts_item(line: str) -> bool:
    return starts_step(line) or _BULLET.match(line) is not None


def _is_full(before: str, line: str, width: int) -> bool:
    """Whether the next word had no room. A page's lines hold more or fewer letters, by their widths."""
    return len(before) <= width and len(before) + 1 + len(line.partition(" ")[0]) > 0.85 * width


def _is_cut(before: str, line: str, in_sentence: bool, width: int) -> bool:
    if not before or not line or _BULLET.match(line):
        return False
    if cuts_figure(before, line):
        return True
    if _DANGLING.search(before[-12:]):
        # A list may end each of its items with a comma.
        return before[-1] != "," or (not starts_step(line) and in_sentence and _is_full(before, line, width))
    if ends_sentence(before) or before.endswith((":", ";")) or not line[0].islower():
        return False
    return in_sentence and _is_full(before, line, width)
