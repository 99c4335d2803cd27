"""Stopping sales at once: of one game or all, at one venue or all. It takes one person, since it cannot wait."""

from dataclasses import dataclass
from datetime import datetime

from fairhall._internal.refusals import Forbidden
from fairhall._internal.store import events, locking, trail
from fairhall._internal.store.database import Reader, Store, Tx
from fairhall._internal.venues import venues
from fairhall._internal.venues.staff import Staff
from fairhall._internal.venues.venues import OPERATOR, Venue


@dataclass(frozen=True)
class Stop:
    """A null game is every game, and a null venue is every venue."""

    id: int
    game: str | None
    venue: Venue | None
    reason: str
    by: str
    at: datetime


async def stop(store: Store, member: Staff, game: str | None, venue_id: int | None, reason: str) -> None:
    """It waits for the wagers that are under way, so none is taken once this returns."""
    venue_id = member.reach(venue_id)
    async with store.transaction() as tx:
        if venue_id:
            await venues.get(tx, venue_id)
        await locking.take(tx, locking.Kind.WAGERS)
        # An administrator's stop takes over a supervisor's, which the supervisor could lift.
        await tx.execute(
            """INSERT INTO sales_stops (game, venue_id, reason, staff_id) VALUES ($1, $2, $3, $4)
               ON CONFLICT (game, venue_id) DO UPDATE SET reason = $3, staff_id = $4 WHERE $5""",
            game,
            venue_id,
            reason,
            member.id,
            member.venue is None,
        )
        await trail.record(tx, "sales-stopped", member.actor, venue_id, game=game, reason=reason)
        await _announce(tx, game, venue_id)


async def lift(store: Store, member: Staff, stop_id: int) -> None:
    async with store.transaction() as tx:
        row = await tx.fetchrow(
            """DELETE FROM sales_stops s USING staff WHERE s.id = $1 AND staff.id = s.staff_id
               RETURNING s.game, s.venue_id, staff.venue_id AS made_at""",
            stop_id,
        )
        if row is None:
            return
        if member.venue and row["made_at"] != member.venue.id:
            raise Forbidden("not-your-stop", "Only an administrator can lift this stop.")
        await trail.record(tx, "sales-resumed", member.actor, row["venue_id"], game=row["game"])
        await _announce(tx, row["game"], row["venue_id"])


async def listed(db: Reader, venue_id: int | None) -> list[Stop]:
    """Those that bear on a venue, or all of them."""
    rows = await db.fetch(
        """SELECT s.id, s.game, v, s.reason, staff.name, s.at
           FROM sales_stops s JOIN staff ON staff.id = s.staff_id LEFT JOIN venues v ON v.id = s.venue_id
           WHERE coalesce(s.venue_id = $1, true) ORDER BY s.id""",
        venue_id,
    )
    return [
        Stop(
            stop_id,
            game,
            venue and Venue(**venue),
            reason,
            by,
            (Venue(**venue) if venue else OPERATOR).local(at),
        )
        for stop_id, game, venue, reason, by, at in rows
    ]


async def _announce(tx: Tx, game: str | None, venue_id: int | None) -> None:
    await events.announce(
        tx, events.stream("venue", venue_id) if venue_id else events.EVERYONE, "offer-changed", game=game
    )
