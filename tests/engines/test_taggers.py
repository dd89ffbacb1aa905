"""The shipped tagger on both real engines, which must give the same answers."""

import asyncio
import os
from unittest.mock import patch

import numpy as np
import pytest
import torch
from transformers import AutoModelForTokenClassification

from pipeline.engines.hardware import cpu_has_bf16
from pipeline.engines.tag_engine import TagEngine
from pipeline.engines.types import Rejected
from pipeline.model.locate import fetch
from pipeline.runtime.resolve import make_task
from pipeline.runtime.runner import Runner
from pipeline.settings import Settings
from pipeline.sources.fetch import read_all
from pipeline.sources.listing import list_inputs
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


def test_windows_laid_end_to_end_give_what_each_gives_alone(on_transformers, records):
    plain = AutoModelForTokenClassification.from_pretrained(fetch(on_transformers.model))
    windows, found = logits(on_transformers, records)
    assert len(windows) == len(records)
    with torch.inference_mode():
        for window, rows in zip(windows, found, strict=True):
            assert np.allclose(rows, plain(torch.tensor([window])).logits[0], atol=0.02)


def test_vllm_gives_the_rows_that_transformers_gives(vllm, on_transformers, records):
    with patch.dict(os.environ), Runner(Settings(engine="vllm")) as on_vllm:
        ours, theirs = (np.concatenate(logits(runner, records)[1]) for runner in (on_transformers, on_vllm))
        rows = on_vllm.run(records)
    if cpu_has_bf16():  # which vLLM then computes in
        assert np.abs(ours - theirs).mean() < 0.1
    else:
        assert np.allclose(ours, theirs, atol=0.02)
        assert rows.equals(on_transformers.run(records))
    assert any(m["action"] and m["heat"] is not None for found in rows["measures"].to_pylist() for m in found)


class Faulty:
    batch_tokens, capacity = 2, 1

    async def tag(self, windows):
        if windows == [[1, 1]]:
            raise Rejected("too long")
        return [np.full((2, 1), np.inf if window == [2, 2] else 0) for window in windows]


def test_a_refused_or_overflowed_window_costs_only_itself():
    answers = asyncio.run(TagEngine(Faulty()).answer_all([[1, 1], [2, 2], [3, 3]]))
    assert [isinstance(answer, Rejected) for answer in answers] == [True, True, False]
