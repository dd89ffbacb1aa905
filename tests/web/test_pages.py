"""The page at /, in Chromium, against the running server."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.browser import MARKUP, assert_fits_a_phone, assert_markup_stayed_text, watched_page
from tests.support.processes import ROOT

expect.set_options(timeout=60_000)  # a reply may wait for a model on a busy CPU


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


def test_an_example_and_the_scale_work_by_keyboard(page):
    oven = page.locator(".totals [data-role=oven] dd")
    expect(oven).to_have_text("204 °C")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    expect(oven).to_have_text("400 °F")
    expect(page.locator("mark[data-role=oven]")).to_have_attribute("data-label", "oven 400 °F")

    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#result h2")).to_have_text("Charred lemon and oregano chicken")
    expect(page.locator(".totals [data-role=cook] dd")).to_have_text("12 min")
    expect(page.locator(".timeline .length")).to_have_text(["overnight", "6 min per side", "5 min"])
    assert_fits_a_phone(page)


def test_highlights_land_on_their_words_after_emoji(page):
    steps = ["🍋🔥 Bake at 350°F 👩‍🍳 for 20 minutes.", "Cool for 1 hour."]
    assert submit(page, "\n".join(steps)).request.headers["content-type"].startswith("text/plain")
    expect(page.locator("mark")).to_have_text(["350°F", "20 minutes", "1 hour"])
    expect(page.locator(".steps p")).to_have_text(steps)


def test_markup_in_a_reply_stays_text(page):
    # The server removes tags from what it reads, so they go back into its reply: the page must be safe by itself.
    def put_back(route):
        row = route.fetch().json()
        route.fulfill(json=row | {"title": MARKUP, "steps": [row["steps"][0] + MARKUP]})

    recipe = json.dumps({"title": MARKUP, "directions": [f"Bake for 20 minutes. {MARKUP}"]})
    submit(page, recipe)
    expect(page.locator("mark")).to_have_text(["20 minutes"])
    assert_markup_stayed_text(page)

    page.route("**/v1/extract", put_back)
    submit(page, recipe)
    expect(page.locator("#result h2")).to_have_text(MARKUP)
    expect(page.locator(".steps p")).to_contain_text(MARKUP)
    assert_markup_stayed_text(page)


def test_a_refusal_is_shown_in_the_servers_words(page):
    reply = submit(page, '{"directions": [')
    assert 400 <= reply.status < 500
    expect(page.get_by_role("alert")).to_contain_text(reply.json()["message"])
    expect(page.locator("mark")).to_have_count(0)


def test_a_401_asks_for_a_token_and_sends_it(page):
    def guard(route):
        if route.request.headers.get("authorization") == "Bearer sesame":
            route.continue_()
        else:
            route.fulfill(status=401, json={"message": "Send a bearer token.", "field": None})

    page.route("**/v1/extract", guard)
    submit(page, "Bake for 20 minutes.")
    expect(page.get_by_label("Bearer token")).to_be_focused()
    page.keyboard.type("sesame\n")
    expect(page.locator("mark")).to_have_text(["20 minutes"])
    expect(page.get_by_role("alert")).to_be_hidden()
