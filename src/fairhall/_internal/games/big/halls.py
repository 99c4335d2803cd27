"""A hall's programme: when its games start, how fast they are called, and its own limit of cards (4)."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from fairhall._internal.store.pipeline import Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query, Write
from fairhall._internal.venues.venues import Venue


@dataclass(frozen=True)
class Programme:
    """With neither a break nor start times, the caller opens sales and starts each game."""

    break_seconds: int | None = None
    """Each game starts this long after the one before it ends."""
    start_times: tuple[time, ...] = ()
    call_seconds: float = 3
    most_cards: int = 30

    @property
    def is_scheduled(self) -> bool:
        return self.break_seconds is not None or bool(self.start_times)

    def next_start(self, venue: Venue, after: datetime) -> datetime | None:
        if self.break_seconds is not None:
            return after + timedelta(seconds=self.break_seconds)
        days = [venue.local(after).date() + timedelta(days=ahead) for ahead in (0, 1)]
        starts = (
            datetime.combine(day, start, venue.zone).astimezone(UTC)
            for day in days
            for start in self.start_times
        )
        return min((start for start in starts if start > after), default=None)


@dataclass(frozen=True)
class Hall:
    venue: Venue
    programme: Programme
    carried: dict[str, int]


PROGRAMME = TypeAdapter(Programme)


class _HallRow(NamedTuple):
    venue: Venue
    programme: Any
    carried: dict[str, int] | None


_HALL = Query[_HallRow, int](
    "SELECT v AS venue, programme, carried FROM venues v LEFT JOIN big_halls ON venue_id = id WHERE id = $1"
)
_SET_PROGRAMME = Write[int, Any](
    "INSERT INTO big_halls (venue_id, programme) VALUES ($1, $2) ON CONFLICT (venue_id) DO UPDATE SET programme = $2"
)


async def get(db: Reader, venue_id: int) -> Hall:
    venue, programme, carried = await db.one(_HALL(venue_id))
    return Hall(venue, PROGRAMME.validate_python(programme or {}), carried or {})


def set_programme(plan: Plan, venue_id: int, programme: Programme) -> None:
    plan.write(_SET_PROGRAMME(venue_id, PROGRAMME.dump_python(programme, mode="json")))
