"""The Ray Serve application: the batch job's stages behind HTTP."""

import asyncio
import contextvars
import os
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pyarrow as pa
import ray
from ray import serve
from ray.serve.config import BackpressureConfig
from ray.serve.exceptions import BackPressureError, DeploymentUnavailableError

from pipeline.cluster import connection
from pipeline.cluster.connection import Cluster
from pipeline.cluster.pool import Pool, plan_pool
from pipeline.errors import EngineError, JobError
from pipeline.model.locate import Model
from pipeline.records import Record
from pipeline.runtime import stages, start
from pipeline.runtime.resolve import find_model, make_task
from pipeline.settings import GENERAL_MODEL, Settings
from pipeline.tasks.task import Task
from pipeline.web.guard import TOKEN_VARIABLE, Access
from pipeline.web.intake import AT_ONCE
from pipeline.web.messages import Row
from pipeline.web.meter import Meter, Observation
from pipeline.web.replies import rows_of
from pipeline.web.routes import build_api

# Serve counts a connection from its first byte, so under a limit of Serve's, stalled ones would take every place and
# the health check would queue. It passes everything on, and Intake keeps the queues.
CONNECTIONS = 100_000
WITHOUT_A_REPLICA = 64  # requests that wait in Ray's proxy while a replica is being replaced
TEXTS_AT_ONCE = 16
SWITCH_SECONDS = 0.0005  # a small request waits this long for a large one's thread, at each of its many system calls


class _Replica:
    """Holds one engine, which batches the prompts of all callers."""

    def __init__(self, pool: Pool, model: Model | None) -> None:
        self.model = model
        self.engine = start.start_resident_engine(pool.options, model, pool.sharing) if model else None

    def is_ready(self) -> bool:
        return not (self.engine and self.engine.backend.dead)

    def check_health(self) -> None:
        if not self.is_ready():
            raise EngineError("The engine died.")  # Serve then replaces the replica

    def __del__(self) -> None:
        if engine := getattr(self, "engine", None):
            engine.backend.close()


class Texts(_Replica):
    """fill and generate, on a general model."""

    def __init__(self, pool: Pool, name: str | None) -> None:
        super().__init__(pool, find_model(Settings("generate", model=name)))

    async def answer(self, task: str, options: dict[str, Any], record: Record) -> tuple[Row, Counter[str]]:
        assert self.engine
        settings = Settings.of(task=task, **options)
        rows = await stages.run(make_task(settings, self.model), self.engine, [record], Counter())
        return rows_of(rows)[0], self.engine.take_counts()


class Endpoint(_Replica):
    """Answers HTTP, and runs extract itself, since a hop to another deployment costs about as much as a recipe."""

    def __init__(self, pool: Pool, model: Model | None, task: Task, access: Access, texts: Any, meter: Any) -> None:
        super().__init__(pool, model)
        sys.setswitchinterval(SWITCH_SECONDS)
        self._task = task
        self._access, self._texts, self._meter = access, texts, meter
        self._counts: Counter[str] = Counter()
        self._observations: list[Observation] = []
        self._reporter: asyncio.Future[None] | None = None

    def __serve_build_asgi_app__(self) -> Any:
        return build_api(self, self._access)

    async def extract(self, records: list[Record]) -> pa.Table:
        return await stages.run(self._task, self.engine, records, self._counts)

    async def answer(self, task: str, options: dict[str, Any], record: Record) -> Row:
        # A wrong call should not start a model. On a thread, since a schema may be large.
        await asyncio.to_thread(make_task, Settings.of(task=task, **options), Model(GENERAL_MODEL))
        try:
            row, counts = await self._texts.answer.remote(task, options, record)
        except BackPressureError:
            raise EngineError("Too many texts are waiting; try again.") from None
        except (DeploymentUnavailableError, ray.exceptions.RayActorError):
            raise EngineError("The model for fill and generate is not running; see the Serve logs.") from None
        except ray.exceptions.RayTaskError as error:
            raise (error.cause if isinstance(error.cause, JobError) else error) from None
        self._counts.update(counts)
        return row

    def observe(self, route: str, status: int, seconds: float) -> None:
        self._observations.append((route, status, seconds))
        if self._reporter is None or self._reporter.done():
            # A context of its own, or Serve would cancel the report along with the request that began it.
            self._reporter = asyncio.get_running_loop().create_task(self._report_soon(), context=contextvars.Context())

    async def metrics(self) -> str:
        await self._report()
        return await self._meter.render.remote()

    async def _report_soon(self) -> None:
        while self._observations:
            await asyncio.sleep(1)
            with suppress(ray.exceptions.RayError):
                await self._report()

    async def _report(self) -> None:
        counts = self._counts + (self.engine.take_counts() if self.engine else Counter())
        observations, self._observations = self._observations, []
        self._counts.clear()
        await self._meter.add.remote(observations, counts)


def build(arguments: dict[str, Any]) -> Any:
    """For `serve deploy`. The arguments are fields of Settings, `text_model` and `no_auth`."""
    options = dict(arguments)
    text_model, no_auth = options.pop("text_model", None), options.pop("no_auth", False) is True
    access = Access.of(os.environ.get(TOKEN_VARIABLE), no_auth)
    return application(Settings.of(**options), text_model, access, connection.survey(private=False))


def application(settings: Settings, text_model: str | None, access: Access, nodes: Cluster) -> Any:
    model, pool = find_model(settings), plan_pool(settings.engine_options, settings.workers, nodes)
    general = text_model or (settings.model if model and not model.tuned else None)
    engine = "auto" if settings.engine == "rules" else settings.engine
    text_options = replace(settings.engine_options, engine=engine)
    text_pool = plan_pool(text_options, settings.workers, nodes)
    if pool.gpus and (nodes.private or settings.device != "gpu"):  # no more GPUs will come, so the two must share
        engines = sum(pool.fit(gpus) for _, gpus in nodes.nodes)
        if engines > pool.low:
            pool, text_pool = replace(pool, high=min(pool.high, engines - 1)), replace(text_pool, high=1)
        else:
            on_cpu = replace(text_options, engine="auto", device="cpu", quantization="auto", tensor_parallel=1)
            text_pool = plan_pool(replace(on_cpu, spread_over=None), settings.workers, nodes)
    # No replica until the first call: most users of extract never need the second model.
    texts = _deployment(Texts, replace(text_pool, low=0), TEXTS_AT_ONCE, TEXTS_AT_ONCE, TEXTS_AT_ONCE // 2)
    meter = serve.deployment(Meter, ray_actor_options={"num_cpus": 0}, logging_config={"enable_access_log": False})
    endpoint = _deployment(serve.ingress()(Endpoint), pool, CONNECTIONS, WITHOUT_A_REPLICA, AT_ONCE // 2)
    return endpoint.bind(pool, model, make_task(settings, model), access, texts.bind(text_pool, general), meter.bind())


def _deployment(replica: type, pool: Pool, at_once: int, queued: int, busy: int) -> Any:
    """Replicas are added while they average more than `busy` requests."""
    return serve.deployment(
        replica,
        max_ongoing_requests=at_once,
        max_queued_requests=queued,
        backpressure_config=BackpressureConfig(retry_after_s=1),
        autoscaling_config={
            "min_replicas": pool.low,
            "max_replicas": pool.high,
            "target_ongoing_requests": busy,
            "upscale_delay_s": 5,
            "look_back_period_s": 15,
        },
        health_check_period_s=2,
        ray_actor_options={"num_cpus": 0.25, "num_gpus": pool.gpus},
        logging_config={"enable_access_log": False},
    )
