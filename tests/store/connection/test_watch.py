import asyncio
from datetime import timedelta

from fairhall._internal.store.connection import watch
from fairhall._internal.store.database import connect


async def test_a_node_frozen_between_preparing_and_running_a_statement_loses_its_locks(cluster, monkeypatch):
    monkeypatch.setattr(watch, "_STALLED", timedelta(seconds=0.1))
    url = cluster.url("fairhall_server", "postgres")
    async with connect(url, 1) as frozen, connect(url, 2) as other, frozen.acquire() as held:
        await held.execute(
            "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '1s'; SELECT pg_advisory_xact_lock(7)"
        )
        await held.prepare("SELECT $1::int")
        long_work = asyncio.create_task(other.execute("SELECT pg_sleep(1.5)"))
        watching = asyncio.create_task(watch.watch(other))
        try:
            await asyncio.wait_for(other.execute("SELECT pg_advisory_xact_lock(7)"), 20)
            await long_work
        finally:
            watching.cancel()
