"""The options of `train`. Plain Python, so that `--help` stays quick."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    base: str = "ibm-granite/granite-embedding-107m-multilingual"
    layers: int = 6
    epochs: int = 6
    learning_rate: float = 5e-4
    seed: int = 0


PUPIL_LAYERS, DISTILLING_RATE = 4, 8e-4  # the defaults with --teacher
GOING_ON_RATE = 5e-5  # the default with --from: faster, and a few new labels would wipe out what the tagger knows
CORRECTING_RATE = 2e-4  # corrections go against what it knows, and the rest of their output holds it in place
