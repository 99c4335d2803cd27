"""Delete what is of no more use. None of it is part of the books or the trail.

The tables are walked daily, a stretch of pages at a time. An index on age would cost every sale, and
a BRIN stops helping once the freed pages have been filled again.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from fairhall._internal.rounds import scheduler
from fairhall._internal.store.pipeline import Command, Loader, Plan
from fairhall._internal.store.sql import Query, Write

JOB = "prune"

_KEPT = {
    "retry_keys": ("created_at", timedelta(days=30)),
    "events": ("at", timedelta(days=7)),
    "proposals": ("expires_at", timedelta(days=30)),
    "seats": ("active_at", timedelta(days=7)),
    "ended_seats": ("ended_at", timedelta(days=1)),
    "staff_sessions": ("expires_at", timedelta()),
    "node_heartbeats": ("at", timedelta(days=30)),
    "sign_in_codes": ("expires_at", timedelta()),
    "passkey_challenges": ("expires_at", timedelta()),
    "wrong_tries": ("forgotten_at", timedelta()),
}
_PAGES = 500
_REST = timedelta(seconds=0.25)
_EVERY = timedelta(days=1)


_DELETE = {
    table: Write[tuple[int, int], tuple[int, int], datetime](
        f"DELETE FROM {table} WHERE ctid >= $1 AND ctid < $2 AND {column} < $3"
    )
    for table, (column, _) in _KEPT.items()
}
_MOST_PAGES = Query[int, list[str]](
    "SELECT max(pg_relation_size(name)) / current_setting('block_size')::int FROM unnest($1::text[]) name"
)


@dataclass(frozen=True)
class Prune(Command[int, datetime | None]):
    """One stretch of pages. The job for page 0 is daily, and each starts the next."""

    first_page: int

    async def load(self, tx: Loader) -> int:
        return await tx.one(_MOST_PAGES(list(_KEPT)))

    def decide(self, pages: int, plan: Plan) -> datetime | None:
        end = self.first_page + _PAGES
        for table, (_, kept) in _KEPT.items():
            plan.write(_DELETE[table]((self.first_page, 0), (end, 0), plan.now - kept))
        if pages > end:
            scheduler.schedule(plan, "office", JOB, end, plan.now + _REST)
        return None if self.first_page else plan.now + _EVERY
