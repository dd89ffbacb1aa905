"""The tasks as Python functions, in this process or on a Ray Dataset."""

import atexit
import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import pyarrow as pa

from pipeline.errors import UsageError
from pipeline.measures.kitchen.rescale import rescale_steps
from pipeline.measures.rows import from_row
from pipeline.measures.types import Measure, OvenStage
from pipeline.records import Record
from pipeline.runtime.runner import Runner
from pipeline.settings import Settings, split_keys
from pipeline.sources import records_from_value
from pipeline.tasks.filling.files import load_examples, load_schema, parse_json
from pipeline.tasks.filling.json_schema import schema_of

Keys = Iterable[str] | str | Mapping[str, Any] | type | os.PathLike[str]

_last: dict[tuple[object, ...], Runner] = {}
_in_use = threading.Lock()  # or one thread would close the engine that another is using


@dataclass(frozen=True)
class Recipe:
    """A row of OUT/recipes."""

    source_uri: str
    record: int | None
    id: str
    title: str | None
    language: str | None
    url: str | None
    steps: list[str]
    status: str
    error: str | None
    measures: list[Measure]
    oven_celsius: float | None
    cook_seconds_min: float | None
    cook_seconds_max: float | None
    prep_seconds_min: float | None
    prep_seconds_max: float | None
    wait_seconds_min: float | None
    wait_seconds_max: float | None
    fingerprint: str | None
    extractor: str
    oven_stages: list[OvenStage]
    elapsed_seconds_min: float | None
    elapsed_seconds_max: float | None
    overnight: bool | None
    declared_prep_seconds: float | None
    declared_cook_seconds: float | None
    declared_total_seconds: float | None
    kept: dict[str, str | None]
    run: str | None


@dataclass(frozen=True)
class Filled:
    """`spans` has the shape of `values`, with a char_start and char_end in place of each value from the text."""

    id: str
    status: str
    error: str | None
    values: dict[str, Any]
    spans: dict[str, Any]


@dataclass(frozen=True)
class Generated:
    id: str
    status: str
    error: str | None
    prompt: str | None
    text: str | None
    finish_reason: str | None
    prompt_cut: bool | None


def extract(recipes: Iterable[Any] | dict[str, Any] | str, **options: Any) -> list[Recipe]:
    """A row for each recipe, in order. A recipe is a dict in any shape that the batch job reads, or its method as text.

    `options` are the fields of Settings. `model` may also be a loaded transformers model, with `tokenizer`.
    """
    return [_recipe(row) for row in _run("extract", recipes, options).to_pylist()]


def fill(texts: Iterable[Any] | dict[str, Any] | str, keys: Keys, **options: Any) -> list[Filled]:
    """The values of `keys` for each text or record. `keys` may also be a JSON Schema, or a Pydantic model."""
    rows = _run("fill", texts, _with_keys(keys, options))
    return [Filled(**row) for row in rows.select([field.name for field in fields(Filled)]).to_pylist()]


def generate(prompts: Iterable[Any] | dict[str, Any] | str, **options: Any) -> list[Generated]:
    """A continuation of each prompt or, with `chat=True`, an answer."""
    rows = _run("generate", prompts, options)
    return [Generated(**row) for row in rows.select([field.name for field in fields(Generated)]).to_pylist()]


def rescale(recipe: Recipe, scale: str) -> list[str]:
    """The recipe's steps, with their temperatures in "celsius" or "fahrenheit"."""
    if scale not in ("celsius", "fahrenheit"):
        raise UsageError(f"The scale is celsius or fahrenheit, not {scale!r}.")
    return rescale_steps(recipe.steps, recipe.measures, scale)


def extract_dataset(dataset: Any, **options: Any) -> Any:
    """Adds the columns of OUT/recipes to a Ray Dataset with a recipe in each row, lazily."""
    return _on_dataset(dataset, _settings("extract", options))


def fill_dataset(dataset: Any, keys: Keys, **options: Any) -> Any:
    """Adds the columns of OUT/filled to a Ray Dataset with a text in each row, lazily."""
    return _on_dataset(dataset, _settings("fill", _with_keys(keys, options)))


def _on_dataset(dataset: Any, settings: Settings) -> Any:
    import numpy as np

    from pipeline.batch import flow, operators
    from pipeline.batch.parcels import Parcel, parcel_size
    from pipeline.cluster import connection
    from pipeline.cluster.pool import plan_pool
    from pipeline.runtime import stages
    from pipeline.runtime.resolve import find_model, make_task

    model = find_model(settings)
    task, nodes = make_task(settings, model), connection.survey(private=False)
    pool = plan_pool(settings.engine_options, settings.workers, nodes)
    size = parcel_size(task, pool)

    def to_parcels(block: pa.Table) -> Iterator[pa.Table]:
        for rows in block.to_batches(size):
            # A Dataset's rows have no position, so a row is known only by its own id.
            read = [(n, record) for n, row in enumerate(rows.to_pylist()) for record in _records(row, settings)]
            items = stages.identify(task, [replace(record, record=None) for _, record in read])
            yield operators.pack(Parcel(items, carried=rows.take(pa.array([n for n, _ in read], pa.int64()))))

    def to_rows(block: pa.Table) -> Iterator[pa.Table]:
        yield from (_beside(parcel.delivery.rows, parcel.carried) for parcel in operators.unpack(block))

    # Each block becomes a task of every stage, so large ones are cut, and small ones gathered.
    blocks = dataset.repartition(target_num_rows_per_block=size)
    parcels = blocks.map_batches(to_parcels, **flow.ARROW | {"batch_size": size})
    return flow.process(parcels, np.array([], "S32"), task, model, pool, nodes).map_batches(to_rows, **flow.ARROW)


def _beside(ours: pa.Table, theirs: pa.RecordBatch) -> pa.Table:
    """Our columns keep their names, so one of the dataset's that has such a name becomes input_NAME."""
    for field, column in zip(theirs.schema, theirs.columns, strict=True):
        name = field.name
        while name in ours.column_names or (name != field.name and name in theirs.column_names):
            name = f"input_{name}"
        ours = ours.append_column(field.with_name(name), column)
    return ours


def _with_keys(keys: Keys, options: dict[str, Any]) -> dict[str, Any]:
    examples = options.get("examples") or ()
    if isinstance(examples, str | os.PathLike):
        examples = load_examples(examples)
    options = options | {"examples": [examples] if isinstance(examples, dict) else list(examples)}
    if isinstance(keys, os.PathLike) or (isinstance(keys, str) and keys.endswith(".json") and "=" not in keys):
        return options | {"schema": load_schema(keys)}
    if isinstance(keys, str):
        is_json = keys.lstrip().startswith("{")
        return options | ({"schema": parse_json(keys, "The schema")} if is_json else {"keys": split_keys(keys)})
    if isinstance(keys, Mapping):
        return options | {"schema": dict(keys)}
    if isinstance(keys, type):
        return options | {"schema": schema_of(keys)}
    if not isinstance(keys, Iterable) or hasattr(keys, "model_fields_set"):
        raise UsageError(f"keys takes names, a JSON Schema, or a Pydantic model's class, not a {type(keys).__name__}.")
    return options | {"keys": list(keys)}


def _settings(task: str, options: dict[str, Any]) -> Settings:
    plain: dict[str, Any] = {"model": str(options["model"])} if options.get("model") else {}
    plain |= {"stop": [options["stop"]]} if isinstance(options.get("stop"), str) else {}
    return Settings.of(task=task, **options | plain)


def _recipe(row: dict[str, Any]) -> Recipe:
    nested: dict[str, Any] = {"measures": list(map(from_row, row["measures"])), "kept": dict(row["kept"])}
    nested["oven_stages"] = [OvenStage(**stage) for stage in row["oven_stages"]]
    return Recipe(**row | nested)


def _records(value: object, settings: Settings) -> list[Record]:
    return records_from_value(value, "memory:input", settings.read_options)


def _run(task: str, inputs: Iterable[Any] | dict[str, Any] | str, options: dict[str, Any]) -> pa.Table:
    loaded = None
    if "tokenizer" in options or hasattr(options.get("model"), "forward"):
        if "tokenizer" not in options or not hasattr(options.get("model"), "forward"):
            raise TypeError("A loaded model and its tokenizer go together: pass both model= and tokenizer=.")
        loaded = options.pop("model"), options.pop("tokenizer")
    settings = _settings(task, options)
    if hasattr(inputs, "columns"):  # a data frame or an Arrow table, which would iterate over its columns
        inputs = pa.table(inputs).to_pylist()
    records = _records(inputs if isinstance(inputs, str | dict) else list(inputs), settings)
    field = settings.steps_field
    if field and any(field in r.lacks for r in records) and all(field in r.lacks or r.error for r in records):
        raise UsageError(f"No record has a field {field!r}; check steps_field.")
    if loaded or settings.engine == "rules":
        with Runner(settings, loaded) as runner:
            return runner.run(records)
    # The last engine stays loaded, so that a loop or a notebook pays for its start once.
    key = (task == "extract", settings.model, settings.engine_options)
    with _in_use:
        if key not in _last:
            _release()
            _last[key] = Runner(settings)
        return _last[key].run(records, settings)


@atexit.register
def _release() -> None:
    while _last:
        _last.popitem()[1].close()
