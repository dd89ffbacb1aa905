"""What the stages need of an engine, whether it tags or writes."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from typing import Any

from pipeline.engines.types import Backend


class Engine(ABC):
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.counts: Counter[str] = Counter()

    @abstractmethod
    async def answer_all(self, prompts: Sequence[Any]) -> list[Any]:
        """An answer for each prompt, in order."""

    def take_counts(self) -> Counter[str]:
        """What was counted since the last call."""
        counts, self.counts = self.counts, Counter()
        return counts
