"""Terminals, kiosks and displays are paired to a venue once, with a code, and can be revoked."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from fairhall._internal.refusals import Malformed, NotFound, Refusal, Unidentified
from fairhall._internal.store import events, search, throttle, trail
from fairhall._internal.store.database import Reader, Row, Store, Tx
from fairhall._internal.venues import venues
from fairhall._internal.venues.venues import Venue

TOKEN_PREFIX = "device_"
CODE_MINUTES = 15

DeviceKind = Literal["terminal", "kiosk", "customer-display", "hall-display"]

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

    @classmethod
    def from_row(cls, row: Row) -> "Device":
        return cls(row["id"], row["kind"], row["name"], row["paired"], Venue(**row["venue"]))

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


async def create(store: Store, actor: str, venue_id: int, kind: DeviceKind, name: str) -> PairingCode:
    async with store.transaction() as tx:
        venue = await venues.get(tx, venue_id)
        if venue.kind not in _PLACES[kind]:
            raise Malformed("wrong-venue", f"A {kind} stands in a {' or '.join(_PLACES[kind])}.")
        device_id = await tx.fetchval(
            "INSERT INTO devices (venue_id, kind, name) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING id",
            venue_id,
            kind,
            name,
        )
        if device_id is None:
            raise Refusal("name-taken", f"{venue.name} already has a device named {name}.")
        return await _issue_code(tx, store, actor, await get(tx, device_id))


async def new_code(store: Store, actor: str, device_id: int) -> PairingCode:
    """For a code that ran out, or a machine that was replaced. The old machine works until the code is used."""
    async with store.transaction() as tx:
        return await _issue_code(tx, store, actor, await get(tx, device_id))


async def pair(store: Store, typed: str, address: str, *, token: str | None = None) -> Pairing:
    """Spend a code. Only the demo, whose tokens are published, names the token."""
    code = store.keys.digest("pairing", re.sub(r"[\s-]", "", typed))
    live = "code_digest = $1 AND code_expires_at > steady_clock() AND revoked_at IS NULL"
    wrong = Unidentified("wrong-code", "That code is wrong, used or out of date. Ask for a new one.")

    async def exists() -> bool:
        return bool(await store.pool.fetchval(f"SELECT true FROM devices WHERE {live}", code))

    if not await throttle.attempt(store, [throttle.on_source(f"address:{address}")], exists):
        raise wrong
    token = token or TOKEN_PREFIX + secrets.token_urlsafe(32)
    async with store.transaction() as tx:
        device_id = await tx.fetchval(
            f"UPDATE devices SET token_digest = $2, code_digest = NULL WHERE {live} RETURNING id",
            code,
            store.keys.digest("token", token),
        )
        if device_id is None:
            raise wrong
        device = await get(tx, device_id)
        await trail.record(tx, "device-paired", device.actor, device.venue.id, address=address)
        await events.announce(tx, device.actor, "device-changed")
    return Pairing(token, device)


async def identify(store: Store, token: str) -> Device:
    return await store.batcher(_identify_all).submit(store.keys.digest("token", token))


async def _identify_all(store: Store, digests: Sequence[bytes]) -> list[Device | Refusal]:
    rows = await store.pool.fetch(
        f"SELECT * FROM unnest($1::bytea[]) asked, LATERAL ({_SELECT} AND d.token_digest = asked LIMIT 1) found",
        digests,
    )
    found = {row["asked"]: Device.from_row(row) for row in rows}
    return [
        found.get(digest) or Unidentified("not-paired", "This device is not paired with a venue.")
        for digest in digests
    ]


async def revoke(store: Store, actor: str, device_id: int) -> None:
    async with store.transaction() as tx:
        device = await get(tx, device_id)
        await tx.execute(
            "UPDATE devices SET revoked_at = steady_clock(), token_digest = NULL WHERE id = $1", device_id
        )
        await trail.record(tx, "device-revoked", actor, device.venue.id, device_id=device_id)
        await events.announce(tx, device.actor, "device-changed")


async def get(db: Reader, device_id: int) -> Device:
    row = await db.fetchrow(f"{_SELECT} AND d.id = $1", device_id)
    if row is None:
        raise NotFound("unknown-device", f"There is no device {device_id}.")
    return Device.from_row(row)


async def listed(db: Reader, words: str, after: int, limit: int) -> list[Device]:
    found = search.matches("d.name", "d.kind", "v.name")
    rows = await db.fetch(
        f"{_SELECT} AND {found} AND d.id > $2 ORDER BY d.id LIMIT $3", words.split(), after, limit
    )
    return [Device.from_row(row) for row in rows]


async def _issue_code(tx: Tx, store: Store, actor: str, device: Device) -> PairingCode:
    code = f"{secrets.randbelow(10**12):012}"  # Digits, because a terminal may have only its keypad.
    await tx.execute(
        "UPDATE devices SET code_digest = $2, code_expires_at = steady_clock() + $3 WHERE id = $1",
        device.id,
        store.keys.digest("pairing", code),
        timedelta(minutes=CODE_MINUTES),
    )
    await trail.record(tx, "pairing-code-issued", actor, device.venue.id, device_id=device.id)
    return PairingCode(device, f"{code[:4]}-{code[4:8]}-{code[8:]}")
