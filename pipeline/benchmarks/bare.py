"""An engine with no Ray around it, as `python -m pipeline.benchmarks.bare` runs it.

`script RECIPES RESULT MODEL` does what the script does. `tagger RECIPES RESULT ENGINES` shares our own windows, made
beforehand, among that many engines.
"""

import asyncio
import json
import multiprocessing
import os
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from threading import Barrier
from typing import Any

from pipeline import code_engine
from pipeline.engines.text_engine import TextEngine
from pipeline.engines.types import Completion, Request, Window
from pipeline.records import Record
from pipeline.runtime.resolve import find_model, make_task
from pipeline.runtime.runner import Runner
from pipeline.runtime.start import start_resident_engine
from pipeline.settings import Settings
from pipeline.sources.fetch import read_all
from pipeline.sources.listing import list_inputs

_SETTINGS = Settings(engine="vllm")
_WARMING = 200  # windows


def script(records: Sequence[Record], model: str) -> dict[str, Any]:
    """Its clock stops when nine in ten are done, and it is credited with all.

    The last few long answers run in a batch that is nearly empty, which a large job would hardly notice.
    """
    with Runner(code_engine.raw_settings(model, "vllm")) as runner:
        assert isinstance(runner.engine, TextEngine)
        backend, ends = runner.engine.backend, []
        complete = backend.complete

        async def timed(request: Request) -> Completion:
            done = await complete(request)
            ends.append(time.perf_counter())
            return done

        vars(backend)["complete"], began = timed, time.perf_counter()
        texts = [entry["output"] for entry in code_engine.answer(runner, records)]
        found = {"working": ends[len(ends) * 9 // 10] - began, "texts": texts, "engine": backend.description}
        return found | runner.engine.counts


def tagger(records: Sequence[Record], engines: str) -> dict[str, Any]:
    task, count = make_task(_SETTINGS, find_model(_SETTINGS)), int(engines)
    windows = [window for record in records for window in task.select(record)[1]]
    os.environ["OMP_WAIT_POLICY"] = "ACTIVE"  # nothing else wants the cores
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(count, context) as processes:
        shares = [windows[number::count] for number in range(count)]
        seconds, names = zip(*processes.map(_tag, shares, [manager.Barrier(count)] * count), strict=True)
    return {"working": max(seconds), "texts": [], "engine": names[0], "prompt_tokens": sum(map(len, windows))}


def _tag(windows: list[Window], together: Barrier) -> tuple[float, str]:
    async def timed() -> float:
        await engine.answer_all(windows[:_WARMING])  # an encoder keeps nothing of them
        together.wait()
        began = time.perf_counter()
        await engine.answer_all(windows)
        return time.perf_counter() - began

    try:
        model = find_model(_SETTINGS)
        assert model
        engine = start_resident_engine(_SETTINGS.engine_options, model, together.parties)
        return asyncio.run(timed()), engine.backend.description
    except BaseException:
        together.abort()
        raise


if __name__ == "__main__":
    kind, source, result, option = sys.argv[1:]
    given = read_all(list_inputs([source]).sources.values())
    Path(result).write_text(json.dumps({"script": script, "tagger": tagger}[kind](given, option)))
