"""A second person who is at another screen."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from pydantic import TypeAdapter

from fairhall._internal.people.identities import Identity
from fairhall._internal.refusals import Forbidden, NotFound, Refusal
from fairhall._internal.staff import members, second_person
from fairhall._internal.staff.members import Staff
from fairhall._internal.store import locks, trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.keys import Keys
from fairhall._internal.store.locks import Kind, Lock
from fairhall._internal.store.pipeline import Command, Loader, Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query, Write

Act = Literal["replace-slip", "reset-pin", "restore-credits", "pay-unprinted", "correct-identity"]
State = Literal["waiting", "approved", "declined", "used", "expired"]

MINUTES = 10


@dataclass(frozen=True)
class Request:
    """An approval is good for exactly this, once."""

    act: Act
    subject: str
    reason: str
    identity: Identity


@dataclass(frozen=True)
class Approval:
    id: int
    state: State


@dataclass(frozen=True)
class Waiting:
    id: int
    asked_by: Staff
    request: Request


_REQUEST = TypeAdapter(Request)


_ASK = Write[int, int, bytes, bytes, datetime](
    """INSERT INTO approvals (id, staff_id, digest, request_box, expires_at) OVERRIDING SYSTEM VALUE
       VALUES ($1, $2, $3, $4, $5)"""
)


@dataclass(frozen=True)
class Ask(Command[int, Approval]):
    first: Staff
    request: Request

    async def load(self, tx: Loader) -> int:
        return await tx.new_id("approvals")

    def decide(self, approval_id: int, plan: Plan) -> Approval:
        box = plan.keys.encrypt(_REQUEST.dump_json(self.request), f"approval for {self.first.id}")
        ends = plan.now + timedelta(minutes=MINUTES)
        plan.write(_ASK(approval_id, self.first.id, _digest(plan.keys, self.request), box, ends))
        return Approval(approval_id, "waiting")


def lock(approval_id: int) -> Lock:
    return locks.exclusive(Kind.REQUEST, f"approval {approval_id}")


_STATE = Query[State, int, int](
    """SELECT CASE WHEN expires_at <= steady_clock() THEN 'expired' ELSE state END
       FROM approvals WHERE id = $1 AND staff_id = $2"""
)


async def follow(store: Store, first: Staff, approval_id: int) -> Approval:
    state = await store.pool.first(_STATE(approval_id, first.id))
    if state is None:
        raise NotFound("unknown-approval", f"You have not asked for approval {approval_id}.")
    return Approval(approval_id, state)


class _WaitingRow(NamedTuple):
    id: int
    staff_id: int
    request_box: bytes


_WAITING = Query[_WaitingRow, int, int | None](
    """SELECT a.id, staff_id, request_box FROM approvals a JOIN staff s ON s.id = a.staff_id
       WHERE state = 'waiting' AND expires_at > steady_clock()
         AND s.id <> $1 AND s.venue_id = coalesce($2, s.venue_id)
       ORDER BY a.id LIMIT 200"""
)


async def waiting_for(store: Store, second: Staff) -> list[Waiting]:
    rows = await store.pool.all(_WAITING(second.id, second.venue_id))
    return [
        Waiting(
            row.id,
            await members.get(store.pool, row.staff_id),
            _REQUEST.validate_json(store.keys.decrypt(row.request_box, f"approval for {row.staff_id}")),
        )
        for row in rows
    ]


_ASKER = Query[int, int](
    """SELECT staff_id FROM approvals
       WHERE id = $1 AND state = 'waiting' AND expires_at > steady_clock()"""
)
_DECIDE = Write[int, str, int]("UPDATE approvals SET state = $2, second_staff_id = $3 WHERE id = $1")


@dataclass(frozen=True)
class Decide(Command[Staff, Approval]):
    second: Staff
    approval_id: int
    approved: bool

    def locks(self) -> list[Lock]:
        return [lock(self.approval_id)]

    async def load(self, tx: Loader) -> Staff:
        if (first_id := await tx.first(_ASKER(self.approval_id))) is None:
            raise NotFound("unknown-approval", "That request is no longer waiting.")
        first = await members.get(tx, first_id)
        await second_person.require_colleague(tx, first, self.second)
        return first

    def decide(self, first: Staff, plan: Plan) -> Approval:
        state: State = "approved" if self.approved else "declined"
        plan.write(_DECIDE(self.approval_id, state, self.second.id))
        trail.record(
            plan, f"approval-{state}", self.second.actor, first.venue_id, approval_id=self.approval_id
        )
        return Approval(self.approval_id, state)


_APPROVER = Query[int | None, int, int, bytes](
    """SELECT second_staff_id FROM approvals
       WHERE id = $1 AND staff_id = $2 AND digest = $3 AND state = 'approved' AND expires_at > steady_clock()"""
)


async def approver(store: Store, first: Staff, approval_id: int, request: Request) -> Staff:
    second_id = await store.pool.first(_APPROVER(approval_id, first.id, _digest(store.keys, request)))
    if second_id is None:
        raise Forbidden(
            "not-approved", "A second person has not approved this, or the approval is used or out of date."
        )
    second = await members.get(store.pool, second_id)
    await second_person.require_colleague(store.pool, first, second)
    return second


_IS_UNUSED = Query[bool, int]("SELECT state = 'approved' FROM approvals WHERE id = $1")
_USE = Write[int]("UPDATE approvals SET state = 'used' WHERE id = $1")


async def require_unused(db: Reader, approval_id: int) -> None:
    if not await db.one(_IS_UNUSED(approval_id)):
        raise Refusal("not-approved", "That approval has just been used.")


def use(plan: Plan, approval_id: int) -> None:
    plan.require(lock(approval_id))
    plan.write(_USE(approval_id))


def _digest(keys: Keys, request: Request) -> bytes:
    # Release 0.1.0's requests had no date of birth, and one may be waiting across an upgrade.
    return keys.digest("approval", _REQUEST.dump_json(request, exclude_none=True))
