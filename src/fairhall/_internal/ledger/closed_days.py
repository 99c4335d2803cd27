"""Locked days. Whatever a venue posts after its day has closed falls on the next."""

from datetime import date

from fairhall._internal.store import locks
from fairhall._internal.store.locks import LockKind
from fairhall._internal.store.pipeline import Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import BulkWrite, Query

_CLOSED_THROUGH = Query[date, int]("SELECT closed_through FROM ledger_locks WHERE venue_id = $1")
_CLOSE = BulkWrite[int, date](
    """INSERT INTO ledger_locks (venue_id, closed_through) SELECT * FROM unnest($1::bigint[], $2::date[])
       ON CONFLICT (venue_id) DO UPDATE SET closed_through = excluded.closed_through"""
)


async def closed_through(db: Reader, venue_id: int) -> date | None:
    return await db.first(_CLOSED_THROUGH(venue_id))


def close(plan: Plan, venue_id: int, day: date) -> None:
    """It is a bulk write so that it comes after the day's last postings, which must be made before it."""
    plan.require(locks.exclusive(LockKind.VENUE, venue_id))
    plan.write(_CLOSE(venue_id, day))
