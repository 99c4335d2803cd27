"""A game as it is kept between requests."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap
from struct import Struct
from typing import Literal, NamedTuple

from fairhall._internal.games.starship import proof as derivation
from fairhall._internal.games.starship.rules.game import Outcome, outcome
from fairhall._internal.games.starship.rules.tables import PUBLISHED, Table
from fairhall._internal.money import Cents
from fairhall._internal.proof.record import Json
from fairhall._internal.rounds.rulebook import Rulebook
from fairhall._internal.rounds.steps import Round, RoundRow
from fairhall._internal.rules.bingo import Card
from fairhall._internal.store.database import Store
from fairhall._internal.store.pipeline import Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import BulkWrite, Query, array_text

NAME = "starship"
RULEBOOK = Rulebook(NAME, PUBLISHED)

_CARD = Struct("25B")

State = Literal["choosing", "playing", "finished", "void"]


@dataclass(frozen=True)
class Stored:
    round: Round
    account_id: int
    state: State
    table: Table
    serials: tuple[int, ...] = ()
    last_serial: int = 0
    cards: tuple[Card, ...] = ()
    balls: tuple[int, ...] = ()
    """Those shown so far."""
    flashing: tuple[int, ...] = ()
    run_end: int = 0
    """The last call that a terminal has been sent in a run. It may have shown any of those."""

    @property
    def drawn(self) -> tuple[int, ...]:
        """All 75, of which the player may have seen none."""
        return tuple(derivation.draw_balls(*self.round.draw_inputs))

    @cached_property
    def outcome(self) -> Outcome:
        return outcome(self.table, self.cards, self.balls) if self.balls else Outcome((), None)

    @property
    def stake_cents(self) -> Cents:
        return self.table.stake(len(self.cards))

    @property
    def wagers(self) -> list[Json]:
        return derivation.wagers(self.table, self.serials, self.cards)

    @property
    def terms(self) -> str:
        """Its prize table, as the ledger names it."""
        return f"{self.round.rule_version} {self.table.name} {self.table.price_cents}"


class GameRow(NamedTuple):
    round: RoundRow
    account_id: int
    state: State
    pattern: str
    price_cents: int
    serials: list[int]
    last_serial: int
    cards: bytes
    balls: list[int]
    flashing: list[int]
    run_end: int


SELECT = (
    f"SELECT r AS round, {', '.join(GameRow._fields[1:])} FROM starship_games JOIN rounds r ON id = round_id"
)
_EACH = f"SELECT found.* FROM unnest($1::bigint[]) asked, LATERAL ({SELECT} WHERE {{}} LIMIT 1) found"
_BY_IDS = Query[GameRow, Collection[int]](_EACH.format("round_id = asked"))
_UNFINISHED = Query[GameRow, Collection[int]](
    _EACH.format("account_id = asked AND state IN ('choosing', 'playing')")
)
_LAST_FINISHED = Query[GameRow, int, int, int](
    f"{SELECT} WHERE account_id = $1 AND state = 'finished' AND round_id < $2 ORDER BY round_id DESC LIMIT $3"
)


async def from_row(db: Reader, store: Store, row: GameRow) -> Stored:
    rules = await RULEBOOK.rules(db, store, row.round.rule_version)
    return Stored(
        round=row.round.opened(store.keys),
        account_id=row.account_id,
        state=row.state,
        table=rules.table(row.pattern, row.price_cents),
        serials=tuple(row.serials),
        last_serial=row.last_serial,
        cards=tuple(_CARD.iter_unpack(row.cards)),
        balls=tuple(row.balls),
        flashing=tuple(row.flashing),
        run_end=row.run_end,
    )


async def by_ids(db: Reader, store: Store, game_ids: Collection[int]) -> dict[int, Stored]:
    return {row.round.id: await from_row(db, store, row) for row in await db.all(_BY_IDS(game_ids))}


async def unfinished(db: Reader, store: Store, *account_ids: int) -> dict[int, Stored]:
    """By account, which has one at most."""
    return {row.account_id: await from_row(db, store, row) for row in await db.all(_UNFINISHED(account_ids))}


async def last_finished(db: Reader, store: Store, account_id: int, before: int, limit: int) -> list[Stored]:
    return [await from_row(db, store, row) for row in await db.all(_LAST_FINISHED(account_id, before, limit))]


async def sealed_wagers(db: Reader, store: Store, round_id: int, places: range) -> list[Json]:
    game = (await by_ids(db, store, [round_id])).get(round_id)
    return game.wagers[places.start : places.stop] if game else []


@dataclass(kw_only=True)
class _Choice:
    id: int
    account_id: int
    pattern: str
    price: int
    serials: str
    last_serial: int
    cards: bytes


_SAVE_CHOICE = BulkWrite[_Choice](
    """INSERT INTO starship_games
           (round_id, account_id, pattern, price_cents, serials, last_serial, cards, state, balls, flashing)
       SELECT id, account_id, pattern, price, serials::int[], last_serial, cards, 'choosing', '{}', '{}'
       FROM unnest($id::bigint[], $account_id::bigint[], $pattern::text[], $price::int[], $serials::text[],
           $last_serial::int[], $cards::bytea[])
           new (id, account_id, pattern, price, serials, last_serial, cards)
       ON CONFLICT (round_id) DO UPDATE SET (pattern, price_cents, serials, last_serial, cards) =
           (excluded.pattern, excluded.price_cents, excluded.serials, excluded.last_serial, excluded.cards)"""
)


@dataclass(kw_only=True)
class _Progress:
    id: int
    state: State
    balls: str
    flashing: str
    run_end: int


_SAVE_PROGRESS = BulkWrite[_Progress](
    """UPDATE starship_games SET (state, balls, flashing, run_end) =
           (new.state, new.balls::int2[], new.flashing::int2[], new.run_end)
       FROM unnest($id::bigint[], $state::text[], $balls::text[], $flashing::text[], $run_end::int2[])
           new (id, state, balls, flashing, run_end)
       WHERE round_id = new.id AND round_id = ANY ($id)"""
)


def save_choice(plan: Plan, game: Stored) -> None:
    table, squares = game.table, b"".join(starmap(_CARD.pack, game.cards))
    serials = array_text(game.serials)
    row = _Choice(
        id=game.round.id,
        account_id=game.account_id,
        pattern=table.name,
        price=table.price_cents,
        serials=serials,
        last_serial=game.last_serial,
        cards=squares,
    )
    plan.write(_SAVE_CHOICE(row))


def save_progress(plan: Plan, game: Stored) -> None:
    row = _Progress(
        id=game.round.id,
        state=game.state,
        balls=array_text(game.balls),
        flashing=array_text(game.flashing),
        run_end=game.run_end,
    )
    plan.write(_SAVE_PROGRESS(row))
