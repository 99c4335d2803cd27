"""Changes to logins, and the safeguards that make them take two people."""

from functools import partial

from fairhall._internal.http.access import Once, TheStore
from fairhall._internal.http.fields import Body, Flag, Id, Name, Username
from fairhall._internal.http.routing import api_router
from fairhall._internal.office import safeguarding
from fairhall._internal.office.changes import queue, roster
from fairhall._internal.office.changes.queue import Change
from fairhall._internal.office.fields import Proposal
from fairhall._internal.office.safeguarding import Safeguards
from fairhall._internal.staff.callers import Administrator, Bookkeeper, Employer
from fairhall._internal.staff.members import Role
from fairhall._internal.store.pipeline import run

router = api_router("Logins")


class Post(Proposal):
    role: Role
    venue_id: Id | None = None


class NewLogin(Post):
    username: Username
    name: Name


class OfStaff(Proposal):
    staff_id: Id


class RoleChange(Post, OfStaff):
    pass


class StandingChange(OfStaff):
    active: Flag = False


class LoginReset(OfStaff):
    password: Flag = True
    second_factor: Flag = False


@router.get("/safeguards")
async def read_safeguards(_: Bookkeeper, store: TheStore) -> Safeguards:
    return await safeguarding.read(store.pool)


@router.put("/safeguards")
async def switch_safeguards_on(admin: Administrator, store: TheStore, body: Body) -> Safeguards:
    """For good. It takes two administrators to exist, and the logins that do exist count as independent."""
    return await run(store, safeguarding.SwitchOn(admin))


@router.post("/changes/logins", status_code=201)
async def propose_login(manager: Employer, retry: Once, store: TheStore, body: NewLogin) -> Change:
    """Once it is applied, its one-time code is in `/sign-in-codes`. Under the safeguards a privileged role waits."""
    invited = roster.Invitee(body.username, body.name, body.role, body.venue_id)
    draft = partial(roster.draft_login, first=manager, invited=invited)
    return await queue.propose(store, retry, manager, draft, *body.grounds)


@router.post("/changes/roles", status_code=201)
async def propose_role(admin: Administrator, retry: Once, store: TheStore, body: RoleChange) -> Change:
    """Another role or venue. The person is signed out. Under the safeguards it waits for a second person."""
    draft = partial(roster.draft_role, staff_id=body.staff_id, role=body.role, venue_id=body.venue_id)
    return await queue.propose(store, retry, admin, draft, *body.grounds)


@router.post("/changes/resets", status_code=201)
async def propose_reset(manager: Employer, retry: Once, store: TheStore, body: LoginReset) -> Change:
    """A password gives way to a one-time code. Under the safeguards it waits for a second person."""
    draft = partial(
        roster.draft_reset,
        first=manager,
        staff_id=body.staff_id,
        password=body.password,
        second_factor=body.second_factor,
    )
    return await queue.propose(store, retry, manager, draft, *body.grounds)


@router.post("/changes/suspensions", status_code=201)
async def propose_suspension(
    admin: Administrator, retry: Once, store: TheStore, body: StandingChange
) -> Change:
    """Under the safeguards, suspending an auditor or restoring a privileged login waits for a second person."""
    draft = partial(roster.draft_suspension, staff_id=body.staff_id, active=body.active)
    return await queue.propose(store, retry, admin, draft, *body.grounds)
