"""The hold on a system that has gone back in time. The database enforces it; see the migration for recovery."""

from dataclasses import dataclass
from datetime import datetime

import asyncpg

from fairhall._internal.refusals import Refusal
from fairhall._internal.store import events
from fairhall._internal.store.database import Reader, Store


class Held(Refusal, asyncpg.PostgresError):
    """asyncpg picks an error's class by its SQLSTATE, so the database's own refusal arrives as this."""

    sqlstate = "FH001"

    def __init__(self, *_: object) -> None:
        super().__init__(
            "system-held",
            "The system has been restored. Play and payments are stopped until an administrator releases it.",
        )


@dataclass(frozen=True)
class Hold:
    reason: str
    at: datetime
    as_of: datetime
    """Whatever happened after this is lost."""


async def standing(db: Reader) -> Hold | None:
    row = await db.fetchrow("SELECT reason, at, as_of FROM hold")
    return Hold(**row) if row else None


async def place(store: Store, reason: str) -> None:
    try:
        async with store.transaction() as tx:
            await tx.execute("SELECT place_hold($1, NULL)", reason)
            await events.announce(tx, events.EVERYONE, "offer-changed", game=None)
    except asyncpg.ReadOnlySQLTransactionError:
        raise Refusal(
            "read-only", "This database is a standby or is still recovering. Promote it first."
        ) from None
