import asyncio
from types import SimpleNamespace

from fairhall._internal.refusals import Throttled
from fairhall._internal.store.secrets import throttle
from tests.support.world import PIN, refusal

WRONG, WAIT = (403, "wrong-pin"), (429, "too-many-tries")


async def test_five_wrong_pins_hold_an_account_everywhere_for_fifteen_minutes(world):
    await world.set_clock("2026-06-01 20:00Z")
    account = await world.account()
    for terminal in (1, 2, 3, 1, 2):
        assert (
            await world.terminal(number=terminal).refused(
                "/player-session", account=account.number, pin="0000"
            )
            == WRONG
        )
    held = await world.terminal().send("POST", "/player-session", account.login)
    assert (refusal(held), held.headers["retry-after"]) == (WAIT, "900")
    assert await account.cashier.refused("/accounts/closures", **account.login) == WAIT
    await world.set_clock("2026-06-01 20:15Z")
    await world.seat(account)


async def test_fifteen_wrong_pins_at_a_counter_slow_it_down_and_lock_nobody_out(world, pauses):
    own, others = await world.account(), [await world.account() for _ in range(4)]
    for guess in range(15):
        wrong = {"account": others[guess % 4].number, "pin": "0000", "amount_cents": 100}
        assert await own.cashier.refused("/accounts/top-ups", **wrong) == WRONG
    assert pauses == []
    await own.cashier.post("/accounts/top-ups", **own.login, amount_cents=100)
    assert pauses == [throttle.PAUSE_SECONDS]


async def test_a_hall_behind_one_router_still_signs_in_after_fifteen_mistakes(world, pauses):
    for guess in range(15):
        await world.caller().refused("/staff-session", username=f"nobody{guess}", password="not it")
    await world.staff("harbour-supervisor")
    assert pauses == [throttle.PAUSE_SECONDS]


async def test_a_spent_source_gets_one_answer_a_pause_however_many_guesses_it_sends(world, monkeypatch):
    source = [throttle.on_source("a router")]
    # A pause ends when every guess that is still unanswered has joined it, however slow the machine is.
    places_in_pauses = iter([asyncio.Barrier(6)] * 6 + [asyncio.Barrier(5)] * 5)

    async def sleep(seconds):
        if seconds:
            await asyncio.wait_for(next(places_in_pauses).wait(), 30)

    async def wrong():
        return False

    monkeypatch.setattr(throttle, "asyncio", SimpleNamespace(sleep=sleep))
    for _ in range(15):
        await throttle.attempt(world.store, source, wrong)
    answers = await asyncio.gather(
        *(throttle.attempt(world.store, source, wrong) for _ in range(6)), return_exceptions=True
    )
    assert sorted(isinstance(answer, Throttled) for answer in answers) == [False] * 2 + [True] * 4


async def test_guesses_at_another_hall_do_not_lock_a_player_out(world):
    account = await world.account()
    for _ in range(5):
        assert (
            await world.terminal("summit").refused("/player-session", account=account.number, pin=PIN)
            == WRONG
        )
    await world.seat(account)


async def test_guesses_sent_all_at_once_get_only_five_answers(world):
    everyone_is_in = asyncio.Barrier(9)

    async def wrong():
        await everyone_is_in.wait()
        return False

    guesses = [throttle.attempt(world.store, [throttle.on_target("a PIN")], wrong) for _ in range(9)]
    async with world.holding("LOCK wrong_tries IN SHARE MODE"):
        answers = asyncio.gather(*guesses, return_exceptions=True)
        await world.until_blocked(9)
    assert sorted(isinstance(answer, Throttled) for answer in await answers) == [False] * 5 + [True] * 4
