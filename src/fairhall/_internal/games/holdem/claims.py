"""Checking a ticket, paying it once, and expiry (5, 9)."""

from dataclasses import dataclass, replace
from datetime import datetime

from pydantic_core import to_jsonable_python

from fairhall._internal.accounts import numbers
from fairhall._internal.accounts.identities import Identity
from fairhall._internal.games.holdem import books, stored, tickets
from fairhall._internal.games.holdem.standing import Standing, standing
from fairhall._internal.games.holdem.stored import NAME
from fairhall._internal.ledger import chart
from fairhall._internal.ledger.posting import Transaction, post
from fairhall._internal.money import Cents, dollars
from fairhall._internal.refusals import Refusal
from fairhall._internal.store import clock, events, trail
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.receipts import Retry
from fairhall._internal.store.retries import repeatable
from fairhall._internal.venues import tills
from fairhall._internal.venues.staff import Staff

EXPIRY_JOB = "expire"


@dataclass(frozen=True)
class CounterCheck:
    ticket: Standing
    payable_here: bool
    needs_claim: bool
    """It is too large to pay without a claim at a Prize Payout Office."""


@dataclass(frozen=True)
class Payment:
    at: datetime
    venue: str
    clerk: str
    transaction_id: int
    ticket: Standing
    cash_cents: Cents
    rounding_cents: int


async def check(store: Store, typed: str) -> Standing:
    """It pays nothing and changes nothing."""
    db = store.pool
    ticket = await tickets.by_paper(db, numbers.digest(store.keys, typed))
    return await standing(db, ticket, await stored.by_round(db, store, ticket.round_id), await clock.now(db))


async def check_at_counter(store: Store, clerk: Staff, typed: str) -> CounterCheck:
    """The server itself tells the customer's display, so a clerk cannot look at a win and call it a loss."""
    try:
        found = await check(store, typed)
    except Refusal as refusal:
        async with store.transaction() as tx:
            await events.announce(
                tx, _display(clerk), "ticket-refused", clerk=clerk.name, sentence=refusal.sentence
            )
        raise
    async with store.transaction() as tx:
        if found.state == "won":
            await trail.record(tx, "winner-checked", clerk.actor, clerk.venue_id, ticket_id=found.id)
        await events.announce(
            tx, _display(clerk), "ticket-checked", clerk=clerk.name, ticket=to_jsonable_python(found)
        )
    won, large = found.state == "won", is_large(store, found)
    return CounterCheck(found, (won and not large) or found.state == "refundable", won and large)


@repeatable
async def pay(store: Store, retry: Retry, clerk: Staff, typed: str) -> Payment:
    async with store.transaction() as tx:
        ticket = await tickets.by_paper(tx, numbers.digest(store.keys, typed))
        payment = await pay_ticket(tx, store, clerk, ticket)
        if is_large(store, payment.ticket):
            raise Refusal("claim-needed", f"Lodge a claim to pay {dollars(payment.ticket.prize_cents)}.")
        return await keep(tx, store.keys, retry, payment)


async def examine(
    db: Reader, store: Store, control_digest: bytes, _: Identity
) -> tuple[str, int, dict[str, int]]:
    ticket = await tickets.by_paper(db, control_digest)
    found = await standing(db, ticket, await stored.by_round(db, store, ticket.round_id), await clock.now(db))
    _require_won(found)
    return f"Hold'em ticket {found.draw}-{found.serial}", found.prize_cents, {"ticket_id": ticket.id}


async def pay_claim(tx: Tx, store: Store, officer: Staff, about: dict[str, int], claimed_at: datetime) -> int:
    [ticket] = await tickets.select(tx, "id = $1", about["ticket_id"])
    return (await pay_ticket(tx, store, officer, ticket, claimed_at)).transaction_id


async def pay_ticket(
    tx: Tx, store: Store, clerk: Staff, found: tickets.Ticket, claimed_at: datetime | None = None
) -> Payment:
    """A claim that was lodged in time is paid even if the prize has since expired. A void draw's stake is refunded."""
    await tx.execute("SELECT pg_advisory_xact_lock_shared($1)", found.round_id)
    [ticket] = await tickets.select(tx, "id = $1 FOR NO KEY UPDATE", found.id)
    if ticket.control_digest != found.control_digest:
        raise Refusal("ticket-void", "This ticket has just been raised, and is void.")
    draw, now = await stored.by_round(tx, store, ticket.round_id), await clock.now(tx)
    before = await standing(tx, ticket, draw, claimed_at or now)
    if before.state == "refundable":
        kind, source, owed = "refund", books.REFUNDS, before.stake_cents
    else:
        _require_won(before)
        kind, owed = "prize", before.prize_cents
        source = books.EXPIRED if draw.expired_at else books.UNCLAIMED
    venue, till = clerk.workplace, await tills.own(tx, clerk)
    entries = {source: -owed} | tills.payout(store.settings, clerk, till, owed)
    once = books.once(ticket.round_id, ticket.serial)
    [posted] = await post(
        tx, Transaction(kind, venue.origin(clerk.actor, now, till), entries, NAME, ticket.round_id, once)
    )
    await tx.execute(
        "UPDATE holdem_tickets SET paid_at = $2, paid_venue_id = $3 WHERE id = $1", ticket.id, now, venue.id
    )
    after = await standing(tx, replace(ticket, paid_at=now, paid_venue_id=venue.id), draw, now)
    cash = Cents(entries[chart.till(till)])
    await events.announce(
        tx,
        _display(clerk),
        "ticket-paid",
        clerk=clerk.name,
        ticket=to_jsonable_python(after),
        cash_cents=cash,
    )
    return Payment(venue.local(now), venue.name, clerk.name, posted, after, cash, cash - owed)


async def expire(tx: Tx, store: Store, round_id: int) -> None:
    """Payments hold the draw's advisory lock shared, so each prize is paid or expires, and never both."""
    await tx.execute("SELECT pg_advisory_xact_lock($1)", round_id)
    now = await clock.now(tx)
    unclaimed = await tx.fetchval(
        """SELECT sum(amount_cents)::bigint FROM ledger_transactions t JOIN ledger_entries ON transaction_id = t.id
           WHERE t.round_id = $1 AND t.kind IN ('award', 'prize') AND account = $2""",
        round_id,
        books.UNCLAIMED,
    )
    if unclaimed:
        entries = {books.UNCLAIMED: -unclaimed, books.EXPIRED: unclaimed}
        await post(
            tx,
            Transaction(
                "expiry", stored.origin(now), entries, NAME, round_id, books.once(round_id, "expiry")
            ),
        )
    await tx.execute("UPDATE holdem_draws SET expired_at = $2 WHERE round_id = $1", round_id, now)


def _require_won(found: Standing) -> None:
    if found.state != "won":
        raise Refusal(f"ticket-{found.state}", found.sentence)


def is_large(store: Store, found: Standing) -> bool:
    return found.prize_cents > store.settings.retailer_limit_cents


def _display(clerk: Staff) -> str:
    return events.stream("counter", clerk.workplace.id)
