"""Notice a database that has gone silent. A timeout on each query could not tell that from long work.

The question that it asks also frees the locks of a node that has frozen where PostgreSQL would not notice.
"""

import asyncio
import logging
from datetime import timedelta

import asyncpg

from fairhall._internal.store.pool import Connection, Pool

_TICK_SECONDS = 0.25
_TICKS_BETWEEN, _TICKS_OF_SILENCE = 4, 16

# The driver prepares a statement in one round trip and runs it in the next. Between the two PostgreSQL counts the
# session as active, so idle_in_transaction_session_timeout never ends it.
_END_THE_STALLED = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE (datname, usename, application_name) = (current_database(), current_user, 'fairhall')
      AND state = 'active' AND wait_event = 'ClientRead' AND state_change < clock_timestamp() - $1::interval"""
_STALLED = timedelta(seconds=10)

_log = logging.getLogger("fairhall")


async def watch(pool: Pool) -> None:
    line: Connection | None = None
    try:
        while True:
            try:
                line = await _ask(pool, line)
            except asyncpg.TooManyConnectionsError:
                line = None  # That is an answer.
            except Exception as error:
                if not pool.away:
                    _log.error("The database is away: %s", type(error).__name__)
                pool.lose()
                await asyncio.sleep(_TICK_SECONDS)
                continue
            if pool.away:
                _log.warning("The database is back.")
                pool.find()
            pool.recall_overdue()
            await asyncio.sleep(_TICKS_BETWEEN * _TICK_SECONDS)
    finally:
        if line:
            line.terminate()


async def _ask(pool: Pool, line: Connection | None) -> Connection:
    """Silence is counted in ticks, so that a stall of this node's own is not blamed on the database."""
    asking = asyncio.create_task(_answered(pool, line))
    try:
        for _ in range(_TICKS_OF_SILENCE):
            if (await asyncio.wait([asking], timeout=_TICK_SECONDS))[0]:
                return asking.result()
        raise TimeoutError
    finally:
        asking.cancel()


async def _answered(pool: Pool, line: Connection | None) -> Connection:
    """One dropped connection is not a lost database, so a new one is tried."""
    if line is not None:
        try:
            await line.execute(_END_THE_STALLED, _STALLED)
        except asyncio.CancelledError:
            line.terminate()
            raise
        except Exception:
            line.terminate()
        else:
            return line
    return await pool.dial()
