"""Terminals, kiosks and displays are paired to a venue once, with a code, and can be revoked."""

import re
import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Literal, NamedTuple, TypeVar

from fairhall._internal.refusals import Malformed, NotFound, Refusal, Unidentified
from fairhall._internal.store import events, locks, search, trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock, LockKind
from fairhall._internal.store.pipeline import Command, Composite, Loader, Plan, Step, run
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.secrets import throttle
from fairhall._internal.store.sql import Query, Write, unsized
from fairhall._internal.venues import details, venues
from fairhall._internal.venues.venues import Venue

TOKEN_PREFIX = "device_"
CODE_MINUTES = 15
PRINTED_CODE_MINUTES = 7 * 24 * 60

DeviceKind = Literal["terminal", "kiosk", "customer-display", "hall-display"]
_Answer = TypeVar("_Answer")

_PLACES: dict[DeviceKind, tuple[str, ...]] = {
    "terminal": ("hall",),
    "hall-display": ("hall",),
    "kiosk": ("retailer",),
    "customer-display": ("retailer", "payout-office"),
}

_SELECT = """SELECT d.id, d.kind, d.name, d.token_digest IS NOT NULL AS paired, v AS venue
             FROM devices d JOIN venues v ON v.id = d.venue_id WHERE d.revoked_at IS NULL"""


@dataclass(frozen=True)
class Device:
    id: int
    kind: DeviceKind
    name: str
    paired: bool
    venue: Venue

    @property
    def part(self) -> str:
        return self.kind

    @property
    def actor(self) -> str:
        return f"device:{self.id}"


@dataclass(frozen=True)
class PairingCode:
    device: Device
    code: str
    minutes: int = CODE_MINUTES


@dataclass(frozen=True)
class Pairing:
    token: str
    device: Device


_INSERT = Write[int, int, str, str](
    "INSERT INTO devices (id, venue_id, kind, name) OVERRIDING SYSTEM VALUE VALUES ($1, $2, $3, $4)"
)
_NAME_TAKEN = Query[bool, int, str](
    "SELECT EXISTS (SELECT FROM devices WHERE venue_id = $1 AND lower(name) = lower($2) AND revoked_at IS NULL)"
)


@dataclass(frozen=True)
class AddDevice(Composite[PairingCode]):
    actor: str
    venue_id: int
    kind: DeviceKind
    name: str

    def locks(self) -> list[Lock]:
        return [locks.ROSTER]

    async def load(self, tx: Loader) -> Step[PairingCode]:
        venue, listed = await venues.get(tx, self.venue_id), await details.get(tx, self.venue_id)
        is_taken, device_id = await tx.one(_NAME_TAKEN(venue.id, self.name)), await tx.new_id("devices")

        def decide(plan: Plan) -> PairingCode:
            check_place(self.kind, venue)
            listed.require_trading()
            if is_taken:
                raise Refusal("name-taken", f"{venue.name} already has a device named {self.name}.")
            device = Device(id=device_id, kind=self.kind, name=self.name, paired=False, venue=venue)
            insert(plan, self.actor, device)
            return _issue_code(plan, self.actor, device)

        return decide


def check_place(kind: DeviceKind, venue: Venue) -> None:
    if venue.kind not in _PLACES[kind]:
        raise Malformed("wrong-venue", f"A {kind} stands in a {' or '.join(_PLACES[kind])}.")


def insert(plan: Plan, actor: str, device: Device) -> None:
    plan.require(locks.ROSTER)
    plan.write(_INSERT(device.id, device.venue.id, device.kind, device.name))
    trail.record(plan, "device-added", actor, device.venue.id, device_id=device.id)


@dataclass(frozen=True)
class _OnOneDevice(Command[Device, _Answer]):
    actor: str
    within_venue_id: int | None
    device_id: int

    def locks(self) -> list[Lock]:
        return [lock(self.device_id)]

    async def load(self, tx: Loader) -> Device:
        return (await _in_reach(tx, self.within_venue_id, [self.device_id]))[0]


@dataclass(frozen=True)
class IssueCode(_OnOneDevice[PairingCode]):
    """For a code that ran out, or a new machine. The old machine works until the code is used."""

    def decide(self, device: Device, plan: Plan) -> PairingCode:
        return _issue_code(plan, self.actor, device)


class _ToPrint(NamedTuple):
    devices: list[Device]
    ids_with_good_code: set[int]


_WITH_GOOD_CODE = Query[int, Collection[int]](
    "SELECT id FROM devices WHERE id = ANY ($1) AND code_digest IS NOT NULL AND code_expires_at > steady_clock()"
)


@dataclass(frozen=True)
class PrintCodes(Command[_ToPrint, list[PairingCode]]):
    """A device has one code, which someone else may have printed, so a good one is replaced only if asked."""

    actor: str
    within_venue_id: int | None
    device_ids: Collection[int]
    replace_good_codes: bool

    def locks(self) -> list[Lock]:
        return list(map(lock, self.device_ids))

    async def load(self, tx: Loader) -> _ToPrint:
        return _ToPrint(
            await _in_reach(tx, self.within_venue_id, self.device_ids),
            set(await tx.all(_WITH_GOOD_CODE(self.device_ids))),
        )

    def decide(self, found: _ToPrint, plan: Plan) -> list[PairingCode]:
        return [
            _issue_code(plan, self.actor, device, for_paper=True)
            for device in found.devices
            if self.replace_good_codes or device.id not in found.ids_with_good_code
        ]


def lock(device_id: int) -> Lock:
    return locks.exclusive(LockKind.DEVICE, device_id)


_BY_CODE = Query[Device, bytes](f"{_SELECT} AND code_digest = $1 AND code_expires_at > steady_clock()")
_PAIR = Write[int, bytes]("UPDATE devices SET token_digest = $2, code_digest = NULL WHERE id = $1")


async def pair(store: Store, typed: str, address: str, *, token: str | None = None) -> Pairing:
    """Spend a code, which a scanner gives at the end of a link.

    Only the demo, whose tokens are published, names the token.
    """
    code = store.keys.digest("pairing", re.sub(r"[\s-]", "", typed.rpartition("=")[2]))

    async def exists() -> bool:
        return await store.pool.first(_BY_CODE(code)) is not None

    if not await throttle.attempt(store, [throttle.on_source(f"address:{address}")], exists):
        raise _wrong_code()
    return await run(store, _Pair(code, address, token or TOKEN_PREFIX + secrets.token_urlsafe(32)))


@dataclass(frozen=True)
class _Pair(Command[Device | None, Pairing]):
    code_digest: bytes
    address: str
    token: str = field(repr=False)

    async def load(self, tx: Loader) -> Device | None:
        if device := await tx.first(_BY_CODE(self.code_digest)):
            await tx.lock([lock(device.id)])
        return await tx.first(_BY_CODE(self.code_digest))

    def decide(self, device: Device | None, plan: Plan) -> Pairing:
        if device is None:
            raise _wrong_code()
        plan.write(_PAIR(device.id, plan.keys.digest("token", self.token)))
        trail.record(plan, "device-paired", device.actor, device.venue.id, address=self.address)
        events.announce(plan, device.actor, "device-changed")
        return Pairing(self.token, replace(device, paired=True))


def _wrong_code() -> Unidentified:
    return Unidentified("wrong-code", "That code is wrong, used or out of date. Ask for a new one.")


class _Identified(NamedTuple):
    digest: bytes
    id: int
    kind: DeviceKind
    name: str
    paired: bool
    venue: Venue


_BY_TOKENS = Query[_Identified, Sequence[bytes]](
    f"""SELECT * FROM unnest({unsized("$1", "bytea")}) digest,
        LATERAL ({_SELECT} AND d.token_digest = digest LIMIT 1) found"""
)


async def _identify_all(store: Store, digests: Sequence[bytes]) -> list[Device | Refusal]:
    found = {
        row.digest: Device(id=row.id, kind=row.kind, name=row.name, paired=row.paired, venue=row.venue)
        for row in await store.pool.all(_BY_TOKENS(digests))
    }
    return [
        found.get(digest) or Unidentified("not-paired", "This device is not paired with a venue.")
        for digest in digests
    ]


async def identify(store: Store, token: str) -> Device:
    return await store.batcher(_identify_all).submit(store.keys.digest("token", token))


_REVOKE = Write[int]("UPDATE devices SET revoked_at = steady_clock(), token_digest = NULL WHERE id = $1")


@dataclass(frozen=True)
class Revoke(_OnOneDevice[None]):
    def decide(self, device: Device, plan: Plan) -> None:
        revoke(plan, self.actor, device)


def revoke(plan: Plan, actor: str, device: Device) -> None:
    plan.write(_REVOKE(device.id))
    trail.record(plan, "device-revoked", actor, device.venue.id, device_id=device.id)
    events.announce(plan, device.actor, "device-changed")


_BY_IDS = Query[Device, Collection[int]](f"{_SELECT} AND d.id = ANY ($1) ORDER BY d.id")
_AT_VENUES = Query[Device, Collection[int]](f"{_SELECT} AND d.venue_id = ANY ($1) ORDER BY d.id")


async def _in_reach(db: Reader, venue_id: int | None, device_ids: Collection[int]) -> list[Device]:
    found = [device for device in await db.all(_BY_IDS(device_ids)) if venue_id in (None, device.venue.id)]
    if missing := {*device_ids} - {device.id for device in found}:
        raise NotFound("unknown-device", f"There is no device {min(missing)}.")
    return found


async def at_venues(db: Reader, venue_ids: Collection[int]) -> list[Device]:
    return await db.all(_AT_VENUES(venue_ids))


_LISTED = Query[Device, list[str], int, int, int | None](
    f"""{_SELECT} AND {search.matches("d.name", "d.kind", "v.name")} AND d.id > $2
        AND ($4::bigint IS NULL OR d.venue_id = $4) ORDER BY d.id LIMIT $3"""
)


async def listed(db: Reader, words: str, after: int, limit: int, venue_id: int | None) -> list[Device]:
    return await db.all(_LISTED(words.split(), after, limit, venue_id))


_ISSUE_CODE = Write[int, bytes, timedelta](
    "UPDATE devices SET code_digest = $2, code_expires_at = steady_clock() + $3 WHERE id = $1"
)


def _issue_code(plan: Plan, actor: str, device: Device, *, for_paper: bool = False) -> PairingCode:
    """It is digits, because a terminal may have only its keypad.

    Thousands of printed codes may be good at once, and for days, so they are longer.
    """
    groups, minutes = (5, PRINTED_CODE_MINUTES) if for_paper else (3, CODE_MINUTES)
    code = [f"{secrets.randbelow(10_000):04}" for _ in range(groups)]
    plan.write(_ISSUE_CODE(device.id, plan.keys.digest("pairing", "".join(code)), timedelta(minutes=minutes)))
    trail.record(plan, "pairing-code-issued", actor, device.venue.id, device_id=device.id)
    return PairingCode(device, "-".join(code), minutes)
