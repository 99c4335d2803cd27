"""Decide which transaction a command goes in, so that nobody waits for a stranger.

A command first tries its locks without waiting. If one is held, it waits on a connection that is kept for waiting,
until the time limit, and then fails with `Contended`, which a client may retry.
"""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar, cast

import asyncpg

from fairhall._internal.refusals import Contended, Overloaded, Refusal
from fairhall._internal.store.connection.faults import OUTAGES
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock
from fairhall._internal.store.pipeline.command import BatchCommand, Command, Plan
from fairhall._internal.store.pipeline.loader import Busy, Loader, Stale
from fairhall._internal.store.pipeline.stored_answers import Retry
from fairhall._internal.store.pipeline.transaction import Blocked, Entry, Patience, transact
from fairhall._internal.time_limits import BATCH_IDLE_SECONDS

Answer = TypeVar("Answer")

_MOST_IN_A_BATCH, _MOST_QUEUED = 200, 4000
_STRANGER_SECONDS = 0.1
"""The longest that a batch, or the queue behind it, is held up by a row that only one command needs."""
_MOST_TRIES = 4
_ANSWER_SECONDS = 0.01
"""The longest that answers are kept back for the sake of the next batch."""

# Another transaction got there first. The next load will see what it did.
_OVERTAKEN = (Stale, asyncpg.UniqueViolationError, asyncpg.DeadlockDetectedError)


async def run(store: Store, command: Command[Any, Answer], retry: Retry | None = None) -> Answer:
    """With a retry key the answer is kept, and `retries.repeatable` gives it to any repeat."""
    entry = Entry(command, retry, frozenset(command.locks()))
    deadline = time.monotonic() + store.pool.lock_seconds
    if isinstance(command, BatchCommand):
        outcome = await _in_a_batch(store, entry, frozenset(command.common_locks()), deadline)
    else:
        outcome = await run_alone(store, entry, deadline, may_wait=store.pool.waiting_room is None)
    if isinstance(outcome, Exception):
        raise outcome
    return cast(Answer, outcome)


async def write(store: Store, changes: Callable[[Plan], None]) -> None:
    """For a change that locks and reads nothing, such as a line on the trail."""
    await run(store, _Unconditional(changes))


@dataclass(frozen=True)
class _Unconditional(Command[None, None]):
    changes: Callable[[Plan], None]

    async def load(self, tx: Loader) -> None:
        return None

    def decide(self, state: None, plan: Plan) -> None:
        self.changes(plan)


async def run_alone(
    store: Store, entry: Entry, deadline: float, *, may_wait: bool, idle_seconds: float | None = None
) -> object:
    overtaken = 0
    while True:
        pool = (may_wait and store.pool.waiting_room) or store.pool
        patience = Patience(None if may_wait else (), _left(deadline), idle_seconds=idle_seconds)
        try:
            [outcome] = await transact(store, pool, [entry], patience)
        except Busy:
            outcome = Blocked(entry.locks)
        except asyncpg.LockNotAvailableError:
            raise Contended from None
        except _OVERTAKEN as error:
            if isinstance(error, Stale) and error.locks:
                entry = entry._replace(locks=entry.locks | error.locks, is_rerun=True)
            if (overtaken := overtaken + 1) < _MOST_TRIES:
                continue
            raise (Contended() if isinstance(error, Stale) else error) from None
        if not isinstance(outcome, Blocked):
            return outcome
        may_wait = True


def _left(deadline: float) -> float:
    """A command that has queued for all its time still gets a moment, so that one which need not wait goes through."""
    return max(deadline - time.monotonic(), _STRANGER_SECONDS)


async def _in_a_batch(store: Store, entry: Entry, common: frozenset[Lock], deadline: float) -> object:
    """Commands that are blocked by the same locks wait for them together."""
    waits_for = common
    while True:
        name = type(entry.command), common, waits_for
        if name not in store.queues:
            store.queues[name] = _Queue(store, name, waits_for, is_for_waiting=waits_for != common)
        outcome = await store.queues[name].join(entry, deadline)
        if outcome is _APART:
            return await run_alone(store, entry, deadline, may_wait=True, idle_seconds=BATCH_IDLE_SECONDS)
        if not isinstance(outcome, Blocked):
            return outcome
        waits_for |= outcome.locks


_APART = object()
"""The batch failed for a reason that may be one command's alone."""


class _Queued(NamedTuple):
    entry: Entry
    deadline: float
    outcome: asyncio.Future[object]


class _Queue:
    """Nobody waits for company. Whatever arrives during one batch makes up the next.

    A node has nothing to do while the database writes a batch. So if another batch is waiting, the answers to the last
    go out during that one's write, when sending them and reading their callers' next requests holds up no lock.
    """

    def __init__(
        self, store: Store, name: object, waits_for: frozenset[Lock], *, is_for_waiting: bool
    ) -> None:
        self._store, self._name, self._waits_for = store, name, waits_for
        self._pool = (is_for_waiting and store.pool.waiting_room) or store.pool
        self._queued: list[_Queued] = []
        self._ready: list[tuple[_Queued, object]] = []
        asyncio.get_running_loop().call_soon(self._start_next)

    def join(self, entry: Entry, deadline: float) -> asyncio.Future[object]:
        if len(self._queued) >= _MOST_QUEUED:
            raise Overloaded("batches")
        self._queued.append(_Queued(entry, deadline, asyncio.get_running_loop().create_future()))
        return self._queued[-1].outcome

    def _start_next(self) -> None:
        if not self._queued:
            del self._store.queues[self._name]
            return
        task = asyncio.create_task(self._answer(self._next_batch()))
        self._store.tasks.add(task)
        task.add_done_callback(self._store.tasks.discard)

    def _next_batch(self) -> list[_Queued]:
        batch: dict[object, _Queued] = {}
        waiting, self._queued = self._queued, []
        for one in waiting:
            subject = cast(BatchCommand[Any, Any], one.entry.command).subject() or one.outcome
            if subject in batch or len(batch) == _MOST_IN_A_BATCH:
                self._queued.append(one)
            else:
                batch[subject] = one
        return list(batch.values())

    async def _answer(self, batch: list[_Queued]) -> None:
        is_alone, is_locked, has_made_way = len(batch) == 1, False, False

        def make_way() -> None:
            nonlocal has_made_way
            if not has_made_way:
                has_made_way = True
                self._start_next()

        def note_locked() -> None:
            nonlocal is_locked
            is_locked = True
            if is_alone:  # If it is stuck on a row of its own, it is left to wait.
                asyncio.get_running_loop().call_later(_STRANGER_SECONDS, make_way)

        limit = _left(min(one.deadline for one in batch))
        patience = Patience(
            self._waits_for, limit, None if is_alone else _STRANGER_SECONDS, BATCH_IDLE_SECONDS
        )
        outcomes: Sequence[object]
        try:
            outcomes = await transact(
                self._store, self._pool, [one.entry for one in batch], patience, note_locked, self._hand_out
            )
        except asyncpg.LockNotAvailableError:
            now = time.monotonic()
            again = _APART if is_locked else Blocked(frozenset())
            outcomes = [Contended() if one.deadline <= now + _STRANGER_SECONDS else again for one in batch]
        except (Busy, *_OVERTAKEN):
            outcomes = [_APART] * len(batch)
        except Exception as error:
            is_everyones = is_alone or isinstance(error, (Refusal, *OUTAGES))
            outcomes = [error if is_everyones else _APART] * len(batch)
        self._hand_out()
        self._ready = ready = list(zip(batch, outcomes, strict=True))
        if self._queued and not has_made_way:
            asyncio.get_running_loop().call_later(_ANSWER_SECONDS, _hand_out, ready)
        else:
            self._hand_out()
        make_way()

    def _hand_out(self) -> None:
        _hand_out(self._ready)


def _hand_out(ready: list[tuple[_Queued, object]]) -> None:
    for one, outcome in ready:
        if not one.outcome.cancelled():
            one.outcome.set_result(outcome)
    ready.clear()
