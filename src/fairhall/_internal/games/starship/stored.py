"""A game as it is kept between requests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from fairhall._internal.money import Cents
from fairhall._internal.proof.games import starship as derivation
from fairhall._internal.proof.record import Json
from fairhall._internal.refusals import NotFound
from fairhall._internal.rounds.rulebook import Rulebook
from fairhall._internal.rounds.steps import Round
from fairhall._internal.rules.bingo import Card
from fairhall._internal.rules.starship.game import Outcome, outcome
from fairhall._internal.rules.starship.tables import PUBLISHED, Table
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.reader import Reader

NAME = "starship"
RULEBOOK = Rulebook(NAME, PUBLISHED)

SELECT = "SELECT * FROM starship_games JOIN rounds ON id = round_id"
_EACH = f"SELECT found.* FROM unnest($1::bigint[]) asked, LATERAL ({SELECT} WHERE {{}} LIMIT 1) found"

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


async def from_row(db: Reader, store: Store, row: Row) -> Stored:
    rules = await RULEBOOK.rules(db, store, row["rule_version"])
    squares = row["cards"]
    return Stored(
        Round.from_row(store.keys, row),
        row["account_id"],
        row["state"],
        rules.table(row["pattern"], row["price_cents"]),
        tuple(row["serials"]),
        row["last_serial"],
        tuple(tuple(squares[first : first + 25]) for first in range(0, len(squares), 25)),
        tuple(row["balls"]),
        tuple(row["flashing"]),
    )


async def load(db: Reader, store: Store, account_id: int, game_id: int) -> Stored:
    return owned(await load_all(db, store, [game_id]), account_id, game_id)


async def load_all(db: Reader, store: Store, game_ids: Sequence[int]) -> dict[int, Stored]:
    rows = await db.fetch(_EACH.format("round_id = asked"), game_ids)
    return {row["round_id"]: await from_row(db, store, row) for row in rows}


def owned(games: Mapping[int, Stored], account_id: int, game_id: int) -> Stored:
    if game_id not in games or games[game_id].account_id != account_id:
        raise NotFound("unknown-round", f"This account has no game {game_id}.")
    return games[game_id]


async def unfinished(db: Reader, store: Store, *account_ids: int) -> dict[int, Stored]:
    """By account, which has one at most."""
    rows = await db.fetch(
        _EACH.format("account_id = asked AND state IN ('choosing', 'playing')"), account_ids
    )
    return {row["account_id"]: await from_row(db, store, row) for row in rows}


async def last_finished(db: Reader, store: Store, account_id: int, before: int, limit: int) -> list[Stored]:
    rows = await db.fetch(
        f"{SELECT} WHERE account_id = $1 AND state = 'finished' AND round_id < $2 ORDER BY round_id DESC LIMIT $3",
        account_id,
        before or 2**62,
        limit,
    )
    return [await from_row(db, store, row) for row in rows]


async def sealed_wagers(db: Reader, store: Store, round_id: int, places: range) -> list[Json]:
    row = await db.fetchrow(f"{SELECT} WHERE round_id = $1", round_id)
    return (await from_row(db, store, row)).wagers[places.start : places.stop] if row else []


async def save_choices(tx: Tx, *games: Stored) -> None:
    await tx.executemany(
        """INSERT INTO starship_games
               (round_id, account_id, state, pattern, price_cents, serials, last_serial, cards, balls, flashing)
           VALUES ($1, $2, 'choosing', $3, $4, $5, $6, $7, '{}', '{}')
           ON CONFLICT (round_id) DO UPDATE
           SET pattern = $3, price_cents = $4, serials = $5, last_serial = $6, cards = $7""",
        [
            (
                game.round.id,
                game.account_id,
                game.table.name,
                game.table.price_cents,
                game.serials,
                game.last_serial,
                b"".join(map(bytes, game.cards)),
            )
            for game in games
        ],
    )


async def save_progress(tx: Tx, *games: Stored) -> None:
    await tx.executemany(
        "UPDATE starship_games SET state = $2, balls = $3, flashing = $4 WHERE round_id = $1",
        [(game.round.id, game.state, game.balls, game.flashing) for game in games],
    )
