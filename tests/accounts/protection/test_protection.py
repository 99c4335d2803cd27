import asyncio
from collections import Counter

import asyncpg
import pytest

from fairhall._internal.accounts.gate import Payer
from fairhall._internal.accounts.seats import seats
from fairhall._internal.games.holdem.commands.sales import Sell, Slip
from fairhall._internal.store.pipeline import run
from tests.support.games import holdem
from tests.support.games.big import Hall
from tests.support.games.holdem import ADULT, OPENING, at, slip, web_player
from tests.support.games.starship import Play, played, some_win
from tests.support.office import second
from tests.support.people import fund, identity
from tests.support.world import refusal


async def limit(player, cents, kind="loss", days=1):
    found = await player.put("/player-session/limits", kind=kind, days=days, limit_cents=cents)
    return [(one["cents"], one["left_cents"], one["loosened_cents"]) for one in found["limits"]]


def outcomes(responses):
    return Counter("taken" if response.is_success else refusal(response)[1] for response in responses)


@pytest.fixture
async def world(new_world):
    world = await new_world(bingo=True, at=OPENING)
    await world.catch_up()
    return world


async def test_one_loss_limit_holds_against_starship_and_big_wagers_that_race(world, new_node):
    hall = await Hall.open(world, players=1)
    await hall.open_sales()
    [player] = hall.players
    await limit(player, 350)
    play = await Play.choose(world, player, price_cents=50, cards=3)
    # One node would queue a player's purchases itself, and only the first would reach the database.
    callers = [player, *[(await new_node(world)).caller(player.token) for _ in range(2)]]
    cards = [one.send("POST", f"{hall.path}/cards", {"cards": 3, "total_cents": 150}) for one in callers]
    start = player.send("POST", f"{play.path}/start", await play.start_body())
    assert outcomes(await world.race(start, *cards)) == {"taken": 2, "loss-limit": 2}
    assert await hall.balances() == [9700]
    await player.post(f"{hall.path}/refunds")
    assert await limit(player, 350) == [(350, 200, None)]


@pytest.mark.parametrize("channel", ["web", "kiosk"])
async def test_a_loss_limit_holds_against_tickets_and_raises_that_race_through_two_nodes(
    world, new_node, channel
):
    clerk, other = await world.staff("anchor-clerk"), await new_node(world)
    if channel == "web":
        player = await web_player(world)
        seller, terms, login = player.caller, {}, player.login
    else:
        seller, terms = world.terminal("anchor", 1), await holdem.voucher(world)
        login = {"account": terms["voucher"]}
    await clerk.post("/accounts/limits", **login, kind="loss", days=7, limit_cents=700)
    [ticket] = await holdem.buy(seller, terms)
    elsewhere = other.caller(seller.token)
    raced = await world.race(
        seller.send("POST", "/holdem/sales", slip(hands=2) | terms),
        elsewhere.send("POST", "/holdem/sales", slip(hands=2) | terms),
        elsewhere.send("POST", "/holdem/raises", holdem.raising(ticket, 400) | terms),
    )
    assert outcomes(raced) == {"taken": 1, "loss-limit": 2}


async def test_sales_that_share_a_transaction_count_against_each_other(world):
    player = await web_player(world)
    await limit(player.caller, 500)
    async with world.holding("LOCK ledger_transactions IN SHARE MODE"):
        first = asyncio.create_task(holdem.buy(await world.staff("anchor-clerk")))
        await world.until_blocked(1)
        payer = Payer.seated(await seats.identify(world.store, player.caller.token))
        batch = asyncio.gather(
            *(run(world.store, Sell(payer, Slip(1, 1, 1, 200))) for _ in range(4)), return_exceptions=True
        )
    await first
    assert Counter(getattr(sale, "code", "taken") for sale in await batch) == {"taken": 2, "loss-limit": 2}


async def test_a_deposit_limit_holds_against_two_counters_at_once(world):
    account = await world.account(1000)
    await limit(await world.seat(account), 3000, "deposit")
    counters = account.cashier, await world.staff("harbour-supervisor")
    top_ups = (
        who.send("POST", "/accounts/top-ups", account.login | {"amount_cents": 1500}) for who in counters
    )
    assert outcomes(await world.race(*top_ups)) == {"taken": 1, "deposit-limit": 1}


async def test_a_tighter_limit_holds_at_once_and_a_looser_one_after_24_hours(world):
    account = await world.account()
    player = await world.seat(account)
    await limit(player, 1000, days=7)
    await played(world, player)
    assert await limit(player, 150, days=7) == [(150, 50, None)]
    assert await limit(player, 900, days=7) == [(150, 50, 900)]

    async def on(day, time):
        await world.set_clock(at(time, day))
        found = await (await world.staff("harbour-cashier")).post(
            "/accounts/protection", account=account.number
        )
        return [(one["cents"], one["left_cents"]) for one in found["limits"]]

    assert await on("2026-06-02", "20:00:04") == [(150, 50)]
    assert await on("2026-06-02", "20:00:05") == [(900, 800)]
    assert await on("2026-06-08", "20:00:05") == [(900, 900)]
    assert await limit(await world.seat(account), None, days=7) == [(900, 900, None)]
    assert await on("2026-06-09", "20:00:05") == []


async def test_an_exclusion_stops_wagers_and_deposits_cannot_be_shortened_and_lets_the_balance_out(world):
    hall = await Hall.open(world, players=1)
    await hall.open_sales()
    [account], [player] = hall.accounts, hall.players
    play = await (await Play.choose(world, player)).start()
    until = (await player.put("/player-session/exclusion", days=183))["excluded_until"]
    assert (await account.cashier.post("/accounts/exclusions", **account.login, days=1))[
        "excluded_until"
    ] == until
    await play.finish()
    assert {
        await player.refused("/starship/games", pattern="block-of-4", price_cents=25, cards=4),
        await player.refused(f"{hall.path}/cards", cards=3, total_cents=150),
        await account.cashier.refused("/accounts/top-ups", **account.login, amount_cents=500),
    } == {(409, "self-excluded")}
    with pytest.raises(asyncpg.IntegrityConstraintViolationError):
        await world.store.pool.execute("UPDATE accounts SET excluded_until = NULL")
    paid = await account.cashier.post("/accounts/cash-outs", **account.login, amount_cents=None)
    assert paid["cash_cents"] == 9900


async def test_a_new_web_account_is_no_way_round_an_exclusion_and_a_stranger_cannot_cause_one(world):
    clerk = await world.staff("anchor-clerk")
    impostor = await web_player(world, 0, "Pat Example")
    await impostor.caller.put("/player-session/exclusion", days=365)
    first, second = await web_player(world, 1000, "Pat Example"), await web_player(world, 0, "PAT  EXAMPLE")

    async def funding_the_second():
        return await clerk.refused("/accounts/top-ups", **second.login, amount_cents=500, **ADULT)

    assert await funding_the_second() == (409, "second-account")
    await limit(first.caller, 200, days=30)
    await first.caller.put("/player-session/exclusion", days=1)
    assert await first.caller.refused("/holdem/sales", **slip()) == (409, "self-excluded")
    await clerk.post("/accounts/closures", **first.login)
    assert await funding_the_second() == (409, "excluded")
    await world.set_clock(at("20:00:06", "2026-06-02"))
    clerk = await world.staff("anchor-clerk")
    await clerk.post("/accounts/top-ups", **second.login, amount_cents=500, **ADULT)
    assert [
        one["cents"] for one in (await clerk.post("/accounts/protection", account=second.number))["limits"]
    ] == [200]


async def test_a_player_is_told_the_time_and_net_result_of_this_visit(world):
    account = await world.account()
    await played(world, await world.seat(account))
    player = await world.seat(account)
    play = await played(world, player, some_win)
    await account.cashier.post("/accounts/top-ups", **account.login, amount_cents=500)
    await world.set_clock(at("20:02:05"))
    found = await player.get("/player-session")
    assert (found["seconds_played"], found["net_cents"]) == (120, play.game["won_cents"] - 200)


@pytest.mark.parametrize(("shown", "outcome"), [(identity("Pat Example"), "excluded"), (None, "taken")])
async def test_excluding_an_unfunded_web_account_at_a_counter_binds_its_person_only_on_id(
    world, shown, outcome
):
    clerk = await world.staff("anchor-clerk")
    first, other = [await web_player(world, 0, "Pat Example") for _ in range(2)]
    await clerk.post("/accounts/exclusions", **first.login, days=365, identity=shown)
    assert await fund(clerk, other) == outcome


async def test_undoing_what_is_older_than_a_limit_makes_no_room_in_it(world):
    hall = await Hall.open(world, players=1)
    [account] = hall.accounts
    await hall.open_sales()
    await hall.buy(0, 6)
    await world.set_clock(at("21:00:00", "2026-06-02"))
    player, cashier = await world.seat(account), await world.staff("harbour-cashier")
    await cashier.post("/accounts/top-ups", **account.login, amount_cents=500)
    await (await Play.choose(world, player)).start()
    await player.post(f"{hall.path}/refunds")
    await cashier.post(
        "/changes/reversals", transaction_id=account.slip["transaction_id"], correct_cents=500, **second()
    )
    await limit(player, 300)
    assert await limit(player, 2000, "deposit") == [(2000, 1500, None), (300, 200, None)]
