"""Putting the next game on sale: a session's next, a whole new session, or else one standard game."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from typing import NamedTuple

from fairhall._internal.hall import moments
from fairhall._internal.hall import round as hall_round
from fairhall._internal.hall.catalogue import hall_games
from fairhall._internal.hall.halls import Hall
from fairhall._internal.hall.plans import PlannedGame
from fairhall._internal.hall.round import State
from fairhall._internal.hall.shapes import AllowedKind
from fairhall._internal.rounds import steps
from fairhall._internal.store import trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.pipeline import Loader, Plan, Stale, Step
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import BulkWrite, Query, Write


@dataclass(kw_only=True)
class _NewRound:
    round_id: int
    hall_id: int
    state: State
    kind: str | None
    session_id: int | None
    intermission_minutes: int
    not_before: datetime | None


@dataclass(kw_only=True)
class _NewSession:
    id: int
    hall_id: int
    business_day: date
    planned_start: time | None
    opened_at: datetime


class _Queued(NamedTuple):
    round_id: int
    game: str


class _Lost(NamedTuple):
    game: str
    kind: str | None
    intermission_minutes: int
    not_before: datetime | None


_OPEN = BulkWrite[_NewRound](
    """INSERT INTO hall_rounds (round_id, hall_id, state, kind, session_id, intermission_minutes, not_before)
       SELECT * FROM unnest(
           $round_id::bigint[], $hall_id::bigint[], $state::text[], $kind::text[], $session_id::bigint[],
           $intermission_minutes::int[], $not_before::timestamptz[]
       )"""
)
_OPEN_SESSION = Write[_NewSession](
    """INSERT INTO hall_sessions (id, hall_id, business_day, planned_start, opened_at) OVERRIDING SYSTEM VALUE
       VALUES ($id, $hall_id, $business_day, $planned_start, $opened_at)"""
)
_FIRST_QUEUED = Query[_Queued, int](
    """SELECT round_id, game FROM hall_rounds JOIN rounds ON id = round_id
       WHERE hall_id = $1 AND state = 'queued' ORDER BY 1 LIMIT 1"""
)
# A void game hands on its wait, or the next would start before the players expect it.
_PUT_ON_SALE = Write[int, datetime](
    """UPDATE hall_rounds own SET state = 'selling', not_before = (
           SELECT CASE WHEN state = 'void' AND not_before > $2 THEN not_before END FROM hall_rounds
           WHERE session_id = own.session_id AND round_id < $1 ORDER BY round_id DESC LIMIT 1
       ) WHERE round_id = $1"""
)
_LOST = Query[_Lost, int, str](
    """WITH games AS (SELECT g.*, game, epoch FROM hall_rounds g JOIN rounds ON id = round_id WHERE session_id = $1)
       SELECT game, kind, intermission_minutes, not_before FROM games
       WHERE round_id > ALL (SELECT round_id FROM games WHERE void_reason IS DISTINCT FROM $2)
         AND epoch = (SELECT max(epoch) FROM games) ORDER BY round_id"""
)


class Offer(NamedTuple):
    """What one game's terms on sale allow at a hall."""

    version: int
    kinds: list[AllowedKind]


async def offer(db: Reader, store: Store, game_name: str, hall_id: int) -> Offer:
    game = hall_games()[game_name]
    version = await game.rulebook.on_sale(db)
    return Offer(version, game.kinds(await game.rulebook.rules(db, store, version), hall_id))


async def offers_for(tx: Loader, hall: Hall, games: Sequence[PlannedGame]) -> dict[str, Offer]:
    names = {planned.game for planned in games} & hall_games().keys()
    return {name: await offer(tx, tx.store, name, hall.id) for name in sorted(names)}


def allowed(games: Sequence[PlannedGame], offers: dict[str, Offer]) -> list[PlannedGame]:
    kinds = {(name, kind.kind) for name, one in offers.items() for kind in one.kinds}
    return [planned for planned in games if (planned.game, planned.kind) in kinds]


async def _still_allowed(tx: Loader, hall: Hall, games: Sequence[PlannedGame]) -> list[PlannedGame]:
    return allowed(games, await offers_for(tx, hall, games))


async def games_due(tx: Loader, hall: Hall) -> list[PlannedGame]:
    """Those of today's next session, if none is open."""
    planned = None if hall.session else hall.next_plan(tx.now)
    return await _still_allowed(tx, hall, planned.games) if planned else []


async def standard_game(tx: Loader, hall: Hall) -> PlannedGame:
    """What a hall plays when it has planned nothing: that of the first registered game which has one."""
    return (await _still_allowed(tx, hall, [PlannedGame(name) for name in hall_games()]))[0]


async def has_games_queued(tx: Loader, hall: Hall) -> bool:
    return bool(hall.session and (await tx.first(_FIRST_QUEUED(hall.id)) or (await _lost(tx, hall))[0]))


async def _lost(tx: Loader, hall: Hall) -> tuple[list[PlannedGame], datetime | None]:
    """The open session's games that the release of a restored system voided, and the first one's earliest start."""
    rows = await tx.all(_LOST(hall.session.id, steps.RESTORED)) if hall.session else []
    games = [PlannedGame(row.game, row.kind, row.intermission_minutes) for row in rows]
    return await _still_allowed(tx, hall, games), rows[0].not_before if rows else None


async def open_sales(tx: Loader, hall: Hall, actor: str) -> Step[None]:
    """The hall has no game on sale."""
    session_id = hall.session.id if hall.session else None
    if session_id and (queued := await tx.first(_FIRST_QUEUED(hall.id))):
        return await _put_on_sale(tx, hall, queued)
    lost, not_before = await _lost(tx, hall)
    if lost:  # They go on sale again, with new seeds.
        return await _commit(tx, hall, lost, session_id, not_before)
    if not hall.session and (planned := hall.next_plan(tx.now)):
        now = tx.now  # A later lock would move `tx.now`, perhaps into another business day.
        if games := await _still_allowed(tx, hall, planned.games):
            return await _open_session(tx, hall, games, planned.starts_at, now, actor)
    return await _commit(tx, hall, [await standard_game(tx, hall)], session_id, None)


async def _put_on_sale(tx: Loader, hall: Hall, queued: _Queued) -> Step[None]:
    await tx.lock_late([hall_round.lock(queued.round_id)])

    def decide(plan: Plan) -> None:
        plan.write(_PUT_ON_SALE(queued.round_id, plan.now))
        moments.note_on_sale(plan, hall.id, queued.game, queued.round_id)

    return decide


async def _open_session(
    tx: Loader, hall: Hall, games: Sequence[PlannedGame], starts_at: time | None, now: datetime, actor: str
) -> Step[None]:
    session = _NewSession(
        id=await tx.new_id("hall_sessions"),
        hall_id=hall.id,
        business_day=hall.venue.business_day(now),
        planned_start=starts_at,
        opened_at=now,
    )
    not_before = None if starts_at is None else hall.start_today(starts_at, now)
    commit = await _commit(tx, hall, games, session.id, not_before)

    def decide(plan: Plan) -> None:
        plan.write(_OPEN_SESSION(session))
        trail.record(plan, "session-opened", actor, hall.id, session=session.id, games=len(games))
        commit(plan)

    return decide


async def _commit(
    tx: Loader, hall: Hall, games: Sequence[PlannedGame], session_id: int | None, not_before: datetime | None
) -> Step[None]:
    """The first is put on sale, and the rest are queued behind it. Each hall game has its own stream of records."""
    offers = await offers_for(tx, hall, games)
    if allowed(games, offers) != list(games):
        raise Stale  # New terms have just withdrawn one of these kinds.
    places = {name: await steps.next_place(tx, hall_round.stream(name, hall.id)) for name in offers}
    round_ids = await tx.new_ids("rounds", len(games))

    def decide(plan: Plan) -> None:
        for round_id, planned in zip(round_ids, games, strict=True):
            is_first, place = round_id == round_ids[0], places[planned.game]
            steps.commit(plan, round_id, planned.game, offers[planned.game].version, hall.id, place)
            places[planned.game] = replace(place, number=place.number + 1)
            new = _NewRound(
                round_id=round_id,
                hall_id=hall.id,
                state="selling" if is_first else "queued",
                kind=planned.kind,
                session_id=session_id,
                intermission_minutes=0 if is_first else planned.intermission_minutes,
                not_before=not_before if is_first else None,
            )
            plan.write(_OPEN(new))
        moments.note_on_sale(plan, hall.id, games[0].game, round_ids[0])

    return decide
