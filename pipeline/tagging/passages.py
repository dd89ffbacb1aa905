"""Which sentences the tagger reads, where the word lists know where a measure may be."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise

from pipeline.tagging.tokens import SENTENCE_END, Placed

_LEAD_IN = 2  # sentences before a time, in which its food may be named


def passages(steps: Sequence[str], times: Iterable[Placed], others: Iterable[Placed]) -> dict[int, str]:
    """The steps that hold one of these spans, in order. Sentences that none needs are blank, so that offsets hold."""
    cuts: dict[int, list[int]] = {}
    kept: dict[int, set[int]] = {}
    for spans, lead_in in ((times, _LEAD_IN), (others, 0)):
        for span in spans:
            if span.step not in cuts:
                cuts[span.step] = [0, *(end.end() for end in SENTENCE_END.finditer(steps[span.step]))]
            first, last = (bisect_right(cuts[span.step], at) - 1 for at in (span.char_start, span.char_end - 1))
            kept.setdefault(span.step, set()).update(range(first - lead_in, last + 1))
    return {number: _blanked(steps[number], cuts[number], kept[number]) for number in sorted(kept)}


def _blanked(step: str, cuts: list[int], kept: set[int]) -> str:
    sentences = enumerate(pairwise([*cuts, len(step)]))
    return "".join(step[start:end] if n in kept else " " * (end - start) for n, (start, end) in sentences).rstrip()
