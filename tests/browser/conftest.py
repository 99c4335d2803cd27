import os
import shutil
from pathlib import Path

import pytest
from playwright.async_api import async_playwright, expect

from tests.support.browser.screens import Browser

_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)

expect.set_options(timeout=20_000)


@pytest.fixture
async def browser():
    """One browser with one profile, as in a hall's back room. An error in any of its pages fails the test."""
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, _PROGRAMS)), None)
    assert program, "Chromium is not installed. Run make test, or name it in CHROMIUM."
    shots = os.environ.get("SCREENSHOTS")
    async with async_playwright() as playwright:
        chromium = await playwright.chromium.launch(
            executable_path=program, args=["--disable-quic", "--disable-gpu"]
        )
        # With no graphics card, animation would take most of the processor time of the tests.
        context = await chromium.new_context(viewport={"width": 1280, "height": 800}, reduced_motion="reduce")
        browser = Browser(context, Path(shots) if shots else None)
        yield browser
        await chromium.close()
    assert browser.errors == []


@pytest.fixture
async def hall(new_world):
    return await new_world(served=True)
