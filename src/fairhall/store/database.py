"""The pool of connections, with the keys and settings that go with it."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import asyncpg

from fairhall.refusals import Refusal, Unavailable
from fairhall.settings import Settings
from fairhall.store.batching import Answer, Ask, Batcher
from fairhall.store.keys import Keys

if TYPE_CHECKING:
    Tx: TypeAlias = asyncpg.pool.PoolConnectionProxy[asyncpg.Record]
    Pool: TypeAlias = asyncpg.Pool[asyncpg.Record]
else:
    Tx, Pool = asyncpg.pool.PoolConnectionProxy, asyncpg.Pool

Row = asyncpg.Record
Reader: TypeAlias = Tx | Pool
"""A function that takes a `Tx` relies on being inside a transaction. One that takes a `Reader` does not."""

OUTAGES = (
    OSError,
    asyncpg.InterfaceError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.IdleInTransactionSessionTimeoutError,
    asyncpg.DeadlockDetectedError,
)
"""What is raised when the database is away or gives up. The work may or may not have been committed."""

_SESSION = {
    "application_name": "fairhall",
    "idle_in_transaction_session_timeout": "10s",  # Frees the locks of a frozen node.
    "default_transaction_isolation": "read committed",  # A read after a lock must see the last holder's work.
    "jit": "off",
}


@dataclass(frozen=True, eq=False)
class Store:
    pool: Pool
    keys: Keys
    settings: Settings
    url: str
    _batchers: dict[object, Batcher[Any, Any]] = field(default_factory=dict)

    def __repr__(self) -> str:
        return "Store()"  # The URL holds a password.

    def batcher(
        self, handle: Callable[["Store", Sequence[Ask]], Awaitable[Sequence[Answer | Refusal]]]
    ) -> Batcher[Ask, Answer]:
        """This node's one queue for a function that takes many requests at once."""
        if handle not in self._batchers:
            self._batchers[handle] = Batcher(partial(handle, self))
        return self._batchers[handle]

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Tx]:
        async with self.pool.acquire() as connection, connection.transaction():
            yield connection

    @asynccontextmanager
    async def snapshot(self) -> AsyncIterator[Tx]:
        """One unchanging view of everything, for as long as the reader needs. It holds up no play."""
        async with self.pool.acquire() as tx, tx.transaction(isolation="repeatable_read", readonly=True):
            await tx.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            yield tx


async def one(db: Reader, query: str, *arguments: object) -> Row:
    """The row that a query is certain to return."""
    row = await db.fetchrow(query, *arguments)
    if row is None:
        raise LookupError(f"No row for: {query}")
    return row


@asynccontextmanager
async def connect(url: str, size: int) -> AsyncIterator[Pool]:
    try:
        pool = await asyncpg.create_pool(
            url, min_size=1, max_size=size, timeout=10, server_settings=_SESSION, init=_prepare, reset=_keep
        )
    except (*OUTAGES, asyncpg.PostgresError, ValueError) as error:
        cause = "the URL is malformed" if isinstance(error, ValueError) else str(error) or "it did not answer"
        raise Unavailable("no-database", f"Cannot connect to the database: {cause}.") from None
    try:
        yield pool
    finally:
        pool.terminate()


async def _prepare(connection: "asyncpg.Connection[Row]") -> None:
    await connection.set_type_codec("jsonb", schema="pg_catalog", encoder=json.dumps, decoder=json.loads)


async def _keep(connection: "asyncpg.Connection[Row]") -> None:
    """Nothing here outlives its transaction, so asyncpg's reset would be a wasted round trip."""
