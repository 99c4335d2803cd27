from dataclasses import replace
from functools import partial

import pytest

from fairhall._internal.games.starship.rules.patterns import PATTERNS
from fairhall._internal.games.starship.rules.tables import PUBLISHED, Rules, Tier
from fairhall._internal.games.starship.stored import RULEBOOK
from tests.support.games.starship import Play, any_win, played, some_win
from tests.support.world import ok, refusal


@pytest.fixture
async def account(world):
    return await world.account()


@pytest.fixture
async def player(world, account):
    return await world.seat(account)


@pytest.mark.parametrize("pattern", PATTERNS)
async def test_a_prize_reaches_the_balance_with_its_ball_and_the_other_cards_play_on(world, player, pattern):
    play = await (await Play.choose(world, player, pattern, 50, 20)).start(some_win)
    assert (play.turn["balance_cents"], play.game["balls"]) == (1000, [])
    while play.game["state"] == "playing":
        await play.step()
        winners = [card for card in play.game["cards"] if card["won_on_call"]]
        assert (await player.get("/player-session"))["balance_cents"] == 1000 + sum(
            c["prize_cents"] for c in winners
        )
        assert all(card["won_on_call"] <= len(play.game["balls"]) for card in winners)
    assert winners and len(play.game["balls"]) == PUBLISHED.table(pattern, 50).last_call


async def test_a_game_ends_as_soon_as_every_card_has_won(world, player):
    play = await played(world, player, lambda end: end.wins and end.last_call == 12, cards=1)
    assert (len(play.game["balls"]), play.turn["balance_cents"]) == (12, 2000 - 25 + 200)


@pytest.mark.parametrize(
    ("choice", "code"),
    [
        ({"cards": 21}, "card-count"),
        ({"cards": 0}, "malformed"),
        ({"price_cents": 20}, "unknown-price"),
        ({"pattern": "x"}, "unknown-pattern"),
    ],
)
async def test_only_the_published_choices_are_dealt(player, choice, code):
    usual = {"pattern": "one-line", "price_cents": 15, "cards": 1}
    assert await player.refused("/starship/games", **usual | choice) == (422, code)


async def test_cards_are_exchanged_free_for_new_serials_until_start(world, account, player):
    play = await Play.choose(world, player, cards=3)
    before = play.game
    for _ in range(2):
        play.turn = await player.post(f"{play.path}/exchanges", serials=[2])
    assert play.serials == [1, 4, 3]
    assert [old == new for old, new in zip(before["cards"], play.game["cards"], strict=True)] == [
        True,
        False,
        True,
    ]
    await Play.choose(world, player, "parallel", 15, 1)
    play = await Play.choose(world, player, "parallel", 15, 2)
    assert (play.serials, play.game["commitment"], await account.balance()) == (
        [1, 5],
        before["commitment"],
        2000,
    )
    await play.start()
    assert await player.refused(f"{play.path}/exchanges", serials=[1]) == (409, "already-started")
    assert await player.refused("/starship/games", pattern="parallel", price_cents=15, cards=1) == (
        409,
        "game-in-play",
    )


@pytest.mark.parametrize("change", [{"total_cents": 60}, {"pattern": "one-line"}, {"serials": [1, 2, 3, 5]}])
async def test_start_refuses_a_game_that_is_not_the_one_shown(world, account, player, change):
    play = await Play.choose(world, player)
    assert await player.refused(f"{play.path}/start", **await play.start_body() | change) == (
        409,
        "not-as-shown",
    )
    assert await account.balance() == 2000


async def test_the_next_ball_waits_until_every_flashing_card_is_locked_in(world, player):
    play = await (await Play.choose(world, player, cards=20)).start()
    await play.until(lambda play: len(play.flashing) > 1)
    call, (first, *rest) = len(play.game["balls"]), play.flashing
    assert [
        c["serial"] for c in play.game["cards"] if play.game["balls"][-1] in c["numbers"]
    ] == play.flashing
    play.turn = await player.post(f"{play.path}/marks", call=call, serials=[first])
    assert play.flashing == rest
    assert await player.refused(f"{play.path}/calls", call=call + 1) == (409, "not-locked-in")
    await player.post(f"{play.path}/marks", call=call)
    assert await player.refused(f"{play.path}/calls", call=call + 2) == (409, "wrong-call")
    assert await player.refused(f"{play.path}/marks", call=call + 1) == (409, "wrong-call")
    shown = await player.post(f"{play.path}/calls", call=call + 1)
    assert (
        await player.post(f"{play.path}/marks", call=call) == shown
    )  # A late mark cannot lock in the new ball.


async def test_a_game_resumes_on_the_same_ball_at_another_terminal_on_a_later_day(world, account, player):
    play = await (await Play.choose(world, player)).start()
    await play.until(lambda play: play.flashing)
    ok(await player.send("DELETE", "/player-session"))
    await world.set_clock("2031-01-01 20:00Z")
    play.player = await world.seat(account, number=3)
    assert (await play.player.get("/starship"))["game"] == play.game
    await play.finish()


async def test_the_operator_stops_sales_and_play_by_switch_hall_or_hours(world):
    await world.set_clock("2026-12-26 01:59-07")  # A Saturday.
    admin = await world.staff("admin")
    offer = partial(world.change, "/changes/offers", game="starship", venue_id=await world.venue_id())
    dealt = await Play.choose(world, await world.seat(await world.account(), number=2))
    play = await (await Play.choose(world, await world.seat(await world.account()))).start()

    async def closed_with():
        assert (await play.player.get("/starship"))["closed_because"]
        [refused] = {
            await dealt.player.refused(f"{dealt.path}/start", **await dealt.start_body()),
            await dealt.player.refused("/starship/games", pattern="parallel", price_cents=15, cards=1),
            await play.player.refused(f"{play.path}/calls", call=1),
        }
        return refused[1]

    await admin.put("/games/starship/switch", enabled=False)
    assert await closed_with() == "game-off"
    await admin.put("/games/starship/switch", enabled=True)
    await offer(offered=False)
    assert await closed_with() == "game-not-offered"
    await played(world, await world.seat(await world.account(hall="summit"), "summit"))
    await offer(hours=[{"day": "sat", "opens": "10:00", "closes": "02:00"}])
    assert await closed_with() == "outside-hours"
    await offer(hours=[{"day": "fri", "opens": "10:00", "closes": "02:00"}])
    await play.finish()


async def test_closing_the_account_plays_the_game_out_and_pays_it_even_while_switched_off(
    world, account, player
):
    play = await (await Play.choose(world, player)).start(lambda end: [win.call for win in end.wins] == [14])
    await play.step()
    await (await world.staff("admin")).put("/games/starship/switch", enabled=False)
    assert (await account.cashier.post("/accounts/closures", **account.login))[
        "cash_cents"
    ] == 2000 - 100 + 200
    assert (
        len((await world.caller().get(f"/rounds/{play.game['id']}/record"))["header"]["outcome"]["balls"])
        == 19
    )


async def test_a_game_that_never_started_reveals_its_seed_and_has_no_outcome(world, account, player):
    play = await Play.choose(world, player)
    assert (await account.cashier.post("/accounts/closures", **account.login))["cash_cents"] == 2000
    record = await world.caller().get(f"/rounds/{play.game['id']}/record")
    assert (record["header"]["status"], record["header"]["outcome"], record["wagers"]) == ("void", None, [])


async def test_recall_gives_the_last_ten_games_as_they_ended(world, player):
    games = [(await played(world, player, any_win, cards=1)).game for _ in range(11)]
    await (await Play.choose(world, player)).start()
    assert await player.items("/starship/games") == games[:0:-1]


async def test_a_game_keeps_the_prizes_that_it_was_sold_under(world, player):
    sold = await (await Play.choose(world, player, cards=1)).start(
        lambda end: end.wins and end.last_call == 19
    )
    dealt = await Play.choose(world, await world.seat(await world.account(), number=2))
    meaner = Rules(tuple(replace(table, tiers=(Tier(5, 1),)) for table in PUBLISHED.tables))
    await world.write(RULEBOOK.add, 2, meaner)
    assert (await sold.finish()).game["won_cents"] == 100
    assert await dealt.player.refused(f"{dealt.path}/start", **await dealt.start_body()) == (
        409,
        "not-as-shown",
    )
    assert (await Play.choose(world, dealt.player)).game["tiers"] == [{"within_calls": 5, "prize_cents": 1}]
    assert refusal(await dealt.player.send("POST", f"{dealt.path}/exchanges", {"serials": [1]})) == (
        409,
        "game-void",
    )
