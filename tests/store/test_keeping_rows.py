"""A row goes only when its recipe is known to be gone, and none is stale, doubled or stray."""

import errno
import gzip
import json
import os
import threading
import zipfile

import pytest

from pipeline.batch import local
from pipeline.cli.main import main
from pipeline.errors import JobError
from tests.support.jobs import assert_like_a_fresh_run, extract, job
from tests.support.samples import json_lines, last_run, recipes, rows, write_folder

MANY = recipes(25, seed=5, steps=1)
LINES = json_lines(MANY).encode()


def command(*arguments):
    return main([*map(str, arguments), "--engine", "rules"])


@pytest.mark.parametrize(
    ("name", "whole", "broken"),
    [
        ("up.jsonl", LINES, b""),
        ("up.jsonl", LINES, LINES[: LINES.index(b"Dish 5-9")]),
        ("up.jsonl", LINES, bytes(len(LINES))),
        ("up.jsonl", LINES, b"<html><body>502 Bad Gateway</body></html>"),
        ("up.jsonl.gz", gzip.compress(LINES), gzip.compress(LINES)[:400]),
        ("up.json", json.dumps(MANY).encode(), json.dumps(MANY).encode()[:900]),
        ("up.json", json.dumps(MANY).encode(), b"[]"),
        ("up.json", json.dumps(MANY).encode(), b'{"error": "too many requests"}'),
    ],
    ids=range(8),
)
def test_a_file_in_mid_upload_keeps_its_rows_is_named_and_is_tried_again(folder, out, name, whole, broken):
    (folder / name).write_bytes(whole)
    extract(folder, out)
    before = rows(out)
    (folder / name).write_bytes(broken)
    for _ in range(2):
        summary = job(folder, out, prune=True)
        assert rows(out) == before and not summary.failure
        assert any(name in line and "Keeps its earlier rows" in line for line in summary.lines())
    (folder / name).write_bytes(whole)
    assert extract(folder, out)["files_unreadable"] == 0 and rows(out) == before


def test_a_large_file_that_is_cut_off_keeps_the_rows_past_the_cut(folder, out, monkeypatch):
    monkeypatch.setattr("pipeline.sources.fetch.HELD_BACK", 3)
    (folder / "up.jsonl").write_bytes(LINES)
    extract(folder, out)
    before = rows(out)
    (folder / "up.jsonl").write_bytes(LINES[: LINES.index(b"Dish 5-9")])
    assert extract(folder, out)["reused"] == 9 and rows(out) == before


def test_a_broken_member_of_an_archive_keeps_its_rows(folder, out):
    for content in (LINES, b""):
        with zipfile.ZipFile(folder / "box.zip", "w") as archive:
            archive.writestr("a.jsonl", content)
            archive.writestr("b.jsonl", LINES)
        assert extract(folder, out)["rows_in_output"] == 87


def test_a_whole_file_loses_the_records_that_were_taken_out_even_if_its_last_is_wrong(folder, out):
    extract(folder, out)
    (folder / "many.jsonl").write_text(json_lines(MANY[:5]) + "{broken\n")
    extract(folder, out)
    assert_like_a_fresh_run(folder, out)


@pytest.mark.parametrize("leftover", ["notes.txt", "empty.json"])
def test_a_folder_without_a_recipe_removes_nothing(folder, out, tmp_path, leftover):
    extract(folder, out)
    folder.rename(tmp_path / "unmounted")
    write_folder(folder, [])
    (folder / leftover).write_text("" if "empty" in leftover else "Ask about the oven.")
    assert "Nothing could be read" in job(folder, out).failure
    counts = extract([folder, write_folder(tmp_path / "other", recipes(3))], out, prune=True)
    assert (counts["removed"], counts["rows_in_doubt"]) == (0, 37)


def test_a_folder_that_could_not_be_listed_in_full_removes_nothing(folder, out, tmp_path):
    extract(folder, out)
    (folder / "1.json").unlink()
    (folder / "mount").symlink_to(tmp_path / "unplugged")
    assert extract(folder, out, prune=True)["removed"] == 0
    (folder / "mount").unlink()
    extract(folder, out)
    assert_like_a_fresh_run(folder, out)


def test_a_file_that_is_read_only_when_named_stays_and_is_kept_up(folder, out):
    (grandma := folder / "grandma.txt").write_text("Bake for 20 minutes.")
    extract([folder, grandma], out)
    assert extract(folder, out)["records"] == 0
    grandma.write_text("Bake for 30 minutes.")
    extract(folder, out)
    assert [row["cook_seconds_min"] for row in rows(out) if row["id"] == "grandma"] == [1800]
    grandma.unlink()
    assert extract(folder, out)["removed"] == 1


def test_an_edit_that_keeps_size_and_date_is_read(folder, out):
    (file := folder / "1.json").write_text('{"directions": ["Bake for 20 minutes."]}')
    extract(folder, out)
    was = file.stat()
    file.write_text('{"directions": ["Bake for 30 minutes."]}')
    os.utime(file, ns=(was.st_atime_ns, was.st_mtime_ns))
    extract(folder, out)
    assert [row["cook_seconds_min"] for row in rows(out) if row["id"] == "1"] == [1800]


@pytest.mark.parametrize("commits_at_once", [False, True])
def test_files_that_are_read_again_after_a_fault_give_no_second_row(folder, out, monkeypatch, commits_at_once):
    def twice(*arguments, once=local.run_here):
        yield from once(*arguments)
        (folder / "many.jsonl").write_text(json_lines(recipes(30, steps=1)))
        yield from once(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(local, "run_here", twice)
        patch.setattr("pipeline.store.output.Output.is_full", commits_at_once)
        extract(folder, out)
    assert len(rows(out)) in (37, 42)  # once a commit has finished a file, it takes no more rows
    extract(folder, out)
    assert_like_a_fresh_run(folder, out)
    assert extract(folder, out)["records"] == 0


def test_new_readers_read_again_and_ask_nothing(folder, out, monkeypatch):
    extract(folder, out)
    before = rows(out)
    monkeypatch.setattr("pipeline.batch.plan.READERS_VERSION", "next")
    assert extract(folder, out)["reused"] == 37 and rows(out) == before


def test_a_folder_reached_through_a_link_in_a_later_run_gives_no_second_row(folder, out, tmp_path):
    extract(folder, out)
    (tmp_path / "link").symlink_to(folder)
    (folder / "1.json").unlink()
    extract(tmp_path / "link", out)
    assert_like_a_fresh_run(tmp_path / "link", out)


def test_rows_of_a_renamed_folder_are_counted_and_pruned(folder, out, tmp_path):
    extract(folder, out)
    renamed = folder.rename(tmp_path / "renamed")
    assert any("37 rows come from inputs that this run did not name" in line for line in job(renamed, out).lines())
    assert extract(renamed, out, prune=True)["removed"] == 37
    assert_like_a_fresh_run(renamed, out)


def test_our_own_exports_among_the_inputs_are_skipped_and_listed(folder):
    out = folder / "out"
    extract(folder, out)
    names = [f"{shape}.{suffix}" for shape in ("flat", "recipes") for suffix in ("csv", "jsonl", "parquet")]
    for name in names:
        assert main(["export", str(out), str(folder / name), *["--recipes"] * ("recipes" in name)]) == 0
    assert main(["report", str(out), "-o", str(folder / "report.html")]) == 0
    summary = job(folder, out)
    assert len(rows(out)) == 37 and any(line.startswith("7 files skipped: 6 × an export") for line in summary.lines())
    assert last_run(out)["skipped"]["an export of recipe-measures"] == [str(folder / name) for name in names]


def test_a_mistyped_input_is_named_and_its_row_goes_with_the_next_run(folder, out, tmp_path):
    assert f"Not found: {tmp_path}/inn" in job([folder, tmp_path / "inn"], out).lines()
    extract(folder, out)
    assert_like_a_fresh_run(folder, out)


def test_a_pipe_is_read(out, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    for expected in (25, 0):
        threading.Thread(target=pipe.write_bytes, args=[LINES], daemon=True).start()
        assert extract(pipe, out)["records"] == expected
    assert [row["title"] for row in rows(out)] == [recipe["title"] for recipe in MANY]


def test_a_run_that_mostly_failed_fails_every_time_and_removes_nothing(folder, out, capsys):
    extract(folder, out)
    (folder / "1.json").unlink()
    (folder / "bad.jsonl").write_text(json_lines(recipes(1)) + "{broken\n" * 99)
    for _ in range(2):
        assert command("extract", folder, "-o", out) == 1
        assert "99 of 136 records" in capsys.readouterr().err and len(rows(out)) == 137
        assert "--max-failed" in last_run(out)["outcome"]
    assert command("extract", folder, "-o", out, "--max-failed", "0.8") == 0


@pytest.mark.parametrize(("broken", "most", "fails"), [(1, 0.5, False), (1, 0, True), (10, 0.5, True), (10, 1, False)])
def test_new_records_are_judged_by_themselves_unless_they_are_few(folder, out, broken, most, fails):
    extract(folder, out)
    (folder / "new.jsonl").write_text(json_lines([{"title": "Toast", "directions": []}] * broken))
    assert bool(job(folder, out, max_failed=most).failure) == fails


def test_a_partial_row_is_no_failure(tmp_path, out):
    folder = write_folder(tmp_path / "in", [{"directions": ["Bake 10?15 minutes."]}])
    assert extract(folder, out, max_failed=0)["partial"] == 1


@pytest.mark.parametrize("option", ["steps_field", "id_field"])
def test_a_field_that_no_record_has_fails_every_time(folder, out, option):
    for _ in range(2):
        with pytest.raises(JobError, match="No record has the field 'how'"):
            extract(folder, out, **{option: "how"})
    (folder / "new.json").write_text('{"how": "Bake.", "directions": ["Bake."]}')
    summary = job(folder, out, **{option: "how"})
    assert not summary.failure and "37 records have no field 'how'" in summary.lines()


def test_the_summary_names_skipped_files_and_other_encodings(folder, out):
    (folder / "photo.jpg").write_bytes(b"\xff\xd8\xff")
    (folder / "package.json").write_text('{"name": "site", "version": "1", "dependencies": {}}')
    (folder / "old.json").write_bytes('{"directions": ["Bake the crème brûlée at 150°C."]}'.encode("cp1252"))
    text, record = "\n".join(job(folder, out).lines()), last_run(out)
    assert sorted(record["skipped"].values()) == [[f"{folder}/package.json"], [f"{folder}/photo.jpg"]]
    assert "2 files skipped: " in text and all(f"1 × {why}" in text for why in record["skipped"])
    ((encoding, files),) = record["encodings"].items()
    assert files == [f"{folder}/old.json"] and f"Read as {encoding} ({files[0]})" in text


def test_a_renamed_field_fails(folder, out):
    extract(folder, out)
    for file in folder.iterdir():
        file.write_text(file.read_text().replace('"directions"', '"how_it_goes"'))
    assert job(folder, out).failure and len(rows(out)) == 37


def test_a_full_disk_is_named(folder, out, monkeypatch, capsys):
    def full(descriptor):
        if os.fstat(descriptor).st_size > 3000:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert command("extract", folder, "-o", out) == 1
    assert f"error: {out}/recipes/part-" in capsys.readouterr().err


def test_json_prints_the_record_and_the_summary_says_where_it_is(folder, out, capsys):
    assert command("extract", folder, "-o", out, "--json") == 0
    assert json.loads(capsys.readouterr().out) == last_run(out)
    assert command("extract", folder, "-o", out) == 0
    assert f"Record: {max(out.glob('runs/*.json'))}\n" in capsys.readouterr().out
