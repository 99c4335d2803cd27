"""Making a login, and appointing it to a role at a venue."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from fairhall._internal.refusals import Malformed, NotFound, Refusal
from fairhall._internal.staff import confirmations, credentials, members, proposals
from fairhall._internal.staff.factors import factor_deadlines
from fairhall._internal.staff.members import Role, Staff
from fairhall._internal.store import locks, trail
from fairhall._internal.store.pipeline import Loader, Plan, Step, refusing
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Write
from fairhall._internal.venues import details
from fairhall._internal.venues.venues import Venue

_WORKPLACES = {
    Role.CASHIER: ("hall",),
    Role.CALLER: ("hall",),
    Role.CLERK: ("retailer",),
    Role.SUPERVISOR: ("hall", "retailer", "payout-office"),
    Role.PAYOUT_OFFICER: ("payout-office",),
}


class Recruit(NamedTuple):
    username: str
    name: str
    role: Role
    venue_id: int | None


@dataclass(kw_only=True)
class _NewLogin:
    id: int
    username: str
    name: str
    role: Role
    venue_id: int | None


_INSERT = Write[_NewLogin](
    """INSERT INTO staff (id, username, name, role, venue_id)
       OVERRIDING SYSTEM VALUE VALUES ($id, $username, $name, $role, $venue_id)"""
)
_MOVE = Write[int, str, int | None]("UPDATE staff SET role = $2, venue_id = $3 WHERE id = $1")


async def reserve(tx: Loader, recruit: Recruit) -> Step[Staff]:
    """The step gives this login as it will be, with its id, or refuses if it cannot be made."""
    place = await workplace(tx, recruit.role, recruit.venue_id)
    is_taken, staff_id = await members.named(tx, recruit.username), await tx.new_id("staff")

    def decide(plan: Plan) -> Staff:
        venue = place(plan)
        if is_taken:
            raise Refusal("name-taken", f"The username {recruit.username} is taken.")
        return new_login(staff_id, recruit, venue)

    return decide


def new_login(staff_id: int, recruit: Recruit, venue: Venue | None) -> Staff:
    return Staff(
        id=staff_id,
        username=recruit.username,
        name=recruit.name,
        role=Role(recruit.role),
        active=True,
        venue=venue,
    )


def hire(plan: Plan, actor: str, people: Collection[Staff]) -> None:
    """The logins start unconfirmed and with no password. Like writes go together, to save round trips."""
    plan.require(locks.ROSTER)
    for new in people:
        row = _NewLogin(id=new.id, username=new.username, name=new.name, role=new.role, venue_id=new.venue_id)
        plan.write(_INSERT(row))
        trail.record(plan, "staff-created", actor, new.venue_id, staff_id=new.id, role=new.role)
    for new in people:
        factor_deadlines.review(plan, new.id)


def move(plan: Plan, staff_id: int, role: Role, venue_id: int | None) -> None:
    """The person is signed out. A confirmed login stays confirmed, since the same person has it."""
    plan.write(_MOVE(staff_id, role, venue_id))
    plan.write(credentials.END_SESSIONS(staff_id))
    confirmations.forget_unfinished(plan, staff_id)
    proposals.note_move(plan, staff_id)
    factor_deadlines.review(plan, staff_id)


async def workplace(db: Reader, role: Role, venue_id: int | None) -> Step[Venue | None]:
    """The step gives the venue, if this role can work there."""
    try:
        venue = None if venue_id is None else await details.get(db, venue_id)
    except NotFound as absence:  # Whoever may not make the appointment at all is told that first.
        return refusing(absence)

    def decide(plan: Plan) -> Venue | None:
        check_workplace(role, venue)
        if venue:
            venue.require_trading()
        return venue

    return decide


def check_workplace(role: Role, venue: Venue | None) -> None:
    kinds = _WORKPLACES.get(role)
    if kinds is None and venue is not None:
        raise Malformed("wrong-venue", f"An {role} works for every venue, so choose none.")
    if kinds is not None and (venue is None or venue.kind not in kinds):
        raise Malformed("wrong-venue", f"A {role} works at a {' or '.join(kinds)}. Choose one.")


def title(role: Role, venue: Venue | None) -> str:
    return role.replace("-", " ").capitalize() + (f" at {venue.name}" if venue else "")
