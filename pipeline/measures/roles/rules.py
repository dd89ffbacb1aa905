"""A table of named rules. They are tried from the top, and the first that applies decides.

A rule's example is its test: the rule must decide the span in brackets, and without the rule that span must get
another role or another doubt. An example is in English unless it opens with a code ("de: "), and ¶ parts its steps.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")  # what the table's rules may look at


@dataclass(frozen=True, slots=True)
class Rule(Generic[T]):
    name: str
    role: str | Callable[[T], str]
    doubt: int
    example: str
    applies: Callable[[T], object]


@dataclass(frozen=True, slots=True)
class Where(Generic[T]):
    """Rules with a condition in common. If none of them applies, the table goes on below."""

    applies: Callable[[T], object]
    rules: "Table[T]"


Table = tuple[Rule[T] | Where[T], ...]
Verdict = tuple[str, int]  # a role, and the doubt in it


def decide(table: Table[T], context: T) -> Verdict | None:
    for entry in table:
        if entry.applies(context):
            if isinstance(entry, Rule):
                return entry.role if isinstance(entry.role, str) else entry.role(context), entry.doubt
            if verdict := decide(entry.rules, context):
                return verdict
    return None


def otherwise(_: object) -> bool:
    return True
