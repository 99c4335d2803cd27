"""Proving a second factor: an authenticator app's code, a passkey's signature or a recovery code. Each works once."""

import hmac
import secrets
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import product
from typing import Literal, NamedTuple

import pyotp

from fairhall._internal.refusals import NotFound
from fairhall._internal.staff import typed_codes
from fairhall._internal.staff.factors import factor_deadlines, passkeys
from fairhall._internal.staff.factors.passkeys import Json
from fairhall._internal.staff.members import Staff
from fairhall._internal.store import locks, pipeline, trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock
from fairhall._internal.store.pipeline import Command, Loader, Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.secrets.keys import Keys
from fairhall._internal.store.sql import Query, Write

FactorKind = Literal["app", "passkey"]


class Stored(NamedTuple):
    id: int
    staff_id: int
    kind: FactorKind
    at: datetime
    confirmed: bool
    secret_box: bytes
    counter: int
    host: str | None
    credential_id: bytes | None
    public_key: bytes | None

    def secret(self, keys: Keys) -> bytes:
        return keys.decrypt(self.secret_box, f"factor {self.id}")


_CONFIRMED = Query[Stored, int]("SELECT * FROM second_factors WHERE staff_id = $1 AND confirmed ORDER BY id")
RECOVERY_DIGESTS = Query[bytes, int]("SELECT digest FROM recovery_codes WHERE staff_id = $1")
_CHALLENGES = Query[bytes, int](
    """SELECT challenge FROM passkey_challenges WHERE staff_id = $1 AND expires_at > steady_clock()
       ORDER BY expires_at DESC LIMIT 10"""
)
_ADD_CHALLENGE = Write[int, bytes, datetime](
    "INSERT INTO passkey_challenges (staff_id, challenge, expires_at) VALUES ($1, $2, $3)"
)
_USE_CHALLENGE = Write[int, bytes]("DELETE FROM passkey_challenges WHERE (staff_id, challenge) = ($1, $2)")
_USE_RECOVERY_CODE = Write[int, bytes]("DELETE FROM recovery_codes WHERE (staff_id, digest) = ($1, $2)")
_DATABASE_TIME = Query[datetime]("SELECT clock()")
_COUNT = Write[int, int]("UPDATE second_factors SET counter = $2 WHERE id = $1")
_REMOVE_ALL = Write[int]("DELETE FROM second_factors WHERE staff_id = $1")
FORGET_RECOVERY_CODES = Write[int]("DELETE FROM recovery_codes WHERE staff_id = $1")


def lock(staff_id: int) -> Lock:
    return locks.exclusive(locks.LockKind.REQUEST, f"factors {staff_id}")


async def of(db: Reader, staff_id: int) -> list[Stored]:
    return await db.all(_CONFIRMED(staff_id))


def remove_all(plan: Plan, staff_id: int) -> None:
    plan.write(_REMOVE_ALL(staff_id))
    plan.write(FORGET_RECOVERY_CODES(staff_id))
    factor_deadlines.review(plan, staff_id)


def recovery_digest(keys: Keys, code: str) -> bytes:
    return keys.digest("recovery code", typed_codes.read(code))


async def phone_times(tx: Loader) -> list[datetime]:
    """What a phone's clock may say. While Fairhall's time is not the database's, either may be the true one."""
    return [tx.now, await tx.one(_DATABASE_TIME())]


def period_of(keys: Keys, app: Stored, code: str, times: list[datetime]) -> int | None:
    """The period of 30 seconds whose code this is, if it has not been used. A phone's clock may be one period out."""
    totp, typed = pyotp.TOTP(app.secret(keys).decode()), typed_codes.read(code)
    for now, offset in product(times, (0, -1, 1)):
        period = totp.timecode(now) + offset
        if period > app.counter and hmac.compare_digest(totp.at(now, counter_offset=offset), typed):
            return period
    return None


async def challenge(store: Store, member: Staff, host: str) -> Json:
    """What the browser needs to ask for one of this person's passkeys."""
    ids = [
        one.credential_id for one in await of(store.pool, member.id) if one.host == host and one.credential_id
    ]
    if not ids:
        raise NotFound("no-passkey", f"You have no passkey for {host}. Use a code instead.")
    asked, life = secrets.token_bytes(32), timedelta(seconds=passkeys.SECONDS)
    await pipeline.write(store, lambda plan: plan.write(_ADD_CHALLENGE(member.id, asked, plan.now + life)))
    return passkeys.request_options(host, asked, ids)


class _Held(NamedTuple):
    factors: list[Stored]
    recovery_digests: list[bytes]
    challenges: list[bytes]
    times: list[datetime]


@dataclass(frozen=True)
class Prove(Command[_Held, bool]):
    member: Staff
    code: str | None = field(repr=False)
    passkey: Json | None = field(repr=False)

    def locks(self) -> list[Lock]:
        return [lock(self.member.id)]

    async def load(self, tx: Loader) -> _Held:
        own = self.member.id
        return _Held(
            *await tx.together(
                of(tx, own), tx.all(RECOVERY_DIGESTS(own)), tx.all(_CHALLENGES(own)), phone_times(tx)
            )
        )

    def decide(self, held: _Held, plan: Plan) -> bool:
        if self.passkey:
            return self._by_passkey(self.passkey, held, plan)
        code, member = self.code or "", self.member
        for app in (one for one in held.factors if one.kind == "app"):
            if period := period_of(plan.keys, app, code, held.times):
                plan.write(_COUNT(app.id, period))
                return True
        if (digest := recovery_digest(plan.keys, code)) not in held.recovery_digests:
            return False
        plan.write(_USE_RECOVERY_CODE(member.id, digest))
        trail.record(
            plan, "recovery-code-used", member.actor, member.venue_id, left=len(held.recovery_digests) - 1
        )
        return True

    def _by_passkey(self, answer: Json, held: _Held, plan: Plan) -> bool:
        for key in held.factors:
            for asked in held.challenges if key.kind == "passkey" else ():
                count = passkeys.signed(answer, key.host or "", asked, key.public_key or b"", key.counter)
                if count is not None:
                    plan.write(_USE_CHALLENGE(self.member.id, asked))
                    plan.write(_COUNT(key.id, count))
                    return True
        return False
