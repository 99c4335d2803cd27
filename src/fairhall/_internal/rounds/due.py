"""Timed work. A job is a row that any node may take, and it commits together with what it did."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from fairhall._internal.store import clock
from fairhall._internal.store.database import OUTAGES, Reader, Store, Tx, allow_idling, one
from fairhall._internal.time_limits import IDLE_TRANSACTION_SECONDS

Job = Callable[[Tx, Store, int], Awaitable[datetime | None]]
"""Takes one step for its subject, and says when it is next due. None ends it."""

Jobs = Mapping[str, Mapping[str, Job]]
"""By game, then by name."""

_NAMED = "game = $1 AND job = $2 AND subject = $3"
_LOOK_SECONDS, _AGAIN_SECONDS = 0.5, 0.02
_AFTER_FAULT, _AFTER_OUTAGE = timedelta(seconds=5), timedelta(seconds=0.25)

_log = logging.getLogger("fairhall")

_cut_off: Counter[tuple[str, str, int]] = Counter()
"""How many times in a row each job has lost its connection on this node after running past its idle limit."""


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
        f"UPDATE due_work SET due_at = least(due_at, steady_clock()) WHERE {_NAMED}", game, job, subject
    )


async def move(tx: Tx, game: str, job: str, subjects: Mapping[int, datetime]) -> None:
    """For a job that has done the work of others like it, whose rows it holds."""
    await tx.executemany(
        f"UPDATE due_work SET due_at = $4 WHERE {_NAMED}", [(game, job, *one) for one in subjects.items()]
    )


async def step(store: Store, jobs: Jobs) -> bool:
    """Do the most overdue of these jobs that no other worker holds. False if there is none.

    PostgreSQL cannot tell a slow node from a frozen one, and ends either's transaction. A step that is ended once may
    have been frozen. Each time that it is ended again its limit is doubled, so it finishes however slow the machine is.
    """
    row, began, limit = None, time.monotonic(), IDLE_TRANSACTION_SECONDS
    try:
        async with store.transaction() as tx:
            row = await tx.fetchrow(
                """SELECT game, job, subject, due_at FROM due_work
                   WHERE due_at <= (SELECT steady_clock()) AND game = ANY ($1) AND NOT EXISTS (SELECT FROM hold)
                   ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED""",
                list(jobs),
            )
            if row is None:
                return False
            game, job, subject, _ = row
            if (times := _cut_off[game, job, subject]) > 1:
                limit *= 2 ** (times - 1)
                await allow_idling(tx, limit)
            if again := await jobs[game][job](tx, store, subject):
                await move(tx, game, job, {subject: again})
            else:
                await tx.execute(f"DELETE FROM due_work WHERE {_NAMED}", game, job, subject)
        del _cut_off[game, job, subject]
    except Exception as error:
        if row and isinstance(error, OUTAGES) and time.monotonic() - began >= limit:
            _cut_off[game, job, subject] += 1
        if row is None or store.pool.away:
            raise
        # Put off, so that a job that keeps failing does not starve the others.
        failed = "The job %s of %s failed for %s with %s, and will be tried again."
        _log.error(failed, job, game, subject, type(error).__name__, exc_info=not isinstance(error, OUTAGES))
        wait = _AFTER_OUTAGE if isinstance(error, OUTAGES) else _AFTER_FAULT
        await store.pool.execute(
            f"UPDATE due_work SET due_at = steady_clock() + $5 WHERE {_NAMED} AND due_at = $4", *row, wait
        )
        if not await store.pool.fetchval(
            f"SELECT due_at <= steady_clock() + $4 FROM due_work WHERE {_NAMED}", game, job, subject, wait
        ):
            del _cut_off[game, job, subject]  # Another node has done the step.
    return True


async def work(store: Store, jobs: Jobs, at_once: int) -> None:
    """Do these jobs as they fall due, for ever."""
    hands: set[asyncio.Task[None]] = set()
    stepped = asyncio.Event()

    async def hand() -> None:
        with _riding_out(store):
            while await step(store, jobs):
                stepped.set()

    try:
        while True:
            stepped.clear()
            rest = _LOOK_SECONDS
            with _riding_out(store):
                overdue, rest = await _look(store, jobs)
                hands = {task for task in hands if not task.done()}
                hands |= {asyncio.create_task(hand()) for _ in range(min(overdue, at_once) - len(hands))}
            with suppress(TimeoutError):
                async with asyncio.timeout(rest):
                    await stepped.wait()
    finally:
        for task in hands:
            task.cancel()
        await asyncio.gather(*hands, return_exceptions=True)


async def _look(store: Store, jobs: Jobs) -> tuple[int, float]:
    """How many are due, with any that are being done, and the seconds until it is worth looking again."""
    overdue, wait = await one(
        store.pool,
        """SELECT count(*) FILTER (WHERE due_at <= now),
                  min(due_at - now) FILTER (WHERE due_at > now - interval '50 ms')
           FROM due_work, (SELECT steady_clock() OFFSET 0) c (now) WHERE game = ANY ($1) AND due_at < now + $2""",
        list(jobs),
        timedelta(seconds=_LOOK_SECONDS),
    )
    if wait is None:
        return overdue, _LOOK_SECONDS
    return overdue, wait.total_seconds() if wait > timedelta() else _AGAIN_SECONDS


@contextmanager
def _riding_out(store: Store) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not store.pool.away:  # Otherwise it has been logged once already.
            _log.warning("Timed work lost the database: %s", type(error).__name__)
