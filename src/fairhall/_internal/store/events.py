"""Live events: rows, numbered within their stream. A notification only says which stream to read."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from fairhall._internal.store.database import Reader, Store, Tx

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


def stream(kind: Literal["venue", "counter", "device", "account"], subject_id: int) -> str:
    return f"{kind}:{subject_id}"


async def announce(tx: Tx, stream: str, kind: str, **data: object) -> None:
    """Takes the stream's lock, which only a retry key's comes after. Nobody hears until the commit."""
    await announce_all(tx, [(stream, kind, data)])


async def announce_all(tx: Tx, announcements: Iterable[tuple[str, str, dict[str, Any]]]) -> None:
    await tx.executemany(
        f"""WITH numbered AS (
                INSERT INTO event_streams AS s VALUES ($1, 1)
                ON CONFLICT (stream) DO UPDATE SET last_number = s.last_number + 1 RETURNING last_number
            ), added AS (
                INSERT INTO events (stream, number, kind, data) SELECT $1, last_number, $2, $3 FROM numbered
            )
            SELECT pg_notify('{_CHANNEL}', $1)""",
        announcements,
    )


async def resume_from(db: Reader, stream: str, seen: int | None) -> int:
    """The number last seen, if the event after it is still kept. Otherwise a screen starts afresh, from the newest."""
    number: int = await db.fetchval(
        """SELECT coalesce((SELECT number - 1 FROM events WHERE stream = $1 AND number = $2),
                           (SELECT last_number FROM event_streams WHERE stream = $1), 0)""",
        stream,
        None if seen is None else min(seen, 2**62) + 1,
    )
    return number


async def after(db: Reader, stream: str, number: int, limit: int) -> list[Event]:
    rows = await db.fetch(
        """SELECT stream, number, at, kind, data FROM events
           WHERE stream = $1 AND number > $2 ORDER BY number LIMIT $3""",
        stream,
        number,
        limit,
    )
    return [Event(**row) for row in rows]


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
