"""The shipped tagger on both real engines, which must give the same answers."""

import asyncio
import multiprocessing
import os
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from unittest.mock import patch

import numpy as np
import psutil
import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModelForTokenClassification

from pipeline.engines.hardware import cpu_has_bf16
from pipeline.engines.options import EngineOptions
from pipeline.engines.plain_encoder import PlainEncoder
from pipeline.engines.tag_engine import TagEngine
from pipeline.engines.tag_thread import ThreadedTagger
from pipeline.engines.types import Rejected
from pipeline.errors import EngineError
from pipeline.runtime.resolve import find_model, make_task
from pipeline.runtime.runner import Runner
from pipeline.runtime.start import cores, start_resident_engine
from pipeline.settings import Settings
from pipeline.sources.fetch import read_all
from pipeline.sources.listing import list_inputs
from tests.support.processes import engine_core
from tests.support.samples import EXAMPLES


@pytest.fixture(scope="module")
def records():
    return read_all(list_inputs([str(EXAMPLES)]).sources.values())


@pytest.fixture(scope="module")
def on_transformers():
    with Runner(Settings(engine="transformers")) as runner:
        yield runner


def logits(runner, records):
    windows = [window for record in records for window in make_task(runner.settings, runner.model).select(record)[1]]
    return windows, runner.wait(runner.engine.answer_all(windows))


def test_a_window_gives_the_same_logits_in_any_company(on_transformers, records):
    windows, together = logits(on_transformers, records)
    assert len(windows) == len(records)
    for window, rows in zip(windows, together, strict=True):
        assert np.allclose(rows, on_transformers.wait(on_transformers.engine.answer_all([window]))[0], atol=0.02)


def test_a_small_pass_has_one_thread_and_a_large_one_has_all(on_transformers):
    backend, used = on_transformers.engine.backend, []
    with backend.model.register_forward_pre_hook(lambda *_: used.append(torch.get_num_threads())):
        for windows in ([[5] * 90], [[5] * 256] * 8, [[5] * 90]):
            on_transformers.wait(backend.tag(windows))
    assert used == [1, min(cores(), 8), 1]


@pytest.mark.parametrize(("kind", "activation"), [("xlm-roberta", "gelu"), ("roberta", "gelu_new"), ("bert", "relu")])
def test_the_plain_encoder_gives_what_transformers_gives(tmp_path, kind, activation):
    shape = {"vocab_size": 64, "hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2}
    config = AutoConfig.for_model(kind, **shape, num_attention_heads=2, hidden_act=activation, initializer_range=0.3)
    model, windows = AutoModelForTokenClassification.from_config(config).eval(), [[0, 5, 6, 7, 2], [0, 9, 2]]
    with torch.no_grad():
        for weight in model.parameters():
            weight += torch.randn_like(weight) / 10
        expected = torch.cat([model(torch.tensor([window])).logits[0] for window in windows])
    model.save_pretrained(tmp_path)
    if kind == "bert":  # as the first BERTs name their weights
        stored = tmp_path / "model.safetensors"
        weights = {name: weight.clone() for name, weight in load_file(stored).items()}
        old = [name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta") for name in weights]
        save_file(dict(zip(old, weights.values(), strict=True)), stored)
    assert torch.allclose(PlainEncoder(tmp_path, "cpu", torch.float32)(windows), expected, atol=1e-4)


def test_the_default_engine_starts_without_transformers(on_transformers):
    code = "import sys, pipeline; pipeline.extract('Bake 5 minutes.'); assert 'transformers' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_vllm_gives_the_rows_that_transformers_gives(vllm, on_transformers, records):
    with patch.dict(os.environ), Runner(Settings(engine="vllm")) as on_vllm:
        ours, theirs = (np.concatenate(logits(runner, records)[1]) for runner in (on_transformers, on_vllm))
        rows = on_vllm.run(records)
        too_long, fitting = on_vllm.wait(on_vllm.engine.answer_all([[5] * 600, [5] * 6]))
    assert isinstance(too_long, Rejected) and len(fitting) == 6
    if cpu_has_bf16():  # which both then compute in
        assert np.abs(ours - theirs).mean() < 0.1
    else:
        assert np.allclose(ours, theirs, atol=0.02)
        assert rows.equals(on_transformers.run(records))
    assert any(m["action"] and m["heat"] is not None for found in rows["measures"].to_pylist() for m in found)


def test_a_resident_vllm_refuses_one_window_alone_and_knows_when_it_has_died(vllm, on_transformers, records):
    windows, expected = logits(on_transformers, records)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as worker:  # it changes its process for good
        (too_long, *found), death, dead = worker.submit(in_a_worker, [[5] * 600, *windows]).result()
    assert "longer than" in str(too_long) and np.abs(np.concatenate(found) - np.concatenate(expected)).mean() < 0.1
    assert "engine died" in death and dead


def in_a_worker(windows):
    engine = start_resident_engine(EngineOptions("vllm"), find_model(Settings()), 1)
    found = asyncio.run(engine.answer_all(windows))
    assert not engine.backend.dead and not engine_core(psutil.Process())
    with pytest.raises(EngineError) as death:
        asyncio.run(engine.answer_all([[10**7]]))  # past the vocabulary, which fails within the model
    with pytest.raises(EngineError):
        asyncio.run(engine.answer_all(windows))
    engine.backend.close()
    return found, str(death.value), engine.backend.dead


class Held(ThreadedTagger):
    """Gives each token's id as its logit, once it is let go."""

    batch_tokens = 4

    def __init__(self):
        super().__init__(torch.get_num_threads(), on_cpu=False)
        self.passes, self.begun, self.let_go = [], threading.Event(), threading.Event()

    def _encode(self, windows):
        self.begun.set()
        self.let_go.wait()
        self.passes.append(windows)
        return [np.float16(window)[:, None] if window != [0] else Rejected("refused") for window in windows]


def test_a_refused_or_overflowed_window_costs_only_itself():
    (backend := Held()).let_go.set()
    answers = asyncio.run(TagEngine(backend).answer_all([[0], [-np.inf], [np.nan], [-65504]]))
    assert [isinstance(answer, Rejected) for answer in answers] == [True, True, True, False]


def test_small_calls_go_past_a_large_one_and_share_a_pass():
    async def call(engine):
        large = asyncio.ensure_future(engine.answer_all([[9] * 4] * 10))
        await asyncio.to_thread(engine.backend.begun.wait)
        small = asyncio.gather(engine.answer_all([[1, 2]]), engine.answer_all([[3]]))
        await asyncio.sleep(0.1)
        engine.backend.let_go.set()
        return await small, await large

    small, large = asyncio.run(call(TagEngine(backend := Held())))
    assert [rows.tolist() for (rows,) in small] == [[[1], [2]], [[3]]] and len(large) == 10
    assert backend.passes.index([[1, 2], [3]]) == backend.capacity
