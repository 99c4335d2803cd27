"""The one-time code with which a person sets their own password.

When two people made or reset the login, each is shown half, so that neither can take the login for themselves.
"""

import hmac
import secrets
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from fairhall._internal.refusals import Forbidden
from fairhall._internal.staff import members, typed_codes
from fairhall._internal.staff.members import Staff
from fairhall._internal.store import locks, passwords, throttle, trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.keys import Keys
from fairhall._internal.store.locks import Lock
from fairhall._internal.store.pipeline import Command, Loader, Plan, run
from fairhall._internal.store.sql import Query, Write
from fairhall._internal.venues.venues import OPERATOR

DAYS = 7

_HALF = 8


@dataclass(frozen=True)
class SignInCode:
    """The whole of a one-time code, or the caller's half of it."""

    staff: Staff
    code: str
    part: Literal["whole", "half"]
    other_half_with: str | None
    expires_at: datetime


class _Row(NamedTuple):
    staff_id: int
    seed: bytes
    first_id: int | None
    second_id: int | None
    expires_at: datetime


_ISSUE = Write[int, bytes, int | None, int | None, datetime](
    """INSERT INTO sign_in_codes VALUES ($1, $2, $3, $4, $5)
       ON CONFLICT (staff_id) DO UPDATE SET (seed, first_id, second_id, expires_at) = ($2, $3, $4, $5)"""
)
_LIVE = "SELECT c.* FROM sign_in_codes c JOIN staff s ON s.id = staff_id WHERE active AND expires_at > steady_clock()"
_OF_USERNAME = Query[_Row, str](f"{_LIVE} AND username = $1")
_HELD_BY = Query[_Row, int, int, int](
    f"{_LIVE} AND $1 IN (first_id, second_id) AND staff_id > $2 ORDER BY staff_id LIMIT $3"
)


def issue(plan: Plan, staff_id: int, first: Staff | None, second: Staff | None) -> str:
    """Any password that the login had stops working. Returns the whole code."""
    members.store_password(plan, staff_id, None)
    return "-".join(_halves(plan.keys, issue_first(plan, staff_id, first, second)))


def issue_first(plan: Plan, staff_id: int, first: Staff | None, second: Staff | None) -> bytes:
    """For a login that has never had a password. Returns the seed of the code."""
    seed = secrets.token_bytes(16)
    plan.write(
        _ISSUE(
            staff_id,
            seed,
            first.id if first else None,
            second.id if second else None,
            plan.now + timedelta(days=DAYS),
        )
    )
    return seed


async def held_by(store: Store, holder: Staff, after: int, limit: int) -> list[SignInCode]:
    rows = await store.pool.all(_HELD_BY(holder.id, after, limit))
    people = await members.by_ids(
        store.pool, {one for row in rows for one in (row.staff_id, row.first_id, row.second_id) if one}
    )
    codes = []
    for row in rows:
        (first, second), member = _halves(store.keys, row.seed), people[row.staff_id]
        ends = (member.venue or OPERATOR).local(row.expires_at)
        if row.first_id and row.second_id:
            own, other_id = (first, row.second_id) if holder.id == row.first_id else (second, row.first_id)
            codes.append(SignInCode(member, own, "half", people[other_id].name, ends))
        else:
            codes.append(SignInCode(member, f"{first}-{second}", "whole", None, ends))
    return codes


async def redeem(store: Store, username: str, typed: str, password: str, address: str) -> None:
    row, source = await store.pool.first(_OF_USERNAME(username)), f"address:{address}"

    async def is_right() -> bool:
        return row is not None and _matches(store.keys, row.seed, typed)

    # The limit is by source as well as by login, or a stranger could keep the code from being used.
    limits = members.guess_limit(store, username, f"code {source}"), throttle.on_source(source)
    if not (await throttle.attempt(store, limits, is_right) and row):
        await trail.record_alone(store, "wrong-sign-in-code", source, None, staff_id=row and row.staff_id)
        raise _wrong_code()
    member = await members.get(store.pool, row.staff_id)
    await passwords.require_strong(password, member.username, member.name)
    hashed = await members.hash_password(store, password)
    await run(store, _Redeem(member, row.seed, hashed, members.guess_limit(store, username)))


@dataclass(frozen=True)
class _Redeem(Command[_Row | None, None]):
    member: Staff
    seed: bytes
    password_hash: str = field(repr=False)
    guesses: throttle.Limit

    def locks(self) -> list[Lock]:
        return [locks.ROSTER]

    async def load(self, tx: Loader) -> _Row | None:
        return await tx.first(_OF_USERNAME(self.member.username))

    def decide(self, row: _Row | None, plan: Plan) -> None:
        if row is None or row.seed != self.seed:
            raise _wrong_code()
        members.store_password(plan, self.member.id, self.password_hash)
        throttle.forgive(plan, self.guesses)
        trail.record(
            plan, "password-chosen", self.member.actor, self.member.venue_id, staff_id=self.member.id
        )


def _halves(keys: Keys, seed: bytes) -> tuple[str, str]:
    random = keys.digest("sign-in code", seed)
    return typed_codes.write(random[:_HALF]), typed_codes.write(random[_HALF : 2 * _HALF])


def _matches(keys: Keys, seed: bytes, typed: str) -> bool:
    """The halves may come in either order."""
    first, second = map(typed_codes.read, _halves(keys, seed))
    return any(
        hmac.compare_digest(typed_codes.read(typed), code) for code in (first + second, second + first)
    )


def _wrong_code() -> Forbidden:
    return Forbidden(
        "wrong-sign-in-code",
        f"That username and code do not match. A code works once, within {DAYS} days, and may come in two halves.",
    )
