"""Which words of a step an instruction-tuned model may give as a time's action, food or sign."""

import re

from pipeline.measures.languages.wordlists import load
from pipeline.tasks import grounding
from pipeline.tasks.keys import literal

_SIGN_PIECES = 24
_CLAUSE_END = re.compile(r"[,;.]|$")


def quotable(field: str, text: str, language: str | None) -> str:
    """A pattern, which is empty where the text has nothing that could be that field."""
    signs = _sign_starts(text, language)
    if field == "action":
        for start in reversed(signs):  # "until browned" says how it ends, and not what is done
            text = text[:start] + " " + _CLAUSE_END.split(text[start:], maxsplit=1)[1]
        return _words(text)
    # Left free, a small model fills a sign with any word. Other languages than English often have one with no "until".
    if field == "until" and (signs or language == "en"):
        return grounding.pattern_of(text, grounding.runs(grounding.pieces(text), signs, _SIGN_PIECES))
    return grounding.passages(text)


def _sign_starts(text: str, code: str | None) -> list[int]:
    """Where "until" stands."""
    language = load(code)
    words, edges = language.tokens(text)
    cues = (language.cues.at((*words, ""), n) for n in range(len(words)))
    return [edges[2 * n] for n, cue in enumerate(cues) if cue and "until" in cue[1]]


def _words(text: str) -> str:
    """Any one word, as written or in lower case. With no spaces, any passage may be one."""
    words = [word for word in re.findall(r"[^\s\d.,;:!?()\"]+", text) if any(map(str.isalpha, word))]
    if any(word >= "\u2e80" for word in words):
        return grounding.passages(text)
    return "|".join(dict.fromkeys(literal(form) for word in words for form in (word, word.lower())))
