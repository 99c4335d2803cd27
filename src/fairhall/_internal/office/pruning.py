"""Delete what is of no more use. None of it is part of the books or the trail.

The tables are walked daily, a stretch of pages at a time. An index on age would cost every sale, and
a BRIN stops helping once the freed pages have been filled again.
"""

from datetime import datetime, timedelta

from fairhall._internal.rounds import due
from fairhall._internal.store import clock
from fairhall._internal.store.database import Store, Tx

JOB = "prune"

_KEPT = {
    "retry_keys": ("created_at", timedelta(days=30)),
    "events": ("at", timedelta(days=7)),
    "approvals": ("expires_at", timedelta(days=30)),
    "seats": ("active_at", timedelta(days=7)),
    "staff_sessions": ("expires_at", timedelta()),
    "node_heartbeats": ("at", timedelta(days=30)),
    "wrong_tries": ("forgotten_at", timedelta()),
}
_PAGES = 500
_REST = timedelta(seconds=0.25)
_EVERY = timedelta(days=1)


async def job(tx: Tx, store: Store, page: int) -> datetime | None:
    """Its subject is the first page of a stretch. The one for page 0 stands, and each starts the next."""
    now, end, more = await clock.now(tx), page + _PAGES, False
    for table, (column, kept) in _KEPT.items():
        await tx.execute(
            f"DELETE FROM {table} WHERE ctid >= $1 AND ctid < $2 AND {column} < $3",
            (page, 0),
            (end, 0),
            now - kept,
        )
        more |= await tx.fetchval(
            "SELECT pg_relation_size($1::text) / current_setting('block_size')::int > $2", table, end
        )
    if more:
        await due.schedule(tx, "office", JOB, end, now + _REST)
    return None if page else now + _EVERY
