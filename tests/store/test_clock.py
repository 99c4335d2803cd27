"""A step of the database's clock is an outage: it raises an alert, freezes no game and reopens no cut-off."""

from datetime import timedelta

import pytest

from fairhall._internal.store.heartbeat import Heartbeat
from tests.support import holdem
from tests.support.big import EVENING, Hall
from tests.support.postgres import until_alert
from tests.support.world import refusal

HOUR = 3600


class Clock:
    """The database's clock, with a node's heartbeat and timed work beside it."""

    def __init__(self, world):
        self.world, self.heartbeat = world, Heartbeat(world.store)

    async def step(self, seconds):
        await self.world.owner.execute("UPDATE stopped_clock SET at = at + $1", timedelta(seconds=seconds))

    async def run(self, seconds):
        for _ in range(seconds):
            await self.heartbeat.once(thorough=False)
            await self.world.owner.execute("UPDATE big_games SET heard = true WHERE state = 'playing'")
            await self.world.catch_up()
            await self.step(1)

    async def now(self):
        return await self.world.owner.fetchval("SELECT steady_clock()")


@pytest.mark.parametrize("sealed", [False, True], ids=["before-the-seal", "after-the-seal"])
async def test_a_clock_that_is_set_back_reopens_no_cut_off_and_the_deal_goes_on(new_world, sealed):
    world = await new_world(at=holdem.at("20:00:40"))
    clock, clerk = Clock(world), await world.staff("anchor-clerk")
    await clock.run(4)
    await holdem.buy(clerk)
    if sealed:
        await clock.run(3)
    else:
        await clock.step(2)  # Past the cut-off, which no heartbeat has seen.
    await clock.step(-HOUR)

    for _ in range(3):
        late = await clerk.send("POST", "/holdem/sales", holdem.slip() | holdem.ADULT)
        assert refusal(late) == (409, "sales-closed")
        await clock.run(1)
    assert "jumped back by about 60 minutes" in await until_alert(world, "clock-stepped")
    assert (await world.metrics())["fairhall_clock_lead_seconds",] == pytest.approx(HOUR, abs=10)
    await clock.run(35)
    assert (await world.caller().get("/holdem/draws/1"))["state"] == "settled"


async def test_bingo_calls_go_on_after_the_clock_is_set_back_and_after_it_is_put_right(new_world):
    world = await new_world(bingo=True, at=EVENING)
    clock, hall = Clock(world), await Hall.open(world)
    await hall.start()
    await clock.run(5)
    for step in (-HOUR, HOUR):
        calls, before = await hall.calls(), await clock.now()
        await clock.step(step)
        await clock.run(15)
        assert await hall.calls() >= calls + 2
        assert timedelta() < await clock.now() - before < timedelta(seconds=30)
    told = await until_alert(world, "clock-stepped")
    assert "jumped back" in told and "jumped forward" in told


async def test_a_clock_that_jumps_forward_is_an_outage_and_the_game_that_it_voids_raises_an_alert(new_world):
    world = await new_world(bingo=True, at=EVENING)
    clock, hall = Clock(world), await Hall.open(world)
    await hall.start()
    await clock.run(5)
    await clock.step(HOUR)
    await clock.run(2)
    assert "jumped forward by about 60 minutes" in await until_alert(world, "clock-stepped")
    assert "void" in await until_alert(world, "game-voided-by-outage")
    assert await hall.balances() == [10_000, 10_000]
    assert await world.owner.fetchval("SELECT ended_at - began_at FROM outages") >= timedelta(seconds=HOUR)


async def test_time_that_leads_the_clock_runs_slow_until_they_meet_and_never_goes_back(world):
    await world.set_clock(EVENING)
    clock, times = Clock(world), []
    await clock.run(1)
    await clock.step(-4)
    for _ in range(200):
        await clock.heartbeat.once(thorough=False)
        times.append(await clock.now())
        await clock.step(1)
    assert times == sorted(set(times))
    assert await world.owner.fetchval("SELECT steady_clock() = clock()")
