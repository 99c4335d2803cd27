"""The Draw Day (3), the times of its draws, and when its prizes expire (9)."""

from datetime import UTC, date, datetime, time, timedelta

from fairhall._internal.store import clock

PACIFIC = clock.zone("America/Vancouver")

_STARTS = time(4, 9)
_LAST_DRAW_BEFORE_NEXT = timedelta(minutes=1)  # 04:08


def draw_day(moment: datetime) -> date:
    local = moment.astimezone(PACIFIC)
    return local.date() - timedelta(days=local.time() < _STARTS)


def day_starts(day: date) -> datetime:
    # In UTC, so that adding to it adds real seconds on the days when the clocks change.
    return datetime.combine(day, _STARTS, PACIFIC).astimezone(UTC)


def next_draw_time(after: datetime, interval_seconds: int) -> datetime:
    day, interval = draw_day(after), timedelta(seconds=interval_seconds)
    start, next_start = day_starts(day), day_starts(day + timedelta(days=1))
    following = start + ((after - start) // interval + 1) * interval
    return following if following <= next_start - _LAST_DRAW_BEFORE_NEXT else next_start


def claims_end(day: date) -> datetime:
    return day_starts(clock.a_year_after(day) + timedelta(days=1))
