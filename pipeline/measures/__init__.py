"""The value grammar and the role rules: plain Python, with one word list a language."""

from pipeline.measures.quotes import read_quote
from pipeline.measures.selection import select, sentence_starts
from pipeline.measures.totals import totals
from pipeline.measures.types import ROLES, Confidence, Cue, Measure, Proposal, Selection
from pipeline.measures.wordlists import LANGUAGES, RULES_VERSION

__all__ = [
    "LANGUAGES",
    "ROLES",
    "RULES_VERSION",
    "Confidence",
    "Cue",
    "Measure",
    "Proposal",
    "Selection",
    "read_quote",
    "select",
    "sentence_starts",
    "totals",
]
