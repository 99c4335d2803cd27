"""A game, its cards and its claims, as they are kept between requests."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal

from fairhall._internal.proof.games import big as derivation
from fairhall._internal.proof.record import Json
from fairhall._internal.refusals import NotFound
from fairhall._internal.rounds.rulebook import Rulebook
from fairhall._internal.rounds.steps import Round
from fairhall._internal.rules.big import claims
from fairhall._internal.rules.big.claims import Claim, Decision
from fairhall._internal.rules.big.terms import Terms
from fairhall._internal.rules.bingo import Card, Pattern
from fairhall._internal.store import events
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.reader import Reader

NAME = "big"
RULEBOOK = Rulebook(NAME, Terms())

JOB = "advance"
REST = timedelta(seconds=1)
UNWATCHED = timedelta(seconds=2)
"""A game that no server has looked at for this long had none running."""

State = Literal["selling", "playing", "finished", "void"]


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
    header: str | None

    @property
    def id(self) -> int:
        return self.round.id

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


@dataclass(frozen=True)
class HeldCard:
    serial: int
    account_id: int
    numbers: Card
    marked: frozenset[int]


_CARDS = "SELECT serial, account_id, numbers, marked FROM big_cards"
_PLAIN = tuple(Stored.__dataclass_fields__)[2:]


async def select(db: Reader, store: Store, condition: str, *arguments: object) -> list[Stored]:
    rows = await db.fetch(
        f"SELECT * FROM big_games g JOIN rounds ON id = round_id WHERE {condition}", *arguments
    )
    return [
        Stored(
            Round.from_row(store.keys, row),
            (await RULEBOOK.rules(db, store, row["rule_version"])).at_hall(row["hall_id"]),
            *(row[name] for name in _PLAIN),
        )
        for row in rows
    ]


async def unfinished(db: Reader, store: Store, hall_id: int) -> dict[State, Stored]:
    """A hall has at most one game in play and one on sale."""
    return {
        game.state: game
        for game in await select(db, store, "hall_id = $1 AND state IN ('selling', 'playing')", hall_id)
    }


async def load(db: Reader, store: Store, hall_id: int, game_id: int, lock: str = "") -> Stored:
    for game in await select(db, store, f"round_id = $1 AND hall_id = $2 {lock}", game_id, hall_id):
        return game
    raise NotFound("unknown-round", f"This hall has no game {game_id}.")


async def lock_for_sales(tx: Tx, store: Store, hall_id: int, game_id: int) -> Stored:
    await load(tx, store, hall_id, game_id, "FOR NO KEY UPDATE OF g")
    return await load(tx, store, hall_id, game_id)  # Its round may have been sealed during the wait.


async def lock_out_marks(tx: Tx, store: Store, hall_id: int, game_id: int) -> Stored:
    """Waits for the marks already accepted, and holds back the rest, so each falls wholly in one call.

    The caller holds the hall's job, so nobody can seal the round during the wait.
    """
    await tx.execute(
        "SELECT pg_advisory_xact_lock(round_id) FROM big_games WHERE round_id = $1 AND hall_id = $2",
        game_id,
        hall_id,
    )
    return await load(tx, store, hall_id, game_id, "FOR NO KEY UPDATE OF g")


async def cards(db: Reader, game_id: int, account_id: int | None = None) -> list[HeldCard]:
    if account_id:
        return (await holdings(db, [(game_id, account_id)]))[account_id]
    return list(map(_card, await db.fetch(f"{_CARDS} WHERE round_id = $1 ORDER BY serial", game_id)))


async def holdings(db: Reader, wanted: Sequence[tuple[int, int]]) -> defaultdict[int, list[HeldCard]]:
    """By account, for pairs of a game and an account."""
    found = defaultdict(list)
    for row in await db.fetch(
        f"""SELECT held.* FROM unnest($1::bigint[], $2::bigint[]) asked (game, account),
            LATERAL ({_CARDS} WHERE round_id = game AND account_id = account OFFSET 0) held ORDER BY serial""",
        *zip(*wanted, strict=True),
    ):
        found[row["account_id"]].append(_card(row))
    return found


def _card(row: Row) -> HeldCard:
    serial, account_id, numbers, marked = row
    return HeldCard(serial, account_id, tuple(numbers), frozenset(marked))


async def claimed(db: Reader, game_id: int) -> tuple[list[Claim], dict[int, Card]]:
    rows = await db.fetch(
        """SELECT call, serial, c.marked, numbers FROM big_claims c JOIN big_cards USING (round_id, serial)
           WHERE round_id = $1""",
        game_id,
    )
    found = [Claim(row["call"], row["serial"], frozenset(row["marked"])) for row in rows]
    return found, {row["serial"]: tuple(row["numbers"]) for row in rows}


async def decision(db: Reader, game: Stored) -> Decision:
    found, numbers = await claimed(db, game.id)
    return claims.decide(game.terms, numbers, game.balls, found)


async def sealed_wagers(db: Reader, store: Store, round_id: int, places: range) -> list[Json]:
    [game] = await select(db, store, "round_id = $1", round_id)
    held = (await cards(db, round_id))[places.start : places.stop]
    return derivation.wagers(game.sold_under, {card.serial: card.numbers for card in held})


async def note(tx: Tx, game: Stored, kind: str, at: datetime) -> None:
    """Keep a moment of the game for disputes, and tell the hall."""
    call = len(game.balls)
    await tx.execute(
        "INSERT INTO big_moments (round_id, call, at, kind) VALUES ($1, $2, $3, $4)", game.id, call, at, kind
    )
    await events.announce(
        tx, events.stream("venue", game.hall_id), f"big-{kind}", round_id=game.id, call=call
    )
