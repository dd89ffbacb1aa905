"""The page's own logic, in Chromium, with a clock that the tests move. The routes are real, and the rows are given."""

import re
import socket
import threading
from datetime import datetime

import pyarrow as pa
import pytest
import uvicorn
from playwright.sync_api import expect

from pipeline.measures.kitchen.rescale import rescale_steps
from pipeline.measures.rows import from_row
from pipeline.store.schema import RECIPES
from pipeline.web.guard import Access
from pipeline.web.routes import build_api
from tests.support.browser import MARKUP, assert_fits_a_phone, assert_markup_stayed_text, watched_page
from tests.support.tagged import ARABIC, CHINESE, SORBET, SQUASH, tagged, time

expect.set_options(timeout=60_000)

MINUTE = 60_000
EXTRACT = "**/v1/extract"
# Notes in how many seconds each bell that is still booked was to begin.
BELLS = """
window.bells = new Map();
const { start, stop } = AudioBufferSourceNode.prototype;
AudioBufferSourceNode.prototype.start = function (at) {
  bells.set(this, at - this.context.currentTime);
  start.call(this, at);
};
AudioBufferSourceNode.prototype.stop = function () { bells.delete(this); stop.call(this); };
"""


class Given:
    row = SQUASH

    def observe(self, *_):
        pass

    async def extract(self, records):
        return pa.Table.from_pylist([self.row], RECIPES)


@pytest.fixture(scope="module")
def origin():
    server = uvicorn.Server(uvicorn.Config(build_api(Given(), Access()), log_level="error", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield address
        server.should_exit = True
        thread.join()


@pytest.fixture
def page(browser, origin):
    Given.row = SQUASH
    with watched_page(browser, origin) as page:
        page.add_init_script(BELLS)
        page.clock.install(time=datetime(2030, 3, 5, 16))
        page.clock.pause_at(datetime(2030, 3, 5, 17))
        page.goto(origin)
        expect(page.locator("#result h2")).to_have_text(SQUASH["title"])
        yield page


def paste(page, row=SQUASH):
    Given.row = row
    page.locator("#text").fill("My own recipe")
    page.keyboard.press("Control+Enter")


def card(page, action):
    return page.locator(".timer", has=page.locator(".action", has_text=action))


def press(place, name):
    place.get_by_role("button", name=name).press("Enter")


def bells(page):
    return [round(seconds / 60) for seconds in page.evaluate("[...bells.values()]")]


def test_a_card_says_what_is_done_to_what_at_which_heat_and_until_when(page):
    parts = card(page, "Roast").locator(".action, .food, .length, .heat, .until, .clock")
    expect(parts).to_have_text(["Roast", "squash", "35–40 min", "200°C", "until the edges char", "35:00"])
    expect(page.locator(".stages strong")).to_have_text(["200 °C", "180 °C"])
    expect(page.locator(".totals [data-role=oven] dd")).to_have_text("200 °C")
    expect(page.locator(".legend li")).to_have_text(["Oven", "Stovetop", "Cooking", "Waiting"])


def test_the_switch_rewrites_the_text_as_the_export_does(page):
    measures = list(map(from_row, SQUASH["measures"]))
    expect(page.locator(".steps p")).to_have_text(list(rescale_steps(SQUASH["steps"], measures, "celsius")))
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".steps p")).to_have_text(list(rescale_steps(SQUASH["steps"], measures, "fahrenheit")))
    expect(page.locator("mark[data-role=oven]")).to_have_text(["400°F", "350°F"])
    expect(page.locator("mark[data-role=cook]")).to_have_text(["35 to 40 minutes", "20 minutes", "2 minutes per side"])
    expect(page.locator(".stages strong")).to_have_text(["400 °F", "350 °F"])
    expect(card(page, "Toast").locator(".heat")).to_have_text("350°F")


def test_countdowns_run_together_keep_time_without_ticks_and_ring(page):
    roast, simmer = card(page, "Roast"), card(page, "Simmer")
    press(roast, "Start")
    page.clock.fast_forward(5 * MINUTE)  # fires each timeout once at most, as in a tab that slept
    press(simmer, "Start")
    expect(page.locator("#running .clock")).to_have_text(["30:00", "20:00"])
    assert bells(page) == [20]

    page.clock.fast_forward(21 * MINUTE)
    expect(page).to_have_title("Time is up: Simmer · lentils")
    expect(page.locator("#running .clock")).to_have_text(["9:00", "+1:00"])
    assert bells(page) == [0]
    press(page.locator("#dock"), "Done")
    expect(simmer.get_by_role("button", name="Start")).to_be_focused()
    assert bells(page) == [9]

    page.clock.fast_forward(9 * MINUTE)
    press(roast, re.compile(r"\+5\smin"))  # the rest of the range
    expect(roast.get_by_role("timer")).to_have_text("5:00")
    press(roast, "Cancel timer")
    expect(page.locator("#dock")).to_be_hidden()
    expect(page).to_have_title("Recipe measures")
    assert bells(page) == []


def test_a_countdown_pauses_and_outlives_the_switch_and_a_reload(page):
    toast = card(page, "Toast")
    press(toast, "Start")
    page.clock.fast_forward(MINUTE // 2)
    page.keyboard.press("Enter")  # the same button, which now says Pause
    page.clock.fast_forward(10 * MINUTE)
    page.get_by_label("°F", exact=True).check()
    press(toast, "Resume")
    page.reload()
    expect(toast.get_by_role("timer")).to_have_text("1:30")
    expect(toast.locator(".heat")).to_have_text("350°F")
    page.clock.fast_forward(2 * MINUTE)
    press(toast, "Other side")
    expect(toast.get_by_role("timer")).to_have_text("2:00")


def test_a_time_without_a_figure_asks_for_one(page):
    paste(page, SORBET)
    churn = card(page, "Churn")
    press(churn, "Start")
    expect(churn.get_by_label("minutes", exact=True)).to_be_focused()
    page.keyboard.type("4\n")
    expect(churn.get_by_role("timer")).to_have_text("4:00")
    expect(churn.get_by_role("button", name="Pause")).to_be_focused()


def bars(page):
    return [bar.bounding_box() for bar in page.locator(".timeline .bar").all()]


def test_the_timeline_overlaps_a_meanwhile_time_and_draws_a_night_long(page):
    roast, simmer, toast, _ = bars(page)
    assert simmer["x"] == roast["x"] and simmer["width"] == pytest.approx(roast["width"] / 2, abs=4)
    assert toast["x"] == pytest.approx(roast["x"] + roast["width"], abs=5)

    paste(page, SORBET)
    expect(page.locator(".timeline .length")).to_have_text(["a few minutes", "overnight", "10 min"])
    churn, night, soften = bars(page)
    assert night["width"] > 10 * max(churn["width"], soften["width"])
    expect(page.locator(".recipe td", has_text="−")).to_have_text("−20 to −18 °C")


def test_the_time_to_eat_gives_each_steps_start(page):
    page.get_by_label("Eat at").fill("19:00")
    expect(page.locator(".advice")).to_have_text("Start at 6:11 PM")
    expect(page.locator(".steps time")).to_have_text([*["6:11 PM"] * 3, "6:51 PM", "6:55 PM", "7:00 PM"])
    page.get_by_label("Eat at").fill("17:30")
    expect(page.locator(".advice")).to_have_text("That needs a start at 4:41 PM. Start now to eat at 5:49 PM.")
    page.get_by_label("Eat at").fill("00:30")
    expect(page.locator(".advice")).to_have_text("Start at 11:41 PM")
    expect(page.locator(".steps time").last).to_have_text("Tomorrow 12:30 AM")
    page.get_by_label("Day to eat").select_option(index=3)
    expect(page.locator(".advice")).to_have_text("Start at 11:41 PM on Thu, Mar 7")


def test_pasted_text_is_sent_as_it_is_and_outlives_an_example(page):
    text = '```json\n{"directions": ["Bake."]}\n```\n'
    page.locator("#text").fill(text)
    with page.expect_request(EXTRACT) as call:
        page.keyboard.press("Control+Enter")
    assert (call.value.post_data, call.value.headers["content-type"]) == (text, "text/plain; charset=utf-8")
    with page.expect_request(EXTRACT) as call:
        page.get_by_role("button", name="Miso-glazed squash").click()
    assert call.value.post_data_json["title"] == "Miso-glazed squash"
    expect(page.locator("#text")).to_have_value(text)


@pytest.mark.parametrize("fault", ["503", "hang", "gone"])
def test_a_passing_fault_says_to_try_again(page, fault):
    held = []
    answers = {"503": lambda r: r.fulfill(status=503, body="Request dropped"), "gone": lambda r: r.abort()}
    page.route(EXTRACT, answers.get(fault, lambda route: held.append(route)), times=1)
    with page.expect_request(EXTRACT):
        paste(page)
    if fault == "hang":
        page.clock.run_for(10_000)
        expect(page.locator("#status")).to_contain_text("Still reading")
        page.clock.run_for(MINUTE)
    expect(page.locator("#message")).to_contain_text(re.compile("try again", re.IGNORECASE))
    press(page, "Try again")
    expect(page.locator(".timer")).to_have_count(4)
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_refusal_names_no_flag(page):
    message = "no steps were found among its fields; name the field with --steps-field"
    page.route(EXTRACT, lambda route: route.fulfill(status=422, json={"message": message, "field": "directions"}))
    paste(page)
    expect(page.locator("#message")).to_contain_text("Try pasting just its steps")
    expect(page.locator("#detail")).to_have_text("no steps were found among its fields.")
    expect(page.locator("mark")).to_have_count(0)


def test_a_401_asks_for_a_token_and_sends_it(page):
    page.route(EXTRACT, lambda route: route.fulfill(status=401, json={"message": "Send a token."}), times=1)
    paste(page)
    expect(page.get_by_label("Bearer token")).to_be_focused()
    with page.expect_request(EXTRACT) as call:
        page.keyboard.type("sesame\n")
    assert call.value.headers["authorization"] == "Bearer sesame"
    expect(page.get_by_role("alert")).to_be_hidden()


def test_other_scripts_keep_their_offsets_and_direction(page):
    paste(page, CHINESE)
    expect(page.locator("mark[data-role=cook], .action, .food, .until")).to_have_text(
        ["15分钟", "烤", "𩸽鱼", "至金黄"]
    )
    expect(page.locator(".steps p")).to_have_attribute("lang", "zh")
    paste(page, ARABIC)
    expect(page.locator("mark[data-role=cook]")).to_have_text("25 دقيقة")
    for part in (".steps p", ".timer", "#result h2"):  # though the step begins with a Latin word
        expect(page.locator(part)).to_have_css("direction", "rtl")
    expect(page.locator(".timer .length")).to_have_css("direction", "ltr")


def test_markup_stays_text(page):
    quotes = dict.fromkeys(("action", "food", "until"), MARKUP)
    paste(page, tagged(MARKUP, (MARKUP, time(MARKUP, "cook", 5, **quotes)), status="partial", error=MARKUP))
    for place in ("#result h2", ".steps p", ".action", ".food", ".until", ".what", ".recipe .notice"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    press(page, "Start")
    expect(page.locator("#running .name")).to_contain_text(MARKUP)
    assert_markup_stayed_text(page)
    assert_fits_a_phone(page)


def test_on_a_phone_the_focus_is_never_under_the_header_or_the_running_timers(page):
    press(card(page, "Roast"), "Start")
    press(card(page, "Simmer"), "Start")
    assert_fits_a_phone(page)
    assert page.evaluate("[...document.querySelectorAll('.timer')].every((n) => n.scrollWidth <= n.clientWidth)")
    page.wait_for_function("document.documentElement.style.getPropertyValue('--dock') == dock.offsetHeight + 'px'")
    is_clear = """() => {
        const { top, bottom } = document.activeElement.getBoundingClientRect();
        return top >= document.querySelector("header").getBoundingClientRect().bottom && bottom <= dock.offsetTop;
    }"""
    page.locator("#text").focus()
    for key in ["Tab"] * 18 + ["Shift+Tab"] * 17:
        page.keyboard.press(key)
        assert page.evaluate(is_clear), page.evaluate("document.activeElement.outerHTML")
