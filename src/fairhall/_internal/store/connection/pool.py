"""Connections, lent in order of asking.

asyncpg's own pool spends a task on each timed wait and on each return, and cannot drop the connections
of a database that has gone silent without closing for good.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any

import asyncpg

from fairhall._internal.refusals import Overloaded
from fairhall._internal.store.connection.connecting import Connection
from fairhall._internal.store.connection.faults import DatabaseFault, Fault
from fairhall._internal.store.connection.health import Health
from fairhall._internal.store.connection.hosts import Hosts
from fairhall._internal.store.reader import Reader
from fairhall._internal.time_limits import ORDINARY, TimeLimits


class Pool(Reader):
    """Without `wait_seconds` a borrower waits for ever, and without `limits` it may keep its loan for ever."""

    def __init__(
        self, hosts: Hosts, size: int, wait_seconds: float | None = None, limits: TimeLimits | None = None
    ) -> None:
        self.hosts = hosts
        self.size = size
        self.wait_seconds = wait_seconds
        self.limits = limits
        self.lanes: dict[str, Pool] = {}
        self.waiting_room: Pool | None = None
        """Connections for commands that wait for a lock, so that they cannot use up these."""
        self.health = Health()
        self._check: Callable[[Connection], Awaitable[None]] | None = None
        self._free = size
        self._passed = 0
        self._idle: list[Connection] = []
        self._lent: dict[Connection, float] = {}
        self._turns: deque[asyncio.Future[None]] = deque()

    @property
    def away(self) -> bool:
        return self.health.fault is not None

    @property
    def lock_seconds(self) -> float:
        return (self.limits or ORDINARY).lock

    @property
    def in_use(self) -> int:
        return self.size - self._free

    @property
    def waiting(self) -> int:
        return sum(not turn.done() for turn in self._turns)

    def lane(
        self, name: str, size: int, wait_seconds: float | None, limits: TimeLimits | None = None
    ) -> "Pool":
        """Further connections, which this pool's borrowers cannot use up. They are lost and found with it."""
        if name not in self.lanes:
            lane = self.lanes[name] = Pool(self.hosts, size, wait_seconds, limits)
            lane.health, lane._check = self.health, self._check
        return self.lanes[name]

    def check_with(self, check: Callable[[Connection], Awaitable[None]]) -> None:
        """From now on, a connection is lent only once it has passed this. Call it before making any lane."""
        self._check = check
        self._drop_idle()

    def limit(self, wait_seconds: float, limits: TimeLimits) -> None:
        self.wait_seconds, self.limits = wait_seconds, limits
        self.waiting_room = self.lane("waiting", self.size, wait_seconds, limits)
        self._drop_idle()

    def acquire(self) -> "_Loan":
        return _Loan(self)

    async def records(self, text: str, arguments: Sequence[Any]) -> Sequence[Any]:
        return await self.fetch(text, *arguments)

    async def execute(self, query: str, *arguments: object) -> str:
        async with _Loan(self) as connection:
            return await connection.execute(query, *arguments)

    async def executemany(self, query: str, rows: Iterable[Sequence[object]]) -> None:
        async with _Loan(self) as connection:
            await connection.executemany(query, rows)

    async def fetch(self, query: str, *arguments: object) -> list[asyncpg.Record]:
        async with _Loan(self) as connection:
            return await connection.fetch(query, *arguments)

    async def fetchrow(self, query: str, *arguments: object) -> asyncpg.Record | None:
        async with _Loan(self) as connection:
            return await connection.fetchrow(query, *arguments)

    async def fetchval(self, query: str, *arguments: object) -> Any:
        async with _Loan(self) as connection:
            return await connection.fetchval(query, *arguments)

    def lose(self, fault: Fault = Fault.AWAY) -> None:
        """Fail every query and every wait now, and lend nothing until `find`."""
        self.health.fail(fault)
        for pool in (self, *self.lanes.values()):
            pool._drop_idle()
            for connection in pool._lent:
                connection.terminate()
            while pool._turns:
                _fail(pool._turns.popleft(), DatabaseFault(fault))

    def find(self) -> None:
        self.health.fault = None

    def recall_overdue(self) -> None:
        """One connection can hang while the database answers on the rest."""
        for pool in (self, *self.lanes.values()):
            for connection, since in pool._lent.items():
                if pool.limits and time.monotonic() - since > pool.limits.node:
                    connection.terminate()

    def _drop_idle(self) -> None:
        while self._idle:
            self._idle.pop().terminate()

    def _require_database(self) -> None:
        if self.health.fault:
            raise DatabaseFault(self.health.fault)

    async def _lend(self) -> Connection:
        self._require_database()
        if self._free:
            self._free -= 1
        else:
            await self._wait_for_turn()
        while self._idle:
            if not (connection := self._idle.pop()).is_closed():
                self._lent[connection] = time.monotonic()
                return connection
        return await self._lend_new()

    async def _lend_new(self) -> Connection:
        try:
            connection = await self.hosts.dial()
        except BaseException:
            self._pass_on()
            raise
        self._lent[connection] = time.monotonic()  # Already, so that `lose` ends a check that is waiting.
        try:
            self._require_database()
            if self._check:
                await self._check(connection)
            if self.limits:
                await connection.execute(f"SET statement_timeout = '{self.limits.statement}s'")
            connection.require_confirmed()
        except BaseException:
            self._take_back(connection, interrupted=True)
            raise
        return connection

    def _take_back(self, connection: Connection, interrupted: bool) -> None:
        del self._lent[connection]
        if interrupted or self.away or connection.is_closed() or connection.is_in_transaction():
            connection.terminate()
        else:
            self._idle.append(connection)
        self._pass_on()

    async def _wait_for_turn(self) -> None:
        loop = asyncio.get_running_loop()
        turn: asyncio.Future[None] = loop.create_future()
        self._turns.append(turn)
        timer = None
        if self.wait_seconds:
            timer = loop.call_later(self.wait_seconds, self._give_up, turn, self._passed)
        try:
            await turn
        except asyncio.CancelledError:
            if turn.done() and not turn.cancelled() and turn.exception() is None:
                self._pass_on()
            raise
        finally:
            if timer:
                timer.cancel()

    def _give_up(self, turn: asyncio.Future[None], passed: int | None = None) -> None:
        """A queue that is moving gets as long again. It is a burst, such as every hall marking at once."""
        if self.wait_seconds and passed is not None and self._passed - passed > self.size:
            asyncio.get_running_loop().call_later(self.wait_seconds, self._give_up, turn)
            return
        _fail(turn, Overloaded("connections"))
        while self._turns and self._turns[0].done():
            self._turns.popleft()

    def _pass_on(self) -> None:
        while self._turns:
            if not (turn := self._turns.popleft()).done():
                turn.set_result(None)
                self._passed += 1
                return
        self._free += 1


class _Loan:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool

    async def __aenter__(self) -> Connection:
        self._connection = await self._pool._lend()
        return self._connection

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        # After these a query may still be running, or the driver may have lost its place.
        interrupted = kind is not None and issubclass(
            kind, (asyncio.CancelledError, TimeoutError, asyncpg.InternalClientError)
        )
        self._pool._take_back(self._connection, interrupted or self._connection.unconfirmed)
        if kind is None:
            self._connection.require_confirmed()
        elif kind is asyncpg.DiskFullError:
            self._pool.health.note_full_disk()


def _fail(turn: asyncio.Future[None], error: Exception) -> None:
    if not turn.done():
        turn.set_exception(error)
