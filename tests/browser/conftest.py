import os
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.support.browser.screens import Browser

expect.set_options(timeout=20_000)


@pytest.fixture
async def browser(chromium):
    """One new profile, as in a hall's back room. An error in any of its pages fails the test."""
    shots = os.environ.get("SCREENSHOTS")
    # With no graphics card, animation would take most of the processor time of the tests.
    context = await chromium.new_context(viewport={"width": 1280, "height": 800}, reduced_motion="reduce")
    browser = Browser(context, Path(shots) if shots else None)
    yield browser
    for opened in chromium.contexts:
        await opened.close()
    assert browser.errors == []


@pytest.fixture
async def hall(new_world):
    return await new_world(served=True)
