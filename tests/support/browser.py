"""Headless Chromium for the tests of the two pages."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

OFF_THE_NETWORK = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
MARKUP = '</script><!--<script>window.ran = 1</script><img src=x onerror="window.ran = 1"><b>&amp;</b>'


@contextmanager
def chromium():
    """The Chromium on PATH. Without one the test is skipped, except in CI, where a skip would go unseen."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("No chromium on PATH. Install it, for example with `apt-get install chromium`.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=OFF_THE_NETWORK)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def watched_page(browser, origin):
    """A page that fails the test on a script error, a breach of its policy, or a request outside `origin`."""
    faults = []
    page = browser.new_page()
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(origin) or faults.append(request.url))
    try:
        yield page
    finally:
        page.close()
    assert faults == []


def assert_markup_stayed_text(page):
    assert page.evaluate("window.ran") is None
    assert page.locator("main img, main script").count() == 0


def assert_fits_a_phone(page):
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
