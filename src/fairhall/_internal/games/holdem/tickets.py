"""Tickets: finding one, and what goes on its paper (2)."""

from dataclasses import dataclass, field, fields
from datetime import date, datetime

from fairhall._internal.accounts import numbers
from fairhall._internal.games.holdem.stored import Draw
from fairhall._internal.money import Cents
from fairhall._internal.refusals import NotFound, Refusal
from fairhall._internal.rules.holdem import cards
from fairhall._internal.rules.holdem.terms import SHARE_CENTS
from fairhall._internal.store.keys import Keys
from fairhall._internal.store.reader import Reader
from fairhall._internal.venues import venues
from fairhall._internal.venues.venues import Venue


@dataclass(frozen=True)
class Ticket:
    id: int
    round_id: int
    serial: int
    shares: int
    account_id: int | None
    control_digest: bytes | None = field(repr=False)
    last_digits: str | None
    issued_by: str
    issued_at: datetime
    venue_id: int
    unprinted_box: bytes | None = field(repr=False)
    """The customer's name if the paper failed to print, which is empty until it has been given."""
    paid_at: datetime | None
    paid_venue_id: int | None
    """Null, though it is paid, for a stake that went back to its account."""


@dataclass(frozen=True)
class Issued:
    """The cards and the control number are there only until the printing is confirmed. A web ticket has no paper."""

    draw: int
    serial: int
    draw_day: date
    draws_at: datetime
    closes_at: datetime
    last_claim_day: date
    round_id: int
    commitment: str
    stake_cents: Cents
    pocket: list[str] | None
    control_number: str | None
    barcode: str | None


@dataclass(frozen=True)
class Purchase:
    at: datetime
    venue: str
    paid_cents: Cents
    balance_cents: Cents | None
    tickets: list[Issued]


_COLUMNS = ", ".join(column.name for column in fields(Ticket))


def issued(draw: Draw, serial: int, shares: int, venue: Venue, control_number: str | None) -> Issued:
    return Issued(
        draw.number,
        serial,
        draw.draw_day,
        venue.local(draw.draws_at),
        venue.local(draw.closes_at),
        draw.last_claim_day,
        draw.round.id,
        draw.round.commitment.hex(),
        Cents(shares * SHARE_CENTS),
        cards.names(draw.pocket(serial)),
        control_number,
        control_number and numbers.bars(control_number),
    )


def new_paper(keys: Keys, venue: Venue) -> tuple[str | None, bytes | None, str | None]:
    """A control number, and the digest and last digits that are kept of it."""
    if venue.kind == "web":
        return None, None, None
    number = numbers.new_control_number("ticket")
    return number, numbers.digest_new(keys, number), number[-4:]


async def select(db: Reader, condition: str, *arguments: object) -> list[Ticket]:
    return [
        Ticket(**row)
        for row in await db.fetch(f"SELECT {_COLUMNS} FROM holdem_tickets WHERE {condition}", *arguments)
    ]


async def by_paper(db: Reader, control_digest: bytes) -> Ticket:
    for ticket in await select(db, "control_digest = $1", control_digest):
        return ticket
    void = await db.fetchrow(
        "SELECT venue_id, voided_at FROM holdem_void_papers WHERE control_digest = $1", control_digest
    )
    if void is None:
        raise NotFound("unknown-ticket", "There is no ticket with this control number.")
    venue = await venues.get(db, void["venue_id"])
    raise Refusal(
        "ticket-void",
        f"This ticket is void. A raise replaced it at {venue.name} on {venue.when(void['voided_at'])}.",
    )


async def of_account(db: Reader, account_id: int | None, draw: Draw, serial: int) -> Ticket:
    condition = "round_id = $1 AND serial = $2 AND account_id = $3 AND control_digest IS NULL"
    for ticket in await select(db, condition, draw.round.id, serial, account_id):
        return ticket
    raise NotFound("unknown-ticket", f"You have no ticket {serial} in draw {draw.number}.")
