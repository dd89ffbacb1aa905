"""The report: its figures, its limits, and the file in Chromium."""

import json
import re
from dataclasses import asdict
from itertools import product

import pyarrow as pa
import pytest
from playwright.sync_api import expect

from pipeline.measures.types import Measure
from pipeline.store.schema import RECIPES
from pipeline.web import report
from tests.support.browser import MARKUP, assert_fits_a_phone, assert_markup_stayed_text, watched_page


def row(title, **columns):
    blank = {"source_uri": "s3://recipes/a.jsonl", "record": 0, "id": "a", "fingerprint": "f", "extractor": "rules"}
    return blank | {"title": title, "status": "ok", "steps": [], "measures": []} | columns


def recipe(title, text, role, low, high, flags=(), before="Go on for "):
    kind, unit = ("temperature", "celsius") if role == "oven" else ("duration", "seconds")
    values = {f"{unit}_min": low, f"{unit}_max": high}
    measure = Measure(0, len(before), len(before + text), text, kind, role, flags=flags, **values)
    oven = low if role == "oven" else None
    return row(title, steps=[f"{before}{text}."], measures=[asdict(measure)], oven_celsius=oven)


ROWS = [
    recipe("Crème brûlée", "350°F", "oven", 176.7, 176.7, before="🍮🔥 Bake at "),
    recipe("Disputed", "5 minutes", "wait", 300, 300, ("role_disputed",)),
    row("Broken", status="error", error="Bad JSON at line 3 of s3://recipes/b.json"),
    row("Also broken", status="error", error="Bad JSON at line 41 of s3://recipes/c.json"),
    recipe("Furnace", "3500°F", "oven", 1926.7, 1926.7),
    recipe("Mismatch", "350°F (220°C)", "oven", 176.7, 176.7, ("scale_mismatch",)),
    recipe("Vague", "overnight", "wait", None, None, ("overnight",)),
    row("Empty", status="no_directions"),
]


def batch(rows):
    return pa.RecordBatch.from_pylist(rows, schema=RECIPES)


@pytest.fixture
def target(tmp_path):
    return tmp_path / "report.html"


def written(batches, target, source="out"):
    report.write_report(iter(batches), target, source)
    return json.loads(re.search(r'id="data">(.*?)</script>', target.read_text(encoding="utf-8"), re.DOTALL)[1])


@pytest.fixture
def page(browser, target):
    with watched_page(browser, target.as_uri()) as page:
        yield page


@pytest.mark.parametrize("chunk_rows", [1, 3, 1000])
def test_figures_count_every_row_however_the_input_is_cut(target, monkeypatch, chunk_rows):
    monkeypatch.setattr(report, "CHUNK_ROWS", chunk_rows)
    data = written([batch(ROWS).slice(start, 1) for start in range(len(ROWS))], target)
    summary = data["summary"]
    assert summary["statuses"] == {"ok": 5, "no_directions": 1, "partial": 0, "error": 2}
    assert summary["concerns"] == {"scale_mismatch": 1, "implausible": 1, "error": 2, "role_disputed": 1}
    assert [(cause["status"], cause["count"]) for cause in summary["causes"]] == [("error", 2), ("no_directions", 1)]
    for scale, expected in {"celsius": {180: 2, 270: 1}, "fahrenheit": {350: 2, 525: 1}}.items():
        assert {mark: n for mark, n in zip(*summary["ovens"][scale].values(), strict=True) if n} == expected
    assert summary["times"]["wait"] == [0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1]
    assert [r["title"] for r in data["recipes"] if any("implausible" in m["flags"] for m in r["measures"])] == [
        "Furnace"
    ]


def test_huge_recipes_fit_and_keep_the_words_that_need_a_look(target):
    flags = [("scale_mismatch",), ("role_disputed",), ()]
    huge = [recipe("<" * 5000, "350°F", "oven", 176.7, 176.7, f, before="🔥<" * 20_000) for f in flags]
    long = [recipe("Long", "9 days", "cook", 777_600, 777_600, f, before="<" * 11_000) for f in flags]
    data = written([batch(huge + long)] * 150, target)
    assert target.stat().st_size < 10_000_000
    assert data["summary"]["rows"] == 900
    assert any(r.get("shortened") for r in data["recipes"])
    for shown in data["recipes"]:
        (measure,) = shown["measures"]
        assert shown["steps"][measure["step"]][measure["char_start"] : measure["char_end"]] == measure["text"]


def test_a_late_common_cause_shows_among_thousands_of_rare_ones(target, monkeypatch):
    monkeypatch.setattr(report, "CHUNK_ROWS", 1)
    rare = [row("x", status="error", error="".join(word)) for word in product("abcdefgh", repeat=4)]
    summary = written([batch(rare), batch([row("x", status="error", error="Too large")] * 50)], target)["summary"]
    assert (summary["causes"][0]["message"], summary["causes"][0]["count"]) == ("Too large", 50)
    assert summary["other_causes"] + sum(cause["count"] for cause in summary["causes"]) == len(rare) + 50
    assert not summary["causes_exact"]


def test_the_most_urgent_come_first_and_search_finds_the_rest(page, target):
    written([batch(ROWS)], target)
    page.goto(target.as_uri())
    titles = page.locator(".entry summary strong")
    expect(titles).to_have_text(
        ["Mismatch", "Furnace", "Broken", "Also broken", "Disputed", "Crème brûlée", "Vague", "Empty"]
    )
    expect(page.locator("#sampling")).to_contain_text("Nothing was sampled")

    page.locator("#search").fill("creme")
    expect(titles).to_have_text(["Crème brûlée"])
    expect(page.locator("mark")).to_have_text(["350°F"])
    page.get_by_label("°F", exact=True).check()
    expect(page.locator(".totals [data-role=oven] dd")).to_have_text("350 °F")
    expect(page.locator("#ovens tr", has_text="350 °F").locator("td")).to_have_text("2")

    page.locator("#concerns button", has_text="Errors").press("Enter")
    expect(titles).to_have_text(["Broken", "Also broken"])


def test_a_sampled_report_says_so_and_keeps_a_rare_concern(page, target):
    data = written([batch(ROWS[:1] * 1000)] * 40 + [batch(ROWS[5:6])], target)
    page.goto(target.as_uri())
    expect(page.locator("#sampling")).to_contain_text(f"a sample: {len(data['recipes']):,} of 40,001")
    expect(page.locator("#sampling")).to_contain_text("Scales disagree: 1 of 1.")
    expect(page.locator(".entry summary strong").first).to_have_text("Mismatch")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".entry")).to_have_count(40)


def test_markup_stays_text(page, target):
    columns = {"id": MARKUP, "source_uri": MARKUP, "url": "javascript:window.ran=1", "error": MARKUP}
    hostile = recipe(MARKUP, MARKUP, "cook", 60, 60, ("role_disputed",), before=MARKUP) | columns
    written([batch([hostile | {"status": "partial"}])], target, source=MARKUP)
    page.goto(target.as_uri())
    expect(page.locator(".steps p")).to_have_text(f"{MARKUP}{MARKUP}.")
    for place in ("#lead", "#causes", ".entry summary strong", ".recipe .notice", "mark"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    assert_markup_stayed_text(page)
    assert_fits_a_phone(page)


def test_no_rows_still_make_a_report(page, target):
    written([batch([])], target)
    page.goto(target.as_uri())
    expect(page.locator("#matches")).to_have_text("0 recipes")
