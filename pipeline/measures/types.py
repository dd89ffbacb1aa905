"""What the grammar hands to the rest of the product.

Those that pass between processes have no slots, since a frozen class with slots is pickled field by field in Python.
"""

from dataclasses import dataclass
from typing import Any, Literal

ROLES = {
    "temperature": ("oven", "stovetop", "grill", "appliance", "liquid", "food", "ambient"),
    "duration": ("cook", "prep", "wait", "storage", "timing"),
}
TIMER_ROLES = ("cook", "prep", "wait")
QUOTES = ("action", "food", "until")

Confidence = Literal["sure", "likely", "guess"]


@dataclass(frozen=True)
class Quote:
    """Words of a measure's own step."""

    char_start: int
    char_end: int
    text: str


@dataclass(frozen=True)
class Written:
    """One figure or range of a temperature: `200C/180C fan/gas 6` has three."""

    value_min: float | None
    value_max: float | None
    unit: str
    mode: str | None = None  # "fan" or "conventional", where the text says so


@dataclass(frozen=True)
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
    action: Quote | None = None
    food: Quote | None = None
    until: Quote | None = None
    heat: int | None = None  # the index of the temperature that holds during this time
    written: tuple[Written, ...] = ()

    def but(self, **changes: Any) -> "Measure":
        """Many times faster than `dataclasses.replace`."""
        changed = object.__new__(Measure)
        vars(changed).update(vars(self), **changes)
        return changed


@dataclass(frozen=True, slots=True)
class OvenStage:
    """What to set an oven to, and for how long."""

    step: int
    celsius: float | None
    fan_celsius: float | None
    seconds_min: float | None
    seconds_max: float | None
    until: str | None


@dataclass(frozen=True)
class Proposal:
    """A span that the grammar can read, with the rules' verdict on it."""

    measure: Measure
    sentence: tuple[int, int]  # offsets in the step
    keep: bool  # False: the rules would strike it out, and a model may disagree
    confidence: Confidence  # in `keep` and the role together; a model is not asked about what is sure

    @property
    def is_explicit(self) -> bool:
        """A figure with its unit. Whether that is a measure is for the grammar alone to say."""
        has_figure = self.measure.value_min is not None or self.measure.value_max is not None
        return has_figure and any(sign.isalpha() or sign in "°º℃℉" for sign in self.measure.text)


@dataclass(frozen=True)
class Stray:
    """A word that hints at a measure where the grammar found none. A model may quote one there."""

    step: int
    char_start: int
    char_end: int
    sentence: tuple[int, int]


@dataclass(frozen=True)
class Unread:
    """A time or a heat whose figure cannot be read whole. It gets no value, and its row is `partial`."""

    step: int
    char_start: int
    char_end: int


@dataclass(frozen=True, slots=True)
class Place:
    step: int
    char_start: int
    char_end: int


@dataclass(frozen=True, slots=True)
class Change:
    """An amount by which the oven is turned up or down."""

    step: int
    char_start: int
    char_end: int
    celsius: float  # negative for down
    amount: float  # as it is written, with the same sign
    unit: str | None  # None where no scale is written
    conditional: bool  # advice for another oven or dish: "if it is of glass"


@dataclass(frozen=True)
class Selection:
    language: str | None  # the word list that fits the text; None for a language that has none
    proposals: tuple[Proposal, ...]  # in reading order, never overlapping
    strays: tuple[Stray, ...]
    unread: tuple[Unread, ...] = ()
