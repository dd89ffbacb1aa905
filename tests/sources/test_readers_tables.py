import csv
import gzip
import io
import json

import pytest

from tests.support.readers import LINE, RECIPE, STEPS, assert_outcomes, outcomes, parquet, read

METHOD = "\n".join(STEPS)


def table(*rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue()


HEADER = "title,directions\n"
ROW = table(["Crème tart", METHOD])
CLEAN = HEADER + ROW


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        *(table([" TITLE ", "Method"], ["Crème tart", METHOD], delimiter=mark) for mark in ";\t|"),
        table(["", "title", "directions", "link"], [0, "Crème tart", json.dumps(STEPS), "x.test"]),
        table(["title", "steps"], ["Crème tart", repr(list(STEPS))]),
        table(["title", "steps"], ["Crème tart", f"[{STEPS[0]!r}\n {STEPS[1]!r}]"]),
        table(["Name", "RecipeInstructions"], ["Crème tart", f"c({json.dumps(STEPS)[1:-1]})"]),
        table(["title", "Step 1", "Step 2", "Step 3"], ["Crème tart", *STEPS, ""]),
        "My recipes\n\n" + CLEAN,
        "Directions\n" + CLEAN,
        "Exported,today\n" + CLEAN,
        "sep=,\n" + CLEAN,
        f"{HEADER}\n,\n{ROW}  \n{HEADER}",
        f"{HEADER}(name),\n{ROW}Total,\n",
        f"```csv\n{CLEAN}```\n",
        CLEAN.replace(',"Heat', ', "Heat').replace('firm."', 'firm." '),
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "download"])
def test_tables_as_people_save_them(text, name):
    assert [(record.title, record.steps, record.error) for record in read(text, name)] == [("Crème tart", STEPS, None)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp850"])
@pytest.mark.parametrize(("name", "text"), [("a.csv", CLEAN), ("a.json", LINE), ("a.jsonl", f"{LINE}\n{LINE}")])
def test_encodings(name, text, encoding):
    assert {(record.title, record.steps) for record in read(text.encode(encoding), name)} == {("Crème tart", STEPS)}


def test_windows_1252_far_into_a_file():
    data = (HEADER + "Tea,Steep.\n" * 8000 + ROW).encode("cp1252")
    assert read(data, "a.csv")[-1].steps == STEPS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{HEADER}Tea,Boil, then steep.\n{ROW}", ["line 2: 3 cells under 2 columns", "ok"]),
        (f'{HEADER}Tea,"Boil.\n{ROW}{ROW}', ["line 2: a quote", "ok", "ok"]),
        (f'{CLEAN}Tea,"Boil', ["ok", "line 4: a quote"]),
        (f"{HEADER}Tea\nWater,\n{ROW}", ["ends before", (), "ok"]),
        (HEADER + table(["Tea", '["Boil.", "Ste']) + ROW, ["starts as a list", "ok"]),
        ("title;body\nTea;Boil.\n", ["no steps column among 'title', 'body'; name the column"]),
        ("dish,kind\nTea,method\nRice,boiled\n", ["--steps-field"]),
        ("steps,Steps\na,b\n", ["two columns"]),
        (HEADER, ["no records"]),
    ],
)
def test_bad_tables(text, expected):
    assert_outcomes(read(text, "a.csv"), expected)


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("directions\nBoil, then steep.\n", "Boil, then steep."),
        ('title\tsteps\nTea\t"Wake" the leaves.\n', '"Wake" the leaves.'),
        (f"{HEADER}Tea,[Optional] Warm the pot [or not]\n", "[Optional] Warm the pot [or not]"),
    ],
)
def test_cells_that_only_look_structured(text, step):
    assert outcomes(read(text, "a.csv")) == [(step,)]


def test_steps_field_names_a_column():
    assert outcomes(read(CLEAN.replace("directions", "Body"), "a.csv", steps_field="body")) == ["ok"]


@pytest.mark.parametrize(
    "steps", [list(STEPS), METHOD, METHOD.encode(), json.dumps(STEPS), [{"text": s} for s in STEPS]]
)
def test_parquet(steps):
    data = parquet([{"id": number, "Instructions": steps, "photo": b"\xff"} for number in range(3)], row_group_size=2)
    for stored in (data, gzip.compress(data)):
        assert [(record.id, record.steps) for record in read(stored, "part-0")] == [(str(n), STEPS) for n in range(3)]


def test_bad_parquet():
    data = parquet([RECIPE] * 4, row_group_size=2)
    assert_outcomes(read(parquet([{"dish": "Tea"}]), "a.parquet"), ["no steps column among 'dish'"])
    assert_outcomes(read(data[:-20], "a.parquet"), ["not a readable Parquet file"])
    assert_outcomes(read(data[:5] + b"\xff" * 40 + data[45:], "a.parquet"), ["rows 0 to 1", "ok", "ok"])


def test_a_damaged_parquet_footer_does_not_abort_the_process():
    data = parquet([{"steps": "Boil."}], store_schema=False)
    for at in range(len(data) - 8 - int.from_bytes(data[-8:-4], "little"), len(data)):
        assert read(data[:at] + b"\0" + data[at + 1 :], "a.parquet")
