"""The value grammar and the role rules: plain Python, with one word list a language."""

from pipeline.measures.languages.wordlists import LANGUAGES
from pipeline.measures.marked import read_quote
from pipeline.measures.mentions import nights, oven_changes
from pipeline.measures.selection import select, sentence_starts
from pipeline.measures.types import ROLES, Confidence, Measure, Proposal, Selection, Stray
from pipeline.measures.version import rules_version

__all__ = [
    "LANGUAGES",
    "ROLES",
    "RULES_VERSION",
    "Confidence",
    "Measure",
    "Proposal",
    "Selection",
    "Stray",
    "nights",
    "oven_changes",
    "read_quote",
    "select",
    "sentence_starts",
]

RULES_VERSION: str


def __getattr__(name: str) -> str:
    """The version reads every word list, so it waits until it is asked for."""
    if name == "RULES_VERSION":
        return rules_version()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
