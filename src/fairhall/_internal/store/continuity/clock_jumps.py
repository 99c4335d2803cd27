"""The pause after the database's clock has jumped forward. The SQL function `advance_clock` begins and ends it."""

from dataclasses import dataclass
from datetime import datetime

from fairhall._internal.store import events
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Changes, Query, Write


@dataclass(frozen=True)
class ClockJump:
    last_time: datetime
    clock_says: datetime


_CURRENT = Query[ClockJump]("SELECT as_of AS last_time, clock() AS clock_says FROM hold WHERE is_for_clock")
_FOLLOW = Write[()]("SELECT advance_clock(NULL, false)")


async def current(db: Reader) -> ClockJump | None:
    return await db.first(_CURRENT())


def follow(plan: Changes) -> None:
    """Take the clock's time as true. It cannot be undone, so nothing that can fail should come after it."""
    tell_screens(plan)
    plan.write(_FOLLOW())


def tell_screens(plan: Changes) -> None:
    events.announce(plan, events.EVERYONE, "offer-changed", game=None)
