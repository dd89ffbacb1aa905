"""Tell a text's language: by CLD2, and by which word list knows most of its words.

CLD2 knows some eighty languages, so it can tell one that has no list from its listed neighbour, but it needs a
sentence or two. The lists know the words of a short step, and keep Danish and Norwegian apart.
"""

import re
from collections.abc import Sequence, Set
from functools import cache
from typing import NamedTuple

import pycld2

from pipeline.measures.languages.wordlists import LANGUAGES, Language, load

_CLEAR_LEAD = 3  # words; with less, stems, CLD2 and the declared language decide
_LEAST_SHARE = 0.22  # of the distinct words; a language with no list reaches about 0.1 by chance
_NEIGHBOURS_SHARE = 0.55  # what it takes to overrule CLD2: Catalan or Slovak share many words with a listed language
_PLAIN_SHARE = 0.33  # text with so many English words is English, unless a part of it is in another language
_FEW_WORDS = 6
_ENOUGH_WORDS = 15  # from here on CLD2 is seldom wrong
_SAMPLE = 1500  # characters
_ACCENTED = re.compile("[ß-öø-\u024f\u0400-\u052f\u1e00-\u1eff]")
_SAME = {"ms": "id", "nn": "no", "nb": "no", "gl": "es", "bh": "hi"}  # CLD2 mixes these up, and one list reads both


class _Verdict(NamedTuple):
    code: str | None  # listed or not
    is_reliable: bool
    others: list[str]  # the listed languages of smaller parts of the text


def _ask_cld2(sample: str) -> _Verdict:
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
    if len(words & load("en").vocabulary) < _PLAIN_SHARE * len(words) + 2:
        return False
    if len(words & load("en").foreign_words) > 1:
        return False
    return all(step.isascii() or _is_english(step) for step in steps)


def _is_english(step: str) -> bool:
    words = step.lower().split()
    return len(load("en").vocabulary.intersection(words)) >= _LEAST_SHARE * len(words)


def detect(steps: Sequence[str], words: Set[str], declared: str | None) -> tuple[str | None, list[str]]:
    """Return the language, and the others in which a part of the text may be written. `words` are those of `steps`."""
    if _is_plainly_english(steps, words):
        return "en", []
    sample = " ".join(" ".join(steps)[:_SAMPLE].split())
    declared, told = _plain_code(declared or ""), _ask_cld2(sample)
    known = {code: load(code).known(words) for code in _candidates(told, words)}
    top = max(map(len, known.values()))
    close = [code for code in known if top - len(known[code]) < _CLEAR_LEAD or code == told.code]
    counts = {code: float(len(known[code])) for code in close}
    if len(close) > 1 or top < _LEAST_SHARE * len(words):
        accented = set(_ACCENTED.findall(sample.lower())) if len(words) < 2 * _ENOUGH_WORDS else set()
        counts = {code: count + _small_signs(load(code), words, accented) for code, count in counts.items()}
    best = max(close, key=lambda code: counts[code] + _backing(code, told, declared, len(words)))
    if not _fits(load(best), counts[best], words, told, declared):
        return None, []
    return best, [code for code in known if len(known[code] - known[best]) >= _CLEAR_LEAD]


def _candidates(told: _Verdict, words: Set[str]) -> Sequence[str]:
    """Where CLD2 is sure, most lists need not be loaded."""
    if not told.is_reliable or len(words) < _ENOUGH_WORDS or told.code not in LANGUAGES:
        return LANGUAGES
    language = load(told.code)
    if language.has_role_rules and len(language.known(words)) < _LEAST_SHARE * len(words):
        return LANGUAGES
    rivals = _with_role_rules() if language.has_role_rules else ["en"]
    return list(dict.fromkeys([language.code, *told.others, *rivals, *language.neighbours]))


def _small_signs(language: Language, words: Set[str], accented: Set[str]) -> float:
    """What decides between lists that know about as many words: stems, endings, units, short words, the alphabet."""
    stems = sum(language.inflected(word) is not None for word in words - language.vocabulary)
    letters = sum(len(word) == 1 and word.isascii() for word in words & language.function_words)
    count = stems + 0.4 * letters + any(word.endswith(language.own_endings) for word in words)
    if not language.unit_words.isdisjoint(words):
        count += 0.75 + (len(words & language.number_words) if len(words) < _FEW_WORDS else 0)
    if language.code == "en":  # it borrows any accent, with the word
        return count - 0.3 * len(accented)
    return count + 0.3 * bool(accented & language.letters) - min(len(accented - language.letters), 3)


def _backing(code: str, told: _Verdict, declared: str, words: int) -> float:
    """What the record's own field and CLD2 are worth, in words. The lists that have no role rules know few."""
    language = load(code)
    worth = 1.5 if declared in language.aliases else 0.45 * (code == "en") + 0.05 * language.has_role_rules
    if code != told.code:
        return worth
    return worth + (0.6 + words * (0.04 if language.has_role_rules else 0.15) if told.is_reliable else 0.5)


def _fits(language: Language, count: float, words: Set[str], told: _Verdict, declared: str) -> bool:
    """Whether the best of the lists is that of the text's language."""
    is_declared = declared in language.aliases
    if told.code == language.code and (told.is_reliable or (count > 0 and len(words) < _ENOUGH_WORDS)):
        return count > 0 or len(words) < _ENOUGH_WORDS
    size = min(len(words), 150)
    is_told_unlisted = told.is_reliable and told.code not in LANGUAGES and size > 4
    if not is_declared and (is_told_unlisted or (len(declared) == 2 and declared not in LANGUAGES)):
        return min(len(words & language.vocabulary), count) >= _NEIGHBOURS_SHARE * size
    if size >= _FEW_WORDS:
        return count >= _LEAST_SHARE * size * (1 if language.has_role_rules else 0.7)
    is_wordless = all(word in load(None).vocabulary or (len(word) == 1 and word.isascii()) for word in words)
    return count >= 0.7 or is_declared or is_wordless


def detect_sentence(words: Set[str], main: str, others: list[str]) -> str:
    """A sentence leaves its recipe's language only on clear evidence."""
    best, most = main, len(load(main).known(words)) * 1.5 + 1
    for code in others:
        if (count := len(load(code).known(words))) > most:
            best, most = code, count
    return best
