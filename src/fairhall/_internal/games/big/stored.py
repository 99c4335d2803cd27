"""A game, its cards and its claims, as they are kept between requests."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Any, Literal, NamedTuple

from fairhall._internal.games.big import proof as derivation
from fairhall._internal.games.big.rules import claims
from fairhall._internal.games.big.rules.claims import Claim, Decision
from fairhall._internal.games.big.rules.kinds import Prescription
from fairhall._internal.games.big.rules.terms import Terms
from fairhall._internal.proof.record import Json
from fairhall._internal.refusals import NotFound
from fairhall._internal.rounds.rulebook import Rulebook
from fairhall._internal.rounds.steps import Round, RoundRow
from fairhall._internal.rules.bingo import Card, Pattern
from fairhall._internal.store import events, locks
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock, LockKind
from fairhall._internal.store.pipeline import Loader, Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query, Read, Write

NAME = "big"
RULEBOOK = Rulebook(NAME, Prescription())

NOT_PLAYED = "It was not played."
"""Why a game is void that was left over from a session, or that made way for one."""

JOB = "advance"
REST = timedelta(seconds=1)
UNWATCHED = timedelta(seconds=2)
"""A game that no server has looked at for this long had none running."""

State = Literal["queued", "selling", "playing", "finished", "void"]
"""A session's later games are queued. Their cards can be bought, but only with those of the rest of the session."""
UNSTARTED = ("queued", "selling")

PRICE_SQL = """coalesce(
    jsonb_path_query_first(v.rules, '$.kinds[*] ? (@.name == $kind).price_cents', jsonb_build_object('kind', g.kind)),
    v.rules -> 'price_cents'
)::int"""
"""Of the game `g`, under its version `v` of the terms."""


@dataclass(frozen=True)
class Stored:
    round: Round
    sold_under: Terms
    number: int
    hall_id: int
    state: State
    last_serial: int
    starts_at: datetime | None
    call_seconds: float
    balls: list[int]
    """Those called so far."""
    closed: list[str]
    window_ends_at: datetime | None
    heard: bool
    watched_at: datetime | None
    held: bool
    lost_at: datetime | None
    void_reason: str | None
    over_at: datetime | None
    """Set once its last window has closed."""
    kind: str | None
    session_id: int | None
    intermission_minutes: int
    not_before: datetime | None
    has_delayed_claim: bool
    header: str | None

    @property
    def id(self) -> int:
        return self.round.id

    @property
    def terms_name(self) -> str:
        """As its postings have it."""
        return f"{self.round.rule_version}:{self.kind}" if self.kind else str(self.round.rule_version)

    @cached_property
    def open_patterns(self) -> list[Pattern]:
        return list(claims.open_patterns(self.terms, self.closed, len(self.balls)).values())

    @cached_property
    def terms(self) -> Terms:
        """Once the sales are known, without any Bonus or Contingency that they did not reach."""
        seal = self.round.seal
        return (
            self.sold_under.with_sales(seal.count * self.sold_under.price_cents) if seal else self.sold_under
        )


class HeldCard(NamedTuple):
    serial: int
    account_id: int
    numbers: Card
    marked: frozenset[int]
    bought_on: date


class GameRow(NamedTuple):
    round: RoundRow
    hall_id: int
    state: State
    last_serial: int
    starts_at: datetime | None
    call_seconds: float
    balls: list[int]
    closed: list[str]
    window_ends_at: datetime | None
    heard: bool
    watched_at: datetime | None
    held: bool
    lost_at: datetime | None
    void_reason: str | None
    over_at: datetime | None
    kind: str | None
    session_id: int | None
    intermission_minutes: int
    not_before: datetime | None
    has_delayed_claim: bool


SELECT = f"SELECT r AS round, {', '.join(GameRow._fields[1:])} FROM big_games g JOIN rounds r ON id = round_id WHERE"
BY_IDS = Query[GameRow, Collection[int]](f"{SELECT} round_id = ANY ($1) ORDER BY hall_id")
_UNFINISHED = Query[GameRow, int](f"{SELECT} hall_id = $1 AND state IN ('selling', 'playing')")


async def read(db: Reader, store: Store, query: Read[GameRow]) -> list[Stored]:
    return [
        Stored(
            row.round.opened(store.keys),
            (await RULEBOOK.rules(db, store, row.round.rule_version)).terms_of(row.kind).at_hall(row.hall_id),
            row.round.number or 0,
            *row[1:],
            row.round.header,
        )
        for row in await db.all(query)
    ]


async def unfinished(db: Reader, store: Store, hall_id: int) -> dict[State, Stored]:
    """A hall has at most one game in play and one on sale."""
    return {game.state: game for game in await read(db, store, _UNFINISHED(hall_id))}


_UNSTARTED = Query[GameRow, int](
    f"{SELECT} hall_id = $1 AND (state = 'queued' OR state = 'selling') ORDER BY round_id"
)


async def unstarted(db: Reader, store: Store, hall_id: int) -> list[Stored]:
    """In the order in which they will be played."""
    return await read(db, store, _UNSTARTED(hall_id))


async def lock_unstarted(tx: Loader, hall_id: int) -> list[Stored]:
    await tx.lock(lock(game.id) for game in await unstarted(tx, tx.store, hall_id))
    games = await unstarted(tx, tx.store, hall_id)
    await tx.lock_late(lock(game.id) for game in games)
    return games


async def load(db: Reader, store: Store, hall_id: int, game_id: int) -> Stored:
    for game in await read(db, store, BY_IDS([game_id])):
        if game.hall_id == hall_id:
            return game
    raise unknown(game_id)


def unknown(game_id: int) -> NotFound:
    return NotFound("unknown-round", f"This hall has no game {game_id}.")


def lock(game_id: int) -> Lock:
    """For any change to a game but a mark. Marks hold it shared, so each falls wholly in one call."""
    return locks.exclusive(LockKind.ROUND, game_id)


class _CardRow(NamedTuple):
    round_id: int
    serial: int
    account_id: int
    numbers: list[int]
    marked: list[int]
    bought_on: date

    def held(self) -> HeldCard:
        return HeldCard(
            self.serial, self.account_id, tuple(self.numbers), frozenset(self.marked), self.bought_on
        )


_CARDS = f"SELECT {', '.join(_CardRow._fields)} FROM big_cards"
_ALL_CARDS = Query[_CardRow, int](f"{_CARDS} WHERE round_id = $1 ORDER BY serial")
_HOLDINGS = Query[_CardRow, list[int], list[int]](
    f"""SELECT held.* FROM unnest($1::bigint[], $2::bigint[]) asked (game, account),
        LATERAL ({_CARDS} WHERE round_id = game AND account_id = account OFFSET 0) held ORDER BY serial"""
)


async def cards(db: Reader, game_id: int, account_id: int | None = None) -> list[HeldCard]:
    if account_id:
        return (await holdings(db, [(game_id, account_id)]))[account_id]
    return [row.held() for row in await db.all(_ALL_CARDS(game_id))]


async def holdings(db: Reader, wanted: Sequence[tuple[int, int]]) -> defaultdict[int, list[HeldCard]]:
    """By account, for pairs of a game and an account."""
    found = defaultdict(list)
    for row in await db.all(_HOLDINGS([game for game, _ in wanted], [account for _, account in wanted])):
        found[row.account_id].append(row.held())
    return found


class ClaimRow(NamedTuple):
    round_id: int
    call: int
    serial: int
    marked: list[int]
    numbers: list[int]


_CLAIMS = Query[ClaimRow, Collection[int]](
    """SELECT round_id, call, serial, marked,
              (SELECT numbers FROM big_cards WHERE (round_id, serial) = (c.round_id, c.serial)) AS numbers
       FROM big_claims c WHERE round_id = ANY ($1)"""
)


async def claimed_in(db: Reader, game_ids: Collection[int]) -> defaultdict[int, list[ClaimRow]]:
    found = defaultdict(list)
    for row in await db.all(_CLAIMS(game_ids)):
        found[row.round_id].append(row)
    return found


def _so_far(game: Stored, rows: list[ClaimRow]) -> tuple[list[Claim], dict[int, Card]]:
    rows = [row for row in rows if row.call <= len(game.balls)]
    found = [Claim(row.call, row.serial, frozenset(row.marked)) for row in rows]
    return found, {row.serial: tuple(row.numbers) for row in rows}


async def claimed(db: Reader, game: Stored) -> tuple[list[Claim], dict[int, Card]]:
    return _so_far(game, await db.all(_CLAIMS([game.id])))


def decide(game: Stored, rows: list[ClaimRow]) -> Decision:
    found, numbers = _so_far(game, rows)
    return claims.decide(game.terms, numbers, game.balls, found)


async def decision(db: Reader, game: Stored) -> Decision:
    return decide(game, await db.all(_CLAIMS([game.id])))


async def sealed_wagers(db: Reader, store: Store, round_id: int, places: range) -> list[Json]:
    [game] = await read(db, store, BY_IDS([round_id]))
    held = (await cards(db, round_id))[places.start : places.stop]
    return derivation.wagers(game.sold_under, {card.serial: card.numbers for card in held})


ADD_MOMENT = Write[int, int, datetime, str, int | None, Any](
    "INSERT INTO big_moments (round_id, call, at, kind, account_id, marks) VALUES ($1, $2, $3, $4, $5, $6)"
)
WATCH = Write[int, datetime]("UPDATE big_games SET watched_at = greatest(watched_at, $2) WHERE round_id = $1")


def note(plan: Plan, game: Stored, kind: str) -> None:
    note_at_call(plan, game.hall_id, game.id, len(game.balls), kind)


def note_at_call(plan: Plan, hall_id: int, game_id: int, call: int, kind: str) -> None:
    """Keep a moment of the game for disputes, and tell the hall."""
    plan.write(ADD_MOMENT(game_id, call, plan.now, kind, None, None))
    events.announce(plan, events.stream("venue", hall_id), f"big-{kind}", round_id=game_id, call=call)
