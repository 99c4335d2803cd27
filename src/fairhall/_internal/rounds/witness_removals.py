"""Giving up the witness. It is signed and published, so that a verifier can tell it from a round that went round it."""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from fairhall._internal.dates import timestamp
from fairhall._internal.proof.record import key_id
from fairhall._internal.proof.removals import Removal
from fairhall._internal.rounds import witness_settings
from fairhall._internal.rounds.witness_settings import WitnessSettings
from fairhall._internal.store.pipeline import Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query, Write


class Unsigned(NamedTuple):
    """A witness for which no removal has been signed."""

    settings_id: int
    public_key: bytes
    ended_at: datetime | None
    """None for the one in use. An earlier release switched a witness off whenever a node started without it."""

    @property
    def key_id(self) -> str:
        return key_id(Ed25519PublicKey.from_public_bytes(self.public_key))


_UNSIGNED = Query[Unsigned](
    """SELECT id AS settings_id, public_key, ended_at FROM (
           SELECT id, public_key, is_on, lead(is_on) OVER later AS stayed_on, lead(at) OVER later AS ended_at
           FROM witness_settings WINDOW later AS (ORDER BY id)
       ) s WHERE is_on AND stayed_on IS NOT TRUE AND id NOT IN (SELECT settings_id FROM witness_removals)
       ORDER BY id"""
)
_STATEMENTS = Query[bytes]("SELECT statement FROM witness_removals ORDER BY settings_id")
_ADD = Write[int, bytes]("INSERT INTO witness_removals (settings_id, statement) VALUES ($1, $2)")


async def unsigned(db: Reader) -> list[Unsigned]:
    return await db.all(_UNSIGNED())


async def statements(db: Reader) -> list[bytes]:
    return await db.all(_STATEMENTS())


def sign(plan: Plan, witness: Unsigned, newest: WitnessSettings) -> None:
    """The one in use is switched off too. The caller holds `witness_settings.LOCK`."""
    removal = Removal(
        at=timestamp(witness.ended_at or plan.now),
        signed_at=timestamp(plan.now),
        key_id=key_id(plan.keys.public_key),
        witness_key_id=witness.key_id,
    )
    plan.write(_ADD(witness.settings_id, removal.signed(plan.keys.signer)))
    if witness.ended_at is None:
        witness_settings.add(plan, replace(newest, is_on=False))
