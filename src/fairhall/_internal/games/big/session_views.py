"""A session as a hall sees it: what is coming, what may be planned, and the report of what was played."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import NamedTuple

from fairhall._internal.games.big import delayed_claims, halls, stored
from fairhall._internal.games.big import proof as derivation
from fairhall._internal.games.big.halls import Hall, SessionPlan
from fairhall._internal.games.big.rules.kinds import STANDARD
from fairhall._internal.games.big.rules.prizes import Prize
from fairhall._internal.games.big.stored import RULEBOOK, GameRow, State, Stored
from fairhall._internal.money import portion
from fairhall._internal.proof.record import Header
from fairhall._internal.refusals import NotFound
from fairhall._internal.store.database import Store
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query
from fairhall._internal.venues.hours import Weekday


@dataclass(frozen=True)
class ComingGame:
    id: int
    number: int
    name: str
    price_cents: int
    intermission_minutes: int
    own_cards: int = 0


@dataclass(frozen=True)
class OpenSession:
    id: int
    games: int
    """In all, played or not."""
    coming: list[ComingGame]
    """Those that have not started, in order. The first is the one on sale."""


class _Held(NamedTuple):
    account_id: int
    round_id: int
    cards: int


_GAMES_IN = Query[int, int]("SELECT count(*) FROM big_games WHERE session_id = $1")
_HELD = Query[_Held, Collection[int], Collection[int]](
    """SELECT account_id, round_id, count(*) AS cards FROM big_cards
       WHERE account_id = ANY ($1) AND round_id = ANY ($2) GROUP BY 1, 2"""
)


async def open_sessions(
    db: Reader, store: Store, hall: Hall, askers: Sequence[int | None]
) -> dict[int | None, OpenSession]:
    """By account. None is a screen with no player."""
    if hall.session is None:
        return {}
    coming = [
        ComingGame(
            game.id, game.number, game.kind or STANDARD, game.terms.price_cents, game.intermission_minutes
        )
        for game in await stored.unstarted(db, store, hall.venue.id)
    ]
    public = OpenSession(hall.session.id, await db.one(_GAMES_IN(hall.session.id)), coming)
    found = await db.all(_HELD([one for one in askers if one], [game.id for game in coming]))
    held: dict[tuple[int | None, int], int] = {
        (account_id, game_id): cards for account_id, game_id, cards in found
    }
    return {
        one: replace(public, coming=[replace(game, own_cards=held.get((one, game.id), 0)) for game in coming])
        for one in set(askers)
    }


@dataclass(frozen=True)
class AllowedKind:
    kind: str | None
    name: str
    price_cents: int
    patterns: list[str]


@dataclass(frozen=True)
class HallPlans:
    kinds: list[AllowedKind]
    plans: dict[Weekday, SessionPlan]


async def plans(store: Store, hall_id: int) -> HallPlans:
    db = store.pool
    hall, prescribed = (
        await halls.require(db, hall_id),
        await RULEBOOK.rules(db, store, await RULEBOOK.on_sale(db)),
    )
    kinds = [
        AllowedKind(
            kind,
            kind or STANDARD,
            terms.price_cents,
            [one.title for one in (terms.part1, terms.part2, terms.consolation)],
        )
        for kind in prescribed.allowed_at(hall_id)
        for terms in [prescribed.terms_of(kind)]
    ]
    return HallPlans(kinds, hall.plans)


@dataclass(frozen=True)
class PastSession:
    id: int
    hall_id: int
    business_day: date
    opened_at: datetime
    ended_at: datetime | None


@dataclass(frozen=True)
class GameLine:
    """Its money is that of its record and of any delayed claims, so it has none until it has finished."""

    number: int
    name: str
    state: State
    players: int
    cards_sold: int
    calls: int
    sales_cents: int
    prizes_cents: int
    to_jackpot_cents: int


@dataclass(frozen=True)
class SessionReport:
    session: PastSession
    hall: str
    players: int
    """Accounts that played in any game that finished."""
    games: list[GameLine]


class _Turnout(NamedTuple):
    round_id: int
    account_id: int
    cards: int


_SESSIONS = Query[PastSession, int, int, int](
    "SELECT * FROM big_sessions WHERE hall_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3"
)
_SESSION = Query[PastSession, int]("SELECT * FROM big_sessions WHERE id = $1")
_OF_SESSION = Query[GameRow, int](f"{stored.SELECT} session_id = $1 ORDER BY round_id")
_TURNOUT = Query[_Turnout, Collection[int]](
    "SELECT round_id, account_id, count(*) AS cards FROM big_cards WHERE round_id = ANY ($1) GROUP BY 1, 2"
)


async def past(db: Reader, hall_id: int, before: int, limit: int) -> list[PastSession]:
    hall = await halls.require(db, hall_id)
    return [_local(hall, session) for session in await db.all(_SESSIONS(hall_id, before, limit))]


async def report(store: Store, session_id: int, hall_id: int | None) -> SessionReport:
    """With a hall, only if it is that hall's."""
    async with store.snapshot() as tx:
        session = await tx.first(_SESSION(session_id))
        if session is None or hall_id not in (None, session.hall_id):
            raise NotFound("unknown-session", f"There is no session {session_id}.")
        hall, games = (
            await halls.get(tx, session.hall_id),
            await stored.read(tx, store, _OF_SESSION(session_id)),
        )
        turnout = await tx.all(_TURNOUT([game.id for game in games]))
        delayed = {game.id: await delayed_claims.paid(tx, game) for game in games}
    players, cards = Counter(row.round_id for row in turnout), Counter[int]()
    for row in turnout:
        cards[row.round_id] += row.cards
    finished = {game.id for game in games if game.state == "finished"}
    lines = [_line(game, players[game.id], cards[game.id], delayed[game.id]) for game in games]
    came = {row.account_id for row in turnout if row.round_id in finished}
    return SessionReport(_local(hall, session), hall.venue.name, len(came), lines)


def _line(game: Stored, players: int, cards: int, delayed: list[Prize]) -> GameLine:
    is_finished = game.state == "finished"
    sales = cards * game.terms.price_cents if is_finished else 0
    prizes = derivation.prizes_cents(Header.model_validate_json(game.header)) if game.header else 0
    prizes += sum(prize.cents for prize in delayed)
    money = sales, prizes, portion(sales, game.terms.jackpot_rate)
    return GameLine(game.number, game.kind or STANDARD, game.state, players, cards, len(game.balls), *money)


def _local(hall: Hall, session: PastSession) -> PastSession:
    local = hall.venue.local
    return replace(
        session, opened_at=local(session.opened_at), ended_at=session.ended_at and local(session.ended_at)
    )
