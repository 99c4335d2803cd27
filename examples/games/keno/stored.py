"""Reading a draw and its tickets."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from fairhall._internal.proof.record import Json
from fairhall._internal.rounds.rulebook import Rulebook
from fairhall._internal.rounds.steps import Round, RoundRow
from fairhall._internal.store import locks
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import LockKind
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query

from . import proof
from .rules import Terms

NAME = "keno"
RULEBOOK = Rulebook(NAME, Terms())
SALES = locks.exclusive(LockKind.STREAM, NAME)
"""A sale and the seal both take this, so no ticket is sold after the seal."""


class Ticket(NamedTuple):
    account_id: int
    picks: list[int]


class _DrawRow(NamedTuple):
    round: RoundRow
    closes_at: datetime


@dataclass(frozen=True)
class Draw:
    round: Round
    terms: Terms
    closes_at: datetime
    tickets: list[Ticket]
    """In order of serial, from 1."""

    @property
    def picks(self) -> list[list[int]]:
        return [ticket.picks for ticket in self.tickets]


_SELECT = "SELECT r AS round, closes_at FROM keno_draws JOIN rounds r ON id = round_id WHERE"
_UNFINISHED = Query[_DrawRow](f"{_SELECT} ended_at IS NULL")
_BY_ID = Query[_DrawRow, int](f"{_SELECT} id = $1")
_TICKETS = Query[Ticket, int](
    "SELECT account_id, picks FROM keno_tickets WHERE round_id = $1 ORDER BY serial"
)


async def unfinished(db: Reader, store: Store) -> Draw | None:
    """The draw that is on sale or yet to be paid. The next opens only when it has ended."""
    row = await db.first(_UNFINISHED())
    return await _draw(db, store, row) if row else None


async def by_round(db: Reader, store: Store, round_id: int) -> Draw:
    return await _draw(db, store, await db.one(_BY_ID(round_id)))


async def sealed_wagers(db: Reader, store: Store, round_id: int, places: range) -> list[Json]:
    draw = await by_round(db, store, round_id)
    return proof.wagers(draw.terms, draw.picks)[places.start : places.stop]


async def _draw(db: Reader, store: Store, row: _DrawRow) -> Draw:
    terms = await RULEBOOK.rules(db, store, row.round.rule_version)
    return Draw(row.round.opened(store.keys), terms, row.closes_at, await db.all(_TICKETS(row.round.id)))
