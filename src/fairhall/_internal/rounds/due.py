"""Timed work. A job is a row that any node may take, and it commits together with what it did."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from datetime import datetime, timedelta

from fairhall._internal.store import clock
from fairhall._internal.store.database import OUTAGES, Reader, Store, Tx

Job = Callable[[Tx, Store, int], Awaitable[datetime | None]]
"""Takes one step for its subject, and says when it is next due. None ends it."""

Jobs = Mapping[str, Mapping[str, Job]]
"""By game, then by name."""

_NAMED = "game = $1 AND job = $2 AND subject = $3"
_LOOK_SECONDS = 0.5
_AFTER_FAULT, _AFTER_OUTAGE = timedelta(seconds=5), timedelta(seconds=0.25)

_log = logging.getLogger("fairhall")


async def schedule(db: Reader, game: str, job: str, subject: int, at: datetime) -> None:
    """A job that is already scheduled keeps its time."""
    await db.execute(
        "INSERT INTO due_work VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING", game, job, subject, at
    )


async def stand(db: Reader, game: str, job: str, subject: int = 0) -> None:
    """Start a job that runs for ever. Looking first keeps a starting node from waiting on one that is at work."""
    if not await db.fetchval(f"SELECT true FROM due_work WHERE {_NAMED}", game, job, subject):
        await schedule(db, game, job, subject, await clock.now(db))


async def take_over(tx: Tx, game: str, job: str, subject: int) -> None:
    """Keep a job from running until this transaction ends, and have it look again at once afterwards."""
    await tx.execute(
        f"UPDATE due_work SET due_at = least(due_at, clock()) WHERE {_NAMED}", game, job, subject
    )


async def step(store: Store, jobs: Jobs) -> bool:
    """Do the most overdue of these jobs that no other worker holds. False if there is none."""
    row = None
    try:
        async with store.transaction() as tx:
            row = await tx.fetchrow(
                """SELECT game, job, subject, due_at FROM due_work WHERE due_at <= (SELECT clock()) AND game = ANY ($1)
                   AND NOT EXISTS (SELECT FROM hold) ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED""",
                list(jobs),
            )
            if row is None:
                return False
            game, job, subject, _ = row
            if again := await jobs[game][job](tx, store, subject):
                await tx.execute(f"UPDATE due_work SET due_at = $4 WHERE {_NAMED}", game, job, subject, again)
            else:
                await tx.execute(f"DELETE FROM due_work WHERE {_NAMED}", game, job, subject)
    except Exception as error:
        if row is None or store.pool.away:
            raise
        # Put off, so that a job that keeps failing does not starve the others.
        failed = "The job %s of %s failed for %s with %s, and will be tried again."
        _log.error(failed, job, game, subject, type(error).__name__, exc_info=not isinstance(error, OUTAGES))
        wait = _AFTER_OUTAGE if isinstance(error, OUTAGES) else _AFTER_FAULT
        await store.pool.execute(
            f"UPDATE due_work SET due_at = clock() + $5 WHERE {_NAMED} AND due_at = $4", *row, wait
        )
    return True


async def work(store: Store, jobs: Jobs) -> None:
    while True:
        try:
            if not await step(store, jobs):
                wait = await store.pool.fetchval(
                    """SELECT min(due_at) - clock() FROM due_work
                       WHERE due_at > (SELECT clock() - interval '50 ms') AND game = ANY ($1)""",
                    list(jobs),
                )
                await asyncio.sleep(
                    min(max(wait.total_seconds(), 0.01), _LOOK_SECONDS) if wait else _LOOK_SECONDS
                )
        except Exception as error:
            _log.warning("Timed work lost the database: %s", type(error).__name__)
            await asyncio.sleep(1)
