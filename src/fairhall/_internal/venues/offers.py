"""Where and when each game may be played, and the operator's switch."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from fairhall._internal.refusals import Refusal
from fairhall._internal.store import events, trail
from fairhall._internal.store.continuity.system_hold import Held
from fairhall._internal.store.pipeline import Command, Loader, Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query, Write
from fairhall._internal.venues.hours import Window, is_open
from fairhall._internal.venues.venues import Venue

HOURS: TypeAdapter[list[Window] | None] = TypeAdapter(list[Window] | None)
STOPPED = "sales-stopped"


class _Availability(NamedTuple):
    venue_id: int
    offered: bool
    hours: Any
    switched_off: bool
    stopped: bool
    held: bool


_AVAILABILITY = Query[_Availability, str, list[int]](
    "SELECT *, EXISTS (SELECT FROM hold) AS held FROM game_standing($1, $2, false)"
)


@dataclass(frozen=True)
class Offer:
    game: str
    venue_id: int
    hours: list[Window] | None


async def why_closed(db: Reader, game: str, venue: Venue, moment: datetime) -> Refusal | None:
    """Screens ask this to show a game as closed, and the gate asks again for every wager."""
    return (await closures(db, game, [venue], moment))[venue.id]


async def closures(
    db: Reader, game: str, places: Iterable[Venue], moment: datetime
) -> dict[int, Refusal | None]:
    by_id = {venue.id: venue for venue in places}
    rows = await db.all(_AVAILABILITY(game, list(by_id)))
    return {row.venue_id: _closure(row, by_id[row.venue_id], moment) for row in rows}


async def require_open(db: Reader, game: str, venue: Venue, moment: datetime) -> None:
    if refusal := await why_closed(db, game, venue, moment):
        raise refusal


async def require_playable(db: Reader, game: str, venue: Venue, moment: datetime) -> None:
    """For a game that is paid for, which a stop of sales does not hold up."""
    if (refusal := await why_closed(db, game, venue, moment)) and refusal.code != STOPPED:
        raise refusal


def _closure(found: _Availability, venue: Venue, moment: datetime) -> Refusal | None:
    if found.held:
        return Held()
    if not found.offered:
        return Refusal("game-not-offered", f"This game is not offered at {venue.name}.")
    if found.stopped:
        return Refusal(STOPPED, "Sales are stopped. What has been paid for is played out or refunded.")
    if found.switched_off:
        return Refusal("game-off", "The operator has switched this game off.")
    if found.hours is not None and not is_open(HOURS.validate_python(found.hours), venue.local(moment)):
        return Refusal("outside-hours", f"This game is not open at this hour at {venue.name}.")
    return None


_SWITCH = Query[bool, str]("SELECT enabled FROM game_switches WHERE game = $1")


async def is_enabled(db: Reader, game: str) -> bool:
    return await db.first(_SWITCH(game)) is not False


_OFFERED = Query[bool, str](
    """SELECT EXISTS (SELECT FROM game_offers WHERE game = $1) AND NOT EXISTS (SELECT FROM hold)
          AND NOT EXISTS (SELECT FROM sales_stops WHERE coalesce(game, $1) = $1 AND venue_id IS NULL)"""
)


async def is_on_sale(db: Reader, game: str) -> bool:
    """Switched on, offered somewhere, and not stopped everywhere."""
    offered = await db.one(_OFFERED(game))
    return bool(offered) and await is_enabled(db, game)


class _OfferRow(NamedTuple):
    game: str
    venue_id: int
    hours: Any | None


_OF_GAME = Query[_OfferRow, str]("SELECT * FROM game_offers WHERE game = $1 ORDER BY venue_id")


async def listed(db: Reader, game: str) -> list[Offer]:
    rows = await db.all(_OF_GAME(game))
    return [Offer(game, row.venue_id, HOURS.validate_python(row.hours)) for row in rows]


_AT_VENUES = Query[_OfferRow, Collection[int]](
    "SELECT * FROM game_offers WHERE venue_id = ANY ($1) ORDER BY venue_id, game"
)


async def at_venues(db: Reader, venue_ids: Collection[int]) -> list[Offer]:
    rows = await db.all(_AT_VENUES(venue_ids))
    return [Offer(row.game, row.venue_id, HOURS.validate_python(row.hours)) for row in rows]


_SET_SWITCH = Write[str, bool](
    "INSERT INTO game_switches (game, enabled) VALUES ($1, $2) ON CONFLICT (game) DO UPDATE SET enabled = $2"
)


@dataclass(frozen=True)
class Switch(Command[bool, None]):
    actor: str
    game: str
    enabled: bool

    async def load(self, tx: Loader) -> bool:
        return await is_enabled(tx, self.game)

    def decide(self, was_enabled: bool, plan: Plan) -> None:
        plan.write(_SET_SWITCH(self.game, self.enabled))
        trail.record(
            plan, "game-switched", self.actor, None, game=self.game, old=was_enabled, new=self.enabled
        )
        events.announce(plan, events.EVERYONE, "offer-changed", game=self.game)


_OFFER = Write[str, int, Any](
    """INSERT INTO game_offers (game, venue_id, hours)
       VALUES ($1, $2, $3) ON CONFLICT (game, venue_id) DO UPDATE SET hours = $3"""
)


def offer(plan: Plan, game: str, venue_id: int, hours: list[Window] | None) -> None:
    plan.write(_OFFER(game, venue_id, HOURS.dump_python(hours, mode="json")))
    events.announce(plan, events.stream("venue", venue_id), "offer-changed", game=game)


_WITHDRAW = Write[str, int]("DELETE FROM game_offers WHERE game = $1 AND venue_id = $2")


def withdraw(plan: Plan, game: str, venue_id: int) -> None:
    plan.write(_WITHDRAW(game, venue_id))
    events.announce(plan, events.stream("venue", venue_id), "offer-changed", game=game)
