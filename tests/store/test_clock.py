"""A step of the database's clock raises an alert, reopens no cut-off, and is not followed far into the future."""

import time
from datetime import timedelta

import pytest

from fairhall._internal.store import clock as store_clock
from fairhall._internal.store.continuity import heartbeat
from fairhall._internal.store.continuity.heartbeat import Heartbeat
from tests.support import people
from tests.support.games import holdem
from tests.support.games.big import EVENING, Hall
from tests.support.recovery import SECOND_MANAGER, hold
from tests.support.servers.postgres import until_alert
from tests.support.small_hall import SmallHall
from tests.support.world import PIN, refusal

HOUR, DAY = 3600, 86_400
HELD = 409, "system-held"


class Clock:
    """The database's clock, with a node's heartbeat and timed work beside it."""

    def __init__(self, world):
        self.world, self.heartbeat = world, Heartbeat(world.store)

    async def step(self, seconds):
        await self.world.owner.execute("UPDATE stopped_clock SET at = at + $1", timedelta(seconds=seconds))

    async def run(self, seconds):
        for _ in range(seconds):
            await self.heartbeat.once(thorough=False)
            await self.world.owner.execute("UPDATE hall_rounds SET heard = true WHERE state = 'playing'")
            await self.world.catch_up()
            await self.step(1)

    async def now(self):
        return await store_clock.now(self.world.store.pool)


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


async def test_a_small_step_forward_is_an_outage_and_the_game_that_it_voids_raises_an_alert(new_world):
    world = await new_world(bingo=True, at=EVENING)
    clock, hall = Clock(world), await Hall.open(world)
    await hall.start()
    await clock.run(5)
    await clock.step(170)
    await clock.run(2)
    assert "jumped forward by about 3 minutes" in await until_alert(world, "clock-stepped")
    assert "void" in await until_alert(world, "game-voided-by-outage")
    assert await hall.balances() == [10_000, 10_000]
    assert await world.owner.fetchval("SELECT ended_at - began_at FROM outages") >= timedelta(seconds=170)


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


async def test_a_clock_that_is_400_days_fast_for_a_while_expires_nothing_and_play_goes_on_by_itself(
    new_world,
):
    world = await new_world(at=holdem.OPENING)
    await world.catch_up()
    [winner, *_] = await people.winners_among(world, await people.sell_some(world, 1))
    clock, account, clerk = Clock(world), await world.account(), await world.staff("anchor-clerk")
    await account.cashier.post("/accounts/exclusions", **account.login, days=365)
    await clock.run(2)
    before, deposit = await clock.now(), account.login | {"amount_cents": 500}

    await clock.step(400 * DAY)
    await world.catch_up()  # A job and a request come before any heartbeat has seen the jump.
    assert await account.cashier.refused("/accounts/top-ups", **deposit) == (409, "self-excluded")
    await clock.run(20)
    assert await clerk.refused("/holdem/payments", **holdem.paper(winner)) == HELD
    assert "about 400 days past" in await until_alert(world, "clock-stepped")

    await clock.step(-400 * DAY)
    await clock.run(2)
    assert await clock.now() - before == timedelta(seconds=22)
    assert await account.cashier.refused("/accounts/top-ups", **deposit) == (409, "self-excluded")
    assert (await clerk.post("/holdem/payments", **holdem.paper(winner)))["cash_cents"] > 0


async def test_two_people_confirm_a_jump_and_only_to_the_time_that_they_give(new_world):
    world = await new_world(at=holdem.OPENING)
    clock, admin = Clock(world), await world.staff("admin")
    await clock.run(1)
    was = (await clock.now()).isoformat()
    assert await admin.refused("/clock/confirmations", true_time=was) == (409, "clock-not-in-doubt")
    await clock.step(HOUR)
    await clock.run(1)
    await hold(world)
    admin = await world.staff("admin")
    assert await admin.refused("/hold/release", note="Checked", second=SECOND_MANAGER) == (
        409,
        "clock-in-doubt",
    )
    now = (await admin.get("/overview"))["clock_jump"]["clock_says"]
    assert await admin.refused("/clock/confirmations", true_time=was, second=SECOND_MANAGER) == (
        409,
        "clock-wrong",
    )
    assert await admin.refused("/clock/confirmations", true_time=now) == (403, "second-needed")
    await admin.post("/clock/confirmations", true_time=now, second=SECOND_MANAGER)
    assert await clock.now() == await world.owner.fetchval("SELECT clock()")
    overview = await admin.get("/overview")
    assert overview["clock_jump"] is None and overview["hold"]["reason"] == "For a test."


@pytest.mark.parametrize(("days", "is_paused"), [(6, False), (8, True)])
async def test_a_real_installation_that_starts_after_over_a_week_asks_for_the_time(
    new_world, days, is_paused
):
    hall = await SmallHall.found(new_world)
    world = hall.world
    await Clock(world).run(1)
    await Clock(world).step(days * DAY)
    for _ in range(2):  # A restart does not end the pause.
        await Clock(world).run(1)
    # The owner's phone has the true time, which is not Fairhall's.
    hall.tick, hall.callers = lambda: Clock(world).step(31), {}
    owner = await hall.as_("owner")
    jump = (await owner.get("/overview"))["clock_jump"]
    assert bool(jump) == is_paused
    if jump:
        await owner.post(
            "/clock/confirmations", true_time=jump["clock_says"], second=await hall.login("supervisor")
        )
    await (await hall.as_("cashier")).post("/accounts", amount_cents=500, pin=PIN, age_confirmed=True)


async def test_a_restart_does_not_end_a_pause_and_putting_the_clock_right_overnight_does(new_world):
    world = (await SmallHall.found(new_world)).world
    clock = Clock(world)
    await clock.run(1)
    await clock.step(20 * HOUR)
    await clock.run(1)
    await Clock(world).run(1)
    assert await world.owner.fetchval("SELECT is_for_clock FROM hold")
    await clock.step(-10 * HOUR)  # It is put right, and ten hours pass with no node.
    await Clock(world).run(1)
    assert await world.owner.fetchval("SELECT count(*) FROM hold") == 0


@pytest.mark.parametrize("is_held_up", [False, True], ids=["between-beats", "in-a-beat"])
async def test_a_night_in_which_the_machine_slept_is_no_jump(new_world, monkeypatch, is_held_up):
    world = await new_world(at=holdem.OPENING)
    clock, uptime = Clock(world), time.clock_gettime
    await clock.run(1)
    await clock.step(8 * HOUR)
    if is_held_up:
        await world.owner.execute("SELECT advance_clock('1 s', true)")
    monkeypatch.setattr(heartbeat.time, "clock_gettime", lambda which: uptime(which) + 8 * HOUR)
    await clock.heartbeat.once(thorough=False)
    assert await clock.now() == await world.owner.fetchval("SELECT clock()")
    assert await world.owner.fetchval("SELECT count(*) FROM hold") == 0
