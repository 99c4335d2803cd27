"""The hold on a system that has gone back in time. The database enforces it; see the migration for recovery."""

from dataclasses import dataclass
from datetime import datetime

import asyncpg

from fairhall._internal.refusals import Refusal
from fairhall._internal.store import events, locks
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock, LockKind
from fairhall._internal.store.pipeline import Command, Loader, Plan, run
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Changes, Query, Write


class Held(Refusal, asyncpg.PostgresError):
    """asyncpg picks an error's class by its SQLSTATE, so the database's own refusal arrives as this."""

    sqlstate = "FH001"

    def __init__(self, *_: object) -> None:
        super().__init__(
            "system-held",
            "Play and payments are stopped, after a recovery or a jump of the clock. The Office says what to do.",
        )


@dataclass(frozen=True)
class Hold:
    reason: str
    at: datetime
    as_of: datetime
    """Whatever happened after this is lost."""
    may_be_clean: bool
    """No loss is known, so it may be released with `nothing_lost`."""


_CURRENT = Query[Hold]("SELECT reason, at, as_of, may_be_clean FROM hold WHERE NOT is_for_clock")
_PLACE = Write[str]("SELECT place_hold($1, NULL)")
_ALLOW_CLEAN = Write[str, bool]("UPDATE hold SET may_be_clean = $2 WHERE reason = $1")


async def current(db: Reader) -> Hold | None:
    return await db.first(_CURRENT())


def impose(plan: Changes, earlier: Hold | None, reason: str, *, may_be_clean: bool) -> None:
    """An earlier hold stands, though a known loss now bars a clean release."""
    if earlier:
        plan.write(_ALLOW_CLEAN(earlier.reason, earlier.may_be_clean and may_be_clean))
        return
    plan.write(_PLACE(reason))
    plan.write(_ALLOW_CLEAN(reason, may_be_clean))
    events.announce(plan, events.EVERYONE, "offer-changed", game=None)


@dataclass(frozen=True)
class _PlaceHold(Command[Hold | None, None]):
    reason: str

    def locks(self) -> list[Lock]:
        return [locks.exclusive(LockKind.WAGERS)]

    async def load(self, tx: Loader) -> Hold | None:
        return await current(tx)

    def decide(self, earlier: Hold | None, plan: Plan) -> None:
        impose(plan, earlier, self.reason, may_be_clean=True)


async def place(store: Store, reason: str) -> None:
    try:
        await run(store, _PlaceHold(reason))
    except asyncpg.ReadOnlySQLTransactionError:
        raise Refusal(
            "read-only", "This database is a standby or is still recovering. Promote it first."
        ) from None
