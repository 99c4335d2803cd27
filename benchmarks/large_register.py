"""A check of a register of 50,000, on a birthday that 5,000 of them share, beside a check of a register of 100.

The note has the same for an import of 5,000, and what others' play takes meanwhile.
"""

import asyncio
import random
import statistics
import time
from datetime import date, timedelta

from benchmarks.comparing import Comparison, require
from benchmarks.rig import bystanders, selling
from benchmarks.rig.bystanders import Span, p99_during, timed
from benchmarks.rig.clients import Http
from benchmarks.rig.installation import installation

SMALL, LARGE, SHEET, CHECKS = 100, 50_000, 5000, 200
CROWDED = date(1980, 1, 1)


def made_up_name(chance: random.Random) -> str:
    """Two words, with about the lengths and the letters of real names."""

    def word() -> str:
        syllables = chance.randint(2, 4)
        return "".join(
            chance.choice("bccddfghhjkllmmnnnprrrssstttvwyz") + chance.choice("aaaeeeiioou")
            for _ in range(syllables)
        ).capitalize()

    return f"{word()} {word()}"


def sheet(chance: random.Random, rows: int, born_on: date | None = None) -> str:
    """With no `born_on`, the birthdays are spread over sixty years."""
    lines = (
        f"{made_up_name(chance)},{born_on or date(1940, 1, 1) + timedelta(chance.randrange(22_000))},life,barred"
        for _ in range(rows)
    )
    return "\n".join(["name,date of birth,until,kind", *lines])


async def measure() -> Comparison:
    chance = random.Random(1)
    async with installation() as site:
        clerks = await selling.clerks(site, bystanders.CLERKS)
        _, admin = await site.hire("administrator", None)
        with site.node() as node:
            http = Http(node.port)

            async def send(rows: int, born_on: date | None = None) -> Span:
                span, _ = await timed(
                    http.ask("POST", "/exclusions/imports", admin, sheet(chance, rows, born_on))
                )
                return span

            await send(SMALL)
            await site.settle_down()
            small_check = await _check(http, admin, chance)
            with bystanders.at_work(node.port, clerks) as early_sales:
                quiet, _ = await timed(asyncio.sleep(bystanders.QUIET_SECONDS))
                spread = await send(SHEET)
            await send(SHEET, CROWDED)
            for _ in range(LARGE // SHEET - 2):
                await send(SHEET)
            await site.settle_down()
            large_check = await _check(http, admin, chance)
            searching, _ = await timed(
                http.ask("POST", "/exclusions/searches", admin, {"words": "Test Person"})
            )
            with bystanders.at_work(node.port, clerks) as sales:
                crowded = await send(SHEET, CROWDED)
        require(
            await site.owner.fetchval("SELECT count(*) FROM exclusions") > LARGE, "The sheets were imported"
        )
        await site.check({})
    note = (
        f"{SHEET:,} more on that birthday are imported in {crowded[1] - crowded[0]:.1f} s, against "
        f"{spread[1] - spread[0]:.1f} s for as many on any day into the small register; others take "
        f"{p99_during(sales, crowded):.0f} ms meanwhile, against {p99_during(early_sales, quiet):.0f} ms; "
        f"a search takes {1000 * (searching[1] - searching[0]):.0f} ms"
    )
    return Comparison("ms", large_check, f"with {SMALL} entries", small_check, note)


async def _check(http: Http, admin: str, chance: random.Random) -> float:
    """The median, in milliseconds."""
    seconds = []
    for _ in range(CHECKS):
        person, began = {"name": made_up_name(chance), "born_on": str(CROWDED)}, time.perf_counter()
        await http.ask("POST", "/exclusions/checks", admin, person)
        seconds.append(time.perf_counter() - began)
    return 1000 * statistics.median(seconds)
