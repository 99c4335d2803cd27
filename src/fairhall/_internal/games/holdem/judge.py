"""One line of `fairhall judge`."""

from collections import Counter
from itertools import chain
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from fairhall._internal.games.holdem.rules import cards, prizes
from fairhall._internal.games.holdem.rules.cards import Pocket
from fairhall._internal.games.holdem.rules.prizes import Pools, Prize
from fairhall._internal.games.holdem.rules.table import OPPONENTS, Table
from fairhall._internal.games.holdem.rules.terms import check_shares
from fairhall._internal.proof.record import Json


class _Ticket(BaseModel):
    model_config = ConfigDict(strict=True)

    cards: str
    shares: int


class _Case(BaseModel):
    model_config = ConfigDict(strict=True)

    board: str
    opponents: Annotated[list[str], Field(min_length=OPPONENTS, max_length=OPPONENTS)]
    tickets: list[_Ticket]
    pool_cents: Annotated[int, Field(ge=0)]
    jackpot_cents: Annotated[int, Field(ge=0)]


def judge(line: Json) -> Json:
    case = _Case.model_validate(line)
    opponents = tuple(_pocket(text, f"Opponent {seat}") for seat, text in enumerate(case.opponents))
    table = Table(opponents, tuple(cards.read_exactly(case.board, 5, "The board")))
    on_table = [*table.board, *chain(*opponents)]
    cards.check_distinct(on_table, "on the table")
    tickets = [
        (_pocket(ticket.cards, f"Ticket {place}"), ticket.shares) for place, ticket in enumerate(case.tickets)
    ]
    shares: Counter[Pocket] = Counter()
    for place, (pocket, count) in enumerate(tickets):
        cards.check_distinct([*on_table, *pocket], f"between the table and ticket {place}")
        check_shares(count)
        shares[pocket] += count
    awards = prizes.award(table, shares, Pools(case.pool_cents, case.jackpot_cents))
    won = [prizes.ticket_prizes(awards, pocket, count) for pocket, count in tickets]
    every_prize: tuple[Prize, ...] = ("A", "B", "C")
    return {f"{prize.lower()}_cents": [ticket.get(prize, 0) for ticket in won] for prize in every_prize}


def _pocket(text: str, what: str) -> Pocket:
    return cards.pocket(*cards.read_exactly(text, 2, what))
