"""The operator's switch for each game, and its venues and hours."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Path
from pydantic import Field

from fairhall.games import GAMES
from fairhall.refusals import Malformed, NotFound
from fairhall.rounds.game import Game
from fairhall.venues import offers, venues
from fairhall.venues.hours import Weekday, Window
from fairhall.venues.venues import VenueKind
from fairhall.web.access import Administrator, Overseer, TheStore
from fairhall.web.fields import Body, Flag, PathId, WallTime

router = APIRouter(tags=["Office"])


@dataclass(frozen=True)
class GameStatus:
    name: str
    title: str
    venue_kinds: tuple[VenueKind, ...]
    enabled: bool
    offers: list[offers.Offer]


class Switch(Body):
    enabled: Flag


class WindowBody(Body):
    """It closes on the next day when `closes` is not after `opens`."""

    day: Weekday
    opens: WallTime
    closes: WallTime


class Hours(Body):
    """Null is every hour of every day."""

    hours: Annotated[list[WindowBody], Field(max_length=28)] | None


async def _game(game: Annotated[str, Path(max_length=40)]) -> Game:
    if game not in GAMES:
        raise NotFound("unknown-game", f"There is no such game. Choose from {', '.join(GAMES)}.")
    return GAMES[game]


Named = Annotated[Game, Depends(_game)]


@router.get("/games")
async def list_games(_: Overseer, store: TheStore) -> list[GameStatus]:
    db = store.pool
    return [
        GameStatus(
            name,
            game.title,
            game.venue_kinds,
            await offers.is_enabled(db, name),
            await offers.listed(db, name),
        )
        for name, game in GAMES.items()
    ]


@router.put("/games/{game}/switch", status_code=204)
async def switch_game(admin: Administrator, store: TheStore, game: Named, body: Switch) -> None:
    await offers.switch(store, admin.actor, game.name, body.enabled)


@router.put("/games/{game}/venues/{venue_id}", status_code=204)
async def offer_game(
    admin: Administrator, store: TheStore, game: Named, venue_id: PathId, body: Hours
) -> None:
    venue = await venues.get(store.pool, venue_id)
    if venue.kind not in game.venue_kinds:
        raise Malformed("wrong-venue", f"{game.title} is not played at a {venue.kind}.")
    hours = None if body.hours is None else [Window(w.day, w.opens, w.closes) for w in body.hours]
    await offers.offer(store, admin.actor, game.name, venue, hours)
    await game.install(store)


@router.delete("/games/{game}/venues/{venue_id}", status_code=204)
async def withdraw_game(admin: Administrator, store: TheStore, game: Named, venue_id: PathId) -> None:
    await offers.withdraw(store, admin.actor, game.name, await venues.get(store.pool, venue_id))
