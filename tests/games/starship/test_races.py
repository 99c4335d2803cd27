"""Requests that are repeated, that cross, or whose server is killed."""

import asyncio

import httpx
import pytest

from tests.support.games.starship import Play, any_win, peek
from tests.support.world import ok, refusal

KEY = "one-and-the-same"


def wins_on(call):
    return lambda end: [win.call for win in end.wins] == [call]


def before_call(call):
    return lambda play: len(play.game["balls"]) == call - 1 and not play.flashing


async def test_a_start_sent_twice_charges_once(world, new_node):
    account = await world.account()
    play = await Play.choose(world, await world.seat(account))
    start = "POST", f"{play.path}/start", await play.start_body()
    elsewhere = (await new_node(world)).caller(play.player.token)
    first, second = await world.race(play.player.send(*start, KEY), elsewhere.send(*start, KEY))
    assert ok(first) == ok(second) == ok(await play.player.send(*start, KEY))
    assert refusal(await play.player.send(*start, "another-key")) == (409, "already-started")
    assert await account.statement() == [("deposit", 2000), ("stake", -100)]


async def test_starts_that_share_a_commit_each_have_their_own_result(world):
    accounts = [await world.account(cents) for cents in (2000, 50, 2000)] + [
        await world.account(hall="summit")
    ]
    seats = [await world.seat(one, number=n) for n, one in enumerate(accounts[:3], 1)]
    plays = [await Play.choose(world, one) for one in (*seats, await world.seat(accounts[3], "summit"))]
    starts = [(play, "POST", f"{play.path}/start", await play.start_body(), KEY) for play in plays]
    assert await plays[2].player.post(f"/answers/{KEY}", path=f"/api/v1{plays[2].path}/start") is None
    paid, short, withdrawn, also_paid, repeat = await asyncio.gather(
        *(play.player.send(*request) for play, *request in (*starts, starts[0]))
    )
    assert (refusal(short), refusal(withdrawn)) == ((409, "not-enough"), (409, "withdrawn"))
    assert ok(paid) == ok(repeat) != ok(also_paid)
    assert [len(await account.statement()) for account in accounts] == [2, 1, 1, 2]


@pytest.mark.parametrize("start_first", [True, False])
async def test_a_start_racing_a_cash_out_never_overdraws(world, start_first):
    account = await world.account(1000)
    play = await Play.choose(world, await world.seat(account), price_cents=50, cards=20)
    requests = [
        play.player.send("POST", f"{play.path}/start", await play.start_body()),
        account.cashier.send("POST", "/accounts/cash-outs", account.login | {"amount_cents": 1000}),
    ]
    winner, loser = await world.race(*(requests if start_first else reversed(requests)))
    assert (ok(winner)["balance_cents"], refusal(loser)) == (0, (409, "not-enough"))
    assert await account.statement() == [("deposit", 1000), ("stake" if start_first else "cash-out", -1000)]
    assert (await peek(world, play.game["id"])).state == ("playing" if start_first else "choosing")


async def test_an_exchange_racing_start_cannot_change_sealed_cards(world):
    play = await Play.choose(world, await world.seat(await world.account()))
    started, exchanged = await world.race(
        play.player.send("POST", f"{play.path}/start", await play.start_body()),
        play.player.send("POST", f"{play.path}/exchanges", {"serials": [1]}),
    )
    assert (ok(started)["game"]["cards"], refusal(exchanged)) == (
        play.game["cards"],
        (409, "already-started"),
    )


async def test_a_winning_ball_racing_the_closing_of_its_account_is_paid_once(world):
    account = await world.account()
    play = await (await Play.choose(world, await world.seat(account))).start(wins_on(12))
    await play.until(before_call(12))
    called, closed = await world.race(
        play.player.send("POST", *play.next_request()),
        account.cashier.send("POST", "/accounts/closures", account.login),
    )
    assert ok(called)["balance_cents"] == ok(closed)["cash_cents"] == 2100


async def test_kill_9_between_and_during_the_steps_of_a_game_loses_nothing(new_world):
    world = await new_world(served=True)
    account = await world.account()
    play = await Play.choose(world, await world.seat(account))

    async def kill_during(path, body):
        """The money has been posted, and the commit has not come."""
        before = await account.statement()
        async with world.holding("LOCK retry_keys IN SHARE MODE"):
            request = asyncio.create_task(play.player.send("POST", path, body, KEY))
            await world.until_blocked(1)
            world.server.kill()
        with pytest.raises(httpx.TransportError):
            await request
        world.server.start()
        assert ((await play.player.get("/starship"))["game"], await account.statement()) == (
            play.game,
            before,
        )
        play.turn = ok(await play.player.send("POST", path, body, KEY))

    await kill_during(f"{play.path}/start", await play.start_body(wins_on(12)))
    await play.until(before_call(12))
    winning_call = play.next_request()
    await kill_during(*winning_call)

    world.server.kill()
    world.server.start()
    assert (await play.player.get("/starship"))["game"] == play.game
    assert ok(await play.player.send("POST", *winning_call, KEY)) == play.turn
    await play.finish()
    assert await account.statement() == [("deposit", 2000), ("stake", -100), ("prize", 200)]


async def test_the_database_refuses_to_seal_or_end_a_round_twice(world):
    play = await (await Play.choose(world, await world.seat(await world.account()))).start(any_win)
    with pytest.raises(Exception, match="UPDATE on rounds is refused"):
        await world.store.pool.execute("UPDATE rounds SET entropy = 'better luck'")
    await play.finish()
    with pytest.raises(Exception, match="UPDATE on rounds is refused"):
        await world.store.pool.execute("UPDATE rounds SET header = '{}'")
