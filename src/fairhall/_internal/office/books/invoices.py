"""Invoices as they are kept and read. What was issued never changes, and its payments are rows beside it."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from hashlib import sha256
from typing import Any, Literal, NamedTuple

from pydantic import TypeAdapter

from fairhall._internal.ledger.totals import Scope
from fairhall._internal.office.books.figures import NOT_TRADE, InvoiceFigures
from fairhall._internal.proof.record import canonical
from fairhall._internal.refusals import NotFound
from fairhall._internal.store import locks
from fairhall._internal.store.database import Tx
from fairhall._internal.store.locks import Task
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query
from fairhall._internal.venues.venues import Venue

BILLED = ("hall", "retailer")
LOCK = locks.task(Task.INVOICES)
"""It keeps the numbers from having gaps, and a split from changing under an invoice."""

InvoiceFilter = Literal["all", "unpaid", "overdue"]


@dataclass(frozen=True)
class IssuedInvoice:
    """All that is printed on it, as it was on the day."""

    number: int
    operator_name: str | None
    venue_id: int
    venue: str
    address: str
    contact: str
    first_day: date
    last_day: date
    issued_on: date
    due_on: date
    figures: InvoiceFigures


@dataclass(frozen=True)
class InvoicePayment:
    id: int
    statement: int | None
    """The place, from 0, of the charity's statement that it paid. Null for a payment of the invoice itself."""
    amount_cents: int
    """It has the sign of what was due. A reversal has the other."""
    paid_on: date
    reference: str
    reverses: int | None
    recorded_by: str


@dataclass(frozen=True)
class Invoice:
    issued: IssuedInvoice
    payments: list[InvoicePayment]
    owed_cents: int
    days_overdue: int

    def owed_on(self, statement: int | None) -> int:
        figures = self.issued.figures
        due = figures.due_cents if statement is None else figures.statements[statement].share_cents
        return due - sum(one.amount_cents for one in self.payments if one.statement == statement)


ISSUED = TypeAdapter(IssuedInvoice)
_PAYMENTS = TypeAdapter(list[InvoicePayment])


class _Row(NamedTuple):
    body: Any
    payments: Any
    owed_cents: int
    venue: Venue
    now: datetime


_OWED = """due_cents - (
    SELECT coalesce(sum(amount_cents), 0) FROM invoice_payments WHERE invoice_id = i.id AND statement IS NULL
)::bigint"""
_SELECT = f"""
    SELECT body, (
        SELECT coalesce(jsonb_agg(to_jsonb(p) || jsonb_build_object('recorded_by', name) ORDER BY p.id), '[]')
        FROM invoice_payments p JOIN staff s ON s.id = staff_id WHERE invoice_id = i.id
    ) AS payments, {_OWED} AS owed_cents, v AS venue, (SELECT steady_clock()) AS now
    FROM invoices i JOIN venues v ON v.id = i.venue_id WHERE ($1::bigint IS NULL OR i.venue_id = $1) AND"""
_BY_NUMBER = Query[_Row, int | None, int](f"{_SELECT} i.id = $2")
_LISTED = Query[_Row, int | None, int, int, bool](
    f"{_SELECT} i.id < $2 AND (NOT $4 OR {_OWED} <> 0) ORDER BY i.id DESC LIMIT $3"
)
_IN_PERIOD = Query[_Row, int | None, date, date](
    f"{_SELECT} last_day >= $2 AND first_day <= $3 ORDER BY i.id"
)
_UNPAID = Query[int, int](f"SELECT count(*) FROM invoices i WHERE venue_id = $1 AND {_OWED} <> 0")
_LAST = Query[Any, int]("SELECT body FROM invoices WHERE venue_id = $1 ORDER BY last_day DESC LIMIT 1")
_INVOICED_FROM = Query[date | None, int]("SELECT invoiced_from FROM venue_details WHERE venue_id = $1")
_FIRST_TRADE = Query[date | None, int, date, list[str]](
    "SELECT min(business_day) FROM ledger_moves WHERE venue_id = $1 AND business_day > $2 AND kind <> ALL ($3)"
)


async def get(db: Reader, number: int, venue_id: int | None = None) -> Invoice:
    """With a venue, only if it is that venue's."""
    if (row := await db.first(_BY_NUMBER(venue_id, number))) is None:
        raise NotFound("unknown-invoice", f"There is no invoice {number}.")
    return _view(row)


async def listed(
    db: Reader, venue_id: int | None, which: InvoiceFilter, before: int, limit: int
) -> list[Invoice]:
    """Newest first. Whether one is overdue turns on its venue's own date, so that is not asked of the database."""
    found: list[Invoice] = []
    while rows := await db.all(_LISTED(venue_id, before, limit, which != "all")):
        page = list(map(_view, rows))
        found += [one for one in page if which != "overdue" or one.days_overdue]
        if len(found) >= limit or len(rows) < limit:
            break
        before = page[-1].issued.number
    return found[:limit]


async def in_period(tx: Tx, scope: Scope) -> AsyncIterator[Invoice]:
    async for row in tx.stream(_IN_PERIOD(scope.venue_id, scope.first, scope.last)):
        yield _view(row)


async def last_of(db: Reader, venue_id: int) -> IssuedInvoice | None:
    body = await db.first(_LAST(venue_id))
    return ISSUED.validate_python(body) if body else None


async def first_trade_after(db: Reader, venue_id: int, day: date) -> date | None:
    return await db.one(_FIRST_TRADE(venue_id, day, NOT_TRADE))


class SoFar(NamedTuple):
    """How far a venue has been invoiced."""

    last: IssuedInvoice | None
    start: date | None
    """Earlier days were billed by other means. It counts only until the first invoice."""

    @property
    def through(self) -> date:
        return (
            self.last.last_day
            if self.last
            else max(self.start or Scope.first, Scope.first) - timedelta(days=1)
        )


async def so_far(db: Reader, venue_id: int) -> SoFar:
    return SoFar(await last_of(db, venue_id), await db.first(_INVOICED_FROM(venue_id)))


async def first_unbilled_day(db: Reader, venue_id: int) -> date | None:
    return await first_trade_after(db, venue_id, (await so_far(db, venue_id)).through)


async def count_unpaid(db: Reader, venue_id: int) -> int:
    return await db.one(_UNPAID(venue_id))


def digest(body: Any) -> str:
    """It goes on the trail, and so into the chain."""
    return sha256(canonical(body)).hexdigest()


def _view(row: _Row) -> Invoice:
    issued = ISSUED.validate_python(row.body)
    late = max(0, (row.venue.local(row.now).date() - issued.due_on).days) if row.owed_cents else 0
    return Invoice(issued, _PAYMENTS.validate_python(row.payments), row.owed_cents, late)
