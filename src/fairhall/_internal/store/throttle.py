"""Limits on wrong tries at a PIN, a password or a code."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from math import ceil

from fairhall._internal.refusals import Throttled
from fairhall._internal.store import locking
from fairhall._internal.store.database import Reader, Store, Tx

PAUSE_SECONDS = 4.0
"""From a shared source that has spent its limit, at most one wrong try is answered in this time."""

_MOST_PAUSES = 2


@dataclass(frozen=True)
class Limit:
    subject: str
    tries: int
    minutes: int
    forgiven_by_success: bool
    shared: bool = False
    """Bystanders use it too, so once it is spent it slows tries down and does not refuse them."""


def on_target(name: str) -> Limit:
    """For what is being guessed at: an account or a login."""
    return Limit(f"at {name}", tries=5, minutes=15, forgiven_by_success=True)


def on_source(name: str) -> Limit:
    """For where guesses come from. A guesser could earn forgiveness with an account of their own."""
    return Limit(f"from {name}", tries=15, minutes=5, forgiven_by_success=False, shared=True)


async def attempt(store: Store, limits: Sequence[Limit], check: Callable[[], Awaitable[bool]]) -> bool:
    """Run `check` and count a wrong try. Call it outside a transaction: the count must outlive a refusal."""
    strict = [limit for limit in limits if not limit.shared]
    await _refuse_if_spent(store.pool, strict)
    right, waited_at = await check(), 0
    for pauses in range(_MOST_PAUSES + 1):
        await asyncio.sleep(PAUSE_SECONDS if pauses else 0)
        async with store.transaction() as tx:
            # Guesses sent all at once have all passed the first look. Here they get their answers one at a time.
            for subject in sorted(limit.subject for limit in limits):
                await locking.take(tx, locking.Kind.WRONG_TRIES, subject)
            await _refuse_if_spent(tx, strict)
            # A right try waits too, or the wait itself would give the answer away.
            if (tries := await _tries_at_spent_sources(tx, limits)) in (0, waited_at):
                await _settle(tx, limits, right)
                return right
        waited_at = tries
    raise Throttled(
        "too-many-tries",
        "Many wrong tries are coming from here. Try again in a few seconds.",
        ceil(PAUSE_SECONDS),
    )


async def _settle(tx: Tx, limits: Sequence[Limit], right: bool) -> None:
    for limit in limits:
        if not right:
            await _count(tx, limit)
        elif limit.forgiven_by_success:
            await forgive(tx, limit)


async def _tries_at_spent_sources(tx: Tx, limits: Sequence[Limit]) -> int:
    shared = [limit for limit in limits if limit.shared]
    tries: int = await tx.fetchval(
        """SELECT coalesce(sum(tries), 0)
           FROM wrong_tries JOIN unnest($1::text[], $2::int[]) AS limits (subject, most) USING (subject)
           WHERE tries >= most AND forgotten_at > steady_clock()""",
        [limit.subject for limit in shared],
        [limit.tries for limit in shared],
    )
    return tries


async def spend(store: Store, limit: Limit) -> None:
    """Count an act that is limited whether or not it succeeds."""
    await _refuse_if_spent(store.pool, [limit])
    await _count(store.pool, limit)


async def forgive(db: Reader, limit: Limit) -> None:
    await db.execute("DELETE FROM wrong_tries WHERE subject = $1", limit.subject)


async def _count(db: Reader, limit: Limit) -> None:
    # The period runs from the first wrong try, and afresh from the one that spends the limit.
    await db.execute(
        """INSERT INTO wrong_tries AS w VALUES ($1, 1, steady_clock() + $2)
           ON CONFLICT (subject) DO UPDATE SET
               tries = CASE WHEN w.forgotten_at <= steady_clock() THEN 1 ELSE w.tries + 1 END,
               forgotten_at = CASE WHEN w.forgotten_at <= steady_clock() OR w.tries + 1 >= $3
                                   THEN excluded.forgotten_at ELSE w.forgotten_at END""",
        limit.subject,
        timedelta(minutes=limit.minutes),
        limit.tries,
    )


async def _refuse_if_spent(db: Reader, limits: Sequence[Limit]) -> None:
    wait: timedelta | None = await db.fetchval(
        """SELECT max(forgotten_at) - steady_clock()
           FROM wrong_tries JOIN unnest($1::text[], $2::int[]) AS limits (subject, most) USING (subject)
           WHERE tries >= most""",
        [limit.subject for limit in limits],
        [limit.tries for limit in limits],
    )
    if wait is not None and (seconds := ceil(wait.total_seconds())) > 0:
        minutes = ceil(seconds / 60)
        raise Throttled(
            "too-many-tries", f"Too many tries. Wait {minutes} minute{'s' * (minutes > 1)}.", seconds
        )
