"""Commits and resuming."""

import json
import os
import shutil
import zipfile
from collections import Counter

import duckdb
import pandas
import polars
import pyarrow.parquet as pq
import pytest

from pipeline import filesystem
from pipeline.errors import JobError, StorageError
from pipeline.store import schema
from tests.support.jobs import assert_like_a_fresh_run, extract
from tests.support.samples import json_lines, recipes, rows, write_folder


def test_a_rerun_reads_nothing(folder, tmp_path):
    (folder / "package.json").write_text('{"name": "site", "version": "1", "dependencies": {}}')
    (folder / "photo.jpg").write_bytes(b"\xff\xd8\xff")
    first = extract(folder, folder / "out")
    again = extract(folder, folder / "out")
    assert (first["records"], first["files_skipped"]) == (37, 2)
    assert (again["records"], again["files_unchanged"], again["rows_in_output"]) == (0, 14, 37)


def test_only_new_fingerprints_are_worked_on(folder, tmp_path):
    extract(folder, tmp_path / "out")
    (folder / "many.jsonl").write_text(json_lines(recipes(1, seed=2) + recipes(25, seed=1, steps=1)))
    (folder / "3.json").rename(folder / "renamed.json")
    (folder / "4.json").write_text(json.dumps(recipes(1, seed=3)[0]))
    (folder / "5.json").unlink()
    counts = extract(folder, tmp_path / "out")
    assert (counts["records"] - counts["reused"], counts["reused"], counts["removed"]) == (2, 26, 2)
    assert_like_a_fresh_run(folder, tmp_path / "out")


def test_a_lost_part_is_made_again(folder, tmp_path):
    extract(folder, tmp_path / "out")
    max((tmp_path / "out/recipes").iterdir()).unlink()
    extract(folder, tmp_path / "out")
    assert_like_a_fresh_run(folder, tmp_path / "out")


@pytest.mark.parametrize("name", ["{stem}.bak", "{stem} copy.parquet", "a.parquet", f"part-{'0' * 16}.parquet"])
@pytest.mark.parametrize("redo", [False, True])
def test_a_copy_of_a_part_stops_the_job_and_nothing_is_deleted(folder, out, name, redo):
    extract(folder, out)
    part = min((out / "recipes").iterdir())
    copy = shutil.copy(part, part.with_name(name.format(stem=part.stem)))
    before = {file: file.read_bytes() for file in (out / "recipes").iterdir()}
    with pytest.raises(JobError, match=f"{copy.name} is"):
        extract(folder, out, redo=redo)
    assert {file: file.read_bytes() for file in (out / "recipes").iterdir()} == before


def test_keys_that_a_frozen_job_repeated_are_made_unique_again(folder, out, tmp_path):
    extract(folder, out)
    extract(folder, tmp_path / "other")
    shutil.copy(min((tmp_path / "other/recipes").iterdir()), out / "recipes")
    extract(folder, out)
    assert_like_a_fresh_run(folder, out)
    assert extract(folder, out)["records"] == 0


def test_scattered_refusals_are_error_rows_and_many_in_a_row_end_the_job(tmp_path, monkeypatch):
    folder, read = write_folder(tmp_path / "in", recipes(60)), filesystem.read
    forbidden = [f"/{number}.json" for number in range(0, 60, 2)]

    def refusing(uri):
        if "/in/" in uri and uri.endswith(tuple(forbidden)):
            raise PermissionError(f"access to {uri} {filesystem.REFUSED}")
        return read(uri)

    monkeypatch.setattr(filesystem, "read", refusing)
    assert [extract(folder, tmp_path / "out")["error"] for _ in range(2)] == [30, 30]
    forbidden.append(".json")
    with pytest.raises(StorageError, match="check the credentials"):
        extract(folder, tmp_path / "other")


def test_rows_stay_unless_their_folder_was_listed(folder, tmp_path):
    out, other = tmp_path / "out", write_folder(tmp_path / "in-other", recipes(1, seed=9))
    extract(folder, out)
    before = rows(out)
    (folder / "1.json").unlink()
    extract([folder / "1.json", folder / "2.json"], out)  # named, and missing
    extract(folder / "*.json", out)
    assert rows(out) == before
    for file in folder.iterdir():
        file.unlink()
    assert extract([folder, other], out)["rows_in_doubt"] == 37  # lists as empty
    with pytest.raises(JobError, match="Nothing could be read"):
        extract(folder, out)
    assert [row for row in rows(out) if "in-other" not in row["source_uri"]] == before


def test_a_transport_fault_replaces_no_row(folder, tmp_path, monkeypatch):
    extract(folder, tmp_path / "out")
    before, read = rows(tmp_path / "out"), filesystem.read
    os.utime(folder / "1.json", (1, 1))

    def failing(uri):
        if uri.endswith("/1.json"):
            raise StorageError("out of reach")
        return read(uri)

    monkeypatch.setattr(filesystem, "read", failing)
    with pytest.raises(StorageError):
        extract(folder, tmp_path / "out")
    assert rows(tmp_path / "out") == before


def test_bad_files_become_error_rows(folder, tmp_path):
    (folder / "empty.json").touch()
    (folder / "cut.json").write_text('{"directions": ["Bake')
    (folder / "bare.json").write_text('{"title": "Toast", "directions": []}')
    extract([folder, tmp_path / "absent.json"], tmp_path / "out")
    found = {row["id"]: row for row in rows(tmp_path / "out")}
    assert [found[name]["status"] for name in ("empty", "cut", "absent", "bare")] == [*["error"] * 3, "no_directions"]
    assert (
        "empty" in found["empty"]["error"]
        and "JSON" in found["cut"]["error"]
        and "not found" in found["absent"]["error"]
    )
    assert (found["cut"]["record"], found["cut"]["measures"], found["cut"]["steps"]) == (None, [], [])


def test_only_errors_fail_the_job_every_time(tmp_path):
    (tmp_path / "cut.json").write_text("{")
    for _ in range(2):
        with pytest.raises(JobError, match="Nothing could be read"):
            extract(tmp_path / "cut.json", tmp_path / "out")


def test_another_version_is_not_mixed_in(folder, tmp_path, monkeypatch):
    extract(folder, tmp_path / "out")
    monkeypatch.setattr("pipeline.measures.RULES_VERSION", "next")
    with pytest.raises(JobError, match="--redo"):
        extract(folder, tmp_path / "out")
    extract(folder, tmp_path / "out", redo=True)
    assert Counter(row["extractor"] for row in rows(tmp_path / "out")) == {"rules next": 37}


def test_other_files_are_never_removed(folder, tmp_path):
    extract(folder, tmp_path / "out")
    (tmp_path / "out/recipes/notes.txt").write_text("mine")
    before = sorted((tmp_path / "out/recipes").iterdir())
    with pytest.raises(JobError, match=r"notes\.txt"):
        extract(folder, tmp_path / "out", redo=True)
    assert sorted((tmp_path / "out/recipes").iterdir()) == before


def test_small_commits_fill_up_parts_that_any_reader_opens(folder, tmp_path):
    out = tmp_path / "out"
    for number in range(12):
        extract(folder / f"{number}.json", out)
    parts = list((out / "recipes").iterdir())
    assert sorted(pq.read_metadata(part).num_rows for part in parts) == [2, 10]
    assert all(pq.read_schema(part).equals(schema.RECIPES) for part in parts)
    assert pq.read_schema(parts[0]).metadata[schema.FORMAT_KEY] == b"2"
    assert len(pandas.read_parquet(out / "recipes")) == len(polars.read_parquet(out / "recipes")) == 12
    assert duckdb.sql("select count(*) from read_parquet(?)", params=[f"{out}/recipes/*"]).fetchall() == [(12,)]


def test_redo_keeps_the_old_rows_when_nothing_can_be_read(folder, tmp_path):
    extract(folder, tmp_path / "out")
    (tmp_path / "cut.json").write_text("{")
    with pytest.raises(JobError, match="Nothing could be read"):
        extract(tmp_path / "cut.json", tmp_path / "out", redo=True)
    assert len(rows(tmp_path / "out")) == 37
    assert extract(folder, tmp_path / "out")["records"] == 0  # and no --redo was recorded


def test_an_archive_is_replaced_and_removed_as_one_file(folder, tmp_path):
    for count in (3, 2):
        with zipfile.ZipFile(folder / "box!.zip", "w") as archive:
            for number, recipe in enumerate(recipes(count, seed=8)):
                archive.writestr(f"{number}!/recipe.json", json.dumps(recipe))
        assert extract(folder, tmp_path / "out")["rows_in_output"] == 37 + count
        assert_like_a_fresh_run(folder, tmp_path / "out")
    (folder / "box!.zip").unlink()
    assert extract(folder, tmp_path / "out")["removed"] == 2
