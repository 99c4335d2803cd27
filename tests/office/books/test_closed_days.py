"""Whatever the zones, the starts of days and the order of closes, a closed day stands and nothing owed is negative."""

import random
from datetime import datetime, timedelta

import pytest

from fairhall._internal.staff.credentials import DEMO_PASSWORD
from tests.support.games import holdem
from tests.support.logins import hire
from tests.support.office import balance_tills, report, start_office_jobs

ZONES = ["America/Vancouver", "America/Edmonton", "America/St_Johns", "Pacific/Auckland", "Pacific/Honolulu"]
STARTS = ["00:00", "02:30", "04:00", "04:09", "06:00", "11:00"]
REPORTS = ["trial-balance", "liabilities", "game-performance", "retailers", "tills"]


async def open_retailer(world, name, zone, starts):
    admin = await world.staff("admin")
    venue = await admin.post("/venues", kind="retailer", name=name, time_zone=zone, day_starts_at=starts)
    await world.change("/changes/offers", game="holdem", venue_id=venue["id"])
    for role in ("clerk", "supervisor"):
        await hire(world, f"{name}-{role}", role, venue["id"], DEMO_PASSWORD)
    return venue["id"]


async def sell(world, name, hands=5):
    board = await world.caller().get("/holdem")
    number = next(draw["number"] for draw in board["coming"] if draw["state"] == "open")
    return await holdem.buy(await world.staff(f"{name}-clerk"), first_draw=number, hands=hands)


async def pass_minutes(world, minutes):
    later = await world.owner.fetchval("SELECT clock()") + timedelta(minutes=minutes)
    for second in (0, 20):
        await world.run_to(later.replace(second=second))


async def close_early(world, name, venue_id):
    supervisor = await world.staff(f"{name}-supervisor")
    day = await supervisor.get(f"/venues/{venue_id}/day")
    if day["can_close"]:
        await balance_tills(world, f"{name}-supervisor")
        await supervisor.post(f"/venues/{venue_id}/closes", business_day=day["business_day"])


async def figures(world, venue_id, day):
    auditor, query = await world.staff("admin"), f"from={day}&to={day}&venue_id={venue_id}"
    found = {name: await report(auditor, name, query) for name in REPORTS}
    # A till's standing is as it is today, and its figures are the day's.
    found["tills"] = [{k: v for k, v in row.items() if k.endswith("_cents")} for row in found["tills"]]
    return found


async def least_owed(world, day):
    rows = await report(await world.staff("admin"), "liabilities", f"from={day}&to={day}")
    return min(row["closing_cents"] for row in rows)


async def test_sales_after_an_early_close_are_in_the_books_of_all_venues_with_their_draw(world):
    await world.run_to(holdem.OPENING)
    await close_early(world, "anchor", await world.venue_id("Anchor Pub"))
    for _ in range(4):
        await sell(world, "anchor")
    await holdem.make_draw(world)
    assert await least_owed(world, "2026-06-01") == 0
    days = (await (await world.staff("admin")).get("/overview"))["days"]
    assert (days[-1]["day"], days[-1]["sales_cents"]["holdem"]) == ("2026-06-01", 4000)


@pytest.mark.parametrize("seed", range(4))
async def test_a_closed_day_never_changes_and_no_day_owes_less_than_nothing(world, seed):
    chance = random.Random(seed)
    start = datetime.fromisoformat(chance.choice(["2026-06-02 03:57:05-07", "2026-06-02 04:06:05-07"]))
    await world.run_to(start)
    await start_office_jobs(world)
    shops = {
        name: await open_retailer(world, name, chance.choice(ZONES), chance.choice(STARTS)) for name in "ab"
    }
    shops["anchor"] = await world.venue_id("Anchor Pub")
    closed = {}
    for _ in range(10):
        name = chance.choice(list(shops))
        await sell(world, name, chance.randint(1, 5))
        if chance.random() < 0.4:
            await close_early(world, name, shops[name])
        for key in map(tuple, await world.owner.fetch("SELECT venue_id, business_day FROM closed_days")):
            if key[0] in shops.values() and key not in closed:
                closed[key] = await figures(world, *key)
        await pass_minutes(world, chance.choice([1, 1, 2, 5, 12 * 60]))
    assert closed
    assert {key: await figures(world, *key) for key in closed} == closed
    for (day,) in await world.owner.fetch("SELECT DISTINCT business_day FROM ledger_transactions"):
        assert await least_owed(world, day) >= 0, day


async def test_the_audit_notices_a_day_that_owes_less_than_nothing(world):
    await world.run_to(holdem.OPENING)
    await world.start_routine_audits()
    await sell(world, "anchor")
    await holdem.make_draw(world)
    await report(await world.staff("admin"), "liabilities")
    await world.tamper("UPDATE ledger_transactions SET at = at + interval '1 day' WHERE kind = 'stake'")
    await world.owner.execute("UPDATE ledger_days SET operator_day = operator_day + 1 WHERE kind = 'stake'")
    assert any("less than nothing" in finding for finding in await world.findings_of_both())
