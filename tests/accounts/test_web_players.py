from tests.support.holdem import ADULT, PASSWORD, web_player
from tests.support.world import override, refusal

DETAILS = {"username": "newcomer", "password": PASSWORD, "name": "Test Player"}


async def test_a_player_must_be_19_on_the_day_in_british_columbia(world):
    await world.set_clock("2026-06-01 23:59-07")
    visitor = world.caller()
    assert await visitor.refused("/web-players", **DETAILS, born_on="2007-06-02") == (409, "under-age")
    assert await visitor.refused("/web-players", **DETAILS, born_on="2030-01-01") == (422, "wrong-birth-date")
    assert await visitor.refused("/web-players", **DETAILS | {"password": "1234"}, born_on="2007-06-01") == (
        422,
        "weak-password",
    )
    assert await visitor.refused("/web-players", **DETAILS, born_on=0) == (422, "malformed")
    await visitor.post("/web-players", **DETAILS, born_on="2007-06-01")
    assert await visitor.refused("/web-players", **DETAILS, born_on="2007-06-01") == (409, "name-taken")
    assert await world.owner.fetchval("SELECT count(*) FROM accounts") == 1
    assert "Test Player" not in await world.dump()


async def test_it_is_funded_only_at_a_retailers_counter_which_checks_id(world):
    player, clerk = await web_player(world, 0), await world.staff("anchor-clerk")
    assert (await clerk.post("/accounts/lookups", account=player.number))["holder"] == {
        "name": f"Test {player.username}",
        "born_on": "1990-05-17",
    }
    deposit = player.login | {"amount_cents": 500}
    assert await clerk.refused("/accounts/top-ups", **deposit) == (422, "age-unconfirmed")
    assert await clerk.refused("/accounts/cash-outs", account=player.number, amount_cents=None) == (
        422,
        "pin-needed",
    )
    assert await (await world.staff("harbour-cashier")).refused("/accounts/top-ups", **deposit, **ADULT) == (
        404,
        "unknown-account",
    )
    assert await world.terminal().refused("/player-session", **player.login) == (403, "wrong-pin")
    assert await clerk.refused("/accounts/lookups", account=(await world.account()).number) == (
        404,
        "unknown-account",
    )
    await clerk.post("/accounts/top-ups", **deposit, **ADULT)
    assert await player.balance() == 500


async def test_guessing_is_throttled_and_two_staff_can_set_a_new_password(world):
    player, visitor = await web_player(world), world.caller()
    answers = [
        await visitor.refused("/web-session", username=player.username, password="a guess") for _ in range(6)
    ]
    assert answers == [(401, "wrong-login")] * 5 + [(429, "too-many-tries")]
    reset = {"account": player.number, "new_pin": "another long password", **override("anchor-supervisor")}
    await (await world.staff("anchor-clerk")).post("/accounts/pin-resets", **reset)
    assert refusal(await player.caller.send("GET", "/player-session")) == (401, "signed-out")
    session = await visitor.post("/web-session", username=player.username, password=reset["new_pin"])
    assert session["player"]["balance_cents"] == 2000


async def test_there_is_no_web_play_until_the_operator_adds_a_web_site(new_world):
    world = await new_world(demo=False)
    assert await world.caller().refused("/web-players", **DETAILS, born_on="1990-01-01") == (
        404,
        "no-web-play",
    )
