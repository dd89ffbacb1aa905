"""Past a limit, one record gets an error and the rest are read. The limits are lowered so that the files stay small."""

import gzip
import io
import json
import tracemalloc
import zipfile

import pytest

from pipeline.records import ReadOptions
from pipeline.sources import limits, read_records, records_from_value
from tests.support.readers import LINE, RECIPE, assert_outcomes, outcomes, parquet, read, workbook, zipped, zstd

MIB = limits.MIB


def traced(data, name):
    """The distinct outcomes in order, the number of records, and the peak of memory."""
    stream, seen, count = io.BytesIO(data), [], 0
    tracemalloc.start()
    try:
        for record in read_records(stream, name, ReadOptions()):
            count += 1
            if not seen or record.error or seen[-1].error:
                seen.append(record)
        return seen, count, tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.jsonl", 'OK\n{"photo": "BIG"}\nOK'),
        ("a.json", '[OK, {"photo": ["BIG\\"]"]}, OK]'),
        ("a.json", '{"recipes": [OK, {"photo": "BIG"}, OK]}'),
        ("a.csv", "title,steps\nTea,Boil.\nTea,BIG\nTea,Boil.\n"),
    ],
)
def test_an_oversized_record_is_never_held(name, template, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_SIZE", MIB // 4)
    records, _, peak = traced(template.replace("OK", LINE).replace("BIG", "x" * 20 * MIB).encode(), name)
    assert [bool(record.steps) for record in records] == [True, False, True]
    assert "larger than the limit" in records[1].error
    assert peak < 8 * MIB


def test_other_oversized_records(monkeypatch):
    monkeypatch.setattr(limits, "RECORD_SIZE", 100_000)
    big = {"directions": ["x" * 300_000]}
    assert_outcomes(read(big), ["larger than the limit"])
    assert_outcomes(read("<html>" + "x" * 300_000, "a.html"), ["larger than the limit"])
    assert_outcomes(read(parquet([RECIPE, big, RECIPE], row_group_size=1)), ["ok", "larger than the limit", "ok"])


def test_a_recipe_with_a_photo_is_within_the_limits():
    assert outcomes(read({"photo_data": "A" * 10 * MIB, **RECIPE})) == ["ok"]


@pytest.mark.parametrize("pack", [bytes, lambda data: gzip.compress(data, 1)])
@pytest.mark.parametrize("shape", ["lines", "array", "envelope", "csv", "xml"])
def test_large_files_are_streamed(shape, pack, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_SIZE", MIB // 4)
    rows = [{"steps": "Boil.", "photo": "x" * 20_000}] * 600
    text = {
        "lines": lambda: "\n".join(map(json.dumps, rows)),
        "array": lambda: json.dumps(rows),
        "envelope": lambda: json.dumps({"count": 600, "recipes": rows}),
        "csv": lambda: "id,steps,photo\n" + f"1,Boil.,{'x' * 20_000}\n" * 600,
        "xml": lambda: (
            "<cookbook>" + f"<recipe><step>Boil.</step><photo>{'x' * 20_000}</photo></recipe>" * 600 + "</cookbook>"
        ),
    }[shape]()
    records, count, peak = traced(pack(text.encode()), "download")
    assert (outcomes(records), count) == ([("Boil.",)], 600)
    assert peak < 4 * MIB


@pytest.mark.parametrize("depth", [limits.NESTING, 100_000])
@pytest.mark.parametrize("template", ["OK\nDEEP\nOK", "[OK, DEEP, OK]"])
def test_nesting(template, depth):
    deep = '{"steps": ' + "[" * depth + "]" * depth + "}"
    assert_outcomes(read(template.replace("OK", LINE).replace("DEEP", deep)), ["ok", "nested deeper", "ok"])


@pytest.mark.parametrize("key", ["steps", "recipes"])
def test_nesting_in_a_parsed_value(key):
    value = {}
    for _ in range(5000):
        value = {key: [value]}
    assert_outcomes(records_from_value([value, RECIPE], "request", ReadOptions()), ["nested deeper", "ok"])


@pytest.mark.parametrize(
    ("steps", "cause"),
    [(["x"] * (limits.STEPS + 1), "steps"), ("x" * (limits.TEXT_SIZE + 1), "characters")],
    ids=["steps", "characters"],
)
def test_a_method_has_limits(steps, cause):
    assert_outcomes(read([{"directions": steps}, RECIPE]), [cause, "ok"])


def test_a_bomb_costs_only_its_member(monkeypatch):
    monkeypatch.setattr(limits, "MEMBER_FLOOR", MIB)
    bomb = b'{"a": "' + b"x" * 4 * MIB
    data = zipped(("a.json", bomb), ("b.json.gz", gzip.compress(bomb)), ("z.json.zst", zstd(bomb)), ("c.json", LINE))
    assert_outcomes(read(data, "x.zip"), ["100 times", "100 times", "100 times", "ok"])


def test_nested_archives_share_one_allowance(monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_FLOOR", 3 * MIB)
    inner = zipped(*[(f"{n}.json", json.dumps({**RECIPE, "photo": "x" * MIB})) for n in range(3)])
    data = zipped(*[(f"{n}.zip", inner) for n in range(9)])
    assert_outcomes(read(data, "x.zip"), ["ok", "ok", "its limit of 3 MiB", "its limit of 3 MiB"])


def test_archive_depth():
    data = LINE.encode()
    for _ in range(limits.ARCHIVE_DEPTH):
        data = zipped(("a", data))
    assert outcomes(read(data, "x.zip")) == ["ok"]
    assert_outcomes(read(gzip.compress(data), "x.zip.gz"), ["nested deeper"])


def test_counted_limits(monkeypatch):
    for name in ("ARCHIVE_MEMBERS", "BLANK_LINES", "STRAY_ELEMENTS"):
        monkeypatch.setattr(limits, name, 2)
    assert_outcomes(read(zipped(*[("a.json", LINE)] * 3), "x.zip"), ["ok", "ok", "2 members"])
    assert_outcomes(read(f"{LINE}\n\n\n\n{LINE}", "a.jsonl"), ["ok", "2 blank lines"])
    assert_outcomes(read([1, 2, 3, RECIPE]), ["first 2 elements"])


ALIASES = "a0: &a0 [Boil.]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12)) + "steps: *a11"
ENTITIES = '<!DOCTYPE r [<!ENTITY a "Boil."><!ENTITY b "&a;&a;">]>'


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.yaml", ALIASES, "aliases"),
        ("a.md", f"---\n{ALIASES}\n---\n", "aliases"),
        ("a.yaml", "steps: &a [*a]", "aliases"),
        ("a.yaml", "steps: " + "[" * 100_000, "nested deeper"),
        ("a.xml", f"{ENTITIES}<recipe><step>&b;</step></recipe>", "entities"),
        ("a.xml", '<!DOCTYPE r [<!ENTITY a SYSTEM "a.txt">]><recipe><step>&a;</step></recipe>', "entities"),
        ("a.xml", "<recipe>" * 100_000, "nested deeper"),
        ("a.xml", "<recipe><step>" + "x" * 4 * MIB, "larger than the limit"),
        ("a.html", "<div>" * 100_000, "nested deeper"),
        ("a.html", "".join(f"<div><b id={n}>x</div>" for n in range(2000)), "nested deeper"),
        ("a.json", json.dumps({"steps": "<div>" * 100_000}), "nested deeper"),
        ("a.html", '<div a="</div>"><!--</div>-->' * 2000, "nested deeper"),
        ("a.html", "<p " + " ".join(f"a{n}=1" for n in range(2000)) + ">", "attributes"),
        ("a.md", "+++\n" + "a." * 20_000 + "\n+++", "front matter is longer"),
        ("a.md", "+++\na=" + "[" * 9_000 + "\n+++", "not valid TOML"),
        ("a.txt", "Stir.\n" * 100_000, "lines"),
    ],
    ids=lambda value: value[:20],
)
def test_text_that_would_grow_without_limit(name, text, cause, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_SIZE", MIB)
    assert_outcomes(read(text, name, named=True), [cause])


def with_sheet(xml):
    with zipfile.ZipFile(io.BytesIO(workbook())) as book:
        return zipped(*((name, xml if "sheet1" in name else book.read(name)) for name in book.namelist()))


def sheet(rows):
    return f'<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>{rows}</sheetData></worksheet>'


def cell(place, text):
    return f'<row r="{place.lstrip("AXFD")}"><c r="{place}" t="inlineStr"><is><t>{text}</t></is></c></row>'


def test_workbooks_that_would_grow_without_limit(monkeypatch):
    assert_outcomes(read(with_sheet(sheet(f"<row>{'<c/>' * 2_000_000}</row>")), "a.xlsx"), ["tags in one piece"])
    monkeypatch.setattr(limits, "MEMBER_FLOOR", MIB)
    assert_outcomes(read(with_sheet(sheet(cell("A1", "x" * 4 * MIB))), "a.xlsx"), ["100 times"])
    assert_outcomes(read(with_sheet(ENTITIES + sheet(cell("A1", "&b;"))), "a.xlsx"), ["entities"])
    records, _, peak = traced(
        with_sheet(sheet(cell("A1", "steps") + cell("A2", "Boil.") + cell("XFD9000", "x"))), "a.xlsx"
    )
    assert outcomes(records) == [("Boil.",)]
    assert peak < 4 * MIB
