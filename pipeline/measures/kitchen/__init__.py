"""What follows from a recipe's measures."""

from collections.abc import Sequence, Set
from typing import Any

from pipeline.measures.kitchen.totals import totals
from pipeline.measures.types import Measure


def work_out(
    steps: Sequence[str], language: str | None, measures: Sequence[Measure], in_oven: Set[int], complete: bool
) -> dict[str, Any]:
    """A row's columns. `in_oven` are the indexes of the times that run there, with or without a known heat."""
    return totals(measures)
