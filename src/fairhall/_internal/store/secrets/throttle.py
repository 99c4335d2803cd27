"""Limits on wrong tries at a PIN, a password or a code."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from math import ceil

from fairhall._internal.refusals import Throttled
from fairhall._internal.store import locks, pipeline
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock, LockKind
from fairhall._internal.store.pipeline import Command, Loader, Plan, run
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query, Write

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
    """Run `check` and count a wrong try. It is a command of its own, because the count must outlive a refusal."""
    _refuse_if_spent(await _wait(store.pool, [limit for limit in limits if not limit.shared]))
    right, waited_at = await check(), 0
    for pauses in range(_MOST_PAUSES + 1):
        await asyncio.sleep(PAUSE_SECONDS if pauses else 0)
        if not (waited_at := await run(store, _SettleTry(limits, right, waited_at))):
            return right
    raise Throttled(
        "too-many-tries",
        "Many wrong tries are coming from here. Try again in a few seconds.",
        ceil(PAUSE_SECONDS),
    )


@dataclass(frozen=True)
class _SettleTry(Command[tuple[timedelta | None, int], int]):
    """Guesses sent all at once have all passed the first look. Here they get their answers one at a time.

    It answers 0, or else the count of wrong tries at which this one must pause. A right try pauses too, or the pause
    itself would give the answer away.
    """

    limits: Sequence[Limit]
    right: bool
    waited_at: int

    def locks(self) -> list[Lock]:
        return [locks.exclusive(LockKind.WRONG_TRIES, limit.subject) for limit in self.limits]

    async def load(self, tx: Loader) -> tuple[timedelta | None, int]:
        wait = await _wait(tx, [limit for limit in self.limits if not limit.shared])
        return wait, await _tries_at_spent_sources(tx, self.limits)

    def decide(self, state: tuple[timedelta | None, int], plan: Plan) -> int:
        wait, tries = state
        _refuse_if_spent(wait)
        if tries not in (0, self.waited_at):
            return tries
        for limit in self.limits:
            if not self.right:
                _count(plan, limit)
            elif limit.forgiven_by_success:
                forgive(plan, limit)
        return 0


_SPENT_TRIES = Query[int, Collection[str], Collection[int]](
    """SELECT coalesce(sum(tries), 0)
       FROM wrong_tries JOIN unnest($1::text[], $2::int[]) AS limits (subject, most) USING (subject)
       WHERE tries >= most AND forgotten_at > steady_clock()"""
)


async def _tries_at_spent_sources(tx: Reader, limits: Sequence[Limit]) -> int:
    shared = [limit for limit in limits if limit.shared]
    tries: int = await tx.one(
        _SPENT_TRIES([limit.subject for limit in shared], [limit.tries for limit in shared])
    )
    return tries


async def spend(store: Store, limit: Limit) -> None:
    """Count an act that is limited whether or not it succeeds."""
    _refuse_if_spent(await _wait(store.pool, [limit]))
    await pipeline.write(store, lambda plan: _count(plan, limit))


_FORGIVE = Write[str]("DELETE FROM wrong_tries WHERE subject = $1")


def forgive(plan: Plan, limit: Limit) -> None:
    plan.write(_FORGIVE(limit.subject))


_COUNT = Write[str, timedelta, int](
    """INSERT INTO wrong_tries AS w (subject, tries, forgotten_at) VALUES ($1, 1, steady_clock() + $2)
       ON CONFLICT (subject) DO UPDATE SET
           tries = CASE WHEN w.forgotten_at <= steady_clock() THEN 1 ELSE w.tries + 1 END,
           forgotten_at = CASE WHEN w.forgotten_at <= steady_clock() OR w.tries + 1 >= $3
                               THEN excluded.forgotten_at ELSE w.forgotten_at END"""
)


def _count(plan: Plan, limit: Limit) -> None:
    # The period runs from the first wrong try, and afresh from the one that spends the limit.
    plan.write(_COUNT(limit.subject, timedelta(minutes=limit.minutes), limit.tries))


_WAIT = Query[timedelta | None, Collection[str], Collection[int]](
    """SELECT max(forgotten_at) - steady_clock()
       FROM wrong_tries JOIN unnest($1::text[], $2::int[]) AS limits (subject, most) USING (subject)
       WHERE tries >= most"""
)


async def _wait(db: Reader, limits: Sequence[Limit]) -> timedelta | None:
    """How long it is until the spent limits are forgotten."""
    return await db.one(_WAIT([limit.subject for limit in limits], [limit.tries for limit in limits]))


def _refuse_if_spent(wait: timedelta | None) -> None:
    if wait is not None and (seconds := ceil(wait.total_seconds())) > 0:
        minutes = ceil(seconds / 60)
        raise Throttled(
            "too-many-tries", f"Too many tries. Wait {minutes} minute{'s' if minutes > 1 else ''}.", seconds
        )
