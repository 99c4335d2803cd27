"""Staff sign-in: a password, and a second factor if the person has enrolled one."""

import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from fairhall._internal.refusals import Forbidden, Malformed, Refusal, Unidentified
from fairhall._internal.staff import credentials, members
from fairhall._internal.staff.factors import factors
from fairhall._internal.staff.factors.passkeys import Json
from fairhall._internal.staff.members import Role, Staff
from fairhall._internal.store import locks, pipeline, trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock
from fairhall._internal.store.pipeline import Command, Loader, Plan
from fairhall._internal.store.secrets import passwords, throttle
from fairhall._internal.store.sql import Query, Write, often_read, unsized
from fairhall._internal.venues.venues import Venue

TOKEN_PREFIX = "staff_"

_SHIFT = timedelta(hours=12)


@dataclass(frozen=True)
class Login:
    username: str
    password: str = field(repr=False)
    code: str | None = field(default=None, repr=False)
    passkey: Json | None = field(default=None, repr=False)


@dataclass(frozen=True)
class StaffSession:
    token: str
    staff: Staff


_END_EXPIRED = Write[int]("DELETE FROM staff_sessions WHERE staff_id = $1 AND expires_at <= steady_clock()")
_START = Write[bytes, int, timedelta](
    "INSERT INTO staff_sessions (token_digest, staff_id, expires_at) VALUES ($1, $2, steady_clock() + $3)"
)


_PASSWORD_HASH = "SELECT password_hash FROM staff WHERE username = $1 AND active"
_PRESENT_HASH = Query[str | None, str](_PASSWORD_HASH)
_LOCKED_HASH = Query[str | None, str](f"{_PASSWORD_HASH} FOR SHARE")


async def sign_in(store: Store, login: Login, address: str) -> StaffSession:
    password_hash = await store.pool.first(_PRESENT_HASH(login.username))
    member = await by_password(store, login, address)
    await require_factor(store, member, login, f"address:{address}", Unidentified)
    return await pipeline.run(store, _StartSession(member, password_hash, address))


@dataclass(frozen=True)
class _StartSession(Command[str | None, StaffSession]):
    """A change of password ends the login's sessions. One that began on the old password must not slip in after it."""

    member: Staff
    password_hash: str | None = field(repr=False)
    address: str

    async def load(self, tx: Loader) -> str | None:
        return await tx.first(_LOCKED_HASH(self.member.username))

    def decide(self, password_hash: str | None, plan: Plan) -> StaffSession:
        if password_hash is None or password_hash != self.password_hash:
            raise _wrong_login()
        member, token = self.member, TOKEN_PREFIX + secrets.token_urlsafe(32)
        plan.write(_END_EXPIRED(member.id))
        plan.write(_START(token_digest(plan, token), member.id, _SHIFT))
        trail.record(plan, "staff-signed-in", member.actor, member.venue_id, address=self.address)
        return StaffSession(token, member)


def _wrong_login() -> Unidentified:
    return Unidentified("wrong-login", "That username and password do not match.")


async def identify(store: Store, token: str) -> Staff:
    return await store.batcher(_identify_all).submit(token_digest(store, token))


@often_read
@dataclass(frozen=True)
class _Identified:
    digest: bytes
    id: int
    username: str
    name: str
    role: Role
    active: bool
    venue: Venue | None
    enrol_by: datetime | None
    must_enrol: bool
    confirmed: bool
    must_choose_password: bool

    @cached_property
    def staff(self) -> Staff:
        return Staff(**{one.name: getattr(self, one.name) for one in fields(Staff)})


_BY_TOKENS = Query[_Identified, Collection[bytes]](
    f"""SELECT * FROM unnest({unsized("$1", "bytea")}) digest, LATERAL (
            {members.SELECT} JOIN staff_sessions ON staff_id = s.id
            WHERE token_digest = digest AND expires_at > (SELECT steady_clock()) AND s.active LIMIT 1
        ) found"""
)


async def _identify_all(store: Store, digests: Sequence[bytes]) -> list[Staff | Refusal]:
    found = {row.digest: row.staff for row in await store.pool.all(_BY_TOKENS(set(digests)))}
    return [found.get(digest) or _signed_out() for digest in digests]


_END = Write[bytes]("DELETE FROM staff_sessions WHERE token_digest = $1")


async def sign_out(store: Store, token: str) -> None:
    await pipeline.write(store, lambda plan: plan.write(_END(token_digest(store, token))))


async def change_password(store: Store, member: Staff, token: str, old: str, new: str) -> None:
    await require_password(store, member, old)
    if new == old:
        raise Malformed("weak-password", "That is the present password. Choose another.")
    hashed = await credentials.hash_new(store, new, username=member.username, name=member.name)
    guesses = credentials.guess_limit(store, member.username)
    await pipeline.run(store, _ChangePassword(member, token_digest(store, token), hashed, guesses))


_IS_SIGNED_IN = Query[bool, bytes]("SELECT EXISTS (SELECT FROM staff_sessions WHERE token_digest = $1)")


@dataclass(frozen=True)
class _ChangePassword(Command[bool, None]):
    member: Staff
    token_digest: bytes = field(repr=False)
    password_hash: str = field(repr=False)
    guesses: throttle.Limit

    def locks(self) -> list[Lock]:
        return [locks.ROSTER]

    async def load(self, tx: Loader) -> bool:
        return await tx.one(_IS_SIGNED_IN(self.token_digest))

    def decide(self, is_signed_in: bool, plan: Plan) -> None:
        # A reset may have come between the check of the old password and this. It must not be undone.
        if not is_signed_in:
            raise _signed_out()
        member = self.member
        credentials.store_password(plan, member.id, self.password_hash)
        throttle.forgive(plan, self.guesses)
        trail.record(plan, "password-changed", member.actor, member.venue_id, staff_id=member.id)


def _signed_out() -> Unidentified:
    return Unidentified("signed-out", "You are signed out. Sign in again.")


async def require_password(store: Store, member: Staff, password: str) -> None:
    """A screen that was left signed in is not enough to change a login."""
    if await check_password(store, Login(member.username, password), member.actor) is None:
        raise Forbidden("wrong-password", "The current password is wrong.")


async def by_password(store: Store, login: Login, address: str) -> Staff:
    if (member := await check_password(store, login, f"address:{address}")) is None:
        raise _wrong_login()
    return member


class _Credential(NamedTuple):
    id: int
    password_hash: str | None
    is_limited_by_source: bool
    """Wrong passwords must not lock out an auditor, nor anyone whose password is of no use alone."""


_ACTIVE = Query[_Credential, str](
    """SELECT id, password_hash, role = 'auditor'
              OR EXISTS (SELECT FROM second_factors WHERE staff_id = s.id AND confirmed) AS is_limited_by_source
       FROM staff s WHERE username = $1 AND active"""
)


async def check_password(store: Store, login: Login, source: str) -> Staff | None:
    found = await store.pool.first(_ACTIVE(login.username))
    member = await members.get(store.pool, found.id) if found else None
    own = credentials.guess_limit(
        store, login.username, source if found and found.is_limited_by_source else ""
    )
    hashed, limits = found.password_hash if found else None, (own, throttle.on_source(source))
    if await throttle.attempt(store, limits, lambda: passwords.matches(store.keys, login.password, hashed)):
        return member
    venue_id, staff_id = (member.venue_id, member.id) if member else (None, None)
    await trail.record_alone(store, "wrong-password", source, venue_id, staff_id=staff_id)
    return None


async def require_factor(
    store: Store, member: Staff, login: Login, source: str, refusal: type[Refusal]
) -> None:
    """It comes after the password. Its wrong tries have a limit of their own, which a right password does not lift."""
    if not await factors.of(store.pool, member.id):
        return
    if not (login.code or login.passkey):
        raise refusal(
            "second-factor-needed", f"{member.name} has a second factor. Give its code, or the passkey."
        )
    proof, limits = (
        factors.Prove(member, login.code, login.passkey),
        [throttle.on_target(f"factor {member.id}")],
    )
    if not await throttle.attempt(store, limits, lambda: pipeline.run(store, proof)):
        await trail.record_alone(store, "wrong-second-factor", source, member.venue_id, staff_id=member.id)
        raise refusal(
            "wrong-second-factor",
            "That code or passkey is wrong, or has been used. An app's code works once.",
        )


def token_digest(node: Store | Plan, token: str) -> bytes:
    return node.keys.digest("token", token)
