"""Issuing invoices. Each covers days that have closed, and no day is on two."""

import calendar
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from fairhall._internal.ledger import closed_days, posting
from fairhall._internal.ledger.posting import Transaction, post
from fairhall._internal.ledger.totals import Scope
from fairhall._internal.office.books import figures, invoices
from fairhall._internal.office.books.invoices import ISSUED, IssuedInvoice, SoFar
from fairhall._internal.refusals import Malformed
from fairhall._internal.store import clock, trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock
from fairhall._internal.store.pipeline import Command, Loader, Plan, run
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query, Write
from fairhall._internal.venues import details
from fairhall._internal.venues.details import Cycle, ListedVenue

_A_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Run:
    venue_id: int | None = None
    first_day: date | None = None
    """For a venue that has never been invoiced, earlier days are left out, by later runs too."""
    last_day: date | None = None
    part_periods: bool = False
    """Also invoice the closed days of a week or month that has not ended."""


@dataclass(frozen=True)
class Billed:
    """One invoice of a run. In a preview it has no number."""

    number: int | None
    venue: str
    first_day: date
    last_day: date
    due_cents: int


def period(cycle: Cycle, day: date) -> tuple[date, date]:
    """A week runs from Monday to Sunday."""
    if cycle == "week":
        return day - timedelta(day.weekday()), day + timedelta(6 - day.weekday())
    return day.replace(day=1), day.replace(day=calendar.monthrange(day.year, day.month)[1])


async def preview(store: Store, asked: Run) -> list[Billed]:
    async with store.snapshot() as tx:
        now, due = await clock.now(tx), []
        for venue in await _venues(tx, asked):
            _check_first_day(asked, venue, now)
            due += await _due(tx, store, venue, await invoices.so_far(tx, venue.id), asked, now)
        return list(map(_billed, due))


async def issue(store: Store, actor: str, asked: Run) -> list[Billed]:
    """Each venue is a transaction of its own. A run that is cut short, or repeated, issues only what is still due."""
    return [
        one
        for venue in await _venues(store.pool, asked)
        for one in await run(store, _Issue(actor, venue.id, asked))
    ]


async def _venues(db: Reader, asked: Run) -> list[ListedVenue]:
    if asked.venue_id is None:
        return [venue for venue in await details.listed(db) if venue.kind in invoices.BILLED]
    if (venue := await details.get(db, asked.venue_id)).kind not in invoices.BILLED:
        raise Malformed("wrong-venue", "Only halls and retailers are invoiced.")
    return [venue]


def _check_first_day(asked: Run, venue: ListedVenue, now: datetime) -> None:
    if asked.first_day and asked.first_day > venue.local(now).date() + _A_DAY:
        raise Malformed("period", "Days that have not come cannot have been billed by other means.")


async def _due(
    db: Reader, store: Store, venue: ListedVenue, so_far: SoFar, asked: Run, now: datetime
) -> list[IssuedInvoice]:
    """With no numbers yet. A period with no trade has no invoice."""
    closed = await closed_days.closed_through(db, venue.id)
    through, today = min(closed or Scope.first, asked.last_day or Scope.last), venue.local(now).date()
    before, billed_to = so_far.last, so_far._replace(start=asked.first_day or so_far.start).through
    found: list[IssuedInvoice] = []
    while billed_to < through and (traded := await invoices.first_trade_after(db, venue.id, billed_to)):
        first, last = period(venue.invoice_cycle, traded)
        if traded > through or (last > through and not asked.part_periods):
            break
        first, billed_to = max(first, billed_to + _A_DAY), min(last, through)
        sums = await figures.read(db, venue.id, first, billed_to, before.figures.loss_cents if before else 0)
        before = IssuedInvoice(
            number=0,
            operator_name=store.settings.operator_name,
            venue_id=venue.id,
            venue=venue.name,
            address=venue.address,
            contact=venue.contact,
            first_day=first,
            last_day=billed_to,
            issued_on=today,
            due_on=today + timedelta(venue.days_to_pay),
            figures=sums,
        )
        found.append(before)
    return found


_LAST_NUMBER = Query[int]("SELECT coalesce(max(id), 0) FROM invoices")
_START_FROM = Write[int, date](
    """INSERT INTO venue_details (venue_id, invoiced_from) VALUES ($1, $2)
       ON CONFLICT (venue_id) DO UPDATE SET invoiced_from = $2"""
)


@dataclass(kw_only=True)
class _NewInvoice:
    id: int
    venue_id: int
    first_day: date
    last_day: date
    due_cents: int
    body: Any


_INSERT = Write[_NewInvoice](
    """INSERT INTO invoices (id, venue_id, first_day, last_day, due_cents, body)
       VALUES ($id, $venue_id, $first_day, $last_day, $due_cents, $body)"""
)


class _ToIssue(NamedTuple):
    venue: ListedVenue
    due: list[IssuedInvoice]
    new_start: date | None


@dataclass(frozen=True)
class _Issue(Command[_ToIssue, list[Billed]]):
    actor: str
    venue_id: int
    asked: Run

    def locks(self) -> list[Lock]:
        return [invoices.LOCK, posting.venue_lock(self.venue_id)]

    async def load(self, tx: Loader) -> _ToIssue:
        venue, last_number = await tx.together(details.get(tx, self.venue_id), tx.one(_LAST_NUMBER()))
        so_far = await invoices.so_far(tx, venue.id)
        due = await _due(tx, tx.store, venue, so_far, self.asked, tx.now)
        numbered = [replace(one, number=number) for number, one in enumerate(due, last_number + 1)]
        is_settled = so_far.last or so_far.start == self.asked.first_day
        return _ToIssue(venue, numbered, None if is_settled else self.asked.first_day)

    def decide(self, state: _ToIssue, plan: Plan) -> list[Billed]:
        venue, due, start = state
        _check_first_day(self.asked, venue, plan.now)
        if start:
            plan.write(_START_FROM(venue.id, start))
            trail.record(plan, "earlier-days-not-invoiced", self.actor, venue.id, first_day=str(start))
        for one in due:
            body, cents = ISSUED.dump_python(one, mode="json"), one.figures.due_cents
            row = _NewInvoice(
                id=one.number,
                venue_id=venue.id,
                first_day=one.first_day,
                last_day=one.last_day,
                due_cents=cents,
                body=body,
            )
            plan.write(_INSERT(row))
            if entries := one.figures.entries:
                origin = venue.origin(self.actor, plan.now)
                post(plan, Transaction(figures.INVOICE, origin, entries, once=f"invoice:{one.number}"))
            about = {"invoice": one.number, "days": f"{one.first_day} to {one.last_day}", "due_cents": cents}
            trail.record(plan, "invoice-issued", self.actor, venue.id, **about, _digest=invoices.digest(body))
        return list(map(_billed, due))


def _billed(one: IssuedInvoice) -> Billed:
    return Billed(
        number=one.number or None,
        venue=one.venue,
        first_day=one.first_day,
        last_day=one.last_day,
        due_cents=one.figures.due_cents,
    )
