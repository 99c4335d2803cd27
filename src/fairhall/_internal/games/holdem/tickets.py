"""Tickets: finding one, and what goes on its paper (2)."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import NamedTuple

from fairhall._internal.accounts import numbers
from fairhall._internal.games.holdem.rules import cards
from fairhall._internal.games.holdem.rules.terms import SHARE_CENTS
from fairhall._internal.games.holdem.stored import Draw
from fairhall._internal.money import Cents
from fairhall._internal.refusals import NotFound, Refusal
from fairhall._internal.store import locks
from fairhall._internal.store.locks import Lock, LockKind
from fairhall._internal.store.pipeline.stored_answers import PrintedOnce
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.secrets.keys import Keys
from fairhall._internal.store.sql import Query, Write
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
    venue: Venue
    unprinted_box: bytes | None = field(repr=False)
    """The customer's name if the paper failed to print, which is empty until it has been given."""
    paid_at: datetime | None
    paid_venue: Venue | None
    """Null, though it is paid, for a stake that went back to its account."""


@dataclass(slots=True)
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
    pocket: PrintedOnce[list[str]]
    control_number: PrintedOnce[str]
    barcode: PrintedOnce[str]


@dataclass(slots=True)
class Purchase:
    at: datetime
    venue: str
    paid_cents: Cents
    balance_cents: Cents | None
    tickets: list[Issued]


def issued(draw: Draw, serial: int, shares: int, venue: Venue, control_number: str | None) -> Issued:
    return Issued(
        draw=draw.number,
        serial=serial,
        draw_day=draw.draw_day,
        draws_at=venue.local(draw.draws_at),
        closes_at=venue.local(draw.closes_at),
        last_claim_day=draw.last_claim_day,
        round_id=draw.round.id,
        commitment=draw.round.commitment.hex(),
        stake_cents=Cents(shares * SHARE_CENTS),
        pocket=cards.names(draw.pocket(serial)),
        control_number=control_number,
        barcode=control_number and numbers.bars(control_number),
    )


def new_paper(keys: Keys, venue: Venue) -> tuple[str | None, bytes | None, str | None]:
    """A control number, and the digest and last digits that are kept of it."""
    if venue.kind == "web":
        return None, None, None
    number = numbers.new_control_number("ticket")
    return number, numbers.digest_new(keys, number), number[-4:]


SELECT = """SELECT id, round_id, serial, shares, account_id, control_digest, last_digits, issued_by, issued_at,
                   (SELECT v FROM venues v WHERE id = t.venue_id) AS venue, unprinted_box, paid_at,
                   (SELECT v FROM venues v WHERE id = paid_venue_id) AS paid_venue
            FROM holdem_tickets t WHERE"""
BY_ID = Query[Ticket, int](f"{SELECT} id = $1")
BY_SERIAL = Query[Ticket, int, int](f"{SELECT} round_id = $1 AND serial = $2")
_BY_PAPER = Query[Ticket, bytes](f"{SELECT} control_digest = $1")
MARK_PAID = Write[list[int], datetime, int | None](
    "UPDATE holdem_tickets SET paid_at = $2, paid_venue_id = $3 WHERE id = ANY ($1)"
)


class _VoidPaper(NamedTuple):
    venue: Venue
    voided_at: datetime


_VOID_PAPER = Query[_VoidPaper, bytes](
    "SELECT v AS venue, voided_at FROM holdem_void_papers JOIN venues v ON id = venue_id WHERE control_digest = $1"
)


def lock(ticket: Ticket) -> Lock:
    return locks.exclusive(LockKind.PRIZE, f"ticket {ticket.id}")


async def by_paper(db: Reader, control_digest: bytes) -> Ticket:
    if ticket := await db.first(_BY_PAPER(control_digest)):
        return ticket
    if (void := await db.first(_VOID_PAPER(control_digest))) is None:
        raise NotFound("unknown-ticket", "There is no ticket with this control number.")
    raise Refusal(
        "ticket-void",
        f"This ticket is void. A raise replaced it at {void.venue.name} on {void.venue.when(void.voided_at)}.",
    )


async def again(db: Reader, found: Ticket) -> Ticket:
    """A ticket that was found before its lock was taken, as it is now."""
    return await (by_paper(db, found.control_digest) if found.control_digest else db.one(BY_ID(found.id)))


async def of_account(db: Reader, account_id: int | None, draw: Draw, serial: int) -> Ticket:
    ticket = await db.first(BY_SERIAL(draw.round.id, serial))
    if ticket is None or ticket.control_digest or ticket.account_id != account_id:
        raise NotFound("unknown-ticket", f"You have no ticket {serial} in draw {draw.number}.")
    return ticket
