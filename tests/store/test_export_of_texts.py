"""export and show for the output of fill and generate."""

import csv
import json
import shutil
from datetime import date
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from pipeline.cli.main import main
from pipeline.tasks.fill import Fill
from tests.support.jobs import job
from tests.support.samples import rows

RELEASED = Path(__file__).with_name("format_1")
SCHEMA = {
    "properties": {
        "id": {"type": "integer"},
        "steps": {"items": {"type": "string", "format": "date"}},
        "oven": {"properties": {"mode": {"type": "string"}}},
    }
}
VALUES = {"id": 7, "steps": [date(2026, 3, 14)], "oven": {"mode": "=fan"}}


@pytest.fixture
def out(asked, monkeypatch, tmp_path):
    monkeypatch.setattr(Fill, "parse", lambda *_: {"status": "ok", "values": VALUES})
    (tmp_path / "in.jsonl").write_text('{"id": "m1", "text": "Hello.", "shop": "north"}')
    job(tmp_path / "in.jsonl", tmp_path / "out", "fill", schema=SCHEMA, keep=["shop"]).raise_failure()
    return str(tmp_path / "out")


def test_nested_values_reach_each_format_and_an_export_replaces_itself(out, tmp_path):
    for name in ("v.csv", "v.jsonl", "v.parquet") * 2:
        assert main(["export", out, str(tmp_path / name)]) == 0
    with (tmp_path / "v.csv").open(encoding="utf-8-sig") as file:
        (line,) = csv.DictReader(file)
    cells = [line[name] for name in ("id", "values.id", "steps", "oven.mode", "shop")]
    assert cells == ["m1", "7", '["2026-03-14"]', "'=fan", "north"]
    assert json.loads((tmp_path / "v.jsonl").read_text())["values"] == VALUES | {"steps": ["2026-03-14"]}
    assert pq.read_table(tmp_path / "v.parquet")["values"].to_pylist() == [VALUES]


def test_a_nested_output_resumes_and_is_shown(out, tmp_path, capsys):
    (tmp_path / "in.jsonl").write_text('{"id": "m1", "text": "Hello.", "shop": "south"}')
    assert job(tmp_path / "in.jsonl", out, "fill", schema=SCHEMA, keep=["shop"]).counts["reused"] == 1
    assert main(["show", out]) == 0
    assert "oven.mode" in capsys.readouterr().out
    assert main(["export", out, str(tmp_path / "v.csv"), "--scale", "celsius"]) == 2


@pytest.mark.parametrize(("folder", "column"), [("filled", "values"), ("generated", "text")])
def test_what_the_first_release_wrote_opens(tmp_path, capsys, folder, column):
    shutil.copytree(RELEASED / "out", tmp_path / "all")
    shutil.copytree(RELEASED / "out" / folder, tmp_path / "alone" / folder)
    stored = rows(tmp_path / "all", folder)
    for out in (tmp_path / "all" / folder, tmp_path / "alone"):
        assert main(["export", str(out), str(tmp_path / "v.jsonl")]) == main(["show", str(out)]) == 0
        lines = map(json.loads, (tmp_path / "v.jsonl").read_text().splitlines())
        assert [line[column] for line in lines] == [row[column] for row in stored]
        assert stored[0]["id"] in capsys.readouterr().out
