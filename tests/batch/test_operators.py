import tempfile
from types import SimpleNamespace

import pytest

from pipeline.batch import operators
from pipeline.errors import EngineError


def test_an_actor_that_ray_keeps_restarting_gives_up_and_another_does_not(monkeypatch, tmp_path):
    def start(actor):
        monkeypatch.setattr("ray.get_runtime_context", lambda: SimpleNamespace(get_actor_id=lambda: actor))
        return operators.Infer(SimpleNamespace(options=None, sharing=1), None)._start()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr("pipeline.runtime.start.start_resident_engine", lambda *_: "engine")
    assert [start("one") for _ in range(operators.ENGINE_STARTS)] == ["engine"] * 3
    with pytest.raises(EngineError, match="died 3 times"):
        start("one")
    assert start("another") == "engine"
