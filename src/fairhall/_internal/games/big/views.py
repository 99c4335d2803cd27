"""What a hall sees of its games, and a player of their own cards. It is built from the balls called, never the seed."""

from collections.abc import Collection, Sequence, Set
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from fairhall._internal.accounts.seats.seats import Seat
from fairhall._internal.games.big import books, delayed_claims, halls, session_views, stored
from fairhall._internal.games.big.halls import MOST_GAMES, Hall, Programme
from fairhall._internal.games.big.rules import claims, prizes
from fairhall._internal.games.big.rules.claims import JACKPOT
from fairhall._internal.games.big.rules.terms import Level
from fairhall._internal.games.big.session_views import OpenSession
from fairhall._internal.games.big.stored import NAME, GameRow, State, Stored
from fairhall._internal.paging import ABOVE_ALL
from fairhall._internal.proof.record import Header
from fairhall._internal.refusals import Refusal
from fairhall._internal.rounds import sealing
from fairhall._internal.rules.bingo import Card, Pattern
from fairhall._internal.store import clock, events
from fairhall._internal.store.database import Store
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query
from fairhall._internal.venues import offers


@dataclass(frozen=True)
class Winner:
    """While its call's window is open, more cards may yet join it and share."""

    serial: int
    numbers: Card
    call: int
    level: int | None
    prize_cents: int
    must_be_claimed: bool


@dataclass(frozen=True)
class PrizeView:
    name: str
    pattern: Pattern
    prize_cents: int
    within_calls: int | None
    least_sales_cents: int
    open: bool
    winners: list[Winner]


@dataclass(frozen=True)
class DelayedPrize:
    """What the reserve has paid on a claim that came in time, and that the game was settled without."""

    name: str
    call: int
    level: int | None
    prize_cents: int
    must_be_claimed: bool


@dataclass(frozen=True)
class OwnCard:
    serial: int
    numbers: Card
    marked: list[int]
    delayed_prizes: list[DelayedPrize]


@dataclass(frozen=True)
class BigGame:
    id: int
    number: int
    state: State
    commitment: str
    price_cents: int
    most_cards: int
    least_players: int
    players: int
    cards_sold: int
    starts_at: datetime | None
    ended_at: datetime | None
    call_seconds: float
    held: bool
    outage: bool
    void_reason: str | None
    balls: list[int]
    levels: tuple[Level, ...]
    prizes: list[PrizeView]
    cards: list[OwnCard]
    kind: str | None
    not_before: datetime | None
    waiting_because: str | None
    """Why the calls have not begun, while the game waits for the witness and the beacon."""


@dataclass(frozen=True)
class BigLobby:
    now: datetime
    closed_because: str | None
    programme: Programme
    playing: BigGame | None
    selling: BigGame | None
    last: BigGame | None
    event_number: int
    session: OpenSession | None


class _Sold(NamedTuple):
    players: int
    cards: int


_SOLD = Query[_Sold, int](
    "SELECT count(DISTINCT account_id) AS players, count(*) AS cards FROM big_cards WHERE round_id = $1"
)
_LATEST = Query[GameRow, int, str](
    f"""{stored.SELECT} hall_id = $1 AND state <> 'queued' AND void_reason IS DISTINCT FROM $2
        ORDER BY round_id DESC LIMIT 3"""
)
_PLAYED_BY = Query[GameRow, int, int, int, Collection[str]](
    f"""{stored.SELECT} round_id IN (
            SELECT DISTINCT round_id FROM big_cards WHERE account_id = $1 AND round_id < $2
            ORDER BY 1 DESC LIMIT $3 + {MOST_GAMES + 1}
        ) AND state = ANY ($4) ORDER BY round_id DESC LIMIT $3"""
)


async def hall_view(store: Store, hall_id: int, account_id: int | None) -> BigLobby:
    """A hall's screens that ask together share a read, but never one that began before they asked."""
    return await store.batcher(_hall_views).submit((hall_id, account_id), queue=hall_id)


async def _hall_views(store: Store, asks: Sequence[tuple[int, int | None]]) -> list[BigLobby]:
    hall_id, askers = asks[0][0], [account_id for _, account_id in asks]
    async with store.snapshot() as tx:
        hall, now = await halls.get(tx, hall_id), await clock.now(tx)
        closed = await offers.why_closed(tx, NAME, hall.venue, now)
        return await lobbies(tx, store, hall, closed, now, askers)


async def lobbies(
    db: Reader, store: Store, hall: Hall, closed: Refusal | None, now: datetime, askers: Sequence[int | None]
) -> list[BigLobby]:
    """One for each account. None is a screen with no player."""
    views: dict[str, dict[int | None, BigGame]] = {"playing": {}, "selling": {}, "last": {}}
    latest = await stored.read(db, store, _LATEST(hall.venue.id, stored.NOT_PLAYED))
    for game in latest:
        place = game.state if game.state in views else "last"
        if not views[place]:
            # What the game in play will leave is not yet known, so the one on sale shows only its own sales.
            behind = place == "selling" and any(other.state == "playing" for other in latest)
            views[place] = await _game_views(db, hall, game, set(askers), {} if behind else hall.carried)
    shared = hall.venue.local(now), closed.sentence if closed else None, hall.programme
    playing, selling, last = views["playing"], views["selling"], views["last"]
    number = await events.latest(db, events.stream("venue", hall.venue.id))
    sessions = await session_views.open_sessions(db, store, hall, askers)
    return [
        BigLobby(*shared, playing.get(one), selling.get(one), last.get(one), number, sessions.get(one))
        for one in askers
    ]


async def played_by(
    db: Reader,
    store: Store,
    account_id: int,
    states: tuple[State, ...],
    before: int = ABOVE_ALL,
    limit: int = 10,
) -> list[Stored]:
    """Newest first. More are looked at than are wanted, since one may be in play and a whole session on sale."""
    return await stored.read(db, store, _PLAYED_BY(account_id, before, limit, states))


async def recall(store: Store, seat: Seat, before: int, limit: int) -> list[BigGame]:
    db, hall = store.pool, await halls.get(store.pool, seat.venue.id)
    games = await played_by(db, store, seat.account_id, ("finished", "void"), before, limit)
    return [await game_view(db, hall, game, seat.account_id, {}) for game in games]


async def game_view(
    db: Reader, hall: Hall, game: Stored, account_id: int | None, carried: dict[str, int]
) -> BigGame:
    return (await _game_views(db, hall, game, {account_id}, carried))[account_id]


async def _game_views(
    db: Reader, hall: Hall, game: Stored, askers: Set[int | None], carried: dict[str, int]
) -> dict[int | None, BigGame]:
    """Each account is shown its own cards. None is a screen with no player."""
    public = await _public_view(db, hall, game, carried)
    views = dict.fromkeys(askers, public)
    if wanted := [(game.id, account_id) for account_id in askers if account_id]:
        delayed = await _delayed_prizes(db, game)
        for account_id, held in (await stored.holdings(db, wanted)).items():
            own = [
                OwnCard(card.serial, card.numbers, sorted(card.marked), delayed.get(card.serial, []))
                for card in held
            ]
            views[account_id] = replace(public, cards=own)
    return views


async def _delayed_prizes(db: Reader, game: Stored) -> dict[int, list[DelayedPrize]]:
    """By card."""
    found: dict[int, list[DelayedPrize]] = {}
    for prize in await delayed_claims.paid(db, game):
        view = DelayedPrize(
            name=prize.win.prize,
            call=prize.win.call,
            level=prize.win.level,
            prize_cents=prize.cents,
            must_be_claimed=books.is_claim(game.terms, prize),
        )
        found.setdefault(prize.win.card, []).append(view)
    return found


async def _public_view(db: Reader, hall: Hall, game: Stored, carried: dict[str, int]) -> BigGame:
    players, sold = await db.one(_SOLD(game.id))
    if game.header:
        carried = Header.model_validate_json(game.header).pools_in
    terms, local = game.terms, hall.venue.local
    return BigGame(
        game.id,
        game.number,
        game.state,
        game.round.commitment.hex(),
        terms.price_cents,
        min(terms.most_cards, hall.programme.most_cards),
        terms.least_players,
        players,
        sold,
        game.starts_at and local(game.starts_at),
        game.round.ended_at and local(game.round.ended_at),
        game.call_seconds,
        game.held,
        game.lost_at is not None,
        game.void_reason,
        game.balls,
        terms.levels,
        await _prizes(db, game, prizes.fund(terms, carried, sold * terms.price_cents)),
        [],
        game.kind,
        game.not_before and local(game.not_before),
        await waiting_because(db, game),
    )


async def waiting_because(db: Reader, game: Stored) -> str | None:
    if not (game.state == "playing" and game.round.awaits_beacon):
        return None
    return await sealing.trouble(db, game.round) or sealing.WAITING


async def _prizes(db: Reader, game: Stored, at_stake: dict[str, int]) -> list[PrizeView]:
    terms, call = game.terms, max(1, len(game.balls))
    claimed, numbers = await stored.claimed(db, game) if game.state != "void" else ([], {})
    won = prizes.pay(terms, claims.decide(terms, numbers, game.balls, claimed).wins, at_stake)
    still_open = claims.open_patterns(terms, game.closed, call) if game.header is None else {}
    level = terms.levels[(terms.level_on(call) or len(terms.levels)) - 1]
    worth = prizes.amounts(terms, at_stake) | {JACKPOT: level.prize_cents}
    limits: dict[str, tuple[int | None, int]] = {
        e.kind: (e.within_calls, e.least_sales_cents) for e in terms.extras
    }
    limits[JACKPOT] = level.within_calls, 0
    return [
        PrizeView(
            name,
            pattern,
            worth[name],
            *limits.get(name, (None, 0)),
            name in still_open,
            [
                Winner(
                    p.win.card,
                    numbers[p.win.card],
                    p.win.call,
                    p.win.level,
                    p.cents,
                    books.is_claim(terms, p),
                )
                for p in won
                if p.win.prize == name
            ],
        )
        for name, pattern in claims.patterns(terms).items()
    ]
