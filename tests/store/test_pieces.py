"""A large Parquet input is read in pieces, and ends as if one task had read it."""

import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pipeline.batch import parcels
from pipeline.records import ReadOptions
from pipeline.sources import fetch
from pipeline.sources.listing import list_inputs
from tests.support.jobs import Crash, assert_like_a_fresh_run, crashing, extract, job, undated
from tests.support.samples import recipes, rows


def write(file, values):
    draft = file.with_name(".draft")
    pq.write_table(pa.Table.from_pylist(values), draft, row_group_size=5)
    return draft.replace(file)


@pytest.fixture
def table(tmp_path, monkeypatch):
    (tmp_path / "in").mkdir()
    file = write(tmp_path / "in/all.parquet", recipes(22, steps=1))
    monkeypatch.setattr(fetch, "PIECE_BYTES", file.stat().st_size // 3 + 1)
    monkeypatch.setattr(fetch, "GROUP_BYTES", 100)
    return file


def test_each_task_reads_only_its_row_groups(table):
    groups = fetch.make_groups(list_inputs([str(table)]).sources.values())
    numbers = [[r.record.record for r in fetch.read_group(group, ReadOptions()) if r.record] for group in groups]
    assert numbers == [list(range(5)), list(range(5, 15)), list(range(15, 22))]


@pytest.mark.parametrize(
    "values",
    [recipes(22, steps=1), recipes(7), recipes(1), [{"colour": "red"}] * 30],
    ids=["many", "fewer row groups than pieces", "one record", "no recipe"],
)
def test_the_rows_are_those_of_one_reading(table, out, tmp_path, monkeypatch, values):
    write(table, values)
    monkeypatch.setattr(fetch, "PIECE_BYTES", table.stat().st_size // 4)
    job(table, out)
    assert job(table, out).counts["files_unchanged"] == 1
    monkeypatch.setattr(fetch, "PIECE_BYTES", 1 << 30)
    job(table, tmp_path / "whole")
    assert undated(rows(out)) == undated(rows(tmp_path / "whole"))


def test_a_killed_run_resumes_and_a_shorter_file_loses_its_last_rows(table, out, monkeypatch):
    monkeypatch.setattr("pipeline.store.output.Output.is_full", True)
    with crashing(monkeypatch, after=8), pytest.raises(Crash):
        extract(table, out)
    kept = len(rows(out))
    (out / "_lease").unlink(missing_ok=True)
    assert 0 < kept == extract(table, out)["reused"] < 22
    write(table, recipes(22, steps=1)[:16])
    assert extract(table, out)["removed"] == 6
    assert_like_a_fresh_run(table, out)


def test_a_file_that_is_replaced_between_two_pieces_loses_no_row_and_is_read_again(table, out, monkeypatch):
    extract(table, out)
    before, read = rows(out), parcels.read
    os.utime(table, (1, 1))
    (table.parent / "other.json").write_text('{"directions": ["Bake for 30 minutes."]}')

    def replacing(group, *arguments):
        if group[0].piece and group[0].piece[0] == 1:
            write(table, recipes(12, seed=5, steps=1))
        return read(group, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(parcels, "read", replacing)
        summary = job(table.parent, out)
    assert [notice.text for notice in summary.noticed("spared")] == ["it changed while the job was running"]
    assert rows(out)[:22] == before
    extract(table.parent, out)
    assert_like_a_fresh_run(table.parent, out)


def test_a_file_that_is_cut_off_keeps_its_rows(table, out):
    extract(table, out)
    before = rows(out)
    table.write_bytes(table.read_bytes()[:-50])
    assert job(table, out).counts["files_unreadable"] == 1
    assert rows(out) == before


def damage(table):
    start = pq.read_metadata(table).row_group(2).column(0).dictionary_page_offset
    with table.open("r+b") as file:
        file.seek(start)
        file.write(b"\xff" * 40)


@pytest.mark.parametrize("split", [True, False])
def test_a_row_group_that_has_become_damaged_keeps_its_rows(table, out, monkeypatch, split):
    if not split:
        monkeypatch.setattr(fetch, "PIECE_BYTES", 1 << 30)
        monkeypatch.setattr(fetch, "HELD_BACK", 3)
    extract(table, out)
    before = rows(out)
    damage(table)
    assert job(table, out).counts["files_unreadable"] == 1
    assert rows(out) == before


def test_a_damaged_row_group_is_one_error_row_and_the_file_is_finished(table, out):
    damage(table)
    job(table, out)
    assert [row["record"] for row in rows(out) if row["error"]] == [10]
    assert len(rows(out)) == 18
    assert job(table, out).counts["files_unchanged"] == 1
