"""A game, its cards and its claims, as they are kept between requests."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

from fairhall._internal.games.big import proof as derivation
from fairhall._internal.games.big.rules import claims
from fairhall._internal.games.big.rules.claims import Claim, Decision
from fairhall._internal.games.big.rules.kinds import Prescription
from fairhall._internal.games.big.rules.terms import LAYOUT, Terms
from fairhall._internal.hall.game import Counts, Holder
from fairhall._internal.hall.lineup import BY_IDS
from fairhall._internal.hall.round import HallRound, HallRoundRow, unknown
from fairhall._internal.proof.record import Json
from fairhall._internal.rounds.rulebook import Rulebook
from fairhall._internal.rules.bingo import Card, Pattern
from fairhall._internal.store.database import Store
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import PLANNED_APART, Query, Read

NAME = "big"
RULEBOOK = Rulebook(NAME, Prescription())

BALL_COUNT = len(LAYOUT.balls)

PRICE_SQL = """coalesce(
    jsonb_path_query_first(v.rules, '$.kinds[*] ? (@.name == $kind).price_cents', jsonb_build_object('kind', g.kind)),
    v.rules -> 'price_cents'
)::int"""
"""Of the game `g`, under its version `v` of the terms."""


@dataclass(frozen=True, kw_only=True)
class Stored(HallRound):
    sold_under: Terms

    @property
    def price_cents(self) -> int:
        return self.sold_under.price_cents

    @property
    def least_players(self) -> int:
        return self.sold_under.least_players

    @property
    def outage_seconds(self) -> int:
        return self.sold_under.outage_seconds

    @property
    def settings(self) -> Json:
        return derivation.settings(self.sold_under)

    def all_balls(self) -> list[int]:
        return derivation.draw_balls(*self.round.draw_inputs)

    def prizes_on_offer(self, call: int) -> object:
        call = max(1, call)
        return (
            self.closed,
            list(claims.open_patterns(self.terms, self.closed, call)),
            self.terms.level_on(call),
        )

    @property
    def terms_name(self) -> str:
        """What its postings give as their `terms`, so that reports can tell one kind of game from another."""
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


async def from_row(db: Reader, store: Store, row: HallRoundRow) -> Stored:
    prescribed = await RULEBOOK.rules(db, store, row.round.rule_version)
    return Stored(**row.opened(store.keys), sold_under=prescribed.terms_of(row.kind).at_hall(row.hall_id))


async def read(db: Reader, store: Store, query: Read[HallRoundRow]) -> list[Stored]:
    """Rounds of the hall's other games are left out."""
    return [await from_row(db, store, row) for row in await db.all(query) if row.round.game == NAME]


def own(games: Iterable[HallRound]) -> list[Stored]:
    return [game for game in games if isinstance(game, Stored)]


async def load(db: Reader, store: Store, hall_id: int, game_id: int) -> Stored:
    for game in await read(db, store, BY_IDS([game_id])):
        if game.hall_id == hall_id:
            return game
    raise unknown(game_id)


class _CardRow(NamedTuple):
    round_id: int
    serial: int
    account_id: int
    numbers: list[int]
    marked: list[int]
    bought_on: date

    def held(self) -> HeldCard:
        return HeldCard(
            serial=self.serial,
            account_id=self.account_id,
            numbers=tuple(self.numbers),
            marked=frozenset(self.marked),
            bought_on=self.bought_on,
        )


_CARDS = f"SELECT {', '.join(_CardRow._fields)} FROM big_cards"
_ALL_CARDS = Query[_CardRow, int](f"{_CARDS} WHERE round_id = $1 ORDER BY serial")
_HOLDINGS = Query[_CardRow, list[int], list[int]](
    f"""SELECT held.* FROM unnest($1::bigint[], $2::bigint[]) asked (game, account),
        LATERAL ({_CARDS} WHERE round_id = game AND account_id = account {PLANNED_APART}) held ORDER BY serial"""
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


_HOLDERS = """SELECT round_id, account_id, array_agg(serial ORDER BY serial) AS serials,
                     max(bought_on) AS last_bought_on FROM big_cards WHERE round_id = ANY ($1)"""
_ALL_HOLDERS = Query[Holder, Collection[int]](f"{_HOLDERS} GROUP BY 1, 2")
_SOME_HOLDERS = Query[Holder, Collection[int], Collection[int]](
    f"{_HOLDERS} AND account_id = ANY ($2) GROUP BY 1, 2"
)
_COUNTS = Query[Counts, int | None, int | None](
    """SELECT (SELECT sum(cardinality(marked)) FROM big_claims WHERE round_id = $1) AS claims,
              count(DISTINCT account_id) AS players, count(*) AS cards FROM big_cards WHERE round_id = $2"""
)


async def holders(db: Reader, game_ids: Collection[int], accounts: Collection[int] | None) -> list[Holder]:
    return await db.all(_ALL_HOLDERS(game_ids) if accounts is None else _SOME_HOLDERS(game_ids, accounts))


async def counts(db: Reader, playing_id: int | None, selling_id: int | None) -> Counts:
    return await db.one(_COUNTS(playing_id, selling_id))


class _ClaimRow(NamedTuple):
    round_id: int
    call: int
    serial: int
    marked: list[int]
    numbers: list[int]


_CLAIMS = Query[_ClaimRow, Collection[int]](
    """SELECT round_id, call, serial, marked,
              (SELECT numbers FROM big_cards WHERE (round_id, serial) = (c.round_id, c.serial)) AS numbers
       FROM big_claims c WHERE round_id = ANY ($1)"""
)


def _so_far(game: Stored, rows: list[_ClaimRow]) -> tuple[list[Claim], dict[int, Card]]:
    rows = [row for row in rows if row.call <= len(game.balls)]
    found = [Claim(row.call, row.serial, frozenset(row.marked)) for row in rows]
    return found, {row.serial: tuple(row.numbers) for row in rows}


async def claimed(db: Reader, game: Stored) -> tuple[list[Claim], dict[int, Card]]:
    return _so_far(game, await db.all(_CLAIMS([game.id])))


async def judge(db: Reader, game_ids: Collection[int]) -> Callable[[Stored], Decision]:
    rows = defaultdict(list)
    for row in await db.all(_CLAIMS(game_ids)):
        rows[row.round_id].append(row)

    def decide(game: Stored) -> Decision:
        made, numbers = _so_far(game, rows[game.id])
        return claims.decide(game.terms, numbers, game.balls, made)

    return decide


async def wagers(db: Reader, game: Stored) -> list[Json]:
    return derivation.wagers(
        game.sold_under, {card.serial: card.numbers for card in await cards(db, game.id)}
    )


async def sealed_wagers(db: Reader, store: Store, round_id: int, places: range) -> list[Json]:
    [game] = await read(db, store, BY_IDS([round_id]))
    held = (await cards(db, round_id))[places.start : places.stop]
    return derivation.wagers(game.sold_under, {card.serial: card.numbers for card in held})
