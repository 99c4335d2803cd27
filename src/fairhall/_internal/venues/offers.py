"""Where and when each game may be played, and the operator's switch (Starship 3b)."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from pydantic import TypeAdapter

from fairhall._internal.refusals import Refusal
from fairhall._internal.store import events, trail
from fairhall._internal.store.database import Reader, Row, Store, Tx, one
from fairhall._internal.store.hold import Held
from fairhall._internal.venues.hours import Window, is_open
from fairhall._internal.venues.venues import Venue

HOURS: TypeAdapter[list[Window] | None] = TypeAdapter(list[Window] | None)
STOPPED = "sales-stopped"

_STANDING = "SELECT *, EXISTS (SELECT FROM hold) AS held FROM game_standing($1, $2, $3)"


@dataclass(frozen=True)
class Offer:
    game: str
    venue_id: int
    hours: list[Window] | None


async def why_closed(db: Reader, game: str, venue: Venue, moment: datetime) -> Refusal | None:
    """Screens ask this to show a game as closed, and the gate asks again for every wager."""
    return _closure(await one(db, _STANDING, game, [venue.id], False), venue, moment)


async def closures(
    tx: Tx, game: str, places: Collection[Venue], moment: datetime
) -> dict[int, Refusal | None]:
    """For wagers. No stop can come between this and the end of the transaction."""
    by_id = {venue.id: venue for venue in places}
    rows = await tx.fetch(_STANDING, game, list(by_id), True)
    return {row["venue_id"]: _closure(row, by_id[row["venue_id"]], moment) for row in rows}


async def require_open(db: Reader, game: str, venue: Venue, moment: datetime) -> None:
    if refusal := await why_closed(db, game, venue, moment):
        raise refusal


async def require_playable(db: Reader, game: str, venue: Venue, moment: datetime) -> None:
    """For a game that is paid for, which a stop of sales does not hold up."""
    if (refusal := await why_closed(db, game, venue, moment)) and refusal.code != STOPPED:
        raise refusal


def _closure(standing: Row, venue: Venue, moment: datetime) -> Refusal | None:
    if standing["held"]:
        return Held()
    if not standing["offered"]:
        return Refusal("game-not-offered", f"This game is not offered at {venue.name}.")
    if standing["stopped"]:
        return Refusal(STOPPED, "Sales are stopped. What has been paid for is played out or refunded.")
    if standing["switched_off"]:
        return Refusal("game-off", "The operator has switched this game off.")
    if standing["hours"] is not None and not is_open(
        HOURS.validate_python(standing["hours"]), venue.local(moment)
    ):
        return Refusal("outside-hours", f"This game is not open at this hour at {venue.name}.")
    return None


async def is_enabled(db: Reader, game: str) -> bool:
    return await db.fetchval("SELECT enabled FROM game_switches WHERE game = $1", game) is not False


async def is_on_sale(db: Reader, game: str) -> bool:
    """Switched on, offered somewhere, and not stopped everywhere."""
    offered = await db.fetchval(
        """SELECT EXISTS (SELECT FROM game_offers WHERE game = $1) AND NOT EXISTS (SELECT FROM hold)
              AND NOT EXISTS (SELECT FROM sales_stops WHERE coalesce(game, $1) = $1 AND venue_id IS NULL)""",
        game,
    )
    return bool(offered) and await is_enabled(db, game)


async def listed(db: Reader, game: str) -> list[Offer]:
    rows = await db.fetch("SELECT * FROM game_offers WHERE game = $1 ORDER BY venue_id", game)
    return [Offer(game, row["venue_id"], HOURS.validate_python(row["hours"])) for row in rows]


async def at_venues(db: Reader, venue_ids: Collection[int]) -> list[Offer]:
    rows = await db.fetch(
        "SELECT * FROM game_offers WHERE venue_id = ANY ($1) ORDER BY venue_id, game", venue_ids
    )
    return [Offer(row["game"], row["venue_id"], HOURS.validate_python(row["hours"])) for row in rows]


async def switch(store: Store, actor: str, game: str, enabled: bool) -> None:
    async with store.transaction() as tx:
        old = await is_enabled(tx, game)
        await tx.execute(
            "INSERT INTO game_switches VALUES ($1, $2) ON CONFLICT (game) DO UPDATE SET enabled = $2",
            game,
            enabled,
        )
        await trail.record(tx, "game-switched", actor, None, game=game, old=old, new=enabled)
        await events.announce(tx, events.EVERYONE, "offer-changed", game=game)


async def offer(tx: Tx, game: str, venue_id: int, hours: list[Window] | None) -> None:
    await tx.execute(
        "INSERT INTO game_offers VALUES ($1, $2, $3) ON CONFLICT (game, venue_id) DO UPDATE SET hours = $3",
        game,
        venue_id,
        HOURS.dump_python(hours, mode="json"),
    )
    await events.announce(tx, events.stream("venue", venue_id), "offer-changed", game=game)


async def withdraw(tx: Tx, game: str, venue_id: int) -> None:
    await tx.execute("DELETE FROM game_offers WHERE game = $1 AND venue_id = $2", game, venue_id)
    await events.announce(tx, events.stream("venue", venue_id), "offer-changed", game=game)
