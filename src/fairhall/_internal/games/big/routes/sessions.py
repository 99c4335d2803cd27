"""A hall's sessions: their plans, cards for a whole one, and its report."""

from typing import Annotated

from fastapi import Depends
from pydantic import Field

from fairhall._internal.accounts.callers import Seated
from fairhall._internal.games.big import session_views
from fairhall._internal.games.big.commands import console, session_sales, sessions
from fairhall._internal.games.big.commands.session_sales import SessionHolding
from fairhall._internal.games.big.halls import MOST_GAMES, PlannedGame, SessionPlan
from fairhall._internal.games.big.routes.fields import MOST_CARDS
from fairhall._internal.games.big.session_views import HallPlans, PastSession, SessionReport
from fairhall._internal.http.access import Once, Only, TheStore
from fairhall._internal.http.fields import Amount, Body, Name, PathId, WallTime, paged
from fairhall._internal.http.routing import api_router
from fairhall._internal.paging import Page, Paging
from fairhall._internal.staff.callers import BingoCaller
from fairhall._internal.staff.members import Role, Staff
from fairhall._internal.venues.hours import Weekday

router = api_router("BIG Bingo", "/big")

Planner = Annotated[Staff, Depends(Only("hall supervisor", Role.ADMINISTRATOR))]
Reader = Annotated[Staff, Depends(Only(Role.CALLER, "hall supervisor", Role.ADMINISTRATOR, Role.AUDITOR))]


class PlannedGameBody(Body):
    kind: Name | None = None
    intermission_minutes: Annotated[int, Field(strict=True, ge=0, le=240)] = 0


class PlanBody(Body):
    """With no games, those weekdays have no session."""

    weekdays: Annotated[list[Weekday], Field(min_length=1, max_length=7)]
    starts_at: WallTime | None = None
    games: Annotated[list[PlannedGameBody], Field(max_length=MOST_GAMES)]


class SessionOrder(Body):
    """`cards` are for each game that has not started, and `total_cents` is for all of them."""

    cards: Annotated[int, Field(strict=True, ge=1, le=MOST_CARDS)]
    total_cents: Amount


@router.get("/halls/{venue_id}/plans")
async def read_big_plans(member: Reader, store: TheStore, venue_id: PathId) -> HallPlans:
    """The hall's session for each weekday, and the kinds of game that it may put in one."""
    member.reach(venue_id)
    return await session_views.plans(store, venue_id)


@router.put("/halls/{venue_id}/plans")
async def set_big_plan(member: Planner, store: TheStore, venue_id: PathId, body: PlanBody) -> HallPlans:
    """Other weekdays keep theirs, and a session that has opened keeps its games."""
    member.reach(venue_id)
    planned = SessionPlan(tuple(PlannedGame(**dict(game)) for game in body.games), body.starts_at)
    await console.carry_out(store, sessions.SetPlan(member.actor, venue_id, body.weekdays, planned))
    return await session_views.plans(store, venue_id)


@router.get("/halls/{venue_id}/sessions")
async def list_big_sessions(
    member: Reader, store: TheStore, venue_id: PathId, paging: Annotated[Paging, paged(20)]
) -> Page[PastSession]:
    """Newest first."""
    member.reach(venue_id)
    return paging.page(
        await session_views.past(store.pool, venue_id, paging.before, paging.rows), lambda session: session.id
    )


@router.get("/sessions/{session_id}/report")
async def read_big_session_report(member: Reader, store: TheStore, session_id: PathId) -> SessionReport:
    return await session_views.report(store, session_id, member.venue_id)


@router.post("/sessions/{session_id}/end")
async def end_big_session(
    caller: BingoCaller, store: TheStore, session_id: PathId, body: Body
) -> SessionReport:
    """Games that have not started are void, and their cards are refunded. A repeat gives the report again."""
    await console.carry_out(store, console.EndSession(caller, session_id))
    return await session_views.report(store, session_id, caller.venue_id)


@router.post("/sessions/{session_id}/cards", status_code=201)
async def buy_big_session(
    seat: Seated, retry: Once, store: TheStore, session_id: PathId, body: SessionOrder
) -> SessionHolding:
    """For all the games that are left, or for none."""
    return await session_sales.buy(store, retry, seat, session_id, body.cards, body.total_cents)


@router.post("/sessions/{session_id}/refunds", status_code=201)
async def refund_big_session(
    seat: Seated, retry: Once, store: TheStore, session_id: PathId, body: Body
) -> SessionHolding:
    """The player's cards in all the games that have not started."""
    return await session_sales.hand_back(store, retry, seat, session_id)
