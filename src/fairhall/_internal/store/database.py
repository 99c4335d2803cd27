"""The pool of connections, with the keys and settings that go with it."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeAlias

import asyncpg
from pydantic_core import to_json

from fairhall._internal.refusals import Overloaded, Refusal, Unavailable
from fairhall._internal.settings import Settings
from fairhall._internal.store.batching import Answer, Ask, Batcher
from fairhall._internal.store.keys import Keys
from fairhall._internal.store.pool import Connection, Pool

__all__ = ["OUTAGES", "Pool", "Reader", "Row", "Store", "Tx", "connect", "one"]

Tx: TypeAlias = Connection
Row = asyncpg.Record
Reader: TypeAlias = Tx | Pool
"""A function that takes a `Tx` relies on being inside a transaction. One that takes a `Reader` does not."""

OUTAGES = (
    OSError,
    Overloaded,
    asyncpg.InternalClientError,
    asyncpg.InterfaceError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.IdleInTransactionSessionTimeoutError,
    asyncpg.DeadlockDetectedError,
)
"""What is raised when the database is away, out of reach or gives up. The work may or may not have been committed."""

_DIAL_SECONDS = 5

_SESSION = {
    "application_name": "fairhall",
    "idle_in_transaction_session_timeout": "10s",  # Frees the locks of a frozen node.
    "default_transaction_isolation": "read committed",  # A read after a lock must see the last holder's work.
    "jit": "off",
    # A plan is kept, so one that was made while its table was small would go on scanning it as it grew.
    "enable_seqscan": "off",
    "tcp_keepalives_idle": "60",  # Or a firewall may forget an idle connection.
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

    def lane(self, name: str, size: int, wait_seconds: float | None = None) -> "Store":
        """The same installation through connections of its own, which may be held for as long as the work takes."""
        return replace(self, pool=self.pool.lane(name, size, wait_seconds), _batchers={})

    def batcher(
        self, handle: Callable[["Store", Sequence[Ask]], Awaitable[Sequence[Answer | Refusal]]]
    ) -> Batcher[Ask, Answer]:
        """This node's one queue for a function that takes many requests at once."""
        if handle not in self._batchers:
            self._batchers[handle] = Batcher(partial(handle, self), (Refusal, *OUTAGES))
        return self._batchers[handle]

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Tx]:
        async with self.pool.acquire() as connection, connection.transaction():
            yield connection

    @asynccontextmanager
    async def snapshot(self) -> AsyncIterator[Tx]:
        """One unchanging view of everything, for as long as the reader needs. It holds up no play."""
        async with self.pool.acquire() as tx, tx.transaction(isolation="repeatable_read", readonly=True):
            await tx.execute(
                "SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL enable_seqscan = on"
            )
            yield tx


async def one(db: Reader, query: str, *arguments: object) -> Row:
    """The row that a query is certain to return."""
    row = await db.fetchrow(query, *arguments)
    if row is None:
        raise LookupError(f"No row for: {query}")
    return row


@asynccontextmanager
async def connect(url: str, size: int) -> AsyncIterator[Pool]:
    pool = Pool(partial(_dial, url), size)
    try:
        await pool.execute("SELECT 1")
    except (*OUTAGES, ValueError) as error:
        cause = "the URL is malformed" if isinstance(error, ValueError) else str(error) or "it did not answer"
        raise Unavailable("no-database", f"Cannot connect to the database: {cause}.") from None
    try:
        yield pool
    finally:
        pool.lose()


def _to_json(value: object) -> str:
    return to_json(value).decode()


async def _dial(url: str) -> Connection:
    try:
        connection: Connection = await asyncpg.connect(url, timeout=_DIAL_SECONDS, server_settings=_SESSION)
    except OUTAGES:
        raise
    except asyncpg.PostgresError as error:  # Such as a changed password, which is no fault of a request's.
        raise ConnectionError(str(error)) from None
    await connection.set_type_codec("jsonb", schema="pg_catalog", encoder=_to_json, decoder=json.loads)
    return connection
