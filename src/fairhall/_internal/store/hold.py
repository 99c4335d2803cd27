"""The hold on a system that has gone back in time. The database enforces it; see the migration for recovery."""

from dataclasses import dataclass
from datetime import datetime

import asyncpg

from fairhall._internal.refusals import Refusal
from fairhall._internal.store import events
from fairhall._internal.store.database import Reader, Store, Tx


class Held(Refusal, asyncpg.PostgresError):
    """asyncpg picks an error's class by its SQLSTATE, so the database's own refusal arrives as this."""

    sqlstate = "FH001"

    def __init__(self, *_: object) -> None:
        super().__init__(
            "system-held",
            "The system is held after a recovery. Play and payments are stopped until an administrator releases it.",
        )


@dataclass(frozen=True)
class Hold:
    reason: str
    at: datetime
    as_of: datetime
    """Whatever happened after this is lost."""
    may_be_clean: bool
    """No loss is known, so it may be released with `nothing_lost`."""


async def standing(db: Reader) -> Hold | None:
    row = await db.fetchrow("SELECT reason, at, as_of, may_be_clean FROM hold")
    return Hold(**row) if row else None


async def impose(tx: Tx, reason: str, *, may_be_clean: bool) -> bool:
    """False if the system was held already. That hold stands, though a known loss now bars a clean release."""
    if await tx.fetchval("UPDATE hold SET may_be_clean = may_be_clean AND $1 RETURNING true", may_be_clean):
        return False
    await tx.execute("SELECT place_hold($1, NULL)", reason)
    await tx.execute("UPDATE hold SET may_be_clean = $1 WHERE reason = $2", may_be_clean, reason)
    await events.announce(tx, events.EVERYONE, "offer-changed", game=None)
    return True


async def place(store: Store, reason: str) -> None:
    try:
        async with store.transaction() as tx:
            await impose(tx, reason, may_be_clean=True)
    except asyncpg.ReadOnlySQLTransactionError:
        raise Refusal(
            "read-only", "This database is a standby or is still recovering. Promote it first."
        ) from None
