"""A second person who is at another screen."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from pydantic import TypeAdapter

from fairhall._internal.accounts.identities import Identity
from fairhall._internal.refusals import Forbidden, NotFound, Refusal
from fairhall._internal.store import trail
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.keys import Keys
from fairhall._internal.venues import logins, staff
from fairhall._internal.venues.staff import Staff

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


async def ask(store: Store, first: Staff, request: Request) -> Approval:
    approval_id = await store.pool.fetchval(
        """INSERT INTO approvals (staff_id, digest, request_box, expires_at) VALUES ($1, $2, $3, steady_clock() + $4)
           RETURNING id""",
        first.id,
        _digest(store.keys, request),
        store.keys.encrypt(_REQUEST.dump_json(request), f"approval for {first.id}"),
        timedelta(minutes=MINUTES),
    )
    return Approval(approval_id, "waiting")


async def follow(store: Store, first: Staff, approval_id: int) -> Approval:
    state = await store.pool.fetchval(
        """SELECT CASE WHEN expires_at <= steady_clock() THEN 'expired' ELSE state END
           FROM approvals WHERE id = $1 AND staff_id = $2""",
        approval_id,
        first.id,
    )
    if state is None:
        raise NotFound("unknown-approval", f"You have not asked for approval {approval_id}.")
    return Approval(approval_id, state)


async def waiting_for(store: Store, second: Staff) -> list[Waiting]:
    rows = await store.pool.fetch(
        """SELECT a.* FROM approvals a JOIN staff s ON s.id = a.staff_id
           WHERE state = 'waiting' AND expires_at > steady_clock()
             AND s.id <> $1 AND s.venue_id = coalesce($2, s.venue_id)
           ORDER BY a.id LIMIT 200""",
        second.id,
        second.venue_id,
    )
    return [
        Waiting(
            row["id"],
            await staff.get(store.pool, row["staff_id"]),
            _REQUEST.validate_json(store.keys.decrypt(row["request_box"], f"approval for {row['staff_id']}")),
        )
        for row in rows
    ]


async def decide(store: Store, second: Staff, approval_id: int, approved: bool) -> Approval:
    state: State = "approved" if approved else "declined"
    async with store.transaction() as tx:
        first_id = await tx.fetchval(
            """SELECT staff_id FROM approvals
               WHERE id = $1 AND state = 'waiting' AND expires_at > steady_clock() FOR UPDATE""",
            approval_id,
        )
        if first_id is None:
            raise NotFound("unknown-approval", "That request is no longer waiting.")
        first = await staff.get(tx, first_id)
        logins.require_may_second(first, second)
        await tx.execute(
            "UPDATE approvals SET state = $2, second_staff_id = $3 WHERE id = $1",
            approval_id,
            state,
            second.id,
        )
        await trail.record(tx, f"approval-{state}", second.actor, first.venue_id, approval_id=approval_id)
    return Approval(approval_id, state)


async def approver(store: Store, first: Staff, approval_id: int, request: Request) -> Staff:
    second_id = await store.pool.fetchval(
        """SELECT second_staff_id FROM approvals
           WHERE id = $1 AND staff_id = $2 AND digest = $3 AND state = 'approved' AND expires_at > steady_clock()""",
        approval_id,
        first.id,
        _digest(store.keys, request),
    )
    if second_id is None:
        raise Forbidden(
            "not-approved", "A second person has not approved this, or the approval is used or out of date."
        )
    second = await staff.get(store.pool, second_id)
    logins.require_may_second(first, second)
    return second


async def spend(tx: Tx, approval_id: int) -> None:
    spent = await tx.fetchval(
        "UPDATE approvals SET state = 'used' WHERE id = $1 AND state = 'approved' RETURNING true", approval_id
    )
    if not spent:
        raise Refusal("not-approved", "That approval has just been used.")


def _digest(keys: Keys, request: Request) -> bytes:
    return keys.digest("approval", _REQUEST.dump_json(request))
