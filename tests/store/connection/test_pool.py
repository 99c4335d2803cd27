import asyncio

import pytest

from fairhall._internal.refusals import Overloaded
from fairhall._internal.store.connection.faults import OUTAGES
from fairhall._internal.store.database import connect
from fairhall._internal.time_limits import TimeLimits


@pytest.fixture
async def pool(cluster):
    async with connect(cluster.url("fairhall_server", "postgres"), 1) as pool:
        yield pool


async def test_a_wait_for_a_connection_ends_and_a_lane_does_not_share_it(pool):
    pool.wait_seconds = 0.01
    async with pool.acquire():
        with pytest.raises(Overloaded):
            await pool.fetchval("SELECT 1")
        assert await pool.lane("timed", 1, None).fetchval("SELECT 1") == 1
    assert (await pool.fetchval("SELECT 1"), pool.in_use, pool.waiting) == (1, 0, 0)


async def test_a_queue_that_is_moving_gets_a_second_wait(pool):
    pool.wait_seconds = 60
    async with pool.acquire():
        asked = [asyncio.create_task(pool.fetchval("SELECT 1")) for _ in range(5)]
        await asyncio.sleep(0)
        last = pool._turns[-1]
    await asked[1]
    pool._give_up(last, passed=0)
    assert await asyncio.gather(*asked) == [1] * 5


async def test_a_borrower_cancelled_at_any_point_passes_its_turn_on(pool):
    async with pool.acquire():
        early, late, running = (asyncio.create_task(pool.execute("SELECT pg_sleep(60)")) for _ in range(3))
        last = asyncio.create_task(pool.fetchval("SELECT 1"))
        await asyncio.sleep(0)
        early.cancel()
    late.cancel()
    await asyncio.sleep(0.05)
    running.cancel()
    assert (await last, pool.in_use) == (1, 0)


async def test_a_transaction_left_open_is_not_lent_on(pool):
    await pool.execute("BEGIN")
    async with pool.acquire() as connection:
        assert not connection.is_in_transaction()


@pytest.mark.parametrize("end", ["lose", "recall_overdue"])
async def test_a_hung_query_can_be_ended_and_the_pool_works_afterwards(pool, end):
    pool.limits = TimeLimits(lock=0, statement=0, node=0, proxy=0, screen=0)
    hung = asyncio.create_task(pool.execute("SELECT pg_sleep(60)"))
    await asyncio.sleep(0.01)
    getattr(pool, end)()
    with pytest.raises(OUTAGES):
        await hung
    pool.find()
    assert await pool.fetchval("SELECT 1") == 1
