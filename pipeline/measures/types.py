"""What the grammar hands to the rest of the product."""

from dataclasses import dataclass
from typing import Literal

ROLES = {
    "temperature": ("oven", "stovetop", "grill", "appliance", "liquid", "food", "ambient"),
    "duration": ("cook", "prep", "wait", "storage", "timing"),
}

Confidence = Literal["sure", "likely", "guess"]


@dataclass(frozen=True, slots=True)
class Measure:
    step: int
    char_start: int
    char_end: int
    text: str
    kind: str
    role: str
    level: str | None = None
    celsius_min: float | None = None
    celsius_max: float | None = None
    seconds_min: float | None = None
    seconds_max: float | None = None
    value_min: float | None = None
    value_max: float | None = None
    unit: str | None = None
    per: str | None = None
    flags: tuple[str, ...] = ()
    found_by: str = "rules"


@dataclass(frozen=True, slots=True)
class Proposal:
    """A span that the grammar can read, with the rules' verdict on it."""

    measure: Measure
    sentence: tuple[int, int]  # offsets in the step
    keep: bool  # False: the rules would strike it out, and a model may disagree
    confidence: Confidence  # in `keep` and the role together; a model is not asked about what is sure


@dataclass(frozen=True, slots=True)
class Stray:
    """A word that hints at a measure where the grammar found none. A model may quote one there."""

    step: int
    char_start: int
    char_end: int
    sentence: tuple[int, int]


@dataclass(frozen=True, slots=True)
class Selection:
    language: str | None  # the word list that fits the text; None for a language that has none
    proposals: tuple[Proposal, ...]  # in reading order, never overlapping
    strays: tuple[Stray, ...]
