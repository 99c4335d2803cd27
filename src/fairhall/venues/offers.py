"""Where and when each game may be played, and the operator's switch (Starship 3b)."""

from dataclasses import dataclass
from datetime import datetime

from pydantic import TypeAdapter

from fairhall.refusals import Refusal
from fairhall.store import events, trail
from fairhall.store.database import Reader, Store, Tx, one
from fairhall.venues.hours import Window, is_open
from fairhall.venues.venues import Venue

_HOURS: TypeAdapter[list[Window] | None] = TypeAdapter(list[Window] | None)


@dataclass(frozen=True)
class Offer:
    venue_id: int
    hours: list[Window] | None


async def why_closed(db: Reader, game: str, venue: Venue, moment: datetime) -> Refusal | None:
    """Screens ask this to show a game as closed, and every wager asks it again."""
    off, offered, hours = await one(
        db,
        """SELECT EXISTS (SELECT FROM game_switches WHERE game = $1 AND NOT enabled), o.game IS NOT NULL, o.hours
           FROM (SELECT) asked LEFT JOIN game_offers o ON o.game = $1 AND o.venue_id = $2""",
        game,
        venue.id,
    )
    if not offered:
        return Refusal("game-not-offered", f"This game is not offered at {venue.name}.")
    if off:
        return Refusal("game-off", "The operator has switched this game off.")
    if not is_open(_HOURS.validate_python(hours), venue.local(moment)):
        return Refusal("outside-hours", f"This game is not open at this hour at {venue.name}.")
    return None


async def require_open(db: Reader, game: str, venue: Venue, moment: datetime) -> None:
    if refusal := await why_closed(db, game, venue, moment):
        raise refusal


async def is_enabled(db: Reader, game: str) -> bool:
    return await db.fetchval("SELECT enabled FROM game_switches WHERE game = $1", game) is not False


async def is_on_sale(db: Reader, game: str) -> bool:
    """Switched on, and offered somewhere."""
    offered = await db.fetchval("SELECT EXISTS (SELECT FROM game_offers WHERE game = $1)", game)
    return bool(offered) and await is_enabled(db, game)


async def listed(db: Reader, game: str) -> list[Offer]:
    rows = await db.fetch("SELECT venue_id, hours FROM game_offers WHERE game = $1 ORDER BY venue_id", game)
    return [Offer(venue_id, _HOURS.validate_python(hours)) for venue_id, hours in rows]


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


async def offer(store: Store, actor: str, game: str, venue: Venue, hours: list[Window] | None) -> None:
    stored = _HOURS.dump_python(hours, mode="json")
    async with store.transaction() as tx:
        old = await _withdraw(tx, game, venue)
        await tx.execute(
            "INSERT INTO game_offers VALUES ($1, $2, $3) ON CONFLICT (game, venue_id) DO UPDATE SET hours = $3",
            game,
            venue.id,
            stored,
        )
        await _changed(tx, actor, game, venue, old, {"hours": stored})


async def withdraw(store: Store, actor: str, game: str, venue: Venue) -> None:
    async with store.transaction() as tx:
        await _changed(tx, actor, game, venue, await _withdraw(tx, game, venue), None)


async def _withdraw(tx: Tx, game: str, venue: Venue) -> dict[str, object] | None:
    row = await tx.fetchrow(
        "DELETE FROM game_offers WHERE game = $1 AND venue_id = $2 RETURNING hours", game, venue.id
    )
    return None if row is None else dict(row)


async def _changed(tx: Tx, actor: str, game: str, venue: Venue, old: object, new: object) -> None:
    await trail.record(tx, "offer-changed", actor, venue.id, game=game, old=old, new=new)
    await events.announce(tx, f"venue:{venue.id}", "offer-changed", game=game)
