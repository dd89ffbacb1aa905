"""Retakes docs/page.png from a running server: python scripts/page_picture.py http://127.0.0.1:8000"""

import shutil
import sys
from datetime import datetime, timedelta
from pathlib import Path

from playwright.sync_api import sync_playwright

PICTURE = Path(__file__).parents[1] / "docs/page.png"
RECIPE = """Squash and lentil salad

Ingredients
1 squash
200 g green lentils
50 g hazelnuts

Directions
1. Heat the oven to 425°F (220°C). Roast the squash for 25 to 30 minutes, until the edges char.
2. Meanwhile, simmer the lentils over low heat for 20 minutes, until tender.
3. Turn the oven down to 350°F and toast the hazelnuts for 8 minutes.
4. Toss everything with lemon and oil, and let the salad stand for 10 minutes.
"""


def main(address: str, target: str | Path = PICTURE) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": 1240, "height": 800}, device_scale_factor=1.5)
        page.clock.install(time=datetime(2030, 1, 1, 12))
        page.goto(address)
        page.locator("#text").fill(RECIPE)
        with page.expect_response(lambda reply: reply.request.post_data == RECIPE) as read:
            page.keyboard.press("Control+Enter")
        page.clock.pause_at(datetime(2030, 1, 1, 19) - timedelta(seconds=read.value.json()["plan"]["seconds"]))
        page.locator(".steps", has_text="hazelnuts").wait_for()
        page.get_by_label("Eat at").fill("19:00")
        page.get_by_role("button", name="Start").first.click()
        page.clock.fast_forward(47_000)
        page.evaluate("document.activeElement.blur(); document.getElementById('text').scrollTop = 0")
        page.set_viewport_size({"width": 1240, "height": page.evaluate("document.documentElement.scrollHeight")})
        page.screenshot(path=target)
        browser.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
