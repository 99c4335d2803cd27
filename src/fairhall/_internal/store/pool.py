"""Connections, lent in order of asking.

asyncpg's own pool spends a task on each timed wait and on each return, and cannot drop the connections
of a database that has gone silent without closing for good.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import asyncpg

from fairhall._internal.refusals import Overloaded

if TYPE_CHECKING:
    Connection: TypeAlias = asyncpg.Connection[asyncpg.Record]
else:
    Connection = asyncpg.Connection


class Pool:
    """Without `wait_seconds` a borrower waits for ever, and without `hold_seconds` it may keep its loan for ever."""

    def __init__(
        self,
        dial: Callable[[], Awaitable[Connection]],
        size: int,
        wait_seconds: float | None = None,
        hold_seconds: float | None = None,
    ) -> None:
        self.dial = dial
        self.size = size
        self.wait_seconds = wait_seconds
        self.hold_seconds = hold_seconds
        self.lanes: dict[str, Pool] = {}
        self.away = False
        self._free = size
        self._passed = 0
        self._idle: list[Connection] = []
        self._lent: dict[Connection, float] = {}
        self._turns: deque[asyncio.Future[None]] = deque()

    @property
    def in_use(self) -> int:
        return self.size - self._free

    @property
    def waiting(self) -> int:
        return sum(not turn.done() for turn in self._turns)

    def lane(self, name: str, size: int, wait_seconds: float | None) -> "Pool":
        """Further connections, which this pool's borrowers cannot use up. They are lost and found with it."""
        if name not in self.lanes:
            self.lanes[name] = Pool(self.dial, size, wait_seconds)
            self.lanes[name].away = self.away
        return self.lanes[name]

    def acquire(self) -> "_Loan":
        return _Loan(self)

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

    def lose(self) -> None:
        """Fail every query and every wait now, and lend nothing until `find`."""
        self.away = True
        for connection in (*self._idle, *self._lent):
            connection.terminate()
        while self._turns:
            _fail(self._turns.popleft(), ConnectionError("The database is away."))
        for lane in self.lanes.values():
            lane.lose()

    def find(self) -> None:
        for pool in (self, *self.lanes.values()):
            pool.away = False

    def recall_overdue(self) -> None:
        """One connection can hang while the database answers on the rest."""
        for connection, since in self._lent.items():
            if self.hold_seconds is not None and time.monotonic() - since > self.hold_seconds:
                connection.terminate()

    async def _lend(self) -> Connection:
        if self.away:
            raise ConnectionError("The database is away.")
        if self._free:
            self._free -= 1
        else:
            await self._wait_for_turn()
        try:
            while self._idle and self._idle[-1].is_closed():
                self._idle.pop()
            connection = self._idle.pop() if self._idle else await self.dial()
        except BaseException:
            self._pass_on()
            raise
        self._lent[connection] = time.monotonic()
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
        self._pool._take_back(self._connection, interrupted)


def _fail(turn: asyncio.Future[None], error: Exception) -> None:
    if not turn.done():
        turn.set_exception(error)
