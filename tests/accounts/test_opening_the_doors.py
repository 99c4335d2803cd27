import asyncio
import threading
from contextlib import contextmanager

import pytest
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

from benchmarks.rig.installation import Installation, terminal_token
from fairhall._internal.store.secrets import passwords
from fairhall._internal.venues import venues
from tests.support.games.starship import Play
from tests.support.world import PIN, refusal

PLAYERS = 300


@contextmanager
def hashers_busy():
    done = threading.Event()
    for _ in range(4):
        passwords._HASHERS.submit(done.wait)
    try:
        yield
    finally:
        done.set()


@pytest.fixture
async def world(new_world):
    return await new_world(wait_seconds=60)  # So that no request runs out of time on a busy machine.


async def test_a_whole_hall_signs_in_at_once_while_play_goes_on(world, monkeypatch):
    monkeypatch.setattr(passwords, "_LONGEST_WAIT_SECONDS", 100)
    hall = await venues.get(world.store.pool, await world.venue_id())
    tokens = await Installation(None, world.store, world.owner).seat(hall, PLAYERS, 100)
    quick = Argon2id(
        salt=bytes(16), length=32, iterations=1, lanes=1, memory_cost=8, secret=world.store.keys.pepper
    )
    await world.owner.execute("UPDATE accounts SET pin_hash = $1", quick.derive_phc_encoded(PIN.encode()))
    numbers = await world.owner.fetch(
        "DELETE FROM seats USING accounts WHERE id = account_id RETURNING number"
    )
    player = await world.seat(await world.account())
    with hashers_busy():
        entering = asyncio.gather(
            *(
                world.caller(terminal_token(token)).post("/player-session", account=number, pin=PIN)
                for token, (number,) in zip(tokens, numbers, strict=True)
            )
        )
        while passwords._HASHERS._work_queue.qsize() < PLAYERS and not entering.done():
            await asyncio.sleep(0.05)
        await (await Play.choose(world, player)).start()
    assert len(await entering) == PLAYERS


async def test_a_sign_in_that_waits_too_long_for_its_hash_is_told_to_try_again_and_counts_as_no_wrong_try(
    world, monkeypatch
):
    account = await world.account()
    monkeypatch.setattr(passwords, "_LONGEST_WAIT_SECONDS", 0.05)
    with hashers_busy():
        answer = await world.terminal().send("POST", "/player-session", account.login)
    assert (refusal(answer), await world.owner.fetchval("SELECT count(*) FROM wrong_tries")) == (
        (503, "overloaded"),
        0,
    )
    monkeypatch.undo()
    await world.seat(account)
