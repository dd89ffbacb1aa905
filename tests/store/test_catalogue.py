"""The `run` column, each run's list of changes, --dry-run and --prune."""

import json
import random

import pyarrow.parquet as pq
import pytest

from pipeline.cli.main import main
from tests.support.jobs import Crash, assert_like_a_fresh_run, changes, crashing, extract, job, stored_keys
from tests.support.samples import SMALL_MODEL, json_lines, last_run, recipes, rows, write_folder


def dish(name, minutes=10, **more):
    return {"id": name, "directions": [f"Bake the {name} for {minutes} minutes."], **more}


def runs(out):
    return {row["id"]: row["run"] for row in rows(out)}


def test_run_and_changes_follow_what_the_record_says(tmp_path, out):
    (file := tmp_path / "all.jsonl").write_text(json_lines([dish("pie"), dish("flan"), dish("bun"), dish("tart")]))
    extract(file, out)
    first = last_run(out)["run"]
    assert (out / f"runs/{first}.json").exists() and {change for change, _ in changes(out)} == {"added"}
    file.write_text(json_lines([dish("pie"), dish("flan", 20), dish("bun", url="https://example.org/bun")]))
    extract(file, out)
    second = last_run(out)["run"]
    assert runs(out) == {"pie": first, "flan": second, "bun": second} and first < second
    assert changes(out) == [("changed", "bun"), ("changed", "flan"), ("removed", "tart")]
    extract(file, out)
    assert changes(out) == []


def test_a_record_that_only_moves_keeps_its_run(tmp_path, out):
    (file := tmp_path / "all.jsonl").write_text(json_lines([dish("pie")]))
    extract(file, out)
    first = runs(out)
    file.write_text(json_lines([dish("bun"), dish("pie")]))
    extract(file, out)
    assert runs(out) == first | {"bun": last_run(out)["run"]}


def test_other_fields_to_keep_update_the_rows_without_work_or_a_new_run(tmp_path, out):
    (file := tmp_path / "all.jsonl").write_text(json_lines([dish("pie", sku="A1", price="4")]))
    extract(file, out)
    (before,) = rows(out)
    assert extract(file, out, id_field="sku", keep=["price"])["reused"] == 1
    assert rows(out) == [before | {"id": "A1", "kept": [("price", "4")]}] and changes(out) == [("changed", "A1")]
    file.write_text(json_lines([dish("pie", sku="A1", price="5")]))
    extract(file, out, id_field="sku", keep=["price"])
    assert runs(out) == {"A1": last_run(out)["run"]} != {"A1": before["run"]}


@pytest.mark.parametrize(
    ("task", "table", "options"), [("fill", "filled", {"keys": ["city"]}), ("generate", "generated", {})]
)
def test_ids_kept_fields_and_dry_runs_serve_the_other_tasks_too(tmp_path, out, asked, task, table, options):
    folder = write_folder(tmp_path / "in", [{"text": f"Dinner for {n}.", "sku": f"A{n}", "price": n} for n in range(3)])

    def run(**more):
        return extract(folder, out, task=task, model=SMALL_MODEL, **options, **more)

    assert run(dry_run=True)["files_to_read"] == 3 and not asked and not out.exists()
    run()
    before = rows(out, table)
    assert run(dry_run=True, id_field="sku")["files_to_read"] == 3 and rows(out, table) == before
    assert main(["export", str(out), str(folder / "earlier.jsonl")]) == 0
    run(id_field="sku", keep=["price"])
    assert rows(out, table) == [row | {"id": f"A{n}", "kept": [("price", str(n))]} for n, row in enumerate(before)]
    assert len(asked) == 3 and changes(out) == [("changed", f"A{n}") for n in range(3)]


def test_names_sort_by_time_when_the_clock_goes_back(folder, out):
    extract(folder, out)
    (out / "runs/29990101T000000.000Z-0000.json").write_text("{}")
    assert job(folder, out).record()["run"].startswith("29990101T000000.001Z-")


def test_a_dry_run_foretells_and_writes_nothing(folder, out, tmp_path):
    assert extract(folder, out, dry_run=True)["files_to_read"] == 13 and not out.exists()
    extract([folder, write_folder(tmp_path / "other", recipes(2))], out)
    (folder / "many.jsonl").unlink()
    (folder / "1.json").write_text(json.dumps(dish("pie")))
    before = {file: file.stat().st_ctime_ns for file in [out, *out.rglob("*")]}
    for options, foretold in (({}, (1, 25)), ({"prune": True}, (1, 27)), ({"redo": True}, (12, 27))):
        counts = extract(folder, out, dry_run=True, **options)
        assert (counts["files_to_read"], counts["could_be_removed"]) == foretold
    assert {file: file.stat().st_ctime_ns for file in [out, *out.rglob("*")]} == before
    assert extract(folder, out, prune=True)["removed"] == 27


def edit(chance, folder):
    pool = [dish(f"dish {n}", chance.choice([10, 10, 20])) for n in range(24)]
    file = folder / chance.choice(["a.jsonl", "b.jsonl", "c.json", "d.json", "e.json"])
    lines = file.read_text().splitlines(keepends=True) if file.exists() and file.suffix == ".jsonl" else []
    if chance.random() < 0.2:
        file.unlink(missing_ok=True)
    elif lines:
        at = chance.randrange(len(lines))
        lines[at + 1 : at + chance.randrange(1, 5)] = [json_lines(chance.sample(pool, chance.randrange(3))), "{no\n"][
            : chance.choice([1, 1, 2])
        ]
        file.write_text("".join(lines))
    else:
        file.write_text(
            (json_lines if file.suffix == ".jsonl" else json.dumps)(chance.sample(pool, chance.randrange(1, 16)))
        )


def correct(chance, file):
    """Ids repeat among the files, and come and go, so lines keep falling in and out of doubt."""
    lines = file.read_text().splitlines(keepends=True)
    lines[1:] = [line for line in lines[1:] if chance.random() < 0.8]
    for n in chance.sample(range(24), 5):
        source = chance.choice(["", "", "*", "a.jsonl", "c.json"])
        what = chance.choice(["10 minutes,wait,", "10 minutes,none,", "20 minutes,,25", "Bake,prep,"])
        lines.append(f"dish {n},{source},0,{what}\n")
    file.write_text("".join(lines))


def by_key(out):
    return {(row["source_uri"], row["record"]): row for row in rows(out)} if any(out.glob("recipes/*")) else {}


def differences(before, after):
    def said(row):
        return row | {"run": None, "extractor": None}

    return sorted(
        [(*key, row["id"], "removed") for key, row in before.items() if key not in after]
        + [(*key, row["id"], "added") for key, row in after.items() if key not in before]
        + [(*key, row["id"], "changed") for key, row in after.items() if said(before.get(key, row)) != said(row)]
    )


@pytest.mark.parametrize("seed", range(6))
def test_any_edits_corrections_kills_and_redos_end_like_a_fresh_run_with_each_list_of_changes_right(
    tmp_path, out, monkeypatch, seed
):
    chance, folder = random.Random(seed), write_folder(tmp_path / "in", [dish("loaf")])
    monkeypatch.setattr("pipeline.store.output.Output.is_full", seed % 3 > 0)
    (fixes := tmp_path / "fixes.csv").write_text("id,source_uri,step,text,role,value_max\n")
    options, ever_corrected = {"corrections": str(fixes)}, False
    expected, names = {}, (f"20260101T0000{turn:02}.000Z-0000" for turn in range(60))
    for turn in range(10):
        for _ in range(chance.randrange(3)):
            edit(chance, folder)
        if chance.random() < 0.6:
            correct(chance, fixes)
        name, before, redo = next(names), by_key(out), chance.random() < 0.3
        staying = {key for key in before if (folder / key[0].rpartition("/")[2]).exists() and not key[1]}

        def watch(staying=staying):
            found = stored_keys(out)
            assert staying <= set(found) and set(found.values()) <= {1}

        with monkeypatch.context() as patch:
            patch.setattr("pipeline.batch.run.new_run_name", lambda root, started, name=name: name)
            try:
                with crashing(monkeypatch, chance.randrange(16) if turn < 9 else 1000, watch):
                    extract(folder, out, redo=redo, **options)
                finished = True
            except Crash:
                finished = False
        after = by_key(out)
        expected[name] = differences(before, after)
        touched = {line[:2] for line in expected[name]}
        assert all(row["run"] == before[key]["run"] for key, row in after.items() if key not in touched)
        steps = {(row["source_uri"], row["id"], row["fingerprint"]) for row in before.values()}
        assert all(
            r["run"] == name for r in after.values() if (r["source_uri"], r["id"], r["fingerprint"]) not in steps
        )
        if finished:
            assert_like_a_fresh_run(folder, out, **options)
        ever_corrected |= any("corrected" in m["flags"] for row in after.values() for m in row["measures"])
    for name, lines in expected.items():
        file = out / f"runs/{name}.changes.parquet"
        assert (
            sorted(tuple(line.values()) for line in (pq.read_table(file).to_pylist() if file.exists() else [])) == lines
        )
        assert (out / f"runs/{name}.json").exists() or not lines
    assert extract(folder, out, **options)["records"] == 0 and not list(out.glob("runs/_*")) and ever_corrected
    fixes.write_text("")
    extract(folder, out, **options)
    assert_like_a_fresh_run(folder, out)
