import pytest

from tests.support.jobs import leave_ray_out
from tests.support.samples import json_lines, recipes, write_folder


@pytest.fixture(autouse=True)
def asked(monkeypatch, tmp_path):
    monkeypatch.setattr("pipeline.store.overwriting._cache", lambda: tmp_path / "cache")
    return leave_ray_out(monkeypatch)


@pytest.fixture
def folder(tmp_path):
    made = write_folder(tmp_path / "in", recipes(12, steps=1))
    (made / "many.jsonl").write_text(json_lines(recipes(25, seed=1, steps=1)))
    return made


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"
