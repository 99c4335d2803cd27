"""A ticket that failed to print. It is neither printed again (2) nor cancelled (12), so it stays in its draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from fairhall._internal.accounts import accounts, numbers, overrides
from fairhall._internal.accounts.overrides import Grounds, Override
from fairhall._internal.accounts.protection.cash_watch import CashWatch
from fairhall._internal.games.holdem import stored, tickets
from fairhall._internal.games.holdem.commands import claims
from fairhall._internal.games.holdem.commands.claims import Payable, Payment
from fairhall._internal.games.holdem.rules import prizes
from fairhall._internal.games.holdem.rules.prizes import Award
from fairhall._internal.games.holdem.stored import NAME, Draw
from fairhall._internal.games.holdem.ticket_status import Standing, status_of
from fairhall._internal.games.holdem.tickets import Ticket
from fairhall._internal.ledger import chart
from fairhall._internal.people import exclusions, identities
from fairhall._internal.people.identities import Identity, WrongIdentity
from fairhall._internal.people.noted_refusals import noting
from fairhall._internal.people.personal_columns import PersonalColumn
from fairhall._internal.refusals import Forbidden, Malformed, NotFound, Refusal
from fairhall._internal.staff.members import Staff
from fairhall._internal.staff.seconders import Rank
from fairhall._internal.store import clock, locks, trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock, LockKind
from fairhall._internal.store.pipeline import Command, Composite, Loader, Plan, Step, refusing, run
from fairhall._internal.store.pipeline.idempotency import repeatable
from fairhall._internal.store.pipeline.stored_answers import Retry
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.secrets.keys import Keys
from fairhall._internal.store.sql import Query, Write
from fairhall._internal.venues.devices import Device

JOB = "note-results"
CUSTOMERS = PersonalColumn(
    "holdem_tickets", "unprinted_box", over_at="coalesce(paid_at, issued_at + interval '368 days')"
)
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
    digests = {numbers.digest(store.keys, typed) for typed in control_numbers}
    venue = seller.workplace if isinstance(seller, Staff) else seller.venue
    payer = await accounts.find_voucher(store, venue, voucher) if voucher else None
    found = [await tickets.by_paper(store.pool, digest) for digest in digests]
    return await run(store, _RecordFailure(seller, found, customer, payer.id if payer else None))


class _Stake(NamedTuple):
    round_id: int | None
    at: datetime


class _Failure(NamedTuple):
    tickets: list[Ticket]
    draws: dict[int, Draw]
    stakes: set[_Stake]
    """The ledger says who paid for a paper, since a raise may be paid by another voucher than the ticket was."""


_STAKES = Query[_Stake, str](
    "SELECT round_id, at FROM ledger_entries JOIN ledger_transactions ON id = transaction_id WHERE account = $1"
)
_NAME_CUSTOMER = Write[int, bytes]("UPDATE holdem_tickets SET unprinted_box = $2 WHERE id = $1")


@dataclass(frozen=True)
class _RecordFailure(Command[_Failure, Noted]):
    """Only by whoever issued it, and only while nobody can know that it will win. The name may follow later."""

    seller: Staff | Device
    found: list[Ticket]
    customer: str | None
    voucher_id: int | None

    def locks(self) -> list[Lock]:
        return [
            *map(tickets.lock, self.found),
            *(locks.shared(LockKind.ROUND, one.round_id) for one in self.found),
        ]

    async def load(self, tx: Loader) -> _Failure:
        return _Failure(
            [await tickets.again(tx, ticket) for ticket in sorted(self.found, key=lambda ticket: ticket.id)],
            await stored.by_rounds(tx, tx.store, {ticket.round_id for ticket in self.found}),
            set(await tx.all(_STAKES(chart.player(self.voucher_id))) if self.voucher_id else ()),
        )

    def decide(self, failure: _Failure, plan: Plan) -> Noted:
        (found, draws, stakes), customer = failure, self.customer
        _require_own(self.seller, found, plan.now)
        if isinstance(self.seller, Device) and self.voucher_id is None:
            # Without it, a passer-by could put their own name to the tickets on a kiosk's screen.
            raise Malformed("voucher-needed", "Scan the voucher that paid for these tickets.")
        if self.voucher_id and {_Stake(ticket.round_id, ticket.issued_at) for ticket in found} - stakes:
            raise Forbidden("not-the-buyer", "That is not the voucher that paid for these tickets.")
        names = {ticket.id: _customer(plan.keys, ticket) for ticket in found if ticket.unprinted_box}
        if customer and any(name not in ("", customer) for name in names.values()):
            raise Refusal(
                "already-recorded", "A failure is already recorded for this ticket, in another name."
            )
        unshown = {
            key for key, draw in draws.items() if not draw.street and draw.state not in ("settled", "void")
        }
        in_time = [ticket for ticket in found if ticket.round_id in unshown or ticket.id in names]
        if not in_time:
            raise Refusal(
                "sales-closed", "The deal has begun, so a printer failure can no longer be recorded."
            )
        for ticket in in_time:
            if ticket.id not in names or (customer and not names[ticket.id]):
                box = plan.keys.encrypt((customer or "").encode(), f"customer {ticket.id}")
                plan.write(_NAME_CUSTOMER(ticket.id, box))
                kind = "unprinted-named" if ticket.id in names else "printer-failed"
                trail.record(plan, kind, self.seller.actor, ticket.venue.id, ticket_id=ticket.id)
        return Noted(len(in_time), len(found) - len(in_time))


_UNDECIDED = "unprinted_box IS NOT NULL AND unprinted_won IS NULL"
_IN_DRAW = Query[Ticket, int](f"{tickets.SELECT} {_UNDECIDED} AND round_id + 0 = $1::bigint")
_IN_SETTLED_DRAWS = Query[Ticket](
    f"{tickets.SELECT} {_UNDECIDED} AND (SELECT state FROM holdem_draws WHERE round_id = t.round_id) = 'settled'"
)
_NOTE_RESULT = Write[int, bool]("UPDATE holdem_tickets SET unprinted_won = $2 WHERE id = $1")
_SCHEDULE = Write[str, str](
    f"""INSERT INTO due_work (game, job, subject, due_at) SELECT $1::text, $2::text, 0, steady_clock()
        WHERE EXISTS ({_IN_SETTLED_DRAWS.text}) ON CONFLICT DO NOTHING"""
)


async def in_draw(db: Reader, draw: Draw) -> list[Ticket]:
    return await db.all(_IN_DRAW(draw.round.id))


def note_result(plan: Plan, ticket: Ticket, draw: Draw, awards: tuple[Award, ...]) -> None:
    """Mark whether it has won, so that the list can put the winners first."""
    won = any(prizes.ticket_prizes(awards, draw.pocket(ticket.serial), ticket.shares).values())
    plan.write(_NOTE_RESULT(ticket.id, won))


def install(plan: Plan) -> None:
    plan.write(_SCHEDULE(NAME, JOB))


@dataclass(frozen=True)
class NoteResults(Command[tuple[list[Ticket], dict[int, Draw]], None]):
    """For the draws that release b6ff19e settled, which did not note which unprinted tickets won."""

    subject: int

    async def load(self, tx: Loader) -> tuple[list[Ticket], dict[int, Draw]]:
        found = await tx.all(_IN_SETTLED_DRAWS())
        return found, await stored.by_rounds(tx, tx.store, {ticket.round_id for ticket in found})

    def decide(self, state: tuple[list[Ticket], dict[int, Draw]], plan: Plan) -> None:
        found, draws = state
        for ticket in found:
            note_result(plan, ticket, draws[ticket.round_id], draws[ticket.round_id].awards)


_UNPAID = Query[Ticket, int | None, bool, int, int](
    f"""{tickets.SELECT} {_PAYABLE_HERE} AND paid_at IS NULL AND (unprinted_won IS NOT false, id) < ($2, $3)
        ORDER BY unprinted_won IS NOT false DESC, id DESC LIMIT $4"""
)
_BY_SERIAL = Query[Ticket, int | None, int, int](
    f"{tickets.SELECT} {_PAYABLE_HERE} AND round_id = $2 AND serial = $3"
)


async def listed(store: Store, clerk: Staff, cursor: int, limit: int) -> list[Unprinted]:
    """Those not yet paid, newest first, with the ones that lost after all the others."""
    async with store.snapshot() as tx:
        found = await tx.all(_UNPAID(_retailer(clerk), cursor < _LOSERS, cursor % _LOSERS or _LOSERS, limit))
        draws, now = (
            await stored.by_rounds(tx, store, {ticket.round_id for ticket in found}),
            await clock.now(tx),
        )
    return [
        Unprinted(
            _customer(store.keys, ticket),
            clerk.workplace.local(ticket.issued_at),
            status_of(ticket, draws[ticket.round_id], now),
        )
        for ticket in found
    ]


@repeatable
async def pay(
    store: Store, retry: Retry, clerk: Staff, number: int, serial: int, override: Override
) -> Payment:
    grounds = await overrides.prepare(store, clerk, "pay-unprinted", f"ticket {number}-{serial}", override)
    async with noting(store, clerk):
        return await run(store, _PayUnprinted(grounds, number, serial), retry)


@dataclass(frozen=True)
class _PayUnprinted(Composite[Payment]):
    grounds: Grounds
    number: int
    serial: int

    def locks(self) -> list[Lock]:
        return self.grounds.pair.locks()

    async def load(self, tx: Loader) -> Step[Payment]:
        clerk, draw = self.grounds.pair.first, await stored.by_number(tx, tx.store, self.number)
        if (ticket := await tx.first(_BY_SERIAL(_retailer(clerk), draw.round.id, self.serial))) is None:
            raise NotFound(
                "not-unprinted",
                "No printer failure was recorded here for that ticket, so it is paid only on its paper.",
            )
        await self.grounds.pair.require_unused(tx)
        shown, title = self.grounds.identity, f"Hold'em ticket {self.number}-{self.serial}"
        watch, payable = await CashWatch.load(tx, None, shown), await Payable.load(tx, clerk, ticket)
        recorded = Identity(_customer(tx.keys, payable.ticket), "", "")
        sentence = "The ID is not in the name that was recorded, and the ticket is paid to no other."
        if not recorded.name:
            return refusing(WrongIdentity(sentence, ["name"], ticket_id=ticket.id))
        require_buyer = await identities.matching(
            tx, recorded, shown, f"the buyer of {title}", sentence, ticket_id=ticket.id
        )
        check_claimant = await exclusions.check_claim(tx, shown, title, ticket.issued_at, ticket_id=ticket.id)

        def decide(plan: Plan) -> Payment:
            require_buyer(plan)
            check_claimant(plan)
            payment = payable.pay(plan)
            rank: Rank = "senior" if claims.is_large(plan.settings, payment.ticket) else "colleague"
            watch.record(
                plan, clerk, payment.transaction_id, "out", payment.cash_cents - payment.rounding_cents
            )
            overrides.record(plan, self.grounds, payment.transaction_id, rank=rank, ticket_id=ticket.id)
            return payment

        return decide


def _customer(keys: Keys, ticket: Ticket) -> str:
    """Empty if no name was given, or if it has been erased."""
    return (
        keys.decrypt(ticket.unprinted_box, f"customer {ticket.id}").decode() if ticket.unprinted_box else ""
    )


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


def _retailer(clerk: Staff) -> int | None:
    return clerk.venue_id if clerk.workplace.kind == "retailer" else None
