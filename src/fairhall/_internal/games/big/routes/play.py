"""BIG Bingo at a terminal."""

from typing import Annotated

from fastapi import Depends
from pydantic import Field
from starlette.types import Scope

from fairhall._internal.accounts.callers import InHall, Seated
from fairhall._internal.accounts.seats import seats
from fairhall._internal.accounts.seats.seats import Seat
from fairhall._internal.games.big import views
from fairhall._internal.games.big.commands import delays, marks, sales
from fairhall._internal.games.big.routes.fields import MOST_CARDS
from fairhall._internal.http import arrivals
from fairhall._internal.http.access import Arrived, Identified, Once, Only, TheStore
from fairhall._internal.http.fields import Amount, Body, Count, PathId, paged
from fairhall._internal.http.routing import api_router
from fairhall._internal.paging import Page, Paging
from fairhall._internal.staff.callers import Terminal
from fairhall._internal.staff.members import Staff
from fairhall._internal.store.pipeline import run

router = api_router("BIG Bingo", "/big")

Call = Annotated[int, Field(strict=True, ge=0, le=45)]


class _OnArrival(Only):
    """A player as they were when their mark arrived. Marks are limited by how many wait, and not by their rate."""

    async def identify(self, scope: Scope, token: str) -> Identified:
        if not token.startswith(seats.TOKEN_PREFIX):
            return await super().identify(scope, token)
        return await delays.seat_on_arrival(marks.lane(scope["app"].state.store), token, arrivals.of(scope))


Marker = Annotated[Seat, Depends(_OnArrival("player"))]


class Order(Body):
    cards: Count
    total_cents: Amount


class BigExchange(Body):
    serials: Annotated[list[Count], Field(min_length=1, max_length=MOST_CARDS)]


class CardMarks(Body):
    serial: Count
    numbers: Annotated[list[Count], Field(max_length=9)]


class Marks(Body):
    """`call` is the last call that the player has seen. With no cards, every called number on every card."""

    call: Call
    cards: Annotated[list[CardMarks], Field(max_length=MOST_CARDS)] | None = None


@router.get("")
async def read_big(caller: InHall, store: TheStore) -> views.BigLobby:
    """The game in play, the one on sale and the last one. A player also gets their own cards and marks."""
    hall = caller.workplace if isinstance(caller, Staff) else caller.venue
    return await views.hall_view(store, hall.id, caller.account_id if isinstance(caller, Seat) else None)


@router.put("/heard", status_code=204)
async def report_big_heard(terminal: Terminal, store: TheStore) -> None:
    """A terminal answers its hall's BIG events with this. If none does during a call, the calls hold.

    A player whose terminal neither sends it nor marks during a call is recorded as cut off.
    """
    await marks.heard(store, terminal)


@router.get("/games")
async def list_big_games(
    seat: Seated, store: TheStore, paging: Annotated[Paging, paged(10)]
) -> Page[views.BigGame]:
    """This account's finished and void games, newest first."""
    return paging.page(await views.recall(store, seat, paging.before, paging.rows), lambda game: game.id)


@router.post("/games/{game_id}/cards", status_code=201)
async def buy_big_cards(
    seat: Seated, retry: Once, store: TheStore, game_id: PathId, body: Order
) -> sales.Holding:
    return await sales.buy(store, retry, seat, game_id, body.cards, body.total_cents)


@router.post("/games/{game_id}/exchanges")
async def exchange_big_cards(
    seat: Seated, store: TheStore, game_id: PathId, body: BigExchange
) -> sales.Holding:
    return await run(store, sales.Exchange(seat, game_id, body.serials))


@router.post("/games/{game_id}/refunds", status_code=201)
async def refund_big_cards(
    seat: Seated, retry: Once, store: TheStore, game_id: PathId, body: Body
) -> sales.Holding:
    return await sales.hand_back(store, retry, seat, game_id)


@router.post("/games/{game_id}/marks")
async def mark_big_cards(
    arrived: Arrived, seat: Marker, store: TheStore, game_id: PathId, body: Marks
) -> marks.Marked:
    """A card whose marks then cover an open pattern is claimed. It counts for the call that was open as it arrived.

    If the game has been settled since then, the reserve pays the claim within seconds.
    """
    named = None if body.cards is None else {card.serial: card.numbers for card in body.cards}
    return await marks.mark(store, marks.Mark(seat, game_id, body.call, named, arrived))
