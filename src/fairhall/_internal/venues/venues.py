"""Venues and their business days."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from asyncpg import UniqueViolationError

from fairhall._internal.ledger import locks
from fairhall._internal.ledger.posting import Origin
from fairhall._internal.refusals import NotFound, Refusal
from fairhall._internal.store import clock, search, trail
from fairhall._internal.store.database import Reader, Store, Tx

VenueKind = Literal["hall", "retailer", "payout-office", "web"]


@dataclass(frozen=True)
class Venue:
    id: int
    kind: VenueKind
    name: str
    time_zone: str
    day_starts_at: time
    keeps_credits: bool = False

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

    async def open_day(self, db: Reader, moment: datetime) -> date:
        """The day that postings fall on, which after an early close is the next."""
        closed = await locks.closed_through(db, self.id)
        return max(self.business_day(moment), closed + timedelta(days=1) if closed else date.min)

    def day_starts(self, day: date) -> datetime:
        return datetime.combine(day, self.day_starts_at, self.zone).astimezone(UTC)

    def origin(self, actor: str, moment: datetime, till_id: int | None = None) -> Origin:
        return Origin(actor, moment, self.business_day(moment), self.id, till_id)


OPERATOR = Venue(0, "web", "All venues", "America/Vancouver", time(4))
"""The clock and the business day of whatever belongs to no one venue."""


@dataclass(frozen=True)
class Plan:
    kind: VenueKind
    name: str
    time_zone: str = OPERATOR.time_zone
    day_starts_at: time = OPERATOR.day_starts_at


async def insert(tx: Tx, actor: str, plan: Plan) -> Venue:
    clock.zone(plan.time_zone)
    row = await tx.fetchrow(
        """INSERT INTO venues (kind, name, time_zone, day_starts_at) VALUES ($1, $2, $3, $4)
           ON CONFLICT DO NOTHING RETURNING *""",
        plan.kind,
        plan.name,
        plan.time_zone,
        plan.day_starts_at,
    )
    if row is None:
        other = "a web site, or a venue" if plan.kind == "web" else "a venue"
        raise Refusal("name-taken", f"There is already {other} named {plan.name}.")
    await trail.record(tx, "venue-created", actor, row["id"], name=plan.name, time_zone=plan.time_zone)
    return Venue(**row)


async def rename(store: Store, actor: str, venue_id: int, name: str) -> Venue:
    async with store.transaction() as tx:
        old = await get(tx, venue_id)
        try:
            await tx.execute("UPDATE venues SET name = $2 WHERE id = $1", venue_id, name)
        except UniqueViolationError:
            raise Refusal("name-taken", f"There is already a venue named {name}.") from None
        await trail.record(tx, "venue-renamed", actor, venue_id, old=old.name, new=name)
        return await get(tx, venue_id)


async def get(db: Reader, venue_id: int) -> Venue:
    row = await db.fetchrow("SELECT * FROM venues WHERE id = $1", venue_id)
    if row is None:
        raise NotFound("unknown-venue", f"There is no venue {venue_id}.")
    return Venue(**row)


async def named(db: Reader, typed: str) -> Venue:
    """By its name, or else its id."""
    row = await db.fetchrow(
        "SELECT * FROM venues WHERE lower(name) = lower($1) OR id::text = $1 ORDER BY id::text = $1 LIMIT 1",
        typed.strip().encode(errors="replace").decode(),
    )
    if row is None:
        raise NotFound("unknown-venue", f"There is no venue {typed[:80]!r}.")
    return Venue(**row)


async def web_site(db: Reader) -> Venue:
    row = await db.fetchrow("SELECT * FROM venues WHERE kind = 'web'")
    if row is None:
        raise NotFound("no-web-play", "The operator does not offer play on the web.")
    return Venue(**row)


async def listed(db: Reader, words: str, after: int, limit: int) -> list[Venue]:
    rows = await db.fetch(
        f"SELECT * FROM venues WHERE {search.matches('name', 'kind')} AND id > $2 ORDER BY id LIMIT $3",
        words.split(),
        after,
        limit,
    )
    return [Venue(**row) for row in rows]
