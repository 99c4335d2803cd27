"""The one clock, which is the database's, and time zones from the `tzdata` package.

The SQL function `steady_clock()` follows `clock()`, but never goes back or jumps far ahead. Tests replace
`clock()` as the database's owner, which the server's role cannot do.
"""

from datetime import date, datetime, timedelta
from functools import cache
from importlib import resources
from zoneinfo import ZoneInfo

from fairhall._internal.refusals import Malformed
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query

_NOW = Query[datetime]("SELECT steady_clock()")


async def now(db: Reader) -> datetime:
    """For a view. A command has the time in its plan."""
    return await db.one(_NOW())


def a_year_after(day: date) -> date:
    """There is no 29 February then, so that day is given 1 March."""
    return date(day.year + 1, day.month, 1) + timedelta(days=day.day - 1)


@cache
def zone_names() -> tuple[str, ...]:
    return tuple(sorted(resources.files("tzdata").joinpath("zones").read_text().split()))


@cache
def zone(name: str) -> ZoneInfo:
    """`ZoneInfo(name)` would prefer the system's data, which may predate British Columbia's last change."""
    if name not in zone_names():
        raise Malformed("unknown-zone", f"There is no time zone {name!r}. One example is America/Vancouver.")
    with resources.files("tzdata.zoneinfo").joinpath(name).open("rb") as file:
        return ZoneInfo.from_file(file, key=name)
