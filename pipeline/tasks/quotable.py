"""Which words of a step an instruction-tuned model may give as a time's action, food or sign."""

import re
from collections.abc import Sequence
from functools import lru_cache

from pipeline.measures.languages.wordlists import Tags, load
from pipeline.tasks import grounding
from pipeline.tasks.keys import literal

_SIGN_PIECES = 24
_CLAUSE_END = re.compile(r"[,;.]|$")
_WORD = re.compile(r"[^\s\d.,;:!?()\"]+")
_DEEDS, _HELPERS = frozenset({"cook", "wait", "prep"}), frozenset({"let", "move"})


def quotable(field: str, around: Sequence[str], language: str | None) -> list[str]:
    """Patterns for the texts on each side of a time. There is none where nothing could be that field."""
    patterns = (
        _actions(around, language)
        if field == "action"
        else [_signs(text, language) if field == "until" else grounding.passages(text) for text in around]
    )
    return list(filter(None, patterns))


def _actions(around: Sequence[str], language: str | None) -> list[str]:
    """Any one word, but "let" or "add" only where no other verb says what goes on. With no spaces, any passage."""
    texts = [_without_signs(text, language) for text in around]
    if any(word >= "\u2e80" for text in texts for word in _WORD.findall(text)):
        return list(map(grounding.passages, texts))
    words = [
        (word, _cues(text, language).get(word.start(), frozenset())) for text in texts for word in _WORD.finditer(text)
    ]
    has_deed = any(tags & _DEEDS for _, tags in words)
    verbs = [word[0] for word, tags in words if tags & _DEEDS or not (has_deed and tags & _HELPERS)]
    forms = (form for verb in verbs if any(map(str.isalpha, verb)) for form in (verb, verb.lower()))
    return ["|".join(dict.fromkeys(map(literal, forms)))]


def _signs(text: str, language: str | None) -> str:
    """Left free, a small model fills a sign with any word. But outside English, many a sign has no "until"."""
    if (starts := _sign_starts(text, language)) or language == "en":
        return grounding.pattern_of(text, grounding.runs(grounding.pieces(text), starts, _SIGN_PIECES))
    return grounding.passages(text)


def _without_signs(text: str, language: str | None) -> str:
    for start in reversed(_sign_starts(text, language)):
        text = f"{text[:start]} {_CLAUSE_END.split(text[start:], maxsplit=1)[1]}"
    return text


def _sign_starts(text: str, language: str | None) -> list[int]:
    return [start for start, tags in _cues(text, language).items() if "until" in tags]


@lru_cache(8)
def _cues(text: str, code: str | None) -> dict[int, Tags]:
    """What the word lists say of the phrase at each offset."""
    language = load(code)
    words, edges = language.tokens(text)
    ended = (*words, "")
    return {
        edges[2 * n]: cue[1] if (cue := language.cues.at(ended, n)) else language.inflected(word) or frozenset()
        for n, word in enumerate(words)
    }
