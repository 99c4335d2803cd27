"""The record of an act that takes two staff, a reason and the player's ID."""

import json
from dataclasses import asdict, dataclass, field

from fairhall.store import trail
from fairhall.store.database import Tx
from fairhall.store.keys import Keys
from fairhall.venues.logins import Login
from fairhall.venues.staff import Staff


@dataclass(frozen=True)
class Identity:
    name: str
    document: str
    number: str = field(repr=False)


@dataclass(frozen=True)
class Override:
    reason: str
    identity: Identity
    second: Login


async def record(
    tx: Tx, keys: Keys, kind: str, subject: str, first: Staff, second: Staff, override: Override
) -> None:
    await tx.execute(
        """INSERT INTO overrides (kind, subject, staff_id, second_staff_id, reason, identity_box)
           VALUES ($1, $2, $3, $4, $5, $6)""",
        kind,
        subject,
        first.id,
        second.id,
        override.reason,
        keys.encrypt(json.dumps(asdict(override.identity)).encode(), f"identity {subject}"),
    )
    await trail.record(
        tx, kind, first.actor, first.venue_id, subject=subject, second=second.actor, reason=override.reason
    )
