"""--redo replaces file by file, and resumes."""

import itertools
import shutil

import pyarrow.parquet as pq
import pytest

from pipeline.errors import JobError
from pipeline.store.export import read_output
from tests.support.jobs import Crash, assert_like_a_fresh_run, changes, crashing, extract, job, stored_keys, undated
from tests.support.samples import SMALL_MODEL, json_lines, recipes, rows, write_folder


@pytest.fixture(autouse=True)
def commit_each_parcel(monkeypatch):
    monkeypatch.setattr("pipeline.store.output.Output.is_full", True)


def new_rules(monkeypatch):
    monkeypatch.setattr("pipeline.measures.RULES_VERSION", "next")


@pytest.mark.parametrize("again", [False, True])
@pytest.mark.parametrize("other_rules", [False, True])
def test_a_reader_finds_every_recipe_once_and_a_killed_redo_resumes(folder, out, monkeypatch, again, other_rules):
    extract(folder, out)
    before, expected = rows(out), stored_keys(out, "recipes")

    def watch():
        assert stored_keys(out, "recipes") == expected and sum(map(len, read_output(str(out), ["id"]))) == 37

    if other_rules:
        new_rules(monkeypatch)
    with pytest.raises(Crash), crashing(monkeypatch, 8, watch):
        extract(folder, out, redo=True)
    redone = sum(row["extractor"] == "rules next" for row in rows(out))
    with crashing(monkeypatch, 1000, watch):
        counts = extract(folder, out, redo=again)
    worked = counts["records"] - counts["reused"]
    assert 0 < worked < 37 and (worked == 37 - redone or not other_rules)
    assert [row["run"] for row in rows(out)] == [row["run"] for row in before] and changes(out) == []
    assert_like_a_fresh_run(folder, out)
    assert extract(folder, out)["records"] == 0
    counts = extract(folder, out, redo=True)
    assert (counts["records"], counts["reused"]) == (37, 0)


def test_rows_that_it_did_not_name_go_only_when_the_same_command_finishes(folder, out, tmp_path, monkeypatch):
    old, late = (write_folder(tmp_path / name, recipes(2, seed=7)) for name in ("old", "late"))
    extract([folder, old], out)
    with pytest.raises(Crash), crashing(monkeypatch, 4):
        extract(folder, out, redo=True)
    assert extract(late, out)["rows_in_output"] == 41
    assert extract(folder, out)["removed"] == 2
    assert_like_a_fresh_run([folder, late], out)


def test_a_mistyped_input_clears_nothing(folder, out, tmp_path):
    extract(folder, out)
    for option in ("redo", "prune"):
        with pytest.raises(JobError, match="inn was not found"):
            extract([tmp_path / "inn", folder / "1.json"], out, **{option: True})
    assert len(rows(out)) == 37


def test_a_file_that_cannot_be_read_keeps_its_rows_and_is_redone_later(folder, out, monkeypatch):
    extract(folder, out)
    content = (folder / "many.jsonl").read_text()
    (folder / "many.jsonl").write_text("")
    new_rules(monkeypatch)
    assert extract(folder, out, redo=True)["rows_in_output"] == 37
    (folder / "many.jsonl").write_text(content)
    assert extract(folder, out)["reused"] == 0
    assert_like_a_fresh_run(folder, out)


def test_new_keys_are_built_aside_and_no_kill_loses_a_row(tmp_path, monkeypatch):
    notes, first = tmp_path / "notes.jsonl", tmp_path / "first"
    notes.write_text(json_lines({"text": f"Dinner for {n}."} for n in range(12)))

    def fill(out, key, **options):
        job(notes, out, "fill", model=SMALL_MODEL, keys=[key], **options).raise_failure()

    fill(first, "city")
    fill(tmp_path / "fresh", "guests:int")
    expected, untouched = stored_keys(first, "filled"), 0
    for writes in itertools.count(1, 2):
        out = shutil.copytree(first, tmp_path / f"out-{writes}")
        try:
            with crashing(monkeypatch, writes):
                fill(out, "guests:int", redo=True)
            break
        except Crash:
            assert stored_keys(out, "filled") == expected
        untouched += all("city" in pq.read_schema(part).field("values").type.names for part in out.glob("filled/*"))
        fill(out, "guests:int", redo=writes % 4 == 1)
        assert undated(rows(out, "filled")) == undated(rows(tmp_path / "fresh", "filled"))
        assert not list(out.glob("_filled.next/*"))
    assert untouched > 2
