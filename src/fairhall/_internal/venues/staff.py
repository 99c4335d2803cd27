"""Staff: each has a login of their own, one role, and the venue where it applies."""

from dataclasses import dataclass
from enum import StrEnum

from fairhall._internal.refusals import Forbidden, Malformed, NotFound, Refusal
from fairhall._internal.store import locking, passwords, search, throttle, trail
from fairhall._internal.store.database import Reader, Row, Store, Tx, one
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

SELECT = """SELECT s.id, s.username, s.name, s.role, s.active, s.password_hash, v AS venue
            FROM staff s LEFT JOIN venues v ON v.id = s.venue_id"""


@dataclass(frozen=True)
class Staff:
    id: int
    username: str
    name: str
    role: Role
    active: bool
    venue: Venue | None

    @classmethod
    def from_row(cls, row: Row) -> "Staff":
        venue = Venue(*row["venue"]) if row["venue"] else None
        return cls(row["id"], row["username"], row["name"], Role(row["role"]), row["active"], venue)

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


async def create(store: Store, actor: str, recruit: Recruit) -> Staff:
    hashed = await hash_password(store, recruit.password)
    async with store.transaction() as tx:
        return await _insert(tx, actor, recruit, hashed)


async def create_first(store: Store, username: str, name: str, password: str) -> Staff:
    """The first administrator, whom nobody appoints."""
    hashed = await hash_password(store, password)
    async with store.transaction() as tx:
        await locking.take_task(tx, locking.Task.ROSTER)
        if await any_exist(tx):
            raise Refusal("already-set-up", "Fairhall is already set up. Sign in instead.")
        return await _insert(tx, "setup", Recruit(username, name, Role.ADMINISTRATOR, None, password), hashed)


async def any_exist(db: Reader) -> bool:
    return bool(await db.fetchval("SELECT EXISTS (SELECT FROM staff)"))


async def get(db: Reader, staff_id: int) -> Staff:
    row = await db.fetchrow(f"{SELECT} WHERE s.id = $1", staff_id)
    if row is None:
        raise NotFound("unknown-staff", f"There is no member of staff {staff_id}.")
    return Staff.from_row(row)


async def listed(db: Reader, words: str, after: int, limit: int) -> list[Staff]:
    found = search.matches("s.name", "s.username", "s.role", "v.name")
    rows = await db.fetch(
        f"{SELECT} WHERE {found} AND s.id > $2 ORDER BY s.id LIMIT $3", words.split(), after, limit
    )
    return [Staff.from_row(row) for row in rows]


async def set_active(store: Store, actor: str, staff_id: int, active: bool) -> Staff:
    async with store.transaction() as tx:
        await locking.take_task(tx, locking.Task.ROSTER)
        await tx.execute("UPDATE staff SET active = $2 WHERE id = $1", staff_id, active)
        member = await get(tx, staff_id)
        if not await tx.fetchval("SELECT EXISTS (SELECT FROM staff WHERE active AND role = 'administrator')"):
            raise Refusal("last-administrator", "The last administrator cannot be suspended.")
        if not active:
            await _end_sessions(tx, member)
        await trail.record(tx, "staff-changed", actor, member.venue_id, staff_id=staff_id, active=active)
    return member


async def set_password(store: Store, actor: str, staff_id: int, password: str) -> None:
    hashed = await hash_password(store, password)
    async with store.transaction() as tx:
        member = await get(tx, staff_id)
        await tx.execute("UPDATE staff SET password_hash = $2 WHERE id = $1", staff_id, hashed)
        await _end_sessions(tx, member)
        await throttle.forgive(tx, guess_limit(store, member.username))
        await trail.record(tx, "password-changed", actor, member.venue_id, staff_id=staff_id)


async def hash_password(store: Store, password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise Malformed("weak-password", f"A password needs at least {SHORTEST_PASSWORD} characters.")
    if password == DEMO_PASSWORD and not store.settings.demo:
        raise Malformed("weak-password", "That is the demo's password, which is public.")
    return await passwords.hash_secret(store.keys, password)


def guess_limit(store: Store, username: str) -> throttle.Limit:
    # People type passwords into the username box, so what was typed is not stored.
    return throttle.on_target(f"login {store.keys.digest('username', username).hex()}")


async def _insert(tx: Tx, actor: str, recruit: Recruit, hashed: str) -> Staff:
    venue = None if recruit.venue_id is None else await venues.get(tx, recruit.venue_id)
    kinds = _WORKPLACES.get(recruit.role)
    if kinds is None and venue is not None:
        raise Malformed("wrong-venue", f"An {recruit.role} works for every venue, so choose none.")
    if kinds is not None and (venue is None or venue.kind not in kinds):
        raise Malformed("wrong-venue", f"A {recruit.role} works at a {' or '.join(kinds)}. Choose one.")
    staff_id = await tx.fetchval(
        """INSERT INTO staff (username, name, role, venue_id, password_hash) VALUES ($1, $2, $3, $4, $5)
           ON CONFLICT DO NOTHING RETURNING id""",
        recruit.username,
        recruit.name,
        recruit.role,
        recruit.venue_id,
        hashed,
    )
    if staff_id is None:
        raise Refusal("name-taken", f"The username {recruit.username} is taken.")
    await trail.record(tx, "staff-created", actor, recruit.venue_id, staff_id=staff_id, role=recruit.role)
    return Staff.from_row(await one(tx, f"{SELECT} WHERE s.id = $1", staff_id))


async def _end_sessions(tx: Tx, member: Staff) -> None:
    await tx.execute("DELETE FROM staff_sessions WHERE staff_id = $1", member.id)
