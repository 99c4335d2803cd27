"""Changes to logins. Until the safeguards are on, one administrator makes them alone.

Each draft takes the roster's lock, so that the safeguards cannot come on between the draft and its effect.
"""

from collections.abc import Sequence
from typing import NamedTuple

from fairhall._internal.office.changes.drafts import Approved, Draft, Effect
from fairhall._internal.refusals import Malformed, Refusal
from fairhall._internal.staff import factors, independence, members, safeguards, sign_in_codes
from fairhall._internal.staff.members import PRIVILEGED, Role, Staff
from fairhall._internal.store import locks, trail
from fairhall._internal.store.pipeline import Loader, Plan, Step
from fairhall._internal.store.reader import Reader
from fairhall._internal.tills import tills
from fairhall._internal.venues import details
from fairhall._internal.venues.venues import Venue

_HALVES = "Once it is approved, each of the two has half of a one-time code to hand over, under Staff in the Office."
_NEW_CODE = "A supervisor held this login's code, so its password and second factors will be reset."
_OWN_RECRUIT = (
    "You made this login, so you cannot be its second person or sign off its till. Another manager must."
)


class Invitee(NamedTuple):
    username: str
    name: str
    role: Role
    venue_id: int | None


async def draft_login(tx: Loader, first: Staff, invited: Invitee) -> Draft:
    first.require_manages(invited.role, invited.venue_id)
    is_safeguarded, new = await _lock(tx), await members.reserve(tx, *invited)
    needs_second = is_safeguarded and new.role in PRIVILEGED
    return Draft(
        "login",
        f"A login for {new.name}",
        first.venue_id,
        [Effect("Username", None, new.username), Effect("Post", None, members.post(new.role, new.venue))],
        invited._asdict(),
        [_HALVES] * needs_second + [_OWN_RECRUIT] * (is_safeguarded and first.venue is not None),
        needs_second=needs_second,
    )


async def apply_login(tx: Loader, change: Approved) -> Step[None]:
    asked = change.new
    new = await members.reserve(tx, asked["username"], asked["name"], Role(asked["role"]), asked["venue_id"])
    return lambda plan: _make(plan, change, [(new, change.second)])


async def draft_logins(tx: Loader, invited: Sequence[Invitee]) -> Draft:
    """A whole sheet. Its privileged logins are listed, since those are what the second person approves."""
    if not invited:
        raise Refusal("no-change", "All of those logins are there already.")
    is_safeguarded, places = await _lock(tx), {venue.id: venue for venue in await details.listed(tx)}
    effects = [
        Effect(f"{name} ({username})", None, members.post(role, places.get(venue_id or 0)))
        for username, name, role, venue_id in invited
        if role in PRIVILEGED
    ]
    needs_second, others = is_safeguarded and bool(effects), len(invited) - len(effects)
    return Draft(
        "logins",
        f"Logins from a sheet: {len(invited):,}",
        None,
        [Effect("Cashiers, callers and clerks", None, f"{others:,}")] * bool(others) + effects,
        {"people": list(map(list, invited))},
        [_HALVES] * needs_second,
        needs_second=needs_second,
    )


async def apply_logins(tx: Loader, change: Approved) -> Step[None]:
    invited, places = (
        list(map(Invitee._make, change.new["people"])),
        {one.id: one for one in await details.listed(tx)},
    )
    for username in await members.all_named(tx, [one.username for one in invited]):
        raise Refusal(
            "name-taken", f"The username {username} has been taken meanwhile. Import the sheet afresh."
        )
    for venue_id in {one.venue_id for one in invited if one.venue_id}:
        places[venue_id].require_trading()
    people = [
        Staff(staff_id, one.username, one.name, Role(one.role), True, places.get(one.venue_id or 0))
        for staff_id, one in zip(await tx.new_ids("staff", len(invited)), invited, strict=True)
    ]
    return lambda plan: _make(
        plan, change, [(new, change.second if new.role in PRIVILEGED else None) for new in people]
    )


def _make(plan: Plan, change: Approved, people: Sequence[tuple[Staff, Staff | None]]) -> None:
    """Each login comes with whoever is to hold the second half of its code, if anyone is."""
    members.insert(plan, change.actor, [new for new, _ in people])
    for new, second in people:
        sign_in_codes.issue_first(plan, new.id, change.first, second)
    for new, _ in people:
        independence.note_maker(plan, new.id, change.first)
    for new, second in people:
        independence.note_holder(plan, new.id, None if second else change.first)


async def draft_role(tx: Loader, staff_id: int, role: Role, venue_id: int | None) -> Draft:
    is_safeguarded, member = await _lock(tx), await members.get(tx, staff_id)
    old, new = (
        members.post(member.role, member.venue),
        members.post(role, await _new_workplace(tx, member, role, venue_id)),
    )
    return Draft(
        "role",
        f"A new post for {_who(member)}",
        None,
        [Effect("Post", old, new)],
        {"staff_id": staff_id, "role": role, "venue_id": venue_id, "old": [member.role, member.venue_id]},
        [_NEW_CODE, _HALVES] * await _needs_new_code(tx, staff_id, role),
        needs_second=is_safeguarded,
    )


async def apply_role(tx: Loader, change: Approved) -> Step[None]:
    member, role = await members.get(tx, change.new["staff_id"]), Role(change.new["role"])
    if [member.role, member.venue_id] != change.new["old"]:
        raise Refusal(
            "overtaken", f"{member.name}'s post has changed since this was drawn up. Propose it afresh."
        )
    await tx.lock([tills.counting_lock(member.id)])
    await _new_workplace(tx, member, role, change.new["venue_id"])
    needs_new_code = await _needs_new_code(tx, member.id, role)

    def decide(plan: Plan) -> None:
        if needs_new_code:
            factors.remove_all(plan, member.id)
            _issue_code(plan, member.id, change)
        members.set_post(plan, member.id, role, change.new["venue_id"])

    return decide


async def _needs_new_code(db: Reader, staff_id: int, role: Role) -> bool:
    return role in PRIVILEGED and await independence.could_be_a_supervisor(db, staff_id)


async def _new_workplace(db: Reader, member: Staff, role: Role, venue_id: int | None) -> Venue | None:
    if (member.role, member.venue_id) == (role, venue_id):
        raise Refusal("no-change", "That is how it already stands.")
    if member.role is Role.ADMINISTRATOR:
        await members.require_another_administrator(db, member.id, "given another post")
    if await tills.open_ones(db, [member.id]):
        raise Refusal("till-open", f"{member.name} has a till open. It must be counted first.")
    return await members.workplace(db, role, venue_id)


async def draft_reset(tx: Loader, first: Staff, staff_id: int, password: bool, second_factor: bool) -> Draft:
    if not (password or second_factor):
        raise Malformed("nothing-to-reset", "Choose the password, the second factor or both.")
    if password and staff_id == first.id:
        raise Refusal(
            "own-login", "You could not then sign in to read the code. Press Password to change your own."
        )
    is_safeguarded, member = await _lock(tx), await members.get(tx, staff_id)
    first.require_manages(member.role, member.venue_id)
    effects = [Effect("Password", "Their own", "A one-time code")] * password
    effects += [Effect("Second factors", str(len(await factors.of(tx, staff_id))), "0")] * second_factor
    warning = "Whoever proposed this can never again be this person's second person."
    return Draft(
        "reset",
        f"Reset the login of {_who(member)}",
        first.venue_id,
        effects,
        {"staff_id": staff_id, "password": password, "second_factor": second_factor},
        [warning, *[_HALVES] * password] * is_safeguarded,
        needs_second=is_safeguarded,
    )


async def apply_reset(tx: Loader, change: Approved) -> Step[None]:
    member = await members.get(tx, change.new["staff_id"])
    change.first.require_manages(member.role, member.venue_id)

    def decide(plan: Plan) -> None:
        if change.new["second_factor"]:
            factors.remove_all(plan, member.id)
            plan.write(members.END_SESSIONS(member.id))
        if change.new["password"]:
            _issue_code(plan, member.id, change)
        independence.note_maker(plan, member.id, change.first)
        second = change.second and change.second.actor
        trail.record(plan, "login-reset", change.actor, member.venue_id, second=second, **change.new)

    return decide


async def draft_suspension(tx: Loader, staff_id: int, active: bool) -> Draft:
    is_safeguarded, member = await _lock(tx), await members.get(tx, staff_id)
    if member.active == active:
        raise Refusal("no-change", "That is how it already stands.")
    words = {True: "Active", False: "Suspended"}
    return Draft(
        "suspension",
        f"{'Restore' if active else 'Suspend'} {_who(member)}",
        None,
        [Effect("Standing", words[member.active], words[active])],
        {"staff_id": staff_id, "active": active},
        needs_second=is_safeguarded and members.standing_takes_two(member, active),
    )


async def apply_suspension(tx: Loader, change: Approved) -> Step[None]:
    member, active = await members.get(tx, change.new["staff_id"]), change.new["active"]
    await members.require_may_set_active(tx, change.first, member, active)
    return lambda plan: members.set_active(plan, change.actor, member, active)


async def _lock(tx: Loader) -> bool:
    """Returns whether the safeguards are on."""
    await tx.lock([locks.ROSTER])
    return await safeguards.are_on(tx)


def _issue_code(plan: Plan, staff_id: int, change: Approved) -> None:
    sign_in_codes.issue(plan, staff_id, change.first, change.second)
    independence.note_holder(plan, staff_id, None if change.second else change.first)


def _who(member: Staff) -> str:
    return f"{member.name} ({member.username})"
