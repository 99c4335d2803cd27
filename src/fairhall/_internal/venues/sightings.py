"""Which devices are up: those that have a live link to some node."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from fairhall._internal.store.database import Reader
from fairhall._internal.venues.venues import Venue

EVERY_SECONDS = 10

_GONE_AFTER = timedelta(seconds=3 * EVERY_SECONDS)
_MOST_LISTED = 20
_PAIRED = """FROM devices d JOIN venues v ON v.id = d.venue_id LEFT JOIN device_sightings ON device_id = d.id,
                 LATERAL (SELECT coalesce(seen_at > (SELECT steady_clock()) - $2::interval, false) AS up) link
             WHERE d.token_digest IS NOT NULL AND ($1::bigint IS NULL OR d.venue_id = $1)"""


@dataclass(frozen=True)
class Tally:
    kind: str
    paired: int
    up: int


@dataclass(frozen=True)
class Silent:
    name: str
    venue: str
    seen_at: datetime


async def note(db: Reader, device_ids: Collection[int]) -> None:
    await db.execute(
        """INSERT INTO device_sightings SELECT unnest($1::bigint[]), steady_clock()
           ON CONFLICT (device_id) DO UPDATE SET seen_at = excluded.seen_at""",
        sorted(device_ids),
    )


async def tallies(db: Reader, venue_id: int | None) -> list[Tally]:
    query = f"SELECT d.kind, count(*), count(*) FILTER (WHERE up) {_PAIRED} GROUP BY 1 ORDER BY 2 DESC, 1"
    return [Tally(*row) for row in await db.fetch(query, venue_id, _GONE_AFTER)]


async def lately_lost(db: Reader, venue_id: int | None) -> list[Silent]:
    query = f"SELECT d.name, v, seen_at {_PAIRED} AND NOT up AND seen_at IS NOT NULL ORDER BY seen_at DESC LIMIT $3"
    rows = await db.fetch(query, venue_id, _GONE_AFTER, _MOST_LISTED)
    return [Silent(name, venue["name"], Venue(**venue).local(seen_at)) for name, venue, seen_at in rows]
