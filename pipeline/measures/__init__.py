"""The value grammar and the role rules: plain Python, with one word list a language."""

from pipeline.measures.languages.wordlists import LANGUAGES, RULES_VERSION
from pipeline.measures.quotes import read_quote
from pipeline.measures.selection import select, sentence_starts
from pipeline.measures.types import ROLES, Confidence, Measure, Proposal, Selection, Stray

__all__ = [
    "LANGUAGES",
    "ROLES",
    "RULES_VERSION",
    "Confidence",
    "Measure",
    "Proposal",
    "Selection",
    "Stray",
    "read_quote",
    "select",
    "sentence_starts",
]
