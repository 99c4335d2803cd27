"""Payments against an invoice, and to the charities on its statements. A wrong one is reversed, and never edited."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from fairhall._internal.ledger import chart, posting
from fairhall._internal.ledger.posting import Transaction, post
from fairhall._internal.money import dollars
from fairhall._internal.office.books import figures, invoices
from fairhall._internal.office.books.invoices import Invoice, InvoicePayment
from fairhall._internal.refusals import Malformed, NotFound, Refusal
from fairhall._internal.staff.members import Staff
from fairhall._internal.store import trail
from fairhall._internal.store.locks import Lock
from fairhall._internal.store.pipeline import Command, Loader, Plan, ReadBack
from fairhall._internal.store.sql import Write
from fairhall._internal.venues import venues
from fairhall._internal.venues.venues import Venue


@dataclass(kw_only=True)
class _NewPayment:
    id: int
    invoice_id: int
    statement: int | None
    amount_cents: int
    paid_on: date
    reference: str
    reverses: int | None
    staff_id: int


_INSERT = Write[_NewPayment](
    """INSERT INTO invoice_payments (id, invoice_id, statement, amount_cents, paid_on, reference, reverses, staff_id)
       OVERRIDING SYSTEM VALUE
       VALUES ($id, $invoice_id, $statement, $amount_cents, $paid_on, $reference, $reverses, $staff_id)"""
)


def entries(statement: int | None, cents: int) -> dict[str, int]:
    if statement is None:
        return {chart.RECEIVABLES: cents, chart.BANK: -cents}
    return {chart.CHARITIES: -cents, chart.BANK: cents}


class _Loaded(NamedTuple):
    invoice: Invoice
    venue: Venue
    payment_id: int


@dataclass(frozen=True)
class _OnInvoice(Command[_Loaded, Invoice]):
    admin: Staff
    number: int
    reference: str

    def locks(self) -> list[Lock]:
        return [invoices.LOCK]

    async def load(self, tx: Loader) -> _Loaded:
        invoice = await invoices.get(tx, self.number)
        await tx.lock([posting.venue_lock(invoice.issued.venue_id)])
        return _Loaded(
            invoice, await venues.get(tx, invoice.issued.venue_id), await tx.new_id("invoice_payments")
        )

    def _record(self, plan: Plan, venue: Venue, new: InvoicePayment) -> ReadBack[Invoice]:
        row = _NewPayment(
            id=new.id,
            invoice_id=self.number,
            statement=new.statement,
            amount_cents=new.amount_cents,
            paid_on=new.paid_on,
            reference=new.reference,
            reverses=new.reverses,
            staff_id=self.admin.id,
        )
        plan.write(_INSERT(row))
        origin, moved = venue.origin(self.admin.actor, plan.now), entries(new.statement, new.amount_cents)
        post(plan, Transaction(figures.PAYMENT, origin, moved, once=f"payment:{new.id}"))
        kind = (
            "payment-reversed"
            if new.reverses
            else "invoice-paid"
            if new.statement is None
            else "charity-paid"
        )
        about = {"invoice": self.number, "amount_cents": new.amount_cents, "reference": new.reference}
        trail.record(plan, kind, self.admin.actor, venue.id, **about, _payment=new.id)
        return ReadBack(lambda db: invoices.get(db, self.number))


@dataclass(frozen=True)
class Pay(_OnInvoice):
    statement: int | None
    cents: int
    paid_on: date | None

    def decide(self, state: _Loaded, plan: Plan) -> ReadBack[Invoice]:
        invoice, venue, payment_id = state
        charities = [
            place for place, one in enumerate(invoice.issued.figures.statements) if one.party == "charity"
        ]
        if self.statement not in (None, *charities):
            raise NotFound("unknown-statement", f"Invoice {self.number} has no such statement for a charity.")
        owed, today = invoice.owed_on(self.statement), venue.local(plan.now).date()
        if self.cents > abs(owed):
            raise Refusal(
                "overpaid",
                f"Only {dollars(abs(owed))} is left to pay." if owed else "It has been paid in full.",
            )
        if not invoice.issued.first_day <= (paid_on := self.paid_on or today) <= today:
            raise Malformed("period", f"The day of a payment is from {invoice.issued.first_day} to {today}.")
        cents = self.cents if owed > 0 else -self.cents
        new = InvoicePayment(
            id=payment_id,
            statement=self.statement,
            amount_cents=cents,
            paid_on=paid_on,
            reference=self.reference,
            reverses=None,
            recorded_by=self.admin.name,
        )
        return self._record(plan, venue, new)


@dataclass(frozen=True)
class Reverse(_OnInvoice):
    wrong_id: int

    def decide(self, state: _Loaded, plan: Plan) -> ReadBack[Invoice]:
        invoice, venue, payment_id = state
        if (wrong := next((one for one in invoice.payments if one.id == self.wrong_id), None)) is None:
            raise NotFound("unknown-payment", f"Invoice {self.number} has no payment {self.wrong_id}.")
        if wrong.reverses or any(one.reverses == wrong.id for one in invoice.payments):
            raise Refusal("already-reversed", "That payment is a reversal, or has been reversed.")
        back = InvoicePayment(
            id=payment_id,
            statement=wrong.statement,
            amount_cents=-wrong.amount_cents,
            paid_on=venue.local(plan.now).date(),
            reference=self.reference,
            reverses=wrong.id,
            recorded_by=self.admin.name,
        )
        return self._record(plan, venue, back)
