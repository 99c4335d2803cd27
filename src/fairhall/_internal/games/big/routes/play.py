"""BIG Bingo at a terminal."""

from typing import Annotated

from pydantic import Field

from fairhall._internal.accounts.callers import InHall, Seated
from fairhall._internal.games.big import views
from fairhall._internal.games.big.commands import marks, sales, session_sales
from fairhall._internal.games.big.marked_cards import Marked
from fairhall._internal.games.big.stored import NAME
from fairhall._internal.hall import lobbies
from fairhall._internal.hall.routes.fields import MOST_CARDS, Marker
from fairhall._internal.http.access import Arrived, Once, TheStore
from fairhall._internal.http.fields import Amount, Body, Count, PathId, paged
from fairhall._internal.http.routing import api_router
from fairhall._internal.paging import Page, Paging
from fairhall._internal.store.pipeline import run
from fairhall._internal.store.pipeline.idempotency import run_once

router = api_router("BIG Bingo", "/big")

Call = Annotated[int, Field(strict=True, ge=0, le=45)]


class Order(Body):
    cards: Count
    total_cents: Amount


class SessionOrder(Body):
    """`cards` are for each game that has not started, and `total_cents` is for all of them."""

    cards: Annotated[int, Field(strict=True, ge=1, le=MOST_CARDS)]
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
    lobby: views.BigLobby = await lobbies.for_caller(store, NAME, caller)
    return lobby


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
    return await run_once(store, retry, sales.Buy(seat, game_id, body.cards, body.total_cents), sales.Holding)


@router.post("/games/{game_id}/exchanges")
async def exchange_big_cards(
    seat: Seated, store: TheStore, game_id: PathId, body: BigExchange
) -> sales.Holding:
    return await run(store, sales.Exchange(seat, game_id, body.serials))


@router.post("/games/{game_id}/refunds", status_code=201)
async def refund_big_cards(
    seat: Seated, retry: Once, store: TheStore, game_id: PathId, body: Body
) -> sales.Holding:
    return await run_once(store, retry, sales.HandBack(seat, game_id), sales.Holding)


@router.post("/sessions/{session_id}/cards", status_code=201)
async def buy_big_session(
    seat: Seated, retry: Once, store: TheStore, session_id: PathId, body: SessionOrder
) -> session_sales.SessionHolding:
    """For all the games that are left, or for none."""
    asked = session_sales.Buy(seat, session_id, body.cards, body.total_cents)
    return await run_once(store, retry, asked, session_sales.SessionHolding)


@router.post("/sessions/{session_id}/refunds", status_code=201)
async def refund_big_session(
    seat: Seated, retry: Once, store: TheStore, session_id: PathId, body: Body
) -> session_sales.SessionHolding:
    """The player's cards in all the games that have not started."""
    return await run_once(
        store, retry, session_sales.HandBack(seat, session_id, 0), session_sales.SessionHolding
    )


@router.post("/games/{game_id}/marks")
async def mark_big_cards(
    arrived: Arrived, seat: Marker, store: TheStore, game_id: PathId, body: Marks
) -> Marked:
    """A card whose marks then cover an open pattern is claimed. It counts for the call that was open as it arrived.

    If the game has been settled since then, the reserve pays the claim within seconds.
    """
    named = None if body.cards is None else {card.serial: card.numbers for card in body.cards}
    return await marks.mark(
        store, marks.Mark(seat=seat, game_id=game_id, seen=body.call, numbers=named, arrived=arrived)
    )
