"""Live events: rows, numbered within their stream. A notification only says which stream to read."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from fairhall._internal.store.database import Store
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import BulkWrite, Changes, Query

EVERYONE = "everyone"

_CHANNEL = "fairhall"
_PING_SECONDS = 5


@dataclass(frozen=True)
class Event:
    stream: str
    number: int
    at: datetime
    kind: str
    data: dict[str, Any]


@dataclass(frozen=True)
class EventKind:
    """For the API's reference. Each test's events are checked against these."""

    streams: tuple[str, ...]
    data: tuple[str, ...]
    when: str


def stream(kind: Literal["venue", "counter", "device", "account"], subject_id: int) -> str:
    return f"{kind}:{subject_id}"


_ANNOUNCE = BulkWrite[dict[str, object]]("SELECT announce($1)")


def announce(plan: Changes, stream: str, kind: str, **data: object) -> None:
    """Nobody hears until the commit."""
    plan.write(_ANNOUNCE({"stream": stream, "kind": kind, "data": data}))


def account_changed(plan: Changes, account_id: int) -> None:
    announce(plan, stream("account", account_id), "account-changed")


_RESUME_FROM = Query[int, str, int | None](
    """SELECT coalesce((SELECT number - 1 FROM events WHERE stream = $1 AND number = $2),
                       (SELECT last_number FROM event_streams WHERE stream = $1), 0)"""
)


async def resume_from(db: Reader, stream: str, seen: int | None) -> int:
    """The number last seen, if the event after it is still kept. Otherwise a screen starts afresh, from the newest."""
    return await db.one(_RESUME_FROM(stream, None if seen is None else min(seen, 2**62) + 1))


_AFTER = Query[Event, str, int, int](
    """SELECT stream, number, at, kind, data FROM events
       WHERE stream = $1 AND number > $2 ORDER BY number LIMIT $3"""
)


async def after(db: Reader, stream: str, number: int, limit: int) -> list[Event]:
    return await db.all(_AFTER(stream, number, limit))


async def listen(store: Store, heard: Callable[[str], None], listening: Callable[[], None]) -> None:
    """Call `heard` with each stream that grows. Raises when the connection is lost."""
    async with store.pool.acquire() as connection:
        lost = asyncio.Event()
        try:
            connection.add_termination_listener(lambda _connection: lost.set())
            await connection.add_listener(
                _CHANNEL, lambda _connection, _pid, _channel, stream: heard(str(stream))
            )
            listening()
            while True:
                with suppress(TimeoutError):
                    await asyncio.wait_for(lost.wait(), _PING_SECONDS)
                await connection.execute("SELECT 1", timeout=_PING_SECONDS)
        finally:
            connection.terminate()
