"""The report: its figures, its limits, and the file in Chromium."""

import json
import re
from itertools import product

import pyarrow as pa
import pytest
from playwright.sync_api import expect

from pipeline.measures.rows import to_row
from pipeline.measures.types import Measure
from pipeline.store.schema import RECIPES
from pipeline.web import report
from tests.support.browser import MARKUP, assert_fits_a_phone, assert_markup_stayed_text, watched_page
from tests.support.tagged import ARABIC, SQUASH, heat, tagged, time


def row(title, **columns):
    blank = {"source_uri": "s3://recipes/a.jsonl", "record": 0, "id": "a", "fingerprint": "f", "extractor": "rules"}
    return blank | {"title": title, "status": "ok", "steps": [], "measures": []} | columns


def recipe(title, text, role, low, high, flags=(), before="Go on for "):
    kind, unit = ("temperature", "celsius") if role == "oven" else ("duration", "seconds")
    values = {f"{unit}_min": low, f"{unit}_max": high}
    measure = Measure(0, len(before), len(before + text), text, kind, role, flags=flags, **values)
    oven = low if role == "oven" else None
    return row(title, steps=[f"{before}{text}."], measures=[to_row(measure)], oven_celsius=oven)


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
    once = dict.fromkeys(("scale_mismatch", "implausible", "role_disputed", "no_directions"), 1)
    assert summary["concerns"] == once | {"error": 2, "partial": 0, "over_declared": 0}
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
        ["Mismatch", "Furnace", "Broken", "Also broken", "Disputed", "Empty", "Crème brûlée", "Vague"]
    )
    expect(page.locator("#sampling")).to_contain_text("Nothing was sampled")

    page.locator("#search").fill("creme")
    expect(titles).to_have_text(["Crème brûlée"])
    expect(page.locator("mark")).to_have_text(["350°F"])
    page.get_by_label("°F", exact=True).check()
    expect(page.locator(".totals [data-role=oven] dd")).to_have_text("350 °F")
    expect(page.locator("#ovens tr", has_text="337.5 to < 362.5 °F").locator("td")).to_have_text("2")

    page.locator("#concerns button", has_text="Errors").press("Enter")
    expect(titles).to_have_text(["Broken", "Also broken"])


def test_recipes_whose_times_exceed_their_declared_total_are_listed_with_their_timers(page, target):
    declared = [SQUASH | {"title": str(n), "declared_total_seconds": n} for n in (None, 0, 30 * 60, 44 * 60, 3600)]
    assert written([batch(declared)], target)["summary"]["concerns"]["over_declared"] == 1
    page.goto(f"{target.as_uri()}#show=over_declared")
    expect(page.locator(".entry .notice")).to_contain_text("at least 44 min, but the recipe declares 30 min")
    expect(page.locator("mark.doubtful")).to_have_text("35 to 40 minutes")
    parts = page.locator(".timer").first.locator(".action, .food, .heat, .until")
    expect(parts).to_have_text(["Roast", "squash", "400°F (200°C)", "until the edges char"])
    expect(page.locator(".totals [data-role=oven] dd")).to_have_text("200 °C")
    expect(page.locator("mark").first).to_have_attribute("data-label", "oven 200\xa0°C")
    expect(page.locator(".timeline li")).to_have_count(4)


def test_the_figure_at_fault_is_named_and_marked(page, target):
    mismatch = heat("350°F (220°C)", "oven", 176.7, (350, "fahrenheit"), (220, "celsius"), flags=("scale_mismatch",))
    faulty = tagged(
        "Faulty",
        ("Rest for 5 minutes.", time("5 minutes", "wait", 5)),
        ("Bake at 350°F (220°C) for 90 hours.", mismatch, time("90 hours", "cook", 5400)),
        ("🍮 Chill for 1Â½\xa0hours.",),
        status="partial",
        error=r"could not read '1Â½\xa0hours' in step 3",
    )
    written([batch([faulty])], target)
    page.goto(f"{target.as_uri()}#show=implausible")
    expect(page.locator("mark.doubtful")).to_have_text(["350°F (220°C)", "90 hours", "1Â½ hours"])
    expect(page.locator(".entry .notice")).to_contain_text("Could not read “1Â½ hours” in step 3")
    expect(page.locator(".entry .notice")).to_contain_text("350 °F is 177 °C")
    expect(page.locator(".gist")).to_contain_text("Step 2: “90 hours” was read as 3 d 18 h, and the usual range")


def test_a_shortened_recipe_keeps_each_timers_own_heat(page, target):
    steps = [("Stir on low heat. " * 100, heat("low heat", "stovetop", level="low"))] * 20
    last = ("Bake 5 minutes.", time("5 minutes", "cook", 5, action="Bake", heat=20, flags=("role_disputed",)))
    written([batch([tagged("Long", *steps, ("To 180°C.", heat("180°C", "oven", 180)), last)])], target)
    page.goto(target.as_uri())
    expect(page.locator(".timer").locator(".action, .heat")).to_have_text(["Bake", "180°C"])


def test_back_keeps_the_list_and_the_address_in_step(page, target):
    written([batch(ROWS)], target)
    page.goto(target.as_uri())
    titles = page.locator(".entry summary strong")
    expect(page.locator("#causes")).to_contain_text("This recipe has no directions.")
    page.locator("#causes").get_by_role("link", name="no_directions").click()
    expect(titles).to_have_text(["Empty"])
    page.locator("#filters").get_by_role("button", name="Errors").click()
    page.locator("#search").press_sequentially("also")
    page.reload()
    expect(titles).to_have_text(["Also broken"])
    for address, listed in (("#show=error", 2), ("#show=no_directions", 1), ("", len(ROWS))):
        page.go_back()
        expect(titles).to_have_count(listed)
        expect(page.locator("#search")).to_have_value("")
        assert page.url == target.as_uri() + address


def test_search_reads_any_apostrophe_and_script_and_ranks_titles_first(page, target):
    mention = recipe("Leftovers", "3500°F", "oven", 1926.7, 1926.7, before="Reheat the shepherd's pie at ")
    written([batch([mention, row("Quick shepherd’s pie"), row("Shepherd’s Pie"), ARABIC, row("パン")])], target)
    page.goto(target.as_uri())
    pies = ["Shepherd’s Pie", "Quick shepherd’s pie", "Leftovers"]
    for query, found in {
        "shepherd's pie": pies,
        "Shepherd’s pie": pies,
        "ﾊﾟﾝ": ["パン"],
        "دَجاج": ["دجاج بالفرن"],
    }.items():
        page.locator("#search").fill(query)
        expect(page.locator(".entry summary strong")).to_have_text(found)
    expect(page.locator(".steps p")).to_have_css("direction", "rtl")


def test_a_bar_says_which_edge_it_includes(page, target):
    written([batch([recipe("", "175°C", "oven", 175, 175), recipe("", "5 minutes", "cook", 300, 300)])], target)
    page.goto(target.as_uri())
    expect(page.locator(".bars tr:has(.bar) th")).to_have_text(["175 to < 185 °C", "5 min to < 15 min"])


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
