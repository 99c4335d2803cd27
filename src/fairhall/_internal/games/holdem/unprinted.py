"""A ticket that failed to print. It is neither printed again (2) nor cancelled (12), so it stays in its draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from fairhall._internal.accounts import accounts, identities, numbers, overrides
from fairhall._internal.accounts.identities import WrongIdentity, same_name
from fairhall._internal.accounts.overrides import Override
from fairhall._internal.games.holdem import claims, stored, tickets
from fairhall._internal.games.holdem.claims import Payment
from fairhall._internal.games.holdem.standing import Standing, standing
from fairhall._internal.games.holdem.tickets import Ticket
from fairhall._internal.ledger import chart
from fairhall._internal.refusals import Forbidden, NotFound, Refusal
from fairhall._internal.rules.holdem import prizes
from fairhall._internal.store import clock, trail
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.receipts import Retry
from fairhall._internal.store.retries import repeatable
from fairhall._internal.venues import logins
from fairhall._internal.venues.devices import Device
from fairhall._internal.venues.staff import Staff

# The Prize Payout Office, whose venue is given as null, may pay any retailer's.
_PAYABLE_HERE = "unprinted_box IS NOT NULL AND venue_id = coalesce($1, venue_id)"
_KIOSK_VISIT = timedelta(minutes=5)
_LOSERS = 2**52
"""Added to a ticket's id in a cursor, once the list has reached the tickets that lost."""


@dataclass(frozen=True)
class Noted:
    recorded: int
    too_late: int
    """Tickets whose draws had begun to be shown. They can be paid only on their paper."""


@dataclass(frozen=True)
class Unprinted:
    customer: str
    """Empty if no name has been given, and then it cannot be paid."""
    issued_at: datetime
    ticket: Standing

    @property
    def cursor(self) -> int:
        return self.ticket.id + _LOSERS * (self.ticket.state == "lost")


async def record(
    store: Store,
    seller: Staff | Device,
    control_numbers: Sequence[str],
    customer: str | None,
    voucher: str | None,
) -> Noted:
    """Only by whoever issued it, and only while nobody can know that it will win. The name may follow later."""
    digests = {numbers.digest(store.keys, typed) for typed in control_numbers}
    venue = seller.workplace if isinstance(seller, Staff) else seller.venue
    payer = await accounts.find_voucher(store, venue, voucher) if voucher else None
    async with store.transaction() as tx:
        unshown = await _lock_unshown(tx, digests)
        found = [await tickets.by_paper(tx, digest) for digest in digests]
        found = await tickets.select(tx, "id = ANY ($1) ORDER BY id FOR NO KEY UPDATE", [t.id for t in found])
        _require_own(seller, found, await clock.now(tx))
        if payer:
            await _require_paid_by(tx, payer.id, found)
        names = {ticket.id: _customer(store, ticket) for ticket in found if ticket.unprinted_box}
        if customer and any(name not in ("", customer) for name in names.values()):
            raise Refusal(
                "already-recorded", "A failure is already recorded for this ticket, in another name."
            )
        in_time = [ticket for ticket in found if ticket.round_id in unshown or ticket.id in names]
        if not in_time:
            raise Refusal(
                "sales-closed", "The deal has begun, so a printer failure can no longer be recorded."
            )
        for ticket in in_time:
            if ticket.id not in names or (customer and not names[ticket.id]):
                box = store.keys.encrypt((customer or "").encode(), f"customer {ticket.id}")
                await tx.execute("UPDATE holdem_tickets SET unprinted_box = $2 WHERE id = $1", ticket.id, box)
                kind = "unprinted-named" if ticket.id in names else "printer-failed"
                await trail.record(tx, kind, seller.actor, ticket.venue_id, ticket_id=ticket.id)
    return Noted(len(in_time), len(found) - len(in_time))


async def _lock_unshown(tx: Tx, digests: set[bytes]) -> set[int]:
    """These tickets' draws of which no card has been shown. None is shown, and no ticket raised, until the commit."""
    rows = await tx.fetch(
        """SELECT round_id FROM holdem_draws WHERE street = 0 AND state NOT IN ('settled', 'void')
           AND round_id = ANY (ARRAY(SELECT round_id FROM holdem_tickets WHERE control_digest = ANY ($1)))
           ORDER BY round_id FOR SHARE""",
        digests,
    )
    return {row["round_id"] for row in rows}


def _require_own(seller: Staff | Device, found: list[Ticket], now: datetime) -> None:
    if any(ticket.issued_by != seller.actor for ticket in found):
        raise Forbidden(
            "not-the-seller",
            "Only the counter or kiosk that issued a ticket can record that it did not print.",
        )
    if isinstance(seller, Device) and any(
        now - ticket.issued_at > _KIOSK_VISIT and not ticket.unprinted_box for ticket in found
    ):
        raise Forbidden("visit-over", "A kiosk records a printer failure only just after the purchase.")


async def _require_paid_by(db: Reader, account_id: int, found: list[Ticket]) -> None:
    """The ledger says who paid for a paper, since a raise may be paid by another voucher than the ticket was."""
    paid = await db.fetch(
        "SELECT round_id, at FROM ledger_entries JOIN ledger_transactions ON id = transaction_id WHERE account = $1",
        chart.player(account_id),
    )
    if {(ticket.round_id, ticket.issued_at) for ticket in found} - {tuple(row) for row in paid}:
        raise Forbidden("not-the-buyer", "That is not the voucher that paid for these tickets.")


async def note_results(db: Reader, store: Store) -> None:
    """Mark which unprinted tickets of settled draws have won, so that the list can put those first."""
    for ticket in await tickets.select(
        db,
        """unprinted_box IS NOT NULL AND unprinted_won IS NULL
           AND (SELECT state FROM holdem_draws d WHERE d.round_id = holdem_tickets.round_id) = 'settled' ORDER BY id""",
    ):
        draw = await stored.by_round(db, store, ticket.round_id)
        won = any(prizes.ticket_prizes(draw.awards, draw.pocket(ticket.serial), ticket.shares).values())
        await db.execute("UPDATE holdem_tickets SET unprinted_won = $2 WHERE id = $1", ticket.id, won)


async def listed(store: Store, clerk: Staff, cursor: int, limit: int) -> list[Unprinted]:
    """Those not yet paid, newest first, with the ones that lost after all the others."""
    async with store.snapshot() as tx:
        condition = f"""{_PAYABLE_HERE} AND paid_at IS NULL AND (unprinted_won IS NOT false, id) < ($2, $3)
                        ORDER BY unprinted_won IS NOT false DESC, id DESC LIMIT $4"""
        place = cursor < _LOSERS, cursor % _LOSERS or _LOSERS
        now = await clock.now(tx)
        return [
            Unprinted(
                _customer(store, ticket),
                clerk.workplace.local(ticket.issued_at),
                await standing(tx, ticket, await stored.by_round(tx, store, ticket.round_id), now),
            )
            for ticket in await tickets.select(tx, condition, _retailer(clerk), *place, limit)
        ]


@repeatable
async def pay(
    store: Store, retry: Retry, clerk: Staff, number: int, serial: int, override: Override
) -> Payment:
    approved = await overrides.approve(store, clerk, "pay-unprinted", f"ticket {number}-{serial}", override)
    async with identities.noting_wrong_ones(store.pool, clerk), store.transaction() as tx:
        ticket = await _find(tx, store, clerk, number, serial)
        customer = _customer(store, ticket)
        if not (customer and same_name(override.identity.name, customer)):
            sentence = "The ID is not in the name that was recorded, and the ticket is paid to no other."
            raise WrongIdentity(sentence, override.identity, ["name"], ticket_id=ticket.id)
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
