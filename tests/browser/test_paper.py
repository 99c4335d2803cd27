"""The choice of roll. Other tests read each slip, ticket and receipt on both rolls, where it is printed."""

import re

from playwright.async_api import expect

from tests.support.browser.screens import box, button, keys, press
from tests.support.games.holdem import OPENING

OPERATOR = "The Consolidated Charitable Gaming Association of the Lower Mainland <b>Limited."
LONGEST_URL = "https://" + "x" * 60 + ("." + "y" * 59) * 2 + ".example.org"


async def test_a_machine_keeps_its_roll_and_the_longest_names_fit_on_it(new_world, browser):
    pub = await new_world(served=True, at=OPENING, operator_name=OPERATOR, public_url=LONGEST_URL)
    counter = await browser.open(pub, "/counter?demo=anchor-clerk&paper=57")
    await button(counter, "Paper 80 mm").click()
    await box(counter, "Width of the roll").select_option("58")
    await browser.look(counter, "counter-paper")
    await button(counter, "Save").click()
    await expect(button(counter, "Paper 58 mm")).to_be_visible()
    await counter.reload()
    await expect(counter.get_by_text("Sales close in")).to_be_visible()
    await press(counter, "n")
    await keys(counter, "11 ")
    await button(counter, "Print").click()
    assert await counter.locator("dialog .paper").evaluate("sheet => sheet.offsetWidth") == round(
        58 * 96 / 25.4
    )
    text, codes = await browser.read_paper(counter, "paper-longest")
    assert re.search(rf"{OPERATOR}\s+Anchor Pub", text)
    number, link = sorted(codes)
    assert number in "".join(text.split()) and link.startswith(f"{LONGEST_URL}/verify#")

    kiosk = await browser.open(pub, "/kiosk?demo=device_demo-anchor-1&paper=80")
    for page in (kiosk, counter):
        await expect(page.locator("html")).to_have_attribute("data-paper", "80")
