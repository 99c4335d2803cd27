from datetime import datetime, time

from fairhall._internal.hall.plans import Programme
from fairhall._internal.venues.venues import Venue
from tests.support.games.big import Hall, books, card
from tests.support.games.starship import Play, some_win
from tests.support.office import start_office_jobs
from tests.support.world import ok, refusal


async def test_cards_come_in_threes_within_the_lower_of_two_limits_at_the_price_shown(hall):
    await hall.open_sales()
    player, cards = hall.players[0], f"{hall.path}/cards"
    assert await player.refused(cards, cards=4, total_cents=200) == (422, "card-count")
    assert await player.refused(cards, cards=3, total_cents=100) == (409, "not-as-shown")
    assert await player.refused(cards, cards=33, total_cents=1650) == (409, "card-limit")
    await hall.supervisor.put("/big/programme", most_cards=6)
    await hall.buy(0, 6)
    assert await player.refused(cards, cards=3, total_cents=150) == (409, "card-limit")
    assert await hall.caller.refused(f"{hall.path}/start") == (409, "too-few-players")
    assert await hall.balances() == [9700, 10_000]


async def test_no_two_cards_hold_the_same_nine_numbers_in_any_order(hall, rig):
    rig.cards = [card(1), card(1)[3:] + card(1)[:3], card(4), card(7)]
    await hall.open_sales()
    assert await hall.buy(0) == [1, 3, 4]


async def test_cards_are_exchanged_or_refunded_until_the_start_and_not_after(hall):
    await hall.open_sales()
    await hall.buy(0)
    first, second = hall.players
    for who, serials in ((first, [1, 3, 4]), (first, [1, 3, 4]), (second, [])):
        assert (await who.post(f"{hall.path}/exchanges", serials=[2] if who is first else [1]))[
            "serials"
        ] == serials
    assert (await first.post(f"{hall.path}/refunds"))["balance_cents"] == 10_000
    await hall.start()
    for step, body in {
        "exchanges": {"serials": [5]},
        "refunds": {},
        "cards": {"cards": 3, "total_cents": 150},
    }.items():
        assert await first.refused(f"{hall.path}/{step}", **body) == (409, "sales-closed")


async def test_a_purchase_racing_the_start_is_sealed_with_the_game(hall):
    await hall.open_sales()
    for player in (0, 1):
        await hall.buy(player)
    await hall.world.race(hall.buy(0), hall.caller.post(f"{hall.path}/start"))
    assert await hall.world.owner.fetchval("SELECT wager_count FROM rounds WHERE id = $1", hall.game_id) == 9


async def test_unplayed_cards_are_refunded_at_the_close_of_business_or_of_the_account(hall):
    await hall.open_sales()
    for player in (0, 1):
        await hall.buy(player)
    await start_office_jobs(hall.world)
    leaving = hall.accounts[0]
    assert (await leaving.cashier.post("/accounts/closures", **leaving.login))["cash_cents"] == 10_000
    await hall.wait(8 * 3600 - 1)
    assert await books(hall.world) == {"stakes": 150}
    await hall.wait(1)
    assert (await books(hall.world), await hall.balances()) == ({"lapsed-credits": 10_000}, [0, 0])


async def test_an_account_closes_only_after_its_started_game(hall):
    await hall.start()
    account = hall.accounts[0]
    assert await account.cashier.refused("/accounts/closures", **account.login) == (409, "game-in-play")


async def test_a_scheduled_game_waits_for_two_players_and_the_next_goes_on_sale_as_it_starts(hall):
    await hall.supervisor.put("/big/programme", break_seconds=20, call_seconds=5)
    await hall.wait(0)
    hall.game_id = (await hall.view("selling"))["id"]
    await hall.buy(0)
    await hall.wait(20)
    assert (await hall.view("selling"))["starts_at"].endswith("20:00:40-07:00")
    await hall.buy(1)
    await hall.wait(20)
    assert [(await hall.view(place))["number"] for place in ("playing", "selling")] == [1, 2]
    for seconds, calls in ((4, 0), (1, 1), (5, 2)):
        await hall.wait(seconds)
        assert await hall.calls() == calls


def test_start_times_are_the_halls_own_and_go_on_to_the_next_day():
    venue, programme = (
        Venue(1, "hall", "Hall", "America/Vancouver", time(4)),
        Programme(start_times=(time(13), time(19, 30))),
    )
    starts = [
        programme.next_start(venue, datetime.fromisoformat(f"2026-12-25T{now}-07:00"))
        for now in ("13:00", "19:30")
    ]
    assert [f"{venue.local(start):%d %H:%M}" for start in starts] == ["25 19:30", "26 13:00"]


async def test_another_halls_players_and_staff_cannot_touch_a_game(hall):
    await hall.start()
    other = await Hall.open(hall.world, "summit", players=1)
    number = {"account": hall.accounts[0].number}
    asks = [
        (other.players[0], "POST", step, body)
        for step, body in {
            "cards": {"cards": 3, "total_cents": 150},
            "exchanges": {"serials": [1]},
            "refunds": {},
            "marks": {"call": 0},
        }.items()
    ]
    asks += [
        (other.supervisor, *ask)
        for ask in [
            ("POST", "start", {}),
            ("PUT", "pace", {"call_seconds": 9}),
            ("PUT", "hold", {"held": True}),
            ("GET", "players", None),
            ("POST", "spoken-claims", number),
            ("POST", "void", {"reason": "Mischief"}),
        ]
    ]
    for who, verb, step, body in asks:
        assert refusal(await who.send(verb, f"{hall.path}/{step}", body)) == (404, "unknown-round"), step
    assert await other.supervisor.refused("/big/disputes", **number) == (404, "unknown-account")
    assert ok(await other.caller.send("GET", "/big"))["playing"] is None


async def test_the_caller_sees_who_holds_cards_and_where_they_sit(hall):
    await hall.open_sales()
    await hall.buy(1, 6)
    [seen] = await hall.caller.items(f"{hall.path}/players")
    assert (seen["account_number"], seen["terminal"]) == (hall.accounts[1].number, "Terminal 2")
    assert (seen["cards"], seen["serials"]) == (6, [1, 2, 3, 4, 5, 6])


async def test_closing_an_account_does_not_deadlock_with_the_refund_of_its_unplayed_cards(hall, caplog):
    world, account = hall.world, hall.accounts[0]
    await hall.open_sales()
    await hall.buy(0)
    await (await Play.choose(world, hall.players[0])).start(some_win)
    await hall.supervisor.post("/stops", game="big", reason="A test")
    await world.owner.execute("UPDATE due_work SET due_at = clock() WHERE game = 'hall'")
    closure = account.cashier.send("POST", "/accounts/closures", account.login)
    closed, _ = await world.race(closure, world.catch_up(), at="LOCK starship_games IN SHARE MODE")
    assert (ok(closed)["balance_cents"], caplog.text) == (0, "")
    assert await world.owner.fetchval("SELECT count(*) FROM ledger_transactions WHERE kind = 'refund'") == 1
