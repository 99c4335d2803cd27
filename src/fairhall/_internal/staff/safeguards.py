"""Whether the safeguards are on, and who must have a second factor under them. docs/security.md lists their rules."""

from datetime import datetime

from fairhall._internal.store.pipeline import Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query, Write

_SINCE = Query[datetime]("SELECT at FROM safeguards")
_NEEDS_FACTOR = """EXISTS (SELECT FROM safeguards) AND (
    role IN ('administrator', 'auditor') OR venue_id IN (SELECT id FROM venues WHERE kind = 'payout-office')
)"""
_IS_NEEDED = Query[bool, int](f"SELECT {_NEEDS_FACTOR} FROM staff WHERE id = $1")
_SET_ENROL_BY = Write[int | None, datetime](
    f"""UPDATE staff s SET enrol_by = CASE
            WHEN {_NEEDS_FACTOR} AND NOT EXISTS (SELECT FROM second_factors WHERE staff_id = s.id AND confirmed)
            THEN least(enrol_by, $2)
        END WHERE $1::bigint IS NULL OR id = $1"""
)


async def since(db: Reader) -> datetime | None:
    return await db.first(_SINCE())


async def are_on(db: Reader) -> bool:
    return await since(db) is not None


async def needs_factor(db: Reader, staff_id: int) -> bool:
    return await db.one(_IS_NEEDED(staff_id))


def review_enrolment(plan: Plan, staff_id: int | None, by: datetime | None = None) -> None:
    """After a change of role or of factors, for one login or all. One that now lacks a factor must enrol at once."""
    plan.write(_SET_ENROL_BY(staff_id, by or plan.now))
