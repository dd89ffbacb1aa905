"""Tell a text's language by which word list knows most of its words."""

from collections.abc import Set
from functools import cache

from pipeline.measures.languages.wordlists import LANGUAGES, load

_CLEAR_LEAD = 3  # words; with less, stems and then the declared language decide
_LEAST_SHARE = 0.22  # of the distinct words; uncovered languages reach about 0.1 by chance
_FEW_WORDS = 6


@cache
def _distinctive(code: str) -> tuple[frozenset[str], frozenset[str]]:
    """The words that only this language has, and those that only others have."""
    others = frozenset[str]().union(*(load(other).vocabulary for other in LANGUAGES if other != code))
    return load(code).vocabulary - others, others - load(code).vocabulary


def _is_plainly(code: str, words: Set[str]) -> bool:
    """A short cut past the full count."""
    own, foreign = _distinctive(code)
    strange = len(words & foreign)
    return strange <= _CLEAR_LEAD and len(words & own) >= max(strange + _CLEAR_LEAD, _LEAST_SHARE * len(words))


def detect(words: Set[str], declared: str | None) -> tuple[str | None, list[str]]:
    """Return the language, and the others in which a part of the text may be written."""
    declared = (declared or "").strip().lower().replace("_", "-").partition("-")[0]
    likeliest = declared if declared in LANGUAGES else "en"
    if _is_plainly(likeliest, words):
        return likeliest, []
    known = {code: words & load(code).vocabulary for code in LANGUAGES}
    scores: dict[str, float] = {code: len(found) for code, found in known.items()}
    top = max(scores.values())
    close = [code for code in LANGUAGES if top - scores[code] < _CLEAR_LEAD]
    if len(close) > 1 or top < _LEAST_SHARE * len(words):
        for code in close:
            language = load(code)
            scores[code] += sum(language.inflected(word) is not None for word in words - known[code])
            scores[code] += 1.5 if declared in language.aliases else 0.25 * (code == "en")
    best = max(close, key=scores.__getitem__)
    others = [
        code for code in LANGUAGES if scores[code] >= _CLEAR_LEAD and len(known[code] - known[best]) >= _CLEAR_LEAD
    ]
    if scores[best] < 1 or (len(words) >= _FEW_WORDS and scores[best] < _LEAST_SHARE * min(len(words), 150)):
        return None, []
    return best, others


def detect_sentence(words: Set[str], main: str, others: list[str]) -> str:
    """A sentence leaves its recipe's language only on clear evidence."""
    best, most = main, len(words & load(main).vocabulary) * 1.5 + 1
    for code in others:
        if (count := len(words & load(code).vocabulary)) > most:
            best, most = code, count
    return best
