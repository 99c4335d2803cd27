"""Raising a ticket (6): the same cards and serial, with more shares."""

from dataclasses import dataclass

from fairhall._internal.accounts import numbers
from fairhall._internal.accounts.gate import Gate, Payer
from fairhall._internal.accounts.seats import Seat
from fairhall._internal.games.holdem import stored, tickets
from fairhall._internal.games.holdem.stored import NAME
from fairhall._internal.games.holdem.tickets import Purchase, Ticket
from fairhall._internal.money import dollars, portion
from fairhall._internal.refusals import Malformed, Refusal
from fairhall._internal.rules.holdem.terms import SHARE_CENTS, raise_price
from fairhall._internal.store import clock, trail
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.receipts import Retry
from fairhall._internal.store.retries import repeatable
from fairhall._internal.venues.devices import Device
from fairhall._internal.venues.staff import Staff


@dataclass(frozen=True)
class Raise:
    ticket: str | tuple[int, int]
    """A control number, or a web ticket's draw and serial."""
    stake_cents: int
    """The whole stake afterwards."""
    total_cents: int


@repeatable
async def raise_ticket(
    store: Store,
    retry: Retry,
    caller: Staff | Device | Seat,
    asked: Raise,
    voucher: str | None,
    age_confirmed: bool,
) -> Purchase:
    payer = await Payer.of(store, caller, voucher, age_confirmed)
    async with store.transaction() as tx:
        gate = Gate(tx, NAME)
        await gate.lock([payer])
        locked = {draw.round.id: draw for draw in await stored.lock_open(tx, store)}
        ticket = await _find(tx, store, payer, asked.ticket)
        draw, now = locked.get(ticket.round_id), await clock.now(tx)
        if draw is None or not draw.is_on_sale(now):
            raise Refusal("sales-closed", "This ticket's draw has closed, so it cannot be raised.")
        price = raise_price(ticket.shares, asked.stake_cents)
        if price != asked.total_cents:
            raise Refusal(
                "not-as-shown", f"This raise costs {dollars(price)}, not {dollars(asked.total_cents)}."
            )
        commissions = {ticket.round_id: portion(price, draw.terms.commission_rate)}
        await gate.admit(payer, now, {ticket.round_id: price}, "raise", commissions)
        await gate.post()

        shares = asked.stake_cents // SHARE_CENTS
        issuer = payer.actor, now, payer.venue.id
        if ticket.control_digest:
            await tx.execute(
                """INSERT INTO holdem_void_papers (control_digest, ticket_id, shares, voided_by, voided_at, venue_id)
                   VALUES ($1, $2, $3, $4, $5, $6)""",
                ticket.control_digest,
                ticket.id,
                ticket.shares,
                *issuer,
            )
        before = {"by": ticket.issued_by, "at": ticket.issued_at.isoformat(), "venue_id": ticket.venue_id}
        await trail.record(
            tx,
            "ticket-raised",
            payer.actor,
            payer.venue.id,
            ticket_id=ticket.id,
            old_cents=ticket.shares * SHARE_CENTS,
            new_cents=asked.stake_cents,
            _issued=before,
        )
        control_number, control_digest, last_digits = tickets.new_paper(store.keys, payer.venue)
        await tx.execute(
            """UPDATE holdem_tickets SET shares = $2, control_digest = $3, last_digits = $4, unprinted_box = NULL,
                   issued_by = $5, issued_at = $6, venue_id = $7 WHERE id = $1""",
            ticket.id,
            shares,
            control_digest,
            last_digits,
            *issuer,
        )
        await tx.execute(
            "UPDATE holdem_draws SET shares_sold = shares_sold + $2 WHERE round_id = $1",
            ticket.round_id,
            shares - ticket.shares,
        )
        balance = gate.balances[payer.account_id] if payer.account_id else None
        issued = tickets.issued(draw, ticket.serial, shares, payer.venue, control_number)
        return await keep(
            tx,
            store.keys,
            retry,
            Purchase(payer.venue.local(now), payer.venue.name, price, balance, [issued]),
        )


async def _find(tx: Tx, store: Store, payer: Payer, named: str | tuple[int, int]) -> Ticket:
    if isinstance(named, str) == (payer.venue.kind == "web"):
        raise Malformed(
            "wrong-channel", "A paper ticket is raised by its control number, and a web ticket on the web."
        )
    if isinstance(named, str):
        return await tickets.by_paper(tx, numbers.digest(store.keys, named))
    number, serial = named
    return await tickets.of_account(tx, payer.account_id, await stored.by_number(tx, store, number), serial)
