"""Seal a shared round. Where there is a witness, the round then waits, and `beacon_waits.py` brings its entropy."""

import secrets
from dataclasses import dataclass
from typing import Self

from fairhall._internal.draws.merkle import Tree
from fairhall._internal.proof.record import FROM_BEACON, FROM_SYSTEM, Json
from fairhall._internal.proof.witnessing import settings_digest
from fairhall._internal.rounds import steps, witness_settings
from fairhall._internal.rounds.steps import Round
from fairhall._internal.store.pipeline import Loader, Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query, Write

WAITING = "The draw is waiting for the independent witness and the public beacon."

_WAIT = Write[int, bytes, str, int](
    "INSERT INTO beacon_waits (round_id, settings_sha256, job, subject) VALUES ($1, $2, $3, $4)"
)
_TROUBLE = Query[str | None, int]("SELECT trouble FROM beacon_waits WHERE round_id = $1")


@dataclass(frozen=True)
class Sealer:
    is_witnessed: bool
    job: str
    subject: int

    @classmethod
    async def load(cls, tx: Loader, job: str, subject: int = 0) -> Self:
        """The game's job is hastened when the entropy comes. Whoever voids the round must hold that job's lock."""
        await tx.lock_late([witness_settings.SEALING])
        witness = await witness_settings.newest(tx)
        return cls(bool(witness and witness.is_on), job, subject)

    def seal(self, plan: Plan, round_: Round, wagers: Tree, settings: Json) -> Round:
        """`settings` are those that its record will have."""
        if not self.is_witnessed:
            return steps.seal(plan, round_, wagers, secrets.token_bytes(32), FROM_SYSTEM)
        plan.write(_WAIT(round_.id, settings_digest(settings), self.job, self.subject))
        return steps.seal(plan, round_, wagers, None, FROM_BEACON)


async def trouble(db: Reader, round_: Round) -> str | None:
    """A sentence for the screens, if the round has waited longer than an ordinary one."""
    return await db.first(_TROUBLE(round_.id)) if round_.awaits_beacon else None
