"""Rows as the routes give them, and the types that describe them in OpenAPI."""

from dataclasses import dataclass

import pyarrow as pa
from pydantic_core import to_json
from starlette.responses import Response

from pipeline.api import Filled, Generated, Recipe
from pipeline.web.cooking_plan import Plan
from pipeline.web.messages import Row


@dataclass(frozen=True)
class _Provenance:
    source_uri: str
    record: int | None
    fingerprint: str | None
    extractor: str
    kept: dict[str, str | None]
    run: str | None


@dataclass(frozen=True)
class FilledRow(_Provenance, Filled):
    """A row of OUT/filled."""


@dataclass(frozen=True)
class GeneratedRow(_Provenance, Generated):
    """A row of OUT/generated."""


@dataclass(frozen=True)
class PlannedRecipe(Recipe):
    """A row of OUT/recipes, as it is given with the header `Prefer: plan`."""

    plan: Plan


def rows_of(table: pa.Table) -> list[Row]:
    # Arrow gives a map as pairs. Its own option for dicts makes the whole conversion five times slower.
    return [row | {"kept": dict(row["kept"])} for row in table.to_pylist()]


def as_json(value: Row | list[Row]) -> Response:
    return Response(to_json(value, inf_nan_mode="null"), media_type="application/json")
