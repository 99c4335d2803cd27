from datetime import date, datetime, time, timedelta

import pytest

from fairhall._internal.venues.hours import Window, is_open
from fairhall._internal.venues.venues import Venue

HALL = Venue(1, "hall", "Hall", "America/Vancouver", time(4))


@pytest.mark.parametrize(
    ("moment", "hours_behind"),
    [("2025-12-25T12:00Z", 8), ("2026-07-01T12:00Z", 7), ("2026-11-02T12:00Z", 7), ("2027-01-15T12:00Z", 7)],
)
def test_british_columbia_has_stayed_on_utc_minus_7_since_march_2026(moment, hours_behind):
    assert HALL.local(datetime.fromisoformat(moment)).utcoffset() == timedelta(hours=-hours_behind)


def test_a_business_day_runs_past_midnight():
    assert HALL.business_day(datetime.fromisoformat("2026-12-26T03:59:59-07:00")) == date(2026, 12, 25)
    assert HALL.business_day(datetime.fromisoformat("2026-12-26T04:00:00-07:00")) == date(2026, 12, 26)


@pytest.mark.parametrize(
    ("local", "open_"),
    [
        ("2026-12-25T09:59", False),
        ("2026-12-25T10:00", True),
        ("2026-12-25T17:00", False),
        ("2026-12-27T01:00", False),
        ("2026-12-27T23:00", True),
        ("2026-12-28T01:59", True),
        ("2026-12-28T02:00", False),
    ],
)
def test_hours_may_cross_midnight_and_the_end_of_the_week(local, open_):
    hours = [Window("fri", time(10), time(17)), Window("sun", time(18), time(2))]
    assert is_open(hours, datetime.fromisoformat(local)) == open_
