"""The options of `train`. Plain Python, so that `--help` stays quick."""

from dataclasses import dataclass

from pipeline.settings import GENERAL_MODEL


@dataclass(frozen=True)
class Tuning:
    """How `train` tunes."""

    base: str = GENERAL_MODEL
    layers: int = 16
    rank: int = 16
    epochs: int = 3
    learning_rate: float = 3e-4
    batch: int = 16
    seed: int = 0
