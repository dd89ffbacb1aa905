"""--corrections, from the file to the output."""

import csv
import io
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pipeline.cli.main import main
from pipeline.errors import JobError, UsageError
from pipeline.tasks.extract import Extract
from tests.support.jobs import assert_like_a_fresh_run, changes, extract, job
from tests.support.samples import json_lines, last_run, rows

STEPS = ["Heat the oven to 350°F.", "Bake the crème for 20 minutes, then chill at -18 °C."]
HEADER = "id,step,text,role,source_uri\n"


def dishes(*ids, steps=STEPS):
    return json_lines({"id": id, "title": "Flan", "directions": steps} for id in ids)


@pytest.fixture
def menu(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.jsonl").write_text(dishes("007", "pie", "bun"))
    return tmp_path / "in"


@pytest.fixture
def fix(tmp_path):
    def write(*lines):
        (tmp_path / "fix.csv").write_text(HEADER + "".join(f"{line}\n" for line in lines))
        return str(tmp_path / "fix.csv")

    return write


def waiting(out):
    """The rows whose time has been corrected."""
    return [(row["source_uri"].rpartition("/")[2], row["id"]) for row in rows(out) if row["wait_seconds_min"]]


def to_check(out):
    return last_run(out)["corrections"]["to_check"]


def as_csv(lines, encoding="utf-8", above="", **dialect):
    text = io.StringIO(above, newline="")
    text.seek(len(above))
    writer = csv.DictWriter(text, lines[0], **dialect)
    writer.writeheader()
    writer.writerows(lines)
    return text.getvalue().encode(encoding)


def as_workbook(lines):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for cells in (lines[0], *(line.values() for line in lines)):
        book.active.append(
            [float(cell) if cell.lstrip("-").replace(".", "").isdigit() else cell or None for cell in cells]
        )
    book.save(content)
    return content.getvalue()


def each(change):
    return lambda lines: [dict(change(name, cell) for name, cell in line.items()) for line in lines]


decimal_commas = each(lambda name, cell: (name, cell if name == "source_uri" else cell.replace(".", ",")))
SAVED = {
    "as exported.csv": lambda lines: as_csv(lines, "utf-8-sig"),
    "german.csv": lambda lines: as_csv(decimal_commas(lines), "cp1252", delimiter=";"),
    "mac.csv": lambda lines: as_csv(lines, "mac-roman", lineterminator="\r"),
    "unicode.txt": lambda lines: as_csv(lines, "utf-16", delimiter="\t"),
    "sep.csv": lambda lines: as_csv(lines, above="sep=;\r\n", delimiter=";", quoting=csv.QUOTE_ALL) + b";;;\r\n",
    "no guards.csv": lambda lines: as_csv(each(lambda name, cell: (name, cell.lstrip("'")))(lines)),
    "padded.csv": lambda lines: as_csv(each(lambda name, cell: (f" {name.title()}", f"{cell} "))(lines)),
    "reversed.csv": lambda lines: as_csv([dict(reversed(line.items())) for line in reversed(lines)]),
    "few.tsv": lambda lines: as_csv(
        [{n: line[n] for n in ("role", "text", "step", "id")} for line in lines], delimiter="\t"
    ),
    "book.xlsx": as_workbook,
}


@pytest.mark.parametrize("name", SAVED)
def test_an_export_survives_a_spreadsheet(menu, out, tmp_path, name):
    extract(menu, out)
    before = rows(out)
    assert main(["export", str(out), str(tmp_path / "all.csv")]) == 0
    lines = list(csv.DictReader((tmp_path / "all.csv").open(encoding="utf-8-sig", newline="")))
    assert (lines[0]["id"], lines[2]["text"]) == ("'007", "'-18 °C")
    lines[1]["role"], lines[2]["role"] = "wait", "none"
    (tmp_path / name).write_bytes(SAVED[name](lines))
    extract(menu, out, corrections=str(tmp_path / name))
    assert last_run(out)["corrections"] == {"lines": 9, "applied": 2, "recipes": 1, "to_check": []}
    first, *others = rows(out)
    assert [(m["role"], m["flags"]) for m in first["measures"]] == [("oven", []), ("wait", ["corrected"])]
    assert others == before[1:] and first["run"] == before[0]["run"] and changes(out) == [("changed", "007")]


@pytest.mark.parametrize("name", ["all.jsonl", "all.parquet"])
def test_the_other_exports_serve_too(menu, out, tmp_path, name):
    extract(menu, out)
    file = tmp_path / name
    assert main(["export", str(out), str(file)]) == 0
    is_text = name.endswith("jsonl")
    lines = list(map(json.loads, file.read_text().splitlines())) if is_text else pq.read_table(file).to_pylist()
    lines[4] |= {"role": "wait", "flags": ["approximate"]}
    file.write_text(json_lines(lines)) if is_text else pq.write_table(pa.Table.from_pylist(lines), file)
    extract(menu, out, corrections=str(file))
    assert waiting(out) == [("a.jsonl", "pie")] and not to_check(out)
    assert rows(out)[1]["measures"][1]["flags"] == ["approximate", "corrected"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "is not a file"),
        (b"id,step,role\npie,1,wait\n", "no column 'text'"),
        (b"text,step,role\n20 minutes,1,wait\n", "no column 'id'"),
        (b"id,step,text,rol\npie,1,20 minutes,wait\n", "no column that can be corrected"),
        (b"\x89PNG\x00\x01\x02\x03" * 99, "cannot be read as corrections"),
    ],
)
def test_a_file_that_is_no_corrections_stops_the_job_before_it_writes(menu, out, tmp_path, content, words):
    if content:
        (tmp_path / "fix.csv").write_bytes(content)
    with pytest.raises(UsageError, match=words):
        extract(menu, out, corrections=str(tmp_path / "fix.csv"))
    assert not out.exists()


def test_editing_the_file_reads_nothing_and_rewrites_only_what_it_names(menu, out, fix, monkeypatch):
    (menu / "b.jsonl").write_text(dishes(*map(str, range(30))))
    extract(menu, out)
    before, stamps = rows(out), {part: part.stat().st_ctime_ns for part in out.glob("recipes/*")}
    monkeypatch.setattr("pipeline.cluster.connection.connect", None)
    assert "1 rows would be updated" in "".join(
        job(menu, out, corrections=fix("pie,1,20 minutes,wait"), dry_run=True).lines()
    )
    assert rows(out) == before
    for lines, expected in ((["pie,1,20 minutes,wait"], ["pie"]), (["pie,1,20 minutes,wait"], []), ([], ["pie"])):
        extract(menu, out, corrections=fix(*lines))
        assert changes(out) == [("changed", id) for id in expected] and len(waiting(out)) == len(lines)
    assert rows(out) == before and sum(part.stat().st_ctime_ns != was for part, was in stamps.items()) == 1
    extract(menu, out)


@pytest.mark.parametrize("redo", [False, True])
def test_leaving_the_flag_out_stops_the_job(menu, out, fix, redo):
    extract(menu, out, corrections=fix("pie,1,20 minutes,wait"))
    with pytest.raises(JobError, match=r"pass --corrections .*fix\.csv"):
        extract(menu, out, redo=redo)
    extract(menu, out, corrections=fix("pie,1,20 minutes,wait"), redo=redo)
    assert waiting(out) == [("a.jsonl", "pie")] and changes(out) == []


def test_a_correction_follows_its_record_and_is_not_copied_with_the_results(menu, out, fix, monkeypatch):
    (menu / "a.jsonl").write_text(dishes("pie"))
    extract(menu, out, corrections=(file := fix("pie,1,20 minutes,wait")))
    (menu / "a.jsonl").write_text(dishes("twin", "pie"))
    (menu / "b.jsonl").write_text(dishes("other"))
    with monkeypatch.context() as patch:
        patch.setattr(Extract, "select", None)
        assert extract(menu, out, corrections=file)["reused"] == 3
    assert waiting(out) == [("a.jsonl", "pie")] and changes(out) == [
        ("added", "other"),
        ("added", "pie"),
        ("changed", "twin"),
    ]
    assert_like_a_fresh_run(menu, out, corrections=file)


def test_lines_that_do_not_fit_are_named_on_every_run(menu, out, fix):
    file = fix(
        "pie,1,20 minutes,wait", "", "tart,1,20 minutes,wait", "bun,1,20 minutes,wait,,,x", "bun,,20 minutes,wait"
    )
    extract(menu, out, corrections=file)
    (menu / "a.jsonl").write_text(dishes("pie", "bun", steps=[STEPS[0], "Bake for 120 minutes."]))
    for _ in range(2):
        summary = job(menu, out, corrections=file)
        assert not summary.failure and not waiting(out)
        assert [line.partition(" cells under")[0] for line in summary.lines() if line.startswith("Check")] == [
            "Check line 2 (pie, step 1, '20 minutes'): its text is not in that step",
            "Check line 4 (tart, step 1, '20 minutes'): no recipe has that id",
            "Check line 5 (?, step ?, '?'): 7",
            "Check line 6 (bun, step ?, '20 minutes'): its step is empty",
        ]


def test_source_uri_settles_a_repeated_id_and_nothing_else(menu, out, fix):
    extract(menu, out, corrections=fix("pie,1,20 minutes,wait,s3://elsewhere/x.jsonl"))
    assert waiting(out) == [("a.jsonl", "pie")]
    (menu / "b.jsonl").write_text(dishes("pie"))
    for source, files, words in (
        ("", "", "2 recipes have that id"),
        ((menu / "b.jsonl").as_uri(), "b", None),
        ("in/a.jsonl", "a", "not to the newer record"),
        ("*", "ab", None),
    ):
        extract(menu, out, corrections=fix(f"pie,1,20 minutes,wait,{source}"))
        assert waiting(out) == [(f"{name}.jsonl", "pie") for name in files]
        assert [words in problem for problem in to_check(out)] == [True] * bool(words)


def test_a_correction_passes_to_the_next_nights_file(menu, out, fix):
    extract(menu, out, corrections=(file := fix(f"pie,1,20 minutes,wait,{(menu / 'a.jsonl').as_uri()}")))
    (menu / "a.jsonl").unlink()
    (menu / "b.jsonl").write_text(dishes("pie"))
    extract(menu, out, corrections=file)
    assert waiting(out) == [("b.jsonl", "pie")] and [line for line in changes(out) if line[0] != "removed"] == [
        ("added", "pie")
    ]


def test_an_id_made_from_a_position_does_not_pass_to_another_recipe(menu, out, tmp_path):
    titles = ["Flan", "Tart"]
    (tmp_path / "fix.csv").write_text("id,title,step,text,role\na#1,Tart,1,20 minutes,wait\n")
    for corrected in (["Tart"], []):
        (menu / "a.jsonl").write_text(json_lines({"title": title, "directions": STEPS} for title in titles))
        extract(menu, out, corrections=str(tmp_path / "fix.csv"))
        assert [row["title"] for row in rows(out) if row["wait_seconds_min"]] == corrected
        titles.insert(0, "Bun")
    assert "now belongs to 'Flan'" in to_check(out)[0]


def test_the_file_is_no_input_and_no_export_replaces_it(menu, out, capsys):
    extract(menu, out)
    export = ["export", str(out), str(file := menu / "all.csv")]
    assert main(export) == 0
    assert main(["extract", str(menu), str(file), "-o", str(out), "--engine", "rules", "--corrections", str(file)]) == 0
    assert len(rows(out)) == 3 and last_run(out)["skipped"] == {"the corrections": [str(file)]}
    assert main(export) == 2 and "holds corrections that a run has used" in capsys.readouterr().err
    assert main([*export, "--force"]) == 0
