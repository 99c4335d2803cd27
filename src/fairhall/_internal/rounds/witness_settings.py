"""Which witness and beacon the installation uses. The database holds them, so that no two nodes can differ."""

import re
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from fairhall._internal.proof import encoding, folders
from fairhall._internal.proof.beacon import QUICKNET, Beacon, read_info
from fairhall._internal.proof.record import Json, key_id
from fairhall._internal.proof.witnessing import Witnesses
from fairhall._internal.refusals import Malformed, Refusal
from fairhall._internal.settings import Settings
from fairhall._internal.store import locks, trail
from fairhall._internal.store.alerts import raise_alert
from fairhall._internal.store.locks import Lock, LockKind
from fairhall._internal.store.pipeline import Command, Loader, Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query, Write

LOCK, SEALING = locks.exclusive(LockKind.TASK, "witness"), locks.shared(LockKind.TASK, "witness")
"""A seal's time is then before a change's exactly if it had the old setting, and verifiers rely on that."""


@dataclass(frozen=True)
class WitnessSettings:
    is_on: bool
    url: str
    key: Ed25519PublicKey
    relay_urls: tuple[str, ...]
    beacon: Beacon


def given(settings: Settings) -> WitnessSettings | None:
    """Half of them is refused, since an operator would otherwise believe in a witness that is not there."""
    parts = {
        "--witness-url": settings.witness_url,
        "--witness-key": settings.witness_key,
        "--beacon-url": settings.beacon_url,
    }
    if not (any(parts.values()) or settings.beacon_info):
        if settings.demo_witness and not settings.demo:
            raise Malformed(
                "bad-setting", "--demo-witness needs --demo. A real witness is run by someone else."
            )
        return None
    if settings.demo_witness:
        raise Malformed("bad-setting", "--demo-witness brings its own witness and beacon, so name no others.")
    if not (settings.witness_url and settings.witness_key and settings.beacon_url):
        lacking = " and ".join(flag for flag, value in parts.items() if not value)
        raise Malformed("bad-setting", f"A witness and a beacon go together. Give {lacking} too.")
    keys = encoding.read_keys(folders.read(settings.witness_key))
    if len(keys) > 1:
        raise Malformed(
            "bad-setting", f"{settings.witness_key} holds {len(keys)} keys. Give the present witness's alone."
        )
    beacon = read_info(folders.read(settings.beacon_info)) if settings.beacon_info else QUICKNET
    relays = tuple(_relay(url, beacon) for url in settings.beacon_url)
    return WitnessSettings(
        is_on=True, url=settings.witness_url, key=keys[0], relay_urls=relays, beacon=beacon
    )


def _relay(url: str, beacon: Beacon) -> str:
    """An address is often copied with its chain, or from where the chain's info was fetched."""
    relay = url.removesuffix("/info").removesuffix(f"/{beacon.chain_hash}")
    if re.search("/[0-9a-fA-F]{64}(/|$)|/(public|rounds)/[^/]+$", relay):
        raise Malformed(
            "bad-setting",
            f"--beacon-url {url} names a round, or another chain than {beacon.chain_hash[:16]}. Give the relay alone.",
        )
    return relay


class _Row(NamedTuple):
    is_on: bool
    url: str
    public_key: bytes
    relay_urls: list[str]
    beacon: Json

    def read(self) -> WitnessSettings:
        key = Ed25519PublicKey.from_public_bytes(self.public_key)
        return WitnessSettings(
            is_on=self.is_on,
            url=self.url,
            key=key,
            relay_urls=tuple(self.relay_urls),
            beacon=Beacon(**self.beacon),
        )


_NEWEST_FIRST = Query[_Row, int | None](
    f"SELECT {', '.join(_Row._fields)} FROM witness_settings ORDER BY id DESC LIMIT $1"
)


@dataclass(kw_only=True)
class _NewSettings:
    at: datetime
    is_on: bool
    url: str
    public_key: bytes
    relay_urls: list[str]
    beacon: Json


_ADD = Write[_NewSettings](
    """INSERT INTO witness_settings (at, is_on, url, public_key, relay_urls, beacon)
       VALUES ($at, $is_on, $url, $public_key, $relay_urls, $beacon)"""
)


async def newest(db: Reader) -> WitnessSettings | None:
    row = await db.first(_NEWEST_FIRST(1))
    return row.read() if row else None


async def ever_used(db: Reader) -> Witnesses:
    """The newest come first."""
    used = [row.read() for row in await db.all(_NEWEST_FIRST(None))]
    keys = {key_id(one.key): one.key for one in used}
    return Witnesses(tuple(keys.values()), tuple(dict.fromkeys(one.beacon for one in used)))


def add(plan: Plan, new: WitnessSettings) -> None:
    key, relays = new.key.public_bytes_raw(), list(new.relay_urls)
    row = _NewSettings(
        at=plan.now,
        is_on=new.is_on,
        url=new.url,
        public_key=key,
        relay_urls=relays,
        beacon=asdict(new.beacon),
    )
    plan.write(_ADD(row))


@dataclass(frozen=True)
class Adopt(Command[WitnessSettings | None, None]):
    """As a node starts. It can set a witness, or give new addresses for it. Only two people can remove one."""

    wanted: WitnessSettings | None
    """One that is not on gives only addresses, as the demo's does when it was not asked for."""

    def locks(self) -> list[Lock]:
        return [LOCK]

    async def load(self, tx: Loader) -> WitnessSettings | None:
        return await newest(tx)

    def decide(self, old: WitnessSettings | None, plan: Plan) -> None:
        if (new := self.wanted) is None:
            return
        is_same = old is not None and (old.key, old.beacon) == (new.key, new.beacon)
        if not new.is_on:
            if not (old and is_same):
                return
            new = replace(new, is_on=old.is_on)
        if new == old:
            return
        if (witness := key_id(new.key)) in plan.keys.ring.by_id:
            raise Malformed(
                "bad-setting", "--witness-key is this installation's own key. Give the witness's."
            )
        if old and old.is_on and not is_same:
            raise Refusal(
                "other-witness",
                f"This installation has the witness {key_id(old.key)} and the beacon {old.beacon.chain_hash[:16]}, "
                "and these settings name another. Start without them. To change either, two people first remove "
                "the witness, under Games in the Office.",
            )
        add(plan, new)
        if new.is_on:
            about = {"url": new.url, "relays": list(new.relay_urls), "beacon": new.beacon.chain_hash}
            trail.record(plan, "witness-set", "system", None, key=witness, **about)
        if old and not is_same:
            sentence = (
                f"A node was started with another witness or beacon. The witness's key is now {witness}."
            )
            raise_alert(plan, "witness-changed", witness, sentence)
