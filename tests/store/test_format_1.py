"""Files that the first release really wrote."""

import csv
import itertools
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pipeline.cli.main import main
from pipeline.errors import JobError
from pipeline.store import schema
from pipeline.store.export import read_output
from pipeline.store.parts import OWN_ID
from tests.support.jobs import Crash, assert_like_a_fresh_run, crashing, extract, job
from tests.support.samples import SMALL_MODEL, rows

RELEASED = Path(__file__).with_name("format_1")
OPTIONS = {
    "fill": {"keys": ["city", "guests:int"], "grounded": True},
    "generate": {"max_new_tokens": 4, "temperature": 0.0},
}


@pytest.fixture
def out(tmp_path):
    return shutil.copytree(RELEASED / "out", tmp_path / "out")


@pytest.fixture
def same_rules(monkeypatch):
    """As if this release had the first one's rules."""
    (extractor,) = {row["extractor"] for row in rows(RELEASED / "out")}
    monkeypatch.setattr("pipeline.batch.run.make_task", _with_version(extractor))


def _with_version(version):
    from pipeline.runtime.resolve import make_task

    def make(settings, model):
        task = make_task(settings, model)
        task.version = version
        return task

    return make


def formats(out, folder="recipes"):
    return sorted(pq.read_schema(part).metadata[schema.FORMAT_KEY] for part in (out / folder).iterdir())


def as_read(out, folder="recipes"):
    found = pa.concat_tables(read_output(str(out), folder=folder)).to_pylist()
    return sorted(found, key=lambda row: (row["source_uri"], row["record"]))


def test_they_are_read_whole_with_the_new_columns_empty(out):
    assert formats(out) == [b"1", b"1"]
    assert all(table.schema.equals(schema.RECIPES) for table in read_output(str(out)))
    new = {"action": None, "food": None, "until": None, "heat": None, "written": []}
    for old, row in zip(rows(out), as_read(out), strict=True):
        assert {name: row[name] for name in old} == old | {"measures": [m | new for m in old["measures"]]}
        assert {name: row[name] for name in row if name not in old and row[name] is not None} == {
            "oven_stages": [],
            "kept": [],
        }
    marks = pa.concat_tables(read_output(str(out), ["id", OWN_ID, "run"])).to_pylist()
    assert {row["id"] for row in marks if row[OWN_ID]} == {"soup", "toast", "flan"}


def test_a_kill_at_any_write_loses_no_row_and_mixed_formats_open(same_rules, folder, tmp_path, monkeypatch, capsys):
    seen = set()
    for writes in itertools.count():
        out = shutil.copytree(RELEASED / "out", tmp_path / f"out-{writes}")
        before = as_read(out)
        with pytest.raises(Crash), crashing(monkeypatch, writes):
            extract(folder / "1.json", out)
        seen.add(tuple(formats(out)))
        assert [row for row in as_read(out) if row["id"] != "1"] == before
        assert main(["export", str(out), str(tmp_path / "all.csv")]) == main(["show", str(out)]) == 0
        assert main(["report", str(out), "-o", str(tmp_path / "report.html")]) == 0
        with (tmp_path / "all.csv").open(encoding="utf-8-sig") as file:
            assert "35-40 minutes" in [line["text"] for line in csv.DictReader(file)]
        assert "Rye loaf" in capsys.readouterr().out and "Rye loaf" in (tmp_path / "report.html").read_text()
        extract(folder / "1.json", out)
        assert [row for row in rows(out) if row["id"] != "1"] == before and formats(out) == [b"2", b"2"]
        if (b"2", b"2") in seen:
            break
    assert (b"1", b"2") in seen


def test_other_rules_need_redo_and_leave_the_files_alone_without_it(out, folder):
    with pytest.raises(JobError, match="--redo"), pytest.MonkeyPatch.context() as patch:
        patch.setattr("pipeline.batch.run.make_task", _with_version("later rules"))
        extract(folder, out)
    assert formats(out) == [b"1", b"1"]
    extract(folder, out, redo=True)
    assert_like_a_fresh_run(folder, out)


@pytest.mark.parametrize(("task", "name"), [("fill", "filled"), ("generate", "generated")])
def test_fill_and_generate_resume_without_redo_or_a_model(out, asked, task, name, monkeypatch):
    before = rows(out, name)
    if task == "fill":  # it has since learnt to say null, so its extractor is another
        monkeypatch.setattr("pipeline.batch.run.make_task", _with_version(before[0]["extractor"]))
    summary = job(RELEASED / "notes.jsonl", out, task, model=SMALL_MODEL, prune=True, **OPTIONS[task])
    assert (summary.failure, summary.counts["reused"], asked, formats(out, name)) == (None, 2, [], [b"2"])
    moved = {"source_uri": (RELEASED / "notes.jsonl").as_uri(), "kept": [], "run": summary.record()["run"]}
    assert rows(out, name) == [row | moved for row in before]
