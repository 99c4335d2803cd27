"""Where a routine audit starts: a link of the chain, and how the books stood there. Only a passing audit leaves one."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from fairhall._internal.office.audit.checkpoints import Checkpoint
from fairhall._internal.store.audit_scope import Table
from fairhall._internal.store.pipeline import Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.secrets.keys import Keys
from fairhall._internal.store.sql import Query, Write

# The same key signs records and checkpoints, and neither of those can begin like this.
_PURPOSE = b"audit starting point\n"


@dataclass(frozen=True)
class Remaining:
    """The rows of one table that the next audit must look at."""

    first: int
    """Every id from this one on."""
    gaps: list[tuple[int, int]]
    """Ranges of lower ids that had no row. Ids are not in the order of their commits, so one may yet appear there."""
    unfinished: list[int]


@dataclass(frozen=True)
class StartingPoint:
    at: datetime
    full_audit_at: datetime
    lineage: str
    """It changes with a restore, a failover or an upgrade."""
    link: int
    link_digest: str
    remaining: dict[Table, Remaining]
    digests: dict[str, str]
    """Of the players' balances and of the ledger's totals, as they stood at the link."""
    terms: dict[str, str]
    """The digest of each version of each game's terms."""

    @property
    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.link, bytes.fromhex(self.link_digest), self.at)


class Forged(Exception):
    """This installation's key did not sign the stored starting point."""


class _Stored(NamedTuple):
    body: str
    signature: bytes


_ADAPTER = TypeAdapter(StartingPoint)
_STORED = Query[_Stored]("SELECT body, signature FROM audit_starting_point")
# A failover during the audit may have lost the link, and the next audit would take that for tampering.
_SAVE = Write[str, bytes, int, bytes](
    """INSERT INTO audit_starting_point (body, signature) SELECT $1, $2
       WHERE $3::bigint = 0 OR EXISTS (SELECT FROM chain_links WHERE number = $3 AND digest = $4)
       ON CONFLICT (only_row) DO UPDATE SET body = $1, signature = $2"""
)
_DISCARD = Write[()]("DELETE FROM audit_starting_point")


async def load(db: Reader, keys: Keys) -> StartingPoint | None:
    """None if there is none, or if it is in the form of another release."""
    if (stored := await db.first(_STORED())) is None:
        return None
    if not keys.ring.has_signed(stored.signature, _PURPOSE + stored.body.encode()):
        raise Forged
    try:
        return _ADAPTER.validate_json(stored.body)
    except ValidationError:
        return None


def save(plan: Plan, point: StartingPoint) -> None:
    body = _ADAPTER.dump_json(point)
    signature = plan.keys.signer.sign(_PURPOSE + body)
    plan.write(_SAVE(body.decode(), signature, point.link, point.checkpoint.digest))


def discard(plan: Plan) -> None:
    plan.write(_DISCARD())
