"""A draw as it is kept between steps."""

from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from typing import Literal

from fairhall._internal.games.holdem import schedule
from fairhall._internal.ledger.posting import Origin
from fairhall._internal.proof.games import holdem as derivation
from fairhall._internal.proof.record import Header, Json
from fairhall._internal.refusals import NotFound
from fairhall._internal.rounds.rulebook import Rulebook
from fairhall._internal.rounds.steps import Round
from fairhall._internal.rules.holdem.cards import Pocket
from fairhall._internal.rules.holdem.prizes import Award, Pools
from fairhall._internal.rules.holdem.table import Table
from fairhall._internal.rules.holdem.terms import Terms
from fairhall._internal.store import clock
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.reader import Reader

NAME = "holdem"
RULEBOOK = Rulebook(NAME, Terms(), demo=Terms(interval_seconds=60))
RIVER = 4

State = Literal["open", "closed", "sealed", "dealing", "settled", "void"]

_PAGE = 2000


@dataclass(frozen=True)
class Draw:
    round: Round
    number: int
    terms: Terms
    state: State
    closes_at: datetime
    draws_at: datetime
    tickets_sold: int
    shares_sold: int
    hands_box: bytes | None = field(repr=False)
    dealt_at: datetime | None
    street: int
    expired_at: datetime | None
    signed: str | None

    def is_on_sale(self, now: datetime) -> bool:
        """The clock closes a draw, whether or not any node has yet got round to its cut-off."""
        return self.state == "open" and now < self.closes_at

    def pocket(self, serial: int) -> Pocket:
        return derivation.ticket_pocket(self.round.seed, serial)

    @cached_property
    def dealt(self) -> list[int]:
        return derivation.draw_table_cards(*self.round.draw_inputs)

    @cached_property
    def table(self) -> Table:
        return Table.dealt_from(self.dealt)

    @cached_property
    def header(self) -> Header:
        if self.signed is None:
            raise LookupError(f"Draw {self.number} has not been settled.")
        return Header.model_validate_json(self.signed)

    @cached_property
    def awards(self) -> tuple[Award, ...]:
        """Prizes are paid from the signed record and from nothing else."""
        return derivation.read_awards(self.header)

    @property
    def carried_out(self) -> Pools:
        return Pools(**self.header.pools_out)

    @cached_property
    def draw_day(self) -> date:
        return schedule.draw_day(self.draws_at)

    @cached_property
    def last_claim_day(self) -> date:
        return clock.a_year_after(self.won_on)

    @property
    def won_on(self) -> date:
        """Claims run from the Draw Day on which the prize was won (9). For a missed draw that can be a later one."""
        return schedule.draw_day(self.dealt_at or self.draws_at)


def origin(at: datetime) -> Origin:
    """A draw belongs to no venue, so its postings fall on its Draw Day."""
    return Origin("system", at, schedule.draw_day(at), None)


async def select(db: Reader, store: Store, condition: str, *arguments: object) -> list[Draw]:
    rows = await db.fetch(
        f"SELECT * FROM holdem_draws d JOIN rounds ON id = round_id WHERE {condition}", *arguments
    )
    return [
        Draw(
            Round.from_row(store.keys, row),
            row["number"],
            await RULEBOOK.rules(db, store, row["rule_version"]),
            *(row[name] for name in ("state", "closes_at", "draws_at", "tickets_sold", "shares_sold")),
            *(row[name] for name in ("hands_box", "dealt_at", "street", "expired_at", "header")),
        )
        for row in rows
    ]


async def unsettled(db: Reader, store: Store) -> list[Draw]:
    return await select(db, store, "state NOT IN ('settled', 'void') ORDER BY round_id")


async def last_settled(db: Reader, store: Store, count: int, before: int | None = None) -> list[Draw]:
    condition = "stream = $1 AND number < $2 AND state = 'settled' ORDER BY number DESC LIMIT $3"
    return await select(db, store, condition, NAME, before or 2**62, count)


async def lock_open(tx: Tx, store: Store) -> list[Draw]:
    """Every sale adds to a draw's count of tickets, so this one lock also orders sales against the cut-off."""
    return await select(tx, store, "state = 'open' ORDER BY round_id FOR NO KEY UPDATE OF d")


async def by_round(db: Reader, store: Store, round_id: int) -> Draw:
    [draw] = await select(db, store, "round_id = $1", round_id)
    return draw


async def by_number(db: Reader, store: Store, number: int) -> Draw:
    for draw in await select(db, store, "stream = $1 AND number = $2", NAME, number):
        return draw
    raise NotFound("unknown-round", f"There is no draw {number}.")


async def stakes(tx: Tx, draw: Draw) -> AsyncIterator[list[tuple[int, Pocket, int]]]:
    """Each ticket's serial, cards and shares, in order, a page at a time."""
    cursor = await tx.cursor(
        "SELECT serial, shares FROM holdem_tickets WHERE round_id = $1 ORDER BY serial", draw.round.id
    )
    while rows := await cursor.fetch(_PAGE):
        yield [(serial, draw.pocket(serial), shares) for serial, shares in rows]


async def sealed_wagers(db: Reader, store: Store, round_id: int, places: range) -> Iterator[Json]:
    """Serials have no gaps, so a million tickets are read as a list of their shares."""
    draw = await by_round(db, store, round_id)
    shares = await db.fetchval(
        """SELECT ARRAY(SELECT shares FROM holdem_tickets
                        WHERE round_id = $1 AND serial > $2 AND serial <= $3 ORDER BY serial)""",
        round_id,
        places.start,
        places.stop,
    )
    return (
        derivation.wager(serial, draw.pocket(serial), count)
        for serial, count in enumerate(shares, places.start + 1)
    )
