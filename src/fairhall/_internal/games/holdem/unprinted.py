"""A ticket that failed to print. It is neither printed again (2) nor cancelled (12), so it stays in its draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from fairhall._internal.accounts import numbers, overrides
from fairhall._internal.accounts.identities import plain
from fairhall._internal.accounts.overrides import Override
from fairhall._internal.games.holdem import claims, stored, tickets
from fairhall._internal.games.holdem.claims import Payment
from fairhall._internal.games.holdem.standing import Standing, standing
from fairhall._internal.games.holdem.tickets import Ticket
from fairhall._internal.refusals import Forbidden, NotFound, Refusal
from fairhall._internal.store import clock, trail
from fairhall._internal.store.database import Reader, Store
from fairhall._internal.store.retries import Retry, keep, repeatable
from fairhall._internal.venues import logins
from fairhall._internal.venues.devices import Device
from fairhall._internal.venues.staff import Staff

# The Prize Payout Office, whose venue is given as null, may pay any retailer's.
_PAYABLE_HERE = "unprinted_box IS NOT NULL AND venue_id = coalesce($1, venue_id)"


@dataclass(frozen=True)
class Noted:
    recorded: int
    too_late: int
    """Tickets whose draws had closed. They can be paid only on their paper."""


@dataclass(frozen=True)
class Unprinted:
    customer: str
    issued_at: datetime
    ticket: Standing


async def record(
    store: Store, seller: Staff | Device, control_numbers: Sequence[str], customer: str
) -> Noted:
    """Only by whoever issued it, and only before the cut-off, when nobody can know that it will win."""
    digests = {numbers.digest(store.keys, typed) for typed in control_numbers}
    async with store.transaction() as tx:
        locked = await stored.lock_open(tx, store)
        found = [await tickets.by_paper(tx, digest) for digest in digests]
        if any(ticket.issued_by != seller.actor for ticket in found):
            raise Forbidden(
                "not-the-seller",
                "Only the counter or kiosk that issued a ticket can record that it did not print.",
            )
        if any(ticket.unprinted_box and _customer(store, ticket) != customer for ticket in found):
            raise Refusal(
                "already-recorded", "A failure is already recorded for this ticket, in another name."
            )
        now = await clock.now(tx)
        on_sale = {draw.round.id for draw in locked if draw.is_on_sale(now)}
        in_time = [ticket for ticket in found if ticket.round_id in on_sale or ticket.unprinted_box]
        if not in_time:
            raise Refusal(
                "sales-closed", "The draw has closed, so a printer failure can no longer be recorded."
            )
        for ticket in (ticket for ticket in in_time if not ticket.unprinted_box):
            box = store.keys.encrypt(customer.encode(), f"customer {ticket.id}")
            await tx.execute("UPDATE holdem_tickets SET unprinted_box = $2 WHERE id = $1", ticket.id, box)
            await trail.record(tx, "printer-failed", seller.actor, ticket.venue_id, ticket_id=ticket.id)
    return Noted(len(in_time), len(found) - len(in_time))


async def listed(store: Store, clerk: Staff, before: int, limit: int) -> list[Unprinted]:
    """Those not yet paid, newest first."""
    db, now = store.pool, await clock.now(store.pool)
    condition = f"{_PAYABLE_HERE} AND paid_at IS NULL AND id < $2 ORDER BY id DESC LIMIT $3"
    return [
        Unprinted(
            _customer(store, ticket),
            clerk.workplace.local(ticket.issued_at),
            await standing(db, ticket, await stored.by_round(db, store, ticket.round_id), now),
        )
        for ticket in await tickets.select(db, condition, _retailer(clerk), before or 2**62, limit)
    ]


@repeatable
async def pay(
    store: Store, retry: Retry, clerk: Staff, number: int, serial: int, override: Override
) -> Payment:
    approved = await overrides.approve(store, clerk, "pay-unprinted", f"ticket {number}-{serial}", override)
    async with store.transaction() as tx:
        ticket = await _find(tx, store, clerk, number, serial)
        # The Prize Payout Office may judge a name that the counter misspelt.
        if _retailer(clerk) and plain(override.identity.name) != plain(_customer(store, ticket)):
            raise Forbidden(
                "wrong-identity",
                "The ID is not in the name that was recorded. The Prize Payout Office can look into it.",
            )
        payment = await claims.pay_ticket(tx, store, clerk, ticket)
        if claims.is_large(store, payment.ticket):
            logins.require_senior_second(clerk, approved.second, clerk.venue_id)
        await overrides.record(tx, store.keys, approved, payment.transaction_id, ticket_id=ticket.id)
        return await keep(tx, store.keys, retry, payment)


async def _find(db: Reader, store: Store, clerk: Staff, number: int, serial: int) -> Ticket:
    draw = await stored.by_number(db, store, number)
    condition = f"{_PAYABLE_HERE} AND round_id = $2 AND serial = $3"
    for ticket in await tickets.select(db, condition, _retailer(clerk), draw.round.id, serial):
        return ticket
    raise NotFound(
        "not-unprinted",
        "No printer failure was recorded here for that ticket, so it is paid only on its paper.",
    )


def _customer(store: Store, ticket: Ticket) -> str:
    return store.keys.decrypt(ticket.unprinted_box or b"", f"customer {ticket.id}").decode()


def _retailer(clerk: Staff) -> int | None:
    return clerk.venue_id if clerk.workplace.kind == "retailer" else None
