"""A venue's safe: a count by two people, and cash to and from the venue's bank."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, NamedTuple

from fairhall._internal.ledger import chart, totals
from fairhall._internal.ledger.posting import Transaction, post
from fairhall._internal.ledger.totals import Scope
from fairhall._internal.money import dollars
from fairhall._internal.refusals import Malformed, Refusal
from fairhall._internal.staff import second_person
from fairhall._internal.staff.members import Staff
from fairhall._internal.staff.proposals import Request
from fairhall._internal.staff.second_person import Offered, Pair
from fairhall._internal.staff.seconders import Seconders
from fairhall._internal.store import alerts, locks, trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock, LockKind
from fairhall._internal.store.pipeline import Command, Loader, Plan, run
from fairhall._internal.store.pipeline.idempotency import repeatable
from fairhall._internal.store.pipeline.stored_answers import Retry
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query, Write
from fairhall._internal.venues import details, venues

SafeAct = Literal["count", "deposit", "withdrawal"]

COUNT, BANKING = "safe-count", "banking"
"""The kinds of their transactions."""


@dataclass(frozen=True)
class SafeEntry:
    id: int
    at: datetime
    kind: SafeAct
    change_cents: int
    """To what the safe should hold. For a count, it is negative when the safe was short."""
    balance_cents: int
    note: str | None
    made_by: str
    counted_with: str | None


@dataclass(frozen=True)
class Safe:
    balance_cents: int
    """What it should hold. Until its first count, this leaves out any cash that it started with."""


_LISTED = Query[SafeEntry, int, int, int](
    """SELECT e.id, at, kind, change_cents, balance_cents, note, s.name AS made_by, second.name AS counted_with
       FROM safe_entries e JOIN staff s ON s.id = staff_id LEFT JOIN staff second ON second.id = second_id
       WHERE e.venue_id = $1 AND e.id < $2 ORDER BY e.id DESC LIMIT $3"""
)


@dataclass(kw_only=True)
class _NewEntry:
    id: int
    venue_id: int
    at: datetime
    kind: str
    change_cents: int
    balance_cents: int
    note: str | None
    staff_id: int
    second_id: int | None


_INSERT = Write[_NewEntry](
    """INSERT INTO safe_entries (id, venue_id, at, kind, change_cents, balance_cents, note, staff_id, second_id)
       OVERRIDING SYSTEM VALUE
       VALUES ($id, $venue_id, $at, $kind, $change_cents, $balance_cents, $note, $staff_id, $second_id)"""
)


async def read(db: Reader, venue_id: int) -> Safe:
    await venues.get(db, venue_id)
    return Safe(-await totals.balance(db, chart.safe(venue_id), venue_id, Scope.last))


async def entries(db: Reader, venue_id: int, before: int, limit: int) -> list[SafeEntry]:
    venue = await venues.get(db, venue_id)
    return [replace(one, at=venue.local(one.at)) for one in await db.all(_LISTED(venue_id, before, limit))]


@repeatable
async def count(
    store: Store, retry: Retry, member: Staff, counted: int, reason: str | None, offered: Offered
) -> SafeEntry:
    pair = await second_person.pair(store, member, offered)
    return await run(store, RecordEntry(pair, "count", counted, reason), retry)


class _Before(NamedTuple):
    entry_id: int
    balance_cents: int
    venue: details.ListedVenue


@dataclass(frozen=True)
class RecordEntry(Command[_Before, SafeEntry]):
    pair: Pair
    kind: SafeAct
    cents: int
    note: str | None

    def locks(self) -> list[Lock]:
        """No float or drop can then come between the reading of the balance and the posting."""
        return [*self.pair.locks(), locks.exclusive(LockKind.VENUE, self.pair.first.workplace.id)]

    async def load(self, tx: Loader) -> _Before:
        venue_id = self.pair.first.workplace.id
        await self.pair.require_unused(tx)
        return _Before(
            await tx.new_id("safe_entries"),
            (await read(tx, venue_id)).balance_cents,
            await details.get(tx, venue_id),
        )

    def decide(self, before: _Before, plan: Plan) -> SafeEntry:
        (entry_id, held, listed), member, second = before, self.pair.first, None
        listed.require_trading()
        venue = member.workplace
        change = {"count": self.cents - held, "deposit": -self.cents, "withdrawal": self.cents}[self.kind]
        difference = f"{dollars(abs(change))} {'over' if change > 0 else 'short'}"
        if self.kind == "count" and change and not self.note:
            raise Malformed("reason-needed", f"Count it again, or say why it is {difference}.")
        if self.kind == "deposit" and self.cents > held:
            raise Refusal(
                "not-enough", f"The safe should hold only {dollars(held)}. If it has more, count it first."
            )
        if self.kind == "count":
            request = Request(
                act="count-safe",
                subject=f"the safe at {venue.name}",
                reason=self.note,
                amount_cents=self.cents,
            )
            second = self.pair.require(plan, request, Seconders("colleague", venue.id))
        kind, other = (COUNT, chart.OVER_SHORT) if self.kind == "count" else (BANKING, chart.VENUE_BANKS)
        if change:
            moved = {chart.safe(venue.id): -change, other: change}
            post(
                plan, Transaction(kind, venue.origin(member.actor, plan.now), moved, once=f"safe:{entry_id}")
            )
        row = _NewEntry(
            id=entry_id,
            venue_id=venue.id,
            at=plan.now,
            kind=self.kind,
            change_cents=change,
            balance_cents=held + change,
            note=self.note,
            staff_id=member.id,
            second_id=second.id if second else None,
        )
        plan.write(_INSERT(row))
        about = {"change_cents": change, "note": self.note, "second": second and second.actor}
        trail.record(plan, f"safe-{self.kind}", member.actor, venue.id, **about)
        if second and abs(change) >= plan.settings.large_payment_cents:
            sentence = f"The safe at {venue.name} was counted {difference}."
            alerts.raise_alert(
                plan, "safe-difference", str(entry_id), sentence, staff_ids=[member.id, second.id]
            )
        return SafeEntry(
            id=entry_id,
            at=venue.local(plan.now),
            kind=self.kind,
            change_cents=change,
            balance_cents=held + change,
            note=self.note,
            made_by=member.name,
            counted_with=second.name if second else None,
        )
