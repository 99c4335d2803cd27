"""Staff: each has a login of their own, one role, and the venue where it applies."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum

from fairhall._internal.http.access import UNENROLLED
from fairhall._internal.refusals import Forbidden, Malformed, NotFound, Refusal
from fairhall._internal.staff import safeguards
from fairhall._internal.store import locks, passwords, search, throttle, trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock
from fairhall._internal.store.pipeline import Command, Loader, Plan, run
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query, Write
from fairhall._internal.venues import details, venues
from fairhall._internal.venues.venues import OPERATOR, Venue

DEMO_PASSWORD = "play-money-only"
SHORTEST_PASSWORD = 10


class Role(StrEnum):
    CASHIER = "cashier"
    CALLER = "caller"
    CLERK = "clerk"
    SUPERVISOR = "supervisor"
    PAYOUT_OFFICER = "payout-officer"
    ADMINISTRATOR = "administrator"
    AUDITOR = "auditor"


# Administrators and auditors answer for every venue, and belong to none.
_WORKPLACES = {
    Role.CASHIER: ("hall",),
    Role.CALLER: ("hall",),
    Role.CLERK: ("retailer",),
    Role.SUPERVISOR: ("hall", "retailer", "payout-office"),
    Role.PAYOUT_OFFICER: ("payout-office",),
}

PRIVILEGED = (Role.SUPERVISOR, Role.PAYOUT_OFFICER, Role.ADMINISTRATOR, Role.AUDITOR)
"""The roles that approve, oversee or pay large prizes."""

_COLUMNS = """s.id, s.username, s.name, s.role, s.active, v AS venue, s.enrol_by,
              CASE WHEN s.enrol_by IS NULL THEN false ELSE s.enrol_by <= steady_clock() END AS must_enrol"""
_FROM = "FROM staff s LEFT JOIN venues v ON v.id = s.venue_id"
SELECT = f"SELECT {_COLUMNS} {_FROM}"


@dataclass(frozen=True)
class Staff:
    id: int
    username: str
    name: str
    role: Role
    active: bool
    venue: Venue | None
    enrol_by: datetime | None = None
    must_enrol: bool = False

    @property
    def part(self) -> str:
        if self.must_enrol:
            return UNENROLLED
        return f"{self.workplace.kind} supervisor" if self.role is Role.SUPERVISOR else self.role

    @property
    def actor(self) -> str:
        return f"staff:{self.id}"

    @property
    def is_senior(self) -> bool:
        return self.role in (Role.SUPERVISOR, Role.ADMINISTRATOR)

    @property
    def venue_id(self) -> int | None:
        return self.venue.id if self.venue else None

    def reach(self, venue_id: int | None) -> int | None:
        """The venue that a request of theirs is about: the one asked for, or else their own. None is all."""
        if self.venue and venue_id not in (None, self.venue.id):
            raise Forbidden("other-venue", f"{self.name} works at {self.venue.name} alone.")
        return self.venue_id or venue_id

    def require_manages(self, role: Role, venue_id: int | None) -> None:
        """An administrator manages every login, and a supervisor their own venue's cashiers, callers and clerks."""
        if self.role is not Role.ADMINISTRATOR and (role in PRIVILEGED or venue_id != self.venue_id):
            raise Forbidden(
                "not-yours", "A supervisor manages only their own venue's cashiers, callers and clerks."
            )

    @property
    def workplace(self) -> Venue:
        if self.venue is None:
            raise LookupError(f"An {self.role} has no venue.")
        return self.venue


@dataclass(frozen=True)
class ListedStaff(Staff):
    has_password: bool = True
    has_second_factor: bool = False


@dataclass(frozen=True)
class Recruit:
    username: str
    name: str
    role: Role
    venue_id: int | None
    password: str


_BY_ID = Query[Staff, int](f"{SELECT} WHERE s.id = $1")
_BY_IDS = Query[Staff, Collection[int]](f"{SELECT} WHERE s.id = ANY ($1)")
_BY_USERNAME = Query[Staff, str](f"{SELECT} WHERE s.username = $1")
_BY_USERNAMES = Query[Staff, Collection[str]](f"{SELECT} WHERE s.username = ANY ($1) ORDER BY s.id")
_LISTED = Query[ListedStaff, list[str], int, int | None, int | None](
    f"""SELECT {_COLUMNS}, password_hash IS NOT NULL AS has_password,
               EXISTS (SELECT FROM second_factors WHERE staff_id = s.id AND confirmed) AS has_second_factor
        {_FROM} WHERE {search.matches("s.name", "s.username", "s.role", "v.name")} AND s.id > $2
        AND ($4::bigint IS NULL OR s.venue_id = $4) ORDER BY s.id LIMIT $3"""
)
_ANY = Query[bool]("SELECT EXISTS (SELECT FROM staff)")
_ANOTHER_ADMINISTRATOR = Query[bool, int](
    "SELECT EXISTS (SELECT FROM staff WHERE active AND role = 'administrator' AND id <> $1)"
)
_INSERT = Write[int, str, str, str, int | None, str | None](
    """INSERT INTO staff (id, username, name, role, venue_id, password_hash) OVERRIDING SYSTEM VALUE
       VALUES ($1, $2, $3, $4, $5, $6)"""
)
_SET_ACTIVE = Write[int, bool, bool](
    """UPDATE staff SET active = $2, suspended_by_supervisor = $3 AND NOT $2 AND (active OR suspended_by_supervisor)
       WHERE id = $1"""
)
_SUSPENDED_BY_SUPERVISOR = Query[bool, int]("SELECT suspended_by_supervisor FROM staff WHERE id = $1")
_SET_POST = Write[int, str, int | None]("UPDATE staff SET role = $2, venue_id = $3 WHERE id = $1")
_FORGET_CODE = Write[int]("DELETE FROM sign_in_codes WHERE staff_id = $1")
_SET_PASSWORD = Write[int, str | None]("UPDATE staff SET password_hash = $2 WHERE id = $1")
END_SESSIONS = Write[int]("DELETE FROM staff_sessions WHERE staff_id = $1")


async def any_exist(db: Reader) -> bool:
    return await db.one(_ANY())


async def get(db: Reader, staff_id: int) -> Staff:
    if (member := await db.first(_BY_ID(staff_id))) is None:
        raise NotFound("unknown-staff", f"There is no member of staff {staff_id}.")
    return member


async def by_ids(db: Reader, staff_ids: Collection[int]) -> dict[int, Staff]:
    return {member.id: member for member in await db.all(_BY_IDS(staff_ids))}


async def named(db: Reader, username: str) -> Staff | None:
    return await db.first(_BY_USERNAME(username))


async def all_named(db: Reader, usernames: Collection[str]) -> dict[str, Staff]:
    return {member.username: member for member in await db.all(_BY_USERNAMES(usernames))}


async def listed(
    db: Reader, words: str, after: int, limit: int | None, venue_id: int | None
) -> list[ListedStaff]:
    return [
        replace(one, enrol_by=one.enrol_by and (one.venue or OPERATOR).local(one.enrol_by))
        for one in await db.all(_LISTED(words.split(), after, limit, venue_id))
    ]


async def create(store: Store, actor: str, recruit: Recruit) -> Staff:
    return await run(store, _Appoint(actor, recruit, await hash_password(store, recruit.password)))


async def create_first(store: Store, username: str, name: str, password: str) -> Staff:
    """The first administrator, whom nobody appoints."""
    recruit = Recruit(username, name, Role.ADMINISTRATOR, None, password)
    if await safeguards.are_on(store.pool):
        await passwords.require_strong(password, username, name)
    return await run(store, _Appoint("setup", recruit, await hash_password(store, password), is_first=True))


@dataclass(frozen=True)
class _Appoint(Command[Staff, Staff]):
    actor: str
    recruit: Recruit = field(repr=False)
    password_hash: str = field(repr=False)
    is_first: bool = False

    def locks(self) -> list[Lock]:
        return [locks.ROSTER]

    async def load(self, tx: Loader) -> Staff:
        recruit = self.recruit
        if self.is_first and await any_exist(tx):
            raise Refusal("already-set-up", "Fairhall is already set up. Sign in instead.")
        if not self.is_first and await safeguards.are_on(tx):
            raise _own_password("Give them a one-time code instead, through /changes/logins.")
        return await reserve(tx, recruit.username, recruit.name, recruit.role, recruit.venue_id)

    def decide(self, new: Staff, plan: Plan) -> Staff:
        insert(plan, self.actor, [new], self.password_hash)
        return new


async def reserve(tx: Loader, username: str, name: str, role: Role, venue_id: int | None) -> Staff:
    """This login as it will be, with its id, or a refusal if it cannot be made."""
    venue = await workplace(tx, role, venue_id)
    if await named(tx, username):
        raise Refusal("name-taken", f"The username {username} is taken.")
    return Staff(await tx.new_id("staff"), username, name, role, True, venue)


def insert(plan: Plan, actor: str, people: Collection[Staff], password_hash: str | None = None) -> None:
    """Like changes are kept together, so that thousands take a few round trips."""
    plan.require(locks.ROSTER)
    for new in people:
        plan.write(_INSERT(new.id, new.username, new.name, new.role, new.venue_id, password_hash))
        trail.record(plan, "staff-created", actor, new.venue_id, staff_id=new.id, role=new.role)
    for new in people:
        safeguards.review_enrolment(plan, new.id)


async def workplace(db: Reader, role: Role, venue_id: int | None) -> Venue | None:
    """The venue, if this role can work there."""
    venue = None if venue_id is None else await venues.get(db, venue_id)
    check_workplace(role, venue)
    if venue:
        await details.require_trading(db, venue.id)
    return venue


def post(role: Role, venue: Venue | None) -> str:
    return role.replace("-", " ").capitalize() + (f" at {venue.name}" if venue else "")


def check_workplace(role: Role, venue: Venue | None) -> None:
    kinds = _WORKPLACES.get(role)
    if kinds is None and venue is not None:
        raise Malformed("wrong-venue", f"An {role} works for every venue, so choose none.")
    if kinds is not None and (venue is None or venue.kind not in kinds):
        raise Malformed("wrong-venue", f"A {role} works at a {' or '.join(kinds)}. Choose one.")


async def require_another_administrator(db: Reader, staff_id: int, deed: str) -> None:
    if not await db.one(_ANOTHER_ADMINISTRATOR(staff_id)):
        raise Refusal("last-administrator", f"The last administrator cannot be {deed}.")


@dataclass(frozen=True)
class SetActive(Command[Staff, Staff]):
    manager: Staff
    staff_id: int
    active: bool

    def locks(self) -> list[Lock]:
        return [locks.ROSTER]

    async def load(self, tx: Loader) -> Staff:
        member = await get(tx, self.staff_id)
        await require_may_set_active(tx, self.manager, member, self.active)
        if standing_takes_two(member, self.active) and await safeguards.are_on(tx):
            raise Forbidden(
                "second-needed", "That takes two people. Propose it through /changes/suspensions."
            )
        return member

    def decide(self, member: Staff, plan: Plan) -> Staff:
        set_active(plan, self.manager.actor, member, self.active, by_supervisor=bool(self.manager.venue))
        return replace(member, active=self.active)


async def require_may_set_active(db: Reader, manager: Staff, member: Staff, active: bool) -> None:
    manager.require_manages(member.role, member.venue_id)
    if not active:
        await require_another_administrator(db, member.id, "suspended")
    elif member.venue:
        await details.require_trading(db, member.venue.id)
        if manager.venue and not (member.active or await db.one(_SUSPENDED_BY_SUPERVISOR(member.id))):
            raise Forbidden(
                "not-yours", f"An administrator suspended {member.name}, so only one can restore them."
            )


def standing_takes_two(member: Staff, active: bool) -> bool:
    """Under the safeguards. Anyone but an auditor can be stopped at once, and restoring a login gives it power."""
    return active != member.active and (member.role in PRIVILEGED if active else member.role is Role.AUDITOR)


def set_active(plan: Plan, actor: str, member: Staff, active: bool, *, by_supervisor: bool = False) -> None:
    plan.write(_SET_ACTIVE(member.id, active, by_supervisor))
    if not active:
        plan.write(END_SESSIONS(member.id))
    trail.record(plan, "staff-changed", actor, member.venue_id, staff_id=member.id, active=active)


def set_post(plan: Plan, staff_id: int, role: Role, venue_id: int | None) -> None:
    plan.write(_SET_POST(staff_id, role, venue_id))
    plan.write(END_SESSIONS(staff_id))
    safeguards.review_enrolment(plan, staff_id)


async def set_password(
    store: Store, asker: Staff, staff_id: int, password: str, *, is_own: bool = False
) -> None:
    """`is_own` is for a person who has just given their old password."""
    hashed, member = await hash_password(store, password), await get(store.pool, staff_id)
    if is_own and await safeguards.are_on(store.pool):
        await passwords.require_strong(password, member.username, member.name)
    await run(store, _SetPassword(asker, member, hashed, guess_limit(store, member.username), is_own))


@dataclass(frozen=True)
class _SetPassword(Command[bool, None]):
    asker: Staff
    member: Staff
    password_hash: str = field(repr=False)
    guesses: throttle.Limit
    is_own: bool

    def locks(self) -> list[Lock]:
        return [locks.ROSTER]

    async def load(self, tx: Loader) -> bool:
        if not self.is_own:
            member = await get(tx, self.member.id)
            self.asker.require_manages(member.role, member.venue_id)
        return await safeguards.are_on(tx)

    def decide(self, is_safeguarded: bool, plan: Plan) -> None:
        if is_safeguarded and not self.is_own:
            raise _own_password("Propose a reset instead, through /changes/resets.")
        store_password(plan, self.member.id, self.password_hash)
        throttle.forgive(plan, self.guesses)
        trail.record(
            plan, "password-changed", self.asker.actor, self.member.venue_id, staff_id=self.member.id
        )


def store_password(plan: Plan, staff_id: int, password_hash: str | None) -> None:
    """It signs the person out everywhere, and ends any one-time code."""
    plan.write(_SET_PASSWORD(staff_id, password_hash))
    plan.write(END_SESSIONS(staff_id))
    plan.write(_FORGET_CODE(staff_id))


def _own_password(advice: str) -> Forbidden:
    return Forbidden("own-password", f"Under the safeguards each person sets their own password. {advice}")


async def hash_password(store: Store, password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise Malformed("weak-password", f"A password needs at least {SHORTEST_PASSWORD} characters.")
    if password == DEMO_PASSWORD and not store.settings.demo:
        raise Malformed("weak-password", "That is the demo's password, which is public.")
    return await passwords.hash_secret(store.keys, password)


def guess_limit(store: Store, username: str, source: str = "") -> throttle.Limit:
    """With a source, wrong tries from there keep out nobody elsewhere."""
    # People type passwords into the username box, so what was typed is not stored.
    return throttle.on_target(f"login {store.keys.digest('username', username).hex()} {source}".strip())
