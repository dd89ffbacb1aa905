"""What a stored adapter is asked about one span, and the answers that it may give. It was trained on these words."""

import re
from collections.abc import Sequence

from pipeline.measures.types import ROLES, Measure, Proposal, Stray

NONE = "none"
ANSWERS = (NONE, *ROLES["temperature"], *ROLES["duration"])
# An adapter answers in control characters: each is one token in any byte-level vocabulary and occurs in no
# prompt, so its row of the output layer can be trained freely even where that layer is tied to the input.
CODES = dict(zip(ANSWERS, "\x01\x02\x03\x05\x0e\x0f\x10\x11\x12\x15\x17\x18\x19", strict=True))

_WORDS_BEFORE, _OPENING_WORDS, _WORDS_AFTER, _SHORT_SENTENCE = 13, 3, 9, 5
_REACH = 400  # characters looked at on each side
_FIGURE = re.compile(r"[\d¼½¾⅓⅔]+(?:[.,/–-]\d+)*(?: \d/\d)?")
_WORD = re.compile(r"[^\s\x00-\x1f\[\]{}]{1,30}")
_HEAT_BANDS = ((-5, "freezing"), (12, "cold"), (34, "mild"), (50, "warm"), (98, "cooked"), (140, "hot"))


def span_of(item: Proposal | Stray) -> Measure | Stray:
    return item.measure if isinstance(item, Proposal) else item


def allowed(item: Proposal | Stray) -> tuple[str, ...]:
    return (NONE, *ROLES[item.measure.kind]) if isinstance(item, Proposal) else ANSWERS


def verdict(proposal: Proposal) -> str:
    return proposal.measure.role if proposal.keep else NONE


def standing(proposal: Proposal, language: str | None) -> str:
    """The class of spans that share one head start for the rules' verdict. The model is far better in English."""
    return f"{proposal.confidence}, {'English' if language == 'en' else 'other'}"


def question(steps: Sequence[str], item: Proposal | Stray) -> str:
    """The words around a span with their figures masked.

    Masking keeps prompts short, and makes the many sentences that differ only in their figures one prompt.
    """
    span = span_of(item)
    step, (start, end) = steps[span.step], item.sentence
    before = _words(step[max(start, span.char_start - _REACH) : span.char_start])
    after = _words(step[span.char_end : min(end, span.char_end + _REACH)])[:_WORDS_AFTER]
    if len(before) + len(after) < _SHORT_SENTENCE:
        earlier = step[max(start - _REACH, 0) : start] or (steps[span.step - 1][-_REACH:] if span.step else "")
        before = _words(earlier)[-(_WORDS_BEFORE - _SHORT_SENTENCE) :] + before
    if len(before) > _WORDS_BEFORE:  # the verb that opens a long sentence often decides the role
        before = [*before[:_OPENING_WORDS], "…", *before[_OPENING_WORDS - _WORDS_BEFORE :]]
    if after in (["."], ["!"]):
        after = []
    if isinstance(item, Stray):
        return " ".join([*before, "{", *_words(step[span.char_start : span.char_end]), "}", *after, "="])
    return " ".join([*before, "[", _gist(item.measure), "]", *after, "="])


def _words(text: str) -> list[str]:
    return _WORD.findall(_FIGURE.sub("N", text))


def _gist(measure: Measure) -> str:
    """A span in a few English words, whatever its language. Levels keep their own words, which may be mere verbs."""
    if measure.level or (measure.value_min is None and measure.value_max is None):
        return " ".join(_words(measure.text)[:5])
    if measure.kind == "temperature":
        celsius = measure.celsius_min if measure.celsius_min is not None else measure.celsius_max or 0
        return next((word for limit, word in _HEAT_BANDS if celsius < limit), "baking") + " degrees"
    if not any(character.isalpha() for character in measure.text):
        return "N"
    bound = "up to " if measure.value_min is None else "at least " if measure.value_max is None else ""
    return f"{bound}{measure.unit}s"
