import asyncio

from tests.support.games.starship import Play
from tests.support.world import ok, refusal

SIGNED_OUT = (401, "signed-out")


async def test_an_account_has_one_terminal_and_a_terminal_has_one_account(world):
    account = await world.account()
    assert await world.terminal().refused("/player-session", account=account.number, pin="0000") == (
        403,
        "wrong-pin",
    )
    first, second = await world.seat(account, number=1), await world.seat(account, number=2)
    assert refusal(await first.send("GET", "/player-session")) == SIGNED_OUT
    assert (await account.cashier.post("/accounts/lookups", account=account.number))[
        "terminal"
    ] == "Terminal 2"
    await world.seat(await world.account(), number=2)
    assert refusal(await second.send("GET", "/player-session")) == SIGNED_OUT


async def test_signing_in_at_three_terminals_at_once_leaves_one_seat(world):
    account = await world.account()
    players = await world.race(
        *(world.seat(account, number=n) for n in (1, 2, 3)), at="LOCK trail IN SHARE MODE"
    )
    statuses = [(await player.send("GET", "/player-session")).status_code for player in players]
    assert sorted(statuses) == [200, 401, 401]


async def test_a_start_already_on_its_way_from_the_old_terminal_is_refused(world):
    account = await world.account()
    play = await Play.choose(world, await world.seat(account))
    body = await play.start_body()
    async with world.holding("LOCK events IN SHARE MODE"):
        moving = asyncio.create_task(world.seat(account, number=2))
        await world.until_blocked(1)
        starting = asyncio.create_task(play.player.send("POST", f"{play.path}/start", body))
        await world.until_blocked(2)
    await moving
    assert (refusal(await starting), await account.balance()) == (SIGNED_OUT, 2000)


async def test_an_idle_seat_ends_and_only_activity_keeps_it(world):
    await world.set_clock("2026-06-01 20:00Z")
    player = await world.seat(await world.account())
    await world.set_clock("2026-06-01 20:04Z")
    await player.put("/player-session/activity")
    await world.set_clock("2026-06-01 20:08Z")
    await Play.choose(world, player)
    await world.set_clock("2026-06-01 20:12:59Z")
    ok(await player.send("GET", "/player-session"))
    await world.set_clock("2026-06-01 20:13Z")
    assert refusal(await player.send("PUT", "/player-session/activity")) == (401, "idle")


async def test_a_players_reminder_is_kept_for_their_next_visit(world):
    account = await world.account()
    await (await world.seat(account)).put("/player-session/reminder", minutes=15)
    assert (await (await world.seat(account)).get("/player-session"))["reminder_minutes"] == 15


async def test_a_visit_carries_on_at_another_seat_and_ends_only_after_a_long_break(world):
    await world.set_clock("2026-06-01 20:00-07")
    account = await world.account()
    play = await (await Play.choose(world, await world.seat(account))).start()
    await world.set_clock("2026-06-01 20:40-07")
    visit = await (await world.seat(account, number=2)).get("/player-session")
    assert (visit["seconds_played"], visit["net_cents"]) == (2400, -play.game["stake_cents"])
    await world.set_clock("2026-06-02 01:00-07")
    visit = await (await world.seat(account)).get("/player-session")
    assert (visit["seconds_played"], visit["net_cents"]) == (0, 0)


async def test_an_excluded_player_is_dealt_no_cards_and_is_spoken_to(world):
    player = await world.seat(await world.account())
    dealt = await Play.choose(world, player)
    await player.put("/player-session/exclusion", days=7)
    assert await player.refused(f"{dealt.path}/start", **await dealt.start_body()) == (409, "self-excluded")
    answer = await player.send(
        "POST", "/starship/games", {"pattern": "one-line", "price_cents": 25, "cards": 1}
    )
    assert answer.json()["detail"].startswith("You are excluded")
