"""When an exclusion ends."""

from datetime import UTC, datetime, time, timedelta

LIFE = datetime(9999, 6, 1, tzinfo=UTC)
"""The end of a term for life. It is in the middle of its year, so that its year is the same in every zone."""


def in_words(ends_at: datetime) -> str:
    """It completes "excluded". The moment is in the reader's zone, and at midnight the last day is the one before."""
    if ends_at.year == LIFE.year:
        return "for life"
    if ends_at.time() == time():
        return f"to the end of {ends_at.date() - timedelta(days=1)}"
    return f"until {ends_at:%Y-%m-%d at %H:%M}"
