"""The Ray Data flow: read, select, infer, parse."""

import logging
import math
import os
from collections.abc import Callable, Collection, Iterator
from typing import Any

import numpy as np
import ray
from ray.data import ActorPoolStrategy, DataContext, Dataset, TaskPoolStrategy

from pipeline import filesystem
from pipeline.batch import operators, stopping
from pipeline.batch.parcels import Parcel, parcel_size, parcels_at_once
from pipeline.cluster.connection import Cluster
from pipeline.cluster.pool import Pool, cpu_share
from pipeline.errors import EngineError, JobError, UsageError
from pipeline.model.locate import Model
from pipeline.records import ReadOptions
from pipeline.sources.fetch import make_groups
from pipeline.sources.listing import Source
from pipeline.tasks.task import Task

# Of a CPU stage, whose worker can be lost with a spot node. Calls to actors are retried without limit, since Ray uses
# up any number of retries while a dead node is not yet known to be dead. Their deaths are capped in place of that.
RESTARTS = 20
FAILED_NODES = 3
ARROW: dict[str, Any] = {"batch_size": None, "batch_format": "pyarrow"}


def run_flow(
    sources: Collection[Source],
    options: ReadOptions,
    known: np.ndarray,
    task: Task,
    model: Model | None,
    pool: Pool,
    cluster: Cluster,
    say: Callable[[str], None],
) -> Iterator[Parcel]:
    """Ray cannot hand one actor's work to another. So after a node whose engine does not start, the flow begins again
    without that node, and without the parcels that are done."""
    _configure(DataContext.get_current())
    done: set[str] = set()
    worked: set[str] = set()  # nodes
    while True:
        parcels = _read(sources, options, task, pool, cluster, frozenset(done))
        try:
            for parcel in _results(process(parcels, known, task, model, pool, cluster)):
                done.add(parcel.name)
                worked.update([parcel.worker.node] if parcel.worker else [])
                yield parcel
            return
        except operators.NodeError as error:
            nodes = {node["NodeID"]: node for node in ray.nodes() if node["Alive"]}
            smaller = pool.without(error.node, {name: node["Resources"] for name, node in nodes.items()})
            # What fails on several nodes and has worked on none is a fault of the model or the options.
            if smaller is None or (len(smaller.avoided) >= FAILED_NODES and not worked - {*smaller.avoided}):
                raise (UsageError if error.exit_status == UsageError.exit_status else EngineError)(str(error)) from None
            pool, address = smaller, nodes.get(error.node, {}).get("NodeManagerAddress", "gone")
            say(f"Going on without node {error.node[:12]} ({address}): {error}")


def _read(
    sources: Collection[Source], options: ReadOptions, task: Task, pool: Pool, cluster: Cluster, done: frozenset[str]
) -> Dataset:
    # Files on the driver's disk are read there; no other node need have them.
    here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
    on_disk = any(filesystem.is_local(source.uri) for source in sources)
    # from_arrow would run a task for each group, only to measure it.
    return ray.data.from_blocks([operators.pack(group) for group in make_groups(sources)]).map_batches(
        operators.read,
        fn_args=(task, options, parcel_size(task, pool), done),
        compute=TaskPoolStrategy(size=max(int(cluster.cpus) // 2, 1) if cluster.private or on_disk else None),
        num_cpus=0 if on_disk else cpu_share(cluster.cpus) / 2,
        max_retries=RESTARTS,
        label_selector=here if on_disk else None,
        **ARROW,
    )


def _results(flow: Dataset) -> Iterator[Parcel]:
    try:
        for block in flow.iter_batches(prefetch_batches=0, **ARROW):
            yield from operators.unpack(block)
    except ray.exceptions.RayTaskError as error:
        raise (error.cause if isinstance(error.cause, JobError | OSError) else error) from None
    except (ray.exceptions.RayActorError, ray.exceptions.WorkerCrashedError, ray.exceptions.OutOfMemoryError) as error:
        raise EngineError("A worker kept dying; finished work is kept. Its log is with Ray's.") from error


def process(flow: Dataset, known: np.ndarray, task: Task, model: Model | None, pool: Pool, cluster: Cluster) -> Dataset:
    """From parcels of records to parcels of rows."""
    share = cpu_share(cluster.cpus)
    selecting = TaskPoolStrategy(size=max(int(cluster.cpus), 1) if cluster.private else None)
    flow = flow.map_batches(
        operators.select, fn_args=(task, known), compute=selecting, num_cpus=share, max_retries=RESTARTS, **ARROW
    )
    if model:
        flow = flow.map_batches(
            operators.Infer,
            fn_constructor_args=(pool, model),
            compute=_actors(flow, pool.low, pool.high, parcels_at_once(task)),
            # However many are asked for, they leave half of the CPUs to the tasks that feed them.
            num_cpus=share / 2 if pool.gpus >= 1 else min(share / 2, max(cluster.cpus, 1) / 2 / pool.high),
            num_gpus=pool.gpus,
            label_selector={"ray.io/node-id": f"!in({','.join(pool.avoided)})"} if pool.avoided else None,
            **ARROW | {"batch_size": 1},  # Ray wants a size wherever it gives out GPUs
        )
    # To parse a tagger's answers costs about as much as to select, and a GPU that has yet to come brings its own CPUs.
    coming = pool.high * (4 if task.quick else 1) if pool.gpus and not cluster.private else 1
    parsers = max(int(cluster.cpus) // (2 if model and task.quick else 3), coming)
    return flow.map_batches(
        operators.Parse,
        fn_constructor_args=(task,),
        compute=_actors(flow, 1, parsers, 2),
        num_cpus=share / 4,
        max_restarts=RESTARTS,
        **ARROW,
    )


def _actors(flow: Dataset, low: int, high: int, calls: int) -> ActorPoolStrategy:
    """An actor holds the fewest parcels at which Ray takes it to be full, and adds another."""
    held = math.ceil(calls * flow.context.autoscaling_config.actor_pool_util_upscaling_threshold)
    return ActorPoolStrategy(
        min_size=low, max_size=high, max_concurrent_calls_per_actor=calls, max_tasks_in_flight_per_actor=held
    )


def _configure(context: DataContext) -> None:
    stopping.allow(context)
    context.target_max_block_size = 1  # each parcel moves on as soon as it is made
    # By default a pool grows only once parcels queue inside its actors, where no new actor can have them.
    context.autoscaling_config.actor_pool_util_upscaling_threshold = 1.0
    context.autoscaling_config.actor_pool_util_downscaling_threshold = 0.25
    context.enable_progress_bars = context.print_on_execution_start = False
    context.raise_original_map_exception = True
    context.max_consecutive_actor_init_deaths = RESTARTS
    context.execution_no_progress_timeout_s = -1  # GPUs may take long to come, and the job says that it waits
    if not os.environ.get("RECIPE_MEASURES_DEBUG"):
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
