"""Locked days. Whatever a venue posts after its day has closed falls on the next."""

from datetime import date

from fairhall._internal.store import locking
from fairhall._internal.store.database import Reader, Tx


async def closed_through(db: Reader, venue_id: int) -> date | None:
    day: date | None = await db.fetchval(
        "SELECT closed_through FROM ledger_locks WHERE venue_id = $1", venue_id
    )
    return day


async def hold(tx: Tx, venue_id: int) -> None:
    """Wait for the venue's postings that are under way, and hold back the rest. It comes after any account's lock."""
    await locking.take(tx, locking.Kind.VENUE_POSTINGS, venue_id)


async def close(tx: Tx, venue_id: int, day: date) -> int:
    """Under `hold`. Returns an id that no transaction of the venue's on this day or before is above."""
    await tx.execute(
        "INSERT INTO ledger_locks VALUES ($1, $2) ON CONFLICT (venue_id) DO UPDATE SET closed_through = $2",
        venue_id,
        day,
    )
    return int(await tx.fetchval("SELECT coalesce(max(id), 0) FROM ledger_transactions"))
