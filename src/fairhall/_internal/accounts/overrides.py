"""An act that takes two staff, a reason and the player's ID."""

from dataclasses import dataclass

from fairhall._internal.accounts import approvals
from fairhall._internal.accounts.approvals import Act, Request
from fairhall._internal.people.identities import Identity
from fairhall._internal.staff import second_person
from fairhall._internal.staff.logins import Login
from fairhall._internal.staff.members import Staff
from fairhall._internal.store import trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock
from fairhall._internal.store.pipeline import Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Write


@dataclass(frozen=True)
class Override:
    reason: str
    identity: Identity
    second: Login | int
    """The second person's login, or the id of their approval from another screen."""


@dataclass(frozen=True)
class Approved:
    request: Request
    first: Staff
    second: Staff
    approval_id: int | None

    def locks(self) -> list[Lock]:
        return [approvals.lock(self.approval_id)] if self.approval_id else []

    async def require_unused(self, db: Reader) -> None:
        if self.approval_id:
            await approvals.require_unused(db, self.approval_id)


async def approve(store: Store, first: Staff, act: Act, subject: str, override: Override) -> Approved:
    """Comes before the command, since it may hash a password and count a wrong try."""
    request = Request(act, subject, override.reason, override.identity)
    if isinstance(override.second, Login):
        return Approved(request, first, await second_person.colleague(store, first, override.second), None)
    return Approved(
        request, first, await approvals.approver(store, first, override.second, request), override.second
    )


_INSERT = Write[str, str, int, int, str, bytes, int | None](
    """INSERT INTO overrides (kind, subject, staff_id, second_staff_id, reason, identity_box, transaction_id)
       VALUES ($1, $2, $3, $4, $5, $6, $7)"""
)


def record(plan: Plan, approved: Approved, transaction_id: int | None = None, /, **about: object) -> None:
    request, first, second = approved.request, approved.first, approved.second
    if approved.approval_id is not None:
        approvals.use(plan, approved.approval_id)
    plan.write(
        _INSERT(
            request.act,
            request.subject,
            first.id,
            second.id,
            request.reason,
            request.identity.encrypted(plan.keys, request.subject),
            transaction_id,
        )
    )
    trail.record(
        plan,
        request.act,
        first.actor,
        first.venue_id,
        subject=request.subject,
        second=second.actor,
        reason=request.reason,
        **about,
    )
