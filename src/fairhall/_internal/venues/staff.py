"""Staff: each has a login of their own, one role, and the venue where it applies."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

from fairhall._internal.refusals import Forbidden, Malformed, NotFound, Refusal
from fairhall._internal.store import locks, passwords, pipeline, search, throttle, trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock, Task
from fairhall._internal.store.pipeline import Command, Loader, Plan, run
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query, Write
from fairhall._internal.venues import venues
from fairhall._internal.venues.venues import Venue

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

SELECT = """SELECT s.id, s.username, s.name, s.role, s.active, v AS venue
            FROM staff s LEFT JOIN venues v ON v.id = s.venue_id"""


@dataclass(frozen=True)
class Staff:
    id: int
    username: str
    name: str
    role: Role
    active: bool
    venue: Venue | None

    @property
    def part(self) -> str:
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

    @property
    def workplace(self) -> Venue:
        if self.venue is None:
            raise LookupError(f"An {self.role} has no venue.")
        return self.venue


@dataclass(frozen=True)
class Recruit:
    username: str
    name: str
    role: Role
    venue_id: int | None
    password: str


_BY_ID = Query[Staff, int](f"{SELECT} WHERE s.id = $1")
_LISTED = Query[Staff, list[str], int, int](
    f"""{SELECT} WHERE {search.matches("s.name", "s.username", "s.role", "v.name")} AND s.id > $2
        ORDER BY s.id LIMIT $3"""
)
_ANY = Query[bool]("SELECT EXISTS (SELECT FROM staff)")
_USERNAME_TAKEN = Query[bool, str]("SELECT EXISTS (SELECT FROM staff WHERE username = $1)")
_ANOTHER_ADMINISTRATOR = Query[bool, int](
    "SELECT EXISTS (SELECT FROM staff WHERE active AND role = 'administrator' AND id <> $1)"
)
_INSERT = Write[int, str, str, str, int | None, str](
    """INSERT INTO staff (id, username, name, role, venue_id, password_hash) OVERRIDING SYSTEM VALUE
       VALUES ($1, $2, $3, $4, $5, $6)"""
)
_SET_ACTIVE = Write[int, bool]("UPDATE staff SET active = $2 WHERE id = $1")
_SET_PASSWORD = Write[int, str]("UPDATE staff SET password_hash = $2 WHERE id = $1")
_END_SESSIONS = Write[int]("DELETE FROM staff_sessions WHERE staff_id = $1")


async def any_exist(db: Reader) -> bool:
    return await db.one(_ANY())


async def get(db: Reader, staff_id: int) -> Staff:
    if (member := await db.first(_BY_ID(staff_id))) is None:
        raise NotFound("unknown-staff", f"There is no member of staff {staff_id}.")
    return member


async def listed(db: Reader, words: str, after: int, limit: int) -> list[Staff]:
    return await db.all(_LISTED(words.split(), after, limit))


async def create(store: Store, actor: str, recruit: Recruit) -> Staff:
    return await run(store, _Appoint(actor, recruit, await hash_password(store, recruit.password)))


async def create_first(store: Store, username: str, name: str, password: str) -> Staff:
    """The first administrator, whom nobody appoints."""
    recruit = Recruit(username, name, Role.ADMINISTRATOR, None, password)
    return await run(store, _Appoint("setup", recruit, await hash_password(store, password), is_first=True))


@dataclass(frozen=True)
class _Appoint(Command[Staff, Staff]):
    actor: str
    recruit: Recruit = field(repr=False)
    password_hash: str = field(repr=False)
    is_first: bool = False

    def locks(self) -> list[Lock]:
        return [locks.task(Task.ROSTER)]

    async def load(self, tx: Loader) -> Staff:
        recruit = self.recruit
        if self.is_first and await any_exist(tx):
            raise Refusal("already-set-up", "Fairhall is already set up. Sign in instead.")
        venue = None if recruit.venue_id is None else await venues.get(tx, recruit.venue_id)
        _require_workplace(recruit.role, venue)
        if await tx.one(_USERNAME_TAKEN(recruit.username)):
            raise Refusal("name-taken", f"The username {recruit.username} is taken.")
        return Staff(await tx.new_id("staff"), recruit.username, recruit.name, recruit.role, True, venue)

    def decide(self, new: Staff, plan: Plan) -> Staff:
        plan.write(_INSERT(new.id, new.username, new.name, new.role, new.venue_id, self.password_hash))
        trail.record(plan, "staff-created", self.actor, new.venue_id, staff_id=new.id, role=new.role)
        return new


def _require_workplace(role: Role, venue: Venue | None) -> None:
    kinds = _WORKPLACES.get(role)
    if kinds is None and venue is not None:
        raise Malformed("wrong-venue", f"An {role} works for every venue, so choose none.")
    if kinds is not None and (venue is None or venue.kind not in kinds):
        raise Malformed("wrong-venue", f"A {role} works at a {' or '.join(kinds)}. Choose one.")


@dataclass(frozen=True)
class SetActive(Command[tuple[Staff, bool], Staff]):
    actor: str
    staff_id: int
    active: bool

    def locks(self) -> list[Lock]:
        return [locks.task(Task.ROSTER)]

    async def load(self, tx: Loader) -> tuple[Staff, bool]:
        return await get(tx, self.staff_id), await tx.one(_ANOTHER_ADMINISTRATOR(self.staff_id))

    def decide(self, state: tuple[Staff, bool], plan: Plan) -> Staff:
        member, has_another_administrator = state
        if not (self.active or has_another_administrator):
            raise Refusal("last-administrator", "The last administrator cannot be suspended.")
        plan.write(_SET_ACTIVE(member.id, self.active))
        if not self.active:
            plan.write(_END_SESSIONS(member.id))
        trail.record(
            plan, "staff-changed", self.actor, member.venue_id, staff_id=member.id, active=self.active
        )
        return replace(member, active=self.active)


async def set_password(store: Store, actor: str, staff_id: int, password: str) -> None:
    hashed, member = await hash_password(store, password), await get(store.pool, staff_id)

    def change(plan: Plan) -> None:
        plan.write(_SET_PASSWORD(staff_id, hashed))
        plan.write(_END_SESSIONS(staff_id))
        throttle.forgive(plan, guess_limit(store, member.username))
        trail.record(plan, "password-changed", actor, member.venue_id, staff_id=staff_id)

    await pipeline.write(store, change)


async def hash_password(store: Store, password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise Malformed("weak-password", f"A password needs at least {SHORTEST_PASSWORD} characters.")
    if password == DEMO_PASSWORD and not store.settings.demo:
        raise Malformed("weak-password", "That is the demo's password, which is public.")
    return await passwords.hash_secret(store.keys, password)


def guess_limit(store: Store, username: str) -> throttle.Limit:
    # People type passwords into the username box, so what was typed is not stored.
    return throttle.on_target(f"login {store.keys.digest('username', username).hex()}")
