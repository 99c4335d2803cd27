"""Work finishes however slow its node is, though PostgreSQL ends a transaction that falls silent."""

import asyncio
import time

import asyncpg
import pytest

from fairhall._internal.games.holdem import proof as derivation
from fairhall._internal.rounds import scheduler
from fairhall._internal.store.connection import connecting, watch
from fairhall._internal.store.connection.faults import OUTAGES
from tests.support.games import holdem

LIMIT = 0.3


async def test_a_draw_is_settled_by_a_node_that_computes_for_longer_than_the_idle_limit(
    new_world, monkeypatch
):
    monkeypatch.setitem(connecting.SESSION, "idle_in_transaction_session_timeout", f"{LIMIT}s")
    monkeypatch.setattr(scheduler, "IDLE_TRANSACTION_SECONDS", LIMIT)
    world = await new_world(at=holdem.OPENING)
    await world.catch_up()
    await holdem.sell_many(world, 100)
    await world.run_to(holdem.at("20:01:00"))
    honest, cut_off = derivation.ticket_order, 0

    def starved(*arguments):
        time.sleep(2 * LIMIT)
        return honest(*arguments)

    async def settled():
        return (await world.caller().get("/holdem/draws/1"))["state"] == "settled"

    with monkeypatch.context() as starving:
        starving.setattr(derivation, "ticket_order", starved)
        for second in range(20, 30):
            await world.run_to(holdem.at(f"20:01:{second}"))
            if await settled():
                break
            cut_off += 1
    assert await settled() and cut_off > 0
    assert not scheduler._cut_off, (
        "The next draw's job would be as slow to lose its locks, were its node to freeze."
    )


async def test_a_node_that_freezes_in_mid_statement_loses_its_locks_at_its_longer_limit_too(world):
    frozen = await asyncpg.connect(world.database.url)
    await frozen.execute("BEGIN")
    await frozen.execute(connecting.idle_limit(1))
    await frozen.prepare("SELECT 1")  # PostgreSQL now waits for the rest, and counts the session as active.
    watching = asyncio.create_task(watch.watch(world.store.pool))
    await world.until("SELECT count(*) = 0 FROM pg_stat_activity WHERE pid = $1", frozen.get_server_pid())
    watching.cancel()
    with pytest.raises((*OUTAGES, asyncpg.PostgresError)):
        await frozen.execute("SELECT 1")
