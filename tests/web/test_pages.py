"""The page at /, in Chromium, against the running server."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_fits_a_phone, watched_page
from tests.support.processes import ROOT

expect.set_options(timeout=60_000)  # a reply may wait for a model on a busy CPU

PASTED = """Roast carrots
Prep Time: 10 mins
Cook Time: 20 mins
Total Time: 30 mins

Ingredients
500 g carrots
2 tbsp butter, at room temperature

Directions
1. Heat the oven to 220°C.
2. Roast the carrots for 20
minutes, until they brown.
"""


@pytest.fixture
def page(browser, endpoint):
    with watched_page(browser, endpoint) as page:
        page.goto(endpoint)
        expect(page.locator("#result h2")).to_have_text("Plum and almond galette")
        yield page


def submit(page, text):
    page.locator("#text").fill(text)
    with page.expect_response("**/v1/extract", timeout=60_000) as reply:
        page.keyboard.press("Control+Enter")
    return reply.value


def test_the_page_ships_the_example_recipes():
    shipped = json.loads((ROOT / "pipeline/web/static/examples.json").read_bytes())
    examples = [json.loads(path.read_bytes()) for path in (ROOT / "examples/recipes").glob("*.json")]
    assert sorted(shipped, key=str) == sorted(examples, key=str)


def test_an_example_can_be_cooked_by_keyboard(page):
    oven = page.locator(".totals [data-role=oven] dd")
    expect(oven).to_have_text("200 °C")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    expect(oven).to_have_text("400 °F")
    expect(page.locator("mark[data-role=oven]")).to_have_text("400°F")

    for key in (*["Tab"] * 4, "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#result h2")).to_have_text("Charred lemon and oregano chicken")
    expect(page.locator(".timeline .length")).to_have_text(["overnight", "6 min per side", "5 min"])
    page.get_by_role("button", name="Start").last.press("Enter")
    expect(page.locator("#running .controls")).to_have_attribute("data-state", "running")
    assert_fits_a_phone(page)


def test_highlights_land_on_their_words_after_emoji(page):
    steps = ["🍋🔥 Bake at 180°C 👩‍🍳 for 20 minutes.", "Cool for 1 hour."]
    submit(page, "\n".join(steps))
    expect(page.locator("mark")).to_have_text(["180°C", "20 minutes", "1 hour"])
    expect(page.locator(".steps p")).to_have_text(steps)


def test_broken_json_is_refused_in_a_cooks_words(page):
    assert 400 <= submit(page, '{"directions": [').status < 500
    expect(page.get_by_role("alert")).to_contain_text("could not be read as a recipe")
    expect(page.locator("mark")).to_have_count(0)


def test_a_recipe_pasted_from_a_site_counts_only_its_steps(page):
    submit(page, PASTED)
    expect(page.locator("#result h2")).to_have_text("Roast carrots")
    expect(page.locator(".totals .whole dd")).to_have_text("20 minThe recipe says 30 min")
    expect(page.locator(".timer .length")).to_have_text(["20 min"])
    expect(page.locator(".steps p").first).to_have_text("Heat the oven to 220°C.")
