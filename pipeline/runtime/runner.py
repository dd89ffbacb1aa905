"""Runs a task in this process, with no Ray."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from pipeline.engines.engine import Engine
from pipeline.engines.text_engine import TextEngine
from pipeline.engines.types import Answer, Listener
from pipeline.errors import UsageError
from pipeline.model.locate import Model
from pipeline.records import Record
from pipeline.runtime import stages, start
from pipeline.runtime.engine_thread import EngineThread
from pipeline.runtime.resolve import find_model, make_task
from pipeline.settings import Settings


class Runner(EngineThread):
    """Holds one engine."""

    def __init__(self, settings: Settings, loaded: tuple[Any, Any] | None = None) -> None:
        """`loaded` is a transformers model and its tokenizer, used in place of `settings.model`."""
        self.settings = settings
        self.counts: Counter[str] = Counter()
        self.model = Model(loaded[0].name_or_path or "a loaded model") if loaded else find_model(settings)
        make_task(settings, self.model)  # wrong options fail before a model is loaded
        engine: Engine | None = None
        if loaded:
            from pipeline.engines.torch_backend import TorchBackend

            engine = TextEngine(TorchBackend(*loaded, settings.engine_options))
        elif self.model:
            if settings.device == "gpu" and not start.has_accelerator():
                raise UsageError("This machine has no GPU that torch can use; drop --device gpu.")
            engine = start.start_engine(settings.engine_options, self.model)
        super().__init__(engine)

    def run(self, records: Iterable[Record], settings: Settings | None = None) -> pa.Table:
        """`settings` may differ from the runner's own in the task and its options."""
        task = make_task(settings or self.settings, self.model)
        return self.wait(stages.run(task, self.engine, records, self.counts))

    def stream(self, text: str, listener: Listener) -> Answer:
        assert isinstance(self.engine, TextEngine)
        _, (prompt,) = make_task(self.settings, self.model).select(Record("-", 0, "-", text=text))
        return self.wait(self.engine.answer(prompt, listener))
