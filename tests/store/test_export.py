import csv
import io
import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pipeline import filesystem
from pipeline.cli.main import main
from pipeline.store.export import flatten
from pipeline.store.schema import FLAT, RECIPES
from tests.support.jobs import extract
from tests.support.samples import json_lines, write_folder


def command(*arguments):
    return main(list(map(str, arguments)))


def exported(out, name, *options):
    file = out.with_name(name)
    assert command("export", out, file, *options) == 0
    if name.endswith(".csv"):
        return list(csv.DictReader(io.StringIO(file.read_bytes().decode("utf-8-sig"), newline="")))
    return [json.loads(line) for line in file.read_text().splitlines()]


def test_a_timer_is_flattened_with_the_heat_of_its_own_recipe():
    def recipe(heat, celsius):
        timer = {"text": "5 min", "heat": 0, "action": {"text": "Bake"}, "until": {"text": "until set"}}
        return {"measures": [{"text": heat, "celsius_min": celsius, "celsius_max": celsius + 5}, timer]}

    table = pa.Table.from_pylist([recipe("?", 0), recipe("180C", 180), {"measures": []}, recipe("90C", 90)], RECIPES)
    assert FLAT.names[-7:] == [
        "found_by",
        "action",
        "food",
        "until",
        "heat_text",
        "heat_celsius_min",
        "heat_celsius_max",
    ]
    assert [list(row.values())[-6:] for row in flatten(table.slice(1)).to_pylist()] == [
        [None] * 6,
        ["Bake", None, "until set", "180C", 180, 185],
        [None] * 6,
        ["Bake", None, "until set", "90C", 90, 95],
    ]


def titled(tmp_path, out, titles):
    lines = [{"id": title, "title": "Pie", "directions": ["Bake for 5 minutes."]} for title in titles]
    (tmp_path / "in.jsonl").write_text(json_lines(lines))
    extract(tmp_path / "in.jsonl", out)


def test_csv_marks_only_text_that_a_spreadsheet_would_change(tmp_path, out):
    changed = ["6-8", "1/2", "1:30", "007", "2e5", "1" * 16, "=1"]
    kept = ["24059", "0", "6-8 minutes", "350°F", 'Pie; "hot", or not']
    titled(tmp_path, out, changed + kept)
    assert {row["id"] for row in exported(out, "all.csv")} == {*(f"'{text}" for text in changed), *kept}


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_separator_makes_a_formula(tmp_path, out, separator):
    titled(tmp_path, out, ["Pie;=1+1;x", "Pie,=1+1,x", 'Pie;"@SUM(1)', "Pie; +1"])
    exported(out, "all.csv")
    with (tmp_path / "all.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for line in csv.reader(file, delimiter=separator) for cell in line]
    assert any("1+1" in cell for cell in cells)
    assert [cell for cell in cells if cell.lstrip(' "').startswith(("=", "+", "@"))] == []


def test_recipes_are_one_row_each_with_their_kept_fields(tmp_path, out):
    steps = ["Bake at 375°F for 5 minutes.", "Serve."]
    extract(
        write_folder(tmp_path / "in", [{"directions": steps, "sku": "A1", "status": "new"}]),
        out,
        keep=["sku", "status"],
    )
    (row,) = exported(out, "all.jsonl", "--recipes")
    assert (row["steps"], row["cook_seconds_min"], row["kept"]) == (steps, 300, {"sku": "A1", "status": "new"})
    (line,) = exported(out, "all.csv", "--recipes")
    assert (line["steps"], line["sku"], line["kept_status"], line["status"]) == ("\n".join(steps), "A1", "new", "ok")


def test_scale_rewrites_the_steps(tmp_path, out):
    extract(write_folder(tmp_path / "in", [{"directions": ["Bake at 375°F for 5 minutes."]}]), out)
    assert exported(out, "all.jsonl", "--scale", "celsius")[0]["steps"] == ["Bake at 190°C for 5 minutes."]


def test_latest_keeps_the_newest_of_each_id_of_its_own(tmp_path, out, capsys):
    def night(name, minutes):
        steps = {"directions": [f"Bake for {minutes} minutes."]}
        return write_folder(tmp_path / name, [steps, steps | {"id": "1"}, steps | {"id": name[0]}])

    extract(night("z", 1), out)
    extract([night("a", 2), night("b", 3)], out)
    found = sorted((row["id"], row["seconds_min"] / 60) for row in exported(out, "all.jsonl", "--latest"))
    assert found == [("0", 1), ("0", 2), ("0", 3), ("1", 3), ("a", 2), ("b", 3), ("z", 1)]
    assert "1 older records, and 1 tied" in capsys.readouterr().out


def spoil(part):
    content = bytearray(part.read_bytes())
    columns = pq.read_metadata(part).row_group(0).to_dict()["columns"]
    (text,) = [column for column in columns if column["path_in_schema"] == "measures.list.element.text"]
    content[text["data_page_offset"] - 3] ^= 1
    part.write_bytes(content)


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (lambda part: part.unlink(), "is missing"),
        (lambda part: shutil.copy(part, part.with_stem(f"{part.stem} (1)")), "is a copy"),
        (lambda part: shutil.copy(part, part.with_suffix(".bak")), "not a file that"),
        (lambda part: part.write_bytes(part.read_bytes()[:-50]), "is damaged"),
        (spoil, "is damaged"),
    ],
)
def test_export_and_report_name_a_part_that_is_missing_doubled_or_damaged(folder, out, tmp_path, capsys, harm, words):
    extract(folder, out)
    harm(part := min((out / "recipes").iterdir()))
    for arguments in (["export", out, tmp_path / "all.csv"], ["report", out, "-o", tmp_path / "all.html"]):
        assert command(*arguments) == 1
        assert words in (message := capsys.readouterr().err) and part.stem in message
    assert not list(tmp_path.glob("*all.*"))


def test_rows_that_stand_in_two_parts_are_refused(folder, out, tmp_path, capsys):
    extract(folder, out)
    extract(folder, tmp_path / "other")
    shutil.copy(min((tmp_path / "other/recipes").iterdir()), out / "recipes")
    assert command("export", out, tmp_path / "all.csv") == 1 and "twice" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["all.csv", "all.jsonl", "all.parquet", "all.html"])
def test_only_an_untouched_export_or_report_is_replaced(folder, out, tmp_path, name):
    extract(folder, out)
    file = tmp_path / name
    writing = ["report", out, "-o", file] if name == "all.html" else ["export", out, file]
    assert command(*writing) == command(*writing) == 0
    if name == "all.parquet":
        pq.write_table(pq.read_table(file).slice(1), file)
    else:
        file.write_bytes(file.read_bytes().replace(b"Dish", b"Dash"))
    for content in (file.read_bytes(), b"my own notes"):
        file.write_bytes(content)
        assert command(*writing) == 2 and file.read_bytes() == content
    assert command(*writing, "--force") == command(*writing) == 0


def test_an_export_of_the_first_release_is_replaced(folder, out, tmp_path):
    extract(folder, out)
    (tmp_path / "all.csv").write_text(
        ",".join(FLAT.names[: FLAT.names.index("found_by") + 1]) + "\r\n", encoding="utf-8-sig"
    )
    assert "heat_text" in exported(out, "all.csv")[0]


def test_an_input_or_a_part_is_not_replaced_under_any_name(folder, out, tmp_path):
    extract(folder, out)
    (tmp_path / "link").symlink_to(out / "recipes")
    part = min((out / "recipes").iterdir())
    for file in (folder / "many.jsonl", part, tmp_path / "link" / part.name, max(out.glob("runs/*.parquet"))):
        content = file.read_bytes()
        assert command("export", out, file) == command("report", out, "-o", file) == 2
        assert file.read_bytes() == content
    assert command("export", out, part, "--force") == 2


def test_a_part_that_is_replaced_while_it_is_read_is_read_again(folder, out, tmp_path, monkeypatch):
    extract(folder, out)
    faults, open_stream = [filesystem.ReplacedError("replaced")], filesystem.open_stream

    def replaced_once(uri):
        if faults:
            raise faults.pop()
        return open_stream(uri)

    monkeypatch.setattr(filesystem, "open_stream", replaced_once)
    assert main(["export", str(out), str(tmp_path / "all.csv")]) == 0 and not faults
