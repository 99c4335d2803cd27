"""A change waits here for its second person, who may be at the same screen or another."""

from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from pydantic import TypeAdapter

from fairhall._internal.accounts import holds
from fairhall._internal.office.changes import (
    adjustments,
    bars,
    business_days,
    corrections,
    roster,
    settings,
    splits,
)
from fairhall._internal.office.changes.drafts import OF_LOGINS, Approved, Draft, Effect, Kind
from fairhall._internal.people import exclusions
from fairhall._internal.refusals import NotFound, Refusal
from fairhall._internal.staff import members, second_person
from fairhall._internal.staff.logins import Login
from fairhall._internal.staff.members import Staff
from fairhall._internal.store import locks, trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.idempotency import repeatable
from fairhall._internal.store.locks import Lock, Task
from fairhall._internal.store.pipeline import Command, Loader, Plan, ReadBack, Step, run
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.receipts import Retry
from fairhall._internal.store.sql import Query, Write
from fairhall._internal.venues.venues import OPERATOR, Venue

State = Literal["waiting", "applied", "declined", "withdrawn"]

_APPLY: dict[Kind, Callable[[Loader, Approved], Awaitable[Step[None]]]] = {
    "terms": settings.apply_terms,
    "offer": settings.apply_offer,
    "lapsing": settings.apply_lapsing,
    "adjustment": adjustments.apply_adjustment,
    "reversal": corrections.apply_reversal,
    "login": roster.apply_login,
    "logins": roster.apply_logins,
    "business-day": business_days.apply_change,
    "split": splits.apply_split,
    "role": roster.apply_role,
    "reset": roster.apply_reset,
    "suspension": roster.apply_suspension,
    "lift-bar": bars.apply_lifting,
}
_DRAFT = TypeAdapter(Draft)


@dataclass(frozen=True)
class Change:
    id: int
    kind: Kind
    title: str
    effects: list[Effect]
    warnings: list[str]
    reason: str
    state: State
    proposed_by_id: int
    proposed_by: str
    proposed_at: datetime
    decided_by: str | None


class _Row(NamedTuple):
    id: int
    draft: Any
    reason: str
    state: State
    proposed_by: int
    proposed_at: datetime
    decided_by: int | None
    venue: Venue | None
    first: str
    second: str | None


_SELECT = """SELECT c.id, draft, reason, state, proposed_by, proposed_at, decided_by, v AS venue, first.name AS first,
                    second.name AS second
             FROM changes c JOIN staff first ON first.id = proposed_by LEFT JOIN staff second ON second.id = decided_by
             LEFT JOIN venues v ON v.id = c.venue_id WHERE"""
_BY_ID = Query[_Row, int](f"{_SELECT} c.id = $1")
_LISTED = Query[_Row, int | None, bool, int, int](
    f"""{_SELECT} ($1::bigint IS NULL OR c.venue_id = $1) AND (state = 'waiting') = $2 AND c.id < $3
        ORDER BY c.id DESC LIMIT $4"""
)
_WAITING_LIKE = Query[_Row, str, Any](
    f"{_SELECT} state = 'waiting' AND draft ->> 'kind' = $1 AND draft -> 'new' = $2"
)
_HAS_TAKEN_MONEY = Query[bool, int | None]("SELECT EXISTS (SELECT FROM ledger_moves WHERE venue_id = $1)")
_INSERT = Write[int, Any, int | None, str, int](
    "INSERT INTO changes (id, draft, venue_id, reason, proposed_by) OVERRIDING SYSTEM VALUE VALUES ($1, $2, $3, $4, $5)"
)
_SETTLE = Write[int, State, int | None, datetime](
    "UPDATE changes SET state = $2, decided_by = $3, decided_at = $4 WHERE id = $1"
)


@dataclass(frozen=True)
class _Proposal:
    id: int
    draft: Draft
    reason: str
    first: Staff

    @property
    def locks(self) -> list[Lock]:
        """Settings change one at a time, so that each sees if it was overtaken."""
        if self.draft.kind in OF_LOGINS:
            return [locks.ROSTER]
        if self.draft.kind == "split":
            return [locks.task(Task.INVOICES)]
        if self.draft.kind == "lift-bar":
            return [exclusions.LOCK]
        return [] if self.draft.kind in ("adjustment", "reversal") else [locks.task(Task.SETTINGS)]

    async def require_second(self, db: Reader, second: Staff) -> None:
        if self.draft.kind in OF_LOGINS:
            await second_person.require_overseer(db, self.first, second, self.draft.new.get("staff_id"))
        else:
            await second_person.require_senior(db, self.first, second, self.draft.venue_id)

    async def settle(self, tx: Loader, second: Staff | None, state: State) -> Step[None]:
        approved = Approved(self.id, self.first, second, self.draft.new)
        apply = await _APPLY[self.draft.kind](tx, approved) if state == "applied" else None
        held_account = await holds.account_held_by(tx, self.id)

        def decide(plan: Plan) -> None:
            if apply:
                apply(plan)
            if held_account:
                holds.lift(plan, self.id, held_account)
            plan.write(_SETTLE(self.id, state, second.id if second else None, plan.now))
            self.record(plan, f"change-{state}", second)

        return decide

    def wait(self, plan: Plan) -> None:
        if self.draft.held_cents:
            holds.place(plan, self.id, self.draft.new["account_id"], self.draft.held_cents)
        self.record(plan, "change-proposed", None)

    def record(self, plan: Plan, kind: str, second: Staff | None) -> None:
        trail.record(
            plan,
            kind,
            self.first.actor,
            self.draft.venue_id,
            change_id=self.id,
            change=self.draft.title,
            effects=list(map(asdict, self.draft.effects)),
            reason=self.reason,
            second=second and second.actor,
            account_id=self.draft.new.get("account_id"),
        )


@repeatable
async def propose(
    store: Store,
    retry: Retry,
    first: Staff,
    drawn_up: Callable[[Loader], Awaitable[Draft]],
    reason: str,
    login: Login | None,
) -> Change:
    second = await second_person.at_the_same_screen(store, first, login) if login else None
    return await run(store, _Propose(first, drawn_up, reason, second), retry)


async def propose_unkeyed(
    store: Store, first: Staff, drawn_up: Callable[[Loader], Awaitable[Draft]], reason: str
) -> Change:
    """For a draft that notices a repeat by itself."""
    return await run(store, _Propose(first, drawn_up, reason, None))


class AlreadyWaiting(Refusal):
    def __init__(self, change: Change) -> None:
        super().__init__("already-waiting", f"The same is waiting already, as change {change.id}.")
        self.change = change


async def require_not_waiting(db: Reader, draft: Draft) -> None:
    if row := await db.first(_WAITING_LIKE(draft.kind, draft.new)):
        raise AlreadyWaiting(_view(row))


@dataclass(frozen=True)
class _Propose(Command[tuple[_Proposal, Step[None]], Change]):
    first: Staff
    drawn_up: Callable[[Loader], Awaitable[Draft]]
    reason: str
    second: Staff | None

    async def load(self, tx: Loader) -> tuple[_Proposal, Step[None]]:
        draft = await self.drawn_up(tx)
        self.first.reach(draft.venue_id)
        proposal = _Proposal(await tx.new_id("changes"), draft, self.reason, self.first)
        if self.second:
            await proposal.require_second(tx, self.second)
        elif draft.needs_second and (self.first.venue or not await _is_being_set_up(tx, draft)):
            return proposal, proposal.wait
        await tx.lock(proposal.locks)
        return proposal, await proposal.settle(tx, self.second, "applied")

    def decide(self, state: tuple[_Proposal, Step[None]], plan: Plan) -> ReadBack[Change]:
        proposal, carry_on = state
        draft = _DRAFT.dump_python(proposal.draft, mode="json")
        plan.write(_INSERT(proposal.id, draft, proposal.draft.venue_id, self.reason, self.first.id))
        carry_on(plan)
        return _read_back(proposal.id)


@dataclass(frozen=True)
class Decide(Command[Step[None], Change]):
    """Its proposer can only withdraw it."""

    member: Staff
    change_id: int
    approved: bool

    async def load(self, tx: Loader) -> Step[None]:
        if (row := await tx.first(_BY_ID(self.change_id))) is None:
            raise NotFound("unknown-change", f"There is no change {self.change_id}.")
        member, first = self.member, await members.get(tx, row.proposed_by)
        proposal = _Proposal(row.id, _DRAFT.validate_python(row.draft), row.reason, first)
        state: State = "applied" if self.approved else "withdrawn" if member.id == first.id else "declined"
        if state != "withdrawn":
            await proposal.require_second(tx, member)
        await tx.lock([*proposal.locks, locks.exclusive(locks.Kind.REQUEST, f"change {row.id}")])
        row = await tx.one(_BY_ID(row.id))
        if (row.state, row.decided_by) == (state, member.id):
            return lambda _: None
        if row.state != "waiting":
            raise Refusal("already-decided", f"This change has already been {row.state}.")
        if self.approved and not first.active:
            raise Refusal("proposer-suspended", f"{first.name}, who proposed this, has been suspended.")
        if self.approved and first.venue_id not in (None, proposal.draft.venue_id):
            raise Refusal("proposer-moved", f"{first.name}, who proposed this, now has another post.")
        return await proposal.settle(tx, member, state)

    def decide(self, settle: Step[None], plan: Plan) -> ReadBack[Change]:
        settle(plan)
        return _read_back(self.change_id)


async def listed(db: Reader, venue_id: int | None, waiting: bool, before: int, limit: int) -> list[Change]:
    return list(map(_view, await db.all(_LISTED(venue_id, waiting, before or 2**62, limit))))


async def _is_being_set_up(db: Reader, draft: Draft) -> bool:
    """Until a venue has taken money, one administrator can choose its games and hours."""
    return draft.kind in ("offer", "lapsing", "business-day") and not await db.one(
        _HAS_TAKEN_MONEY(draft.venue_id)
    )


def _read_back(change_id: int) -> ReadBack[Change]:
    async def read(db: Reader) -> Change:
        return _view(await db.one(_BY_ID(change_id)))

    return ReadBack(read)


def _view(row: _Row) -> Change:
    draft, at = _DRAFT.validate_python(row.draft), (row.venue or OPERATOR).local(row.proposed_at)
    shown = draft.kind, draft.title, draft.effects, draft.warnings
    return Change(row.id, *shown, row.reason, row.state, row.proposed_by, row.first, at, row.second)
