"""Venues and their business days."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from fairhall.ledger.posting import Origin
from fairhall.refusals import NotFound, Refusal
from fairhall.store import clock, trail
from fairhall.store.database import Reader, Store

VenueKind = Literal["hall", "retailer", "payout-office", "web"]


@dataclass(frozen=True)
class Venue:
    id: int
    kind: VenueKind
    name: str
    time_zone: str
    day_starts_at: time

    @property
    def zone(self) -> ZoneInfo:
        return clock.zone(self.time_zone)

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(self.zone)

    def when(self, moment: datetime) -> str:
        return f"{self.local(moment):%Y-%m-%d at %H:%M}"

    def business_day(self, moment: datetime) -> date:
        """An evening that runs past midnight is one day's business."""
        local = self.local(moment)
        return local.date() - timedelta(days=local.time() < self.day_starts_at)

    def origin(self, actor: str, moment: datetime, till_id: int | None = None) -> Origin:
        return Origin(actor, moment, self.business_day(moment), self.id, till_id)


async def create(
    store: Store, actor: str, kind: VenueKind, name: str, time_zone: str, day_starts_at: time
) -> Venue:
    clock.zone(time_zone)
    async with store.transaction() as tx:
        row = await tx.fetchrow(
            """INSERT INTO venues (kind, name, time_zone, day_starts_at) VALUES ($1, $2, $3, $4)
               ON CONFLICT DO NOTHING RETURNING *""",
            kind,
            name,
            time_zone,
            day_starts_at,
        )
        if row is None:
            other = "a web site, or a venue" if kind == "web" else "a venue"
            raise Refusal("name-taken", f"There is already {other} named {name}.")
        await trail.record(tx, "venue-created", actor, row["id"], name=name, time_zone=time_zone)
    return Venue(**row)


async def get(db: Reader, venue_id: int) -> Venue:
    row = await db.fetchrow("SELECT * FROM venues WHERE id = $1", venue_id)
    if row is None:
        raise NotFound("unknown-venue", f"There is no venue {venue_id}.")
    return Venue(**row)


async def web_site(db: Reader) -> Venue:
    row = await db.fetchrow("SELECT * FROM venues WHERE kind = 'web'")
    if row is None:
        raise NotFound("no-web-play", "The operator does not offer play on the web.")
    return Venue(**row)


async def listed(db: Reader, after: int, limit: int) -> list[Venue]:
    return [
        Venue(**row)
        for row in await db.fetch("SELECT * FROM venues WHERE id > $1 ORDER BY id LIMIT $2", after, limit)
    ]
