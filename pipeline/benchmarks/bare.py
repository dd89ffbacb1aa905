"""An engine with no Ray around it: `python -m pipeline.benchmarks.bare RECIPES RESULT [SCRIPT_MODEL]`.

With a model's name it does what the script does. Without, it is fed our own prompts, made beforehand.
"""

import json
import sys
import time
from pathlib import Path

from pipeline import code_engine
from pipeline.runtime.resolve import make_task
from pipeline.runtime.runner import Runner
from pipeline.settings import Settings
from pipeline.sources.fetch import read_all
from pipeline.sources.listing import list_inputs


def main(source: str, result: str, script_model: str | None = None) -> None:
    records, texts = read_all(list_inputs([source]).sources.values()), []
    with Runner(code_engine.raw_settings(script_model, "vllm") if script_model else Settings(engine="vllm")) as runner:
        assert runner.engine
        task = make_task(runner.settings, runner.model)
        prompts = [] if script_model else [prompt for record in records for prompt in task.select(record)[1]]
        began = time.perf_counter()
        if script_model:
            texts = [entry["output"] for entry in code_engine.answer(runner, records)]
        else:
            runner.wait(runner.engine.answer_all(prompts))
        found = {"working": time.perf_counter() - began, "texts": texts, "engine": runner.engine.backend.description}
        Path(result).write_text(json.dumps(found | runner.engine.counts))


if __name__ == "__main__":
    main(*sys.argv[1:])
