"""Runs a task in this process, with no Ray."""

import asyncio
import threading
from collections import Counter
from collections.abc import Coroutine, Iterable
from typing import Any, TypeVar

import pyarrow as pa

from pipeline.engines.engine import Engine
from pipeline.engines.text_engine import TextEngine
from pipeline.engines.types import Answer, Listener
from pipeline.errors import UsageError
from pipeline.model.locate import Model
from pipeline.records import Record
from pipeline.runtime import stages, start
from pipeline.runtime.resolve import find_model, make_task
from pipeline.settings import Settings

T = TypeVar("T")


class Runner:
    """Holds one engine. Its event loop has its own thread, since a notebook's thread runs one already."""

    def __init__(self, settings: Settings, loaded: tuple[Any, Any] | None = None) -> None:
        """`loaded` is a transformers model and its tokenizer, used in place of `settings.model`."""
        self.settings = settings
        self.counts: Counter[str] = Counter()
        self.model = Model(loaded[0].name_or_path or "a loaded model") if loaded else find_model(settings)
        make_task(settings, self.model)  # wrong options fail before a model is loaded
        self.engine: Engine | None = None
        if loaded:
            from pipeline.engines.torch_backend import TorchBackend

            self.engine = TextEngine(TorchBackend(*loaded, settings.engine_options))
        elif self.model:
            if settings.device == "gpu" and not start.has_accelerator():
                raise UsageError("This machine has no GPU that torch can use; drop --device gpu.")
            self.engine = start.start_engine(settings.engine_options, self.model)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def run(self, records: Iterable[Record], settings: Settings | None = None) -> pa.Table:
        """`settings` may differ from the runner's own in the task and its options."""
        task = make_task(settings or self.settings, self.model)
        return self.wait(stages.run(task, self.engine, records, self.counts))

    def stream(self, text: str, listener: Listener) -> Answer:
        assert isinstance(self.engine, TextEngine)
        _, (prompt,) = make_task(self.settings, self.model).select(Record("-", 0, "-", text=text))
        return self.wait(self.engine.answer(prompt, listener))

    def wait(self, work: Coroutine[Any, Any, T]) -> T:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # after Ctrl-C

    def close(self) -> None:
        if self.engine:
            self.wait(self._close(self.engine))
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _close(self, engine: Engine) -> None:
        engine.backend.close()

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
