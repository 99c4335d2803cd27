import asyncio

from fairhall._internal.refusals import Throttled
from fairhall._internal.store import throttle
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


async def test_a_terminal_that_guesses_at_many_accounts_is_held_though_it_knows_one_pin(world):
    own, terminal = await world.account(), world.terminal()
    others = [await world.account() for _ in range(4)]
    for guess in range(15):
        await terminal.post("/player-session", **own.login)
        assert (
            await terminal.refused("/player-session", account=others[guess % 4].number, pin="0000") == WRONG
        )
    assert await terminal.refused("/player-session", **own.login) == WAIT
    await world.seat(own, number=2)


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
