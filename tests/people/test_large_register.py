"""The work of an import, a check and a search does not grow with the register. It is counted, and not timed."""

import asyncio
import random
from collections import Counter

import pytest

from benchmarks.large_register import CROWDED, sheet
from fairhall._internal.people import names
from fairhall._internal.store.secrets.keys import Keys
from tests.support.people import enrol
from tests.support.world import ok

ROWS = 1000


@pytest.fixture
def work(monkeypatch):
    """How often a box has been opened, two names compared, and a name split into words."""
    counts = Counter()

    def count(owner, name):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: counts.update([name]) or real(*given))

    count(Keys, "decrypt")
    count(names, "compare")
    count(names, "words")
    return counts


async def test_a_crowded_birthday_is_not_read_whole_by_an_import_a_check_or_a_search(world, work):
    admin, chance = await world.staff("admin"), random.Random(1)
    ok(await admin.upload("/exclusions/imports", sheet(chance, ROWS, CROWDED)))
    await enrol(admin, "Katherine MacExample", born_on=str(CROWDED))
    work.clear()
    assert ok(await admin.upload("/exclusions/imports", sheet(chance, ROWS, CROWDED)))["added"] == ROWS
    assert work["decrypt"] + work["compare"] < ROWS / 10

    work.clear()
    checked = await admin.post("/exclusions/checks", name="Catherine McExample", born_on=str(CROWDED))
    assert len(checked["items"]) == 1 and work["decrypt"] < ROWS / 20

    work.clear()
    assert len((await admin.post("/exclusions/searches", words="macexam"))["items"]) == 1
    assert work["decrypt"] < ROWS / 20


async def test_an_import_lets_the_node_do_other_work_every_few_rows(world, work):
    admin, stretches = await world.staff("admin"), []
    importing = asyncio.create_task(
        admin.upload("/exclusions/imports", sheet(random.Random(1), ROWS, CROWDED))
    )
    while not importing.done():
        await asyncio.sleep(0)
        stretches.append(work.pop("words", 0))
    assert ok(importing.result())["added"] == ROWS and 0 < max(stretches) < ROWS / 2
