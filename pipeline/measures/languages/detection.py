"""Tell a text's language: by CLD2, and by which word list knows most of its words.

CLD2 knows some eighty languages, so it can tell one that has no list from its listed neighbour, but it needs a
sentence or two. The lists know the words of a short step, and keep Danish and Norwegian apart.
"""

from collections.abc import Sequence, Set
from functools import cache
from typing import NamedTuple

import pycld2

from pipeline.measures.languages.wordlists import LANGUAGES, load

_CLEAR_LEAD = 3  # words; with less, stems, CLD2 and the declared language decide
_LEAST_SHARE = 0.22  # of the distinct words; a language with no list reaches about 0.1 by chance
_NEIGHBOURS_SHARE = 0.55  # what it takes to overrule CLD2: Catalan or Slovak share many words with a listed language
_PLAIN_SHARE = 0.4  # text with so many English words is English, unless a part of it is in another language
_FEW_WORDS = 6
_ENOUGH_WORDS = 15  # from here on CLD2 is seldom wrong
_SAMPLE = 1500  # characters
_SAME = {"ms": "id", "nn": "no", "nb": "no", "gl": "es"}  # CLD2 mixes these up, and one list reads both


class _Verdict(NamedTuple):
    code: str | None  # listed or not
    is_reliable: bool
    others: list[str]  # the listed languages of smaller parts of the text


def _ask_cld2(steps: Sequence[str]) -> _Verdict:
    sample = " ".join(" ".join(steps)[:_SAMPLE].split())
    if not sample.isprintable():  # it refuses control characters
        sample = "".join(filter(str.isprintable, sample))
    is_reliable, _, found = pycld2.detect(sample, isPlainText=True)
    if not is_reliable:  # asked for its best effort, it calls every answer reliable
        found = pycld2.detect(sample, isPlainText=True, bestEffort=True)[2]
    codes = [_plain_code(code) for _, code, _, _ in found if code != "un"]
    return _Verdict(codes[0] if codes else None, is_reliable, [code for code in codes[1:] if code in LANGUAGES])


def _plain_code(tag: str) -> str:
    code = tag.strip().lower().replace("_", "-").partition("-")[0]
    return _SAME.get(code, code)


@cache
def _with_role_rules() -> list[str]:
    return [code for code in LANGUAGES if load(code).has_role_rules]


def _is_plainly_english(steps: Sequence[str], words: Set[str]) -> bool:
    """A short cut for the commonest case, which loads no other list."""
    if len(words) < _ENOUGH_WORDS or len(words & load("en").vocabulary) < _PLAIN_SHARE * len(words):
        return False
    return all(" the " in step or " and " in step or len(step) < 30 or _is_english(step) for step in steps)


def _is_english(step: str) -> bool:
    words = step.lower().split()
    return len(load("en").vocabulary.intersection(words)) >= _LEAST_SHARE * len(words)


def detect(steps: Sequence[str], words: Set[str], declared: str | None) -> tuple[str | None, list[str]]:
    """Return the language, and the others in which a part of the text may be written. `words` are those of `steps`."""
    if _is_plainly_english(steps, words):
        return "en", []
    declared, told = _plain_code(declared or ""), _ask_cld2(steps)
    is_sure = told.is_reliable and len(words) >= _ENOUGH_WORDS
    codes: Sequence[str] = LANGUAGES
    if is_sure and told.code in LANGUAGES:
        rivals = _with_role_rules() if told.code != "en" and load(told.code).has_role_rules else ["en"]
        codes = list(dict.fromkeys([told.code, *told.others, *rivals, *load(told.code).neighbours]))
        if load(told.code).has_role_rules and len(load(told.code).known(words)) < _LEAST_SHARE * len(words):
            codes = LANGUAGES
    known = {code: load(code).known(words) for code in codes}
    scores: dict[str, float] = {code: len(found) for code, found in known.items()}
    top = max(scores.values())
    close = [code for code in codes if top - scores[code] < _CLEAR_LEAD or code == told.code]
    for code in close if len(close) > 1 or top < _LEAST_SHARE * len(words) else ():
        language = load(code)
        scores[code] += sum(language.inflected(word) is not None for word in words - known[code])
        scores[code] += 0.75 * (not language.unit_words.isdisjoint(words))
    counts = dict(scores)
    for code in close:
        scores[code] += 1.5 if declared in load(code).aliases else 0.25 * (code == "en")
        scores[code] += (code == told.code) * _weight(told, len(words))
    best = max(close, key=scores.__getitem__)
    if not _fits(best, counts[best], words, told, declared):
        return None, []
    return best, [code for code in codes if len(known[code] - known[best]) >= _CLEAR_LEAD]


def _weight(told: _Verdict, words: int) -> float:
    """What CLD2's verdict is worth, in words. The lists that have no role rules know few words."""
    if told.code not in LANGUAGES or not told.is_reliable:
        return 0.5
    return 0.6 + words * (0.04 if load(told.code).has_role_rules else 0.15)


def _fits(code: str, count: float, words: Set[str], told: _Verdict, declared: str) -> bool:
    """Whether the best of the lists is that of the text's language."""
    if told.code == code and (told.is_reliable or (count and len(words) < _ENOUGH_WORDS)):
        return count > 0 or len(words) < _ENOUGH_WORDS
    share = count / max(min(len(words), 150), 1)
    is_unlisted = told.code is not None and told.code not in LANGUAGES and declared not in load(code).aliases
    if is_unlisted and (declared == told.code or (told.is_reliable and len(words) >= _FEW_WORDS)):
        return share >= _NEIGHBOURS_SHARE
    if len(words) < _FEW_WORDS:
        return count >= 1 or declared in load(code).aliases or words <= load(None).vocabulary
    return share >= _LEAST_SHARE * (1 if load(code).has_role_rules else 0.5)


def detect_sentence(words: Set[str], main: str, others: list[str]) -> str:
    """A sentence leaves its recipe's language only on clear evidence."""
    best, most = main, len(load(main).known(words)) * 1.5 + 1
    for code in others:
        if (count := len(load(code).known(words))) > most:
            best, most = code, count
    return best
