"""Every temperature and duration in a collection of recipes, as data."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pipeline.api import (
        Filled,
        Generated,
        Measure,
        Recipe,
        extract,
        extract_dataset,
        fill,
        fill_dataset,
        generate,
        rescale,
    )

__all__ = [
    "Filled",
    "Generated",
    "Measure",
    "Recipe",
    "extract",
    "extract_dataset",
    "fill",
    "fill_dataset",
    "generate",
    "rescale",
]


def __getattr__(name: str) -> object:
    """The API is imported on first use, so that `--help` stays quick."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from pipeline import api

    return getattr(api, name)
