"""A ticket's whole story, for the office. Its cards stay hidden until its draw is made."""

import re
from datetime import datetime
from typing import Any, NamedTuple

from fairhall._internal.accounts import numbers
from fairhall._internal.games.holdem import books, stored, tickets
from fairhall._internal.games.holdem.ticket_status import read
from fairhall._internal.games.holdem.tickets import Ticket
from fairhall._internal.money import dollars
from fairhall._internal.refusals import NotFound
from fairhall._internal.rounds.accounting import Trace
from fairhall._internal.store.database import Store
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query
from fairhall._internal.venues import venues

_EARLIER_ISSUES = Query[Any, str](
    "SELECT details -> '_issued' FROM trail WHERE about = $1 AND kind = 'ticket-raised' ORDER BY id"
)


class _Payment(NamedTuple):
    at: datetime
    actor: str
    id: int


_PAYMENT = Query[_Payment, str]("SELECT at, actor, id FROM ledger_transactions WHERE once = $1")


async def trace(db: Reader, store: Store, typed: str) -> Trace | None:
    if (ticket := await _find(db, store, typed)) is None:
        return None
    found = await read(db, store, ticket)
    about = f"ticket:{ticket.id}"
    # A raise takes the ticket's issuer for its own, and leaves the one before it in the trail.
    raises = await db.all(_EARLIER_ISSUES(about))
    issues = [(datetime.fromisoformat(old["at"]), old["by"], old["venue_id"]) for old in raises]
    issues.append((ticket.issued_at, ticket.issued_by, ticket.venue.id))
    sold_at, seller, first_venue = issues[0]
    moments = [(sold_at, seller, f"Sold at {(await venues.get(db, first_venue)).name}")]
    if paid := await db.first(_PAYMENT(books.once(ticket.round_id, ticket.serial))):
        what = f"Paid {dollars(found.prize_cents)}" if found.prize_cents else "Refunded"
        moments.append((paid.at, paid.actor, f"{what}, in transaction {paid.id}"))
    facts = {
        "Standing": found.sentence,
        "Stake": dollars(found.stake_cents),
        "Paper": found.paper or "None: a web ticket",
    }
    if found.showdown:
        facts |= {"Cards": " ".join(found.pocket or ()), "Why": " ".join(found.showdown.explanation)}
    venue_ids = {venue_id for *_, venue_id in issues} | {(ticket.paid_venue or ticket.venue).id}
    return Trace(
        title=f"Hold'em ticket {found.draw}-{found.serial}",
        facts=facts,
        moments=moments,
        about=about,
        round_id=ticket.round_id,
        account_id=ticket.account_id,
        venue_ids=venue_ids,
    )


_BY_ANY_PAPER = Query[Ticket, bytes](
    f"""{tickets.SELECT} id = coalesce((SELECT id FROM holdem_tickets WHERE control_digest = $1),
                                       (SELECT ticket_id FROM holdem_void_papers WHERE control_digest = $1))"""
)


async def _find(db: Reader, store: Store, typed: str) -> Ticket | None:
    if numbers.is_paper(typed, "ticket"):
        found = await db.first(_BY_ANY_PAPER(numbers.digest(store.keys, typed)))
    elif named := re.fullmatch(r"(?:ticket\s*)?([0-9]{1,12})\s*[-‐-―]\s*([0-9]{1,12})", typed, re.IGNORECASE):
        draw = await stored.by_number(db, store, int(named[1]))
        found = await db.first(tickets.BY_SERIAL(draw.round.id, int(named[2])))
    else:
        return None
    if not found:
        raise NotFound("unknown-ticket", "There is no such ticket.")
    return found
