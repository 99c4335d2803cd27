"""Who must have a second factor, and by when."""

from datetime import datetime, timedelta

from fairhall._internal.store.pipeline import Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query, Write

_NEEDS_ONE = (
    "NOT is_demo AND (venue_id IS NULL OR venue_id IN (SELECT id FROM venues WHERE kind = 'payout-office'))"
)
_LACKS_ONE = f"{_NEEDS_ONE} AND NOT EXISTS (SELECT FROM second_factors WHERE staff_id = s.id AND confirmed)"
_IS_NEEDED = Query[bool, int](f"SELECT {_NEEDS_ONE} FROM staff WHERE id = $1")
_REVIEW = Write[int, datetime](
    f"UPDATE staff s SET enrol_by = CASE WHEN {_LACKS_ONE} THEN least(enrol_by, $2) END WHERE id = $1"
)
_GIVE_TIME = Write[datetime](f"UPDATE staff s SET enrol_by = $1 WHERE enrol_by IS NULL AND {_LACKS_ONE}")


async def needs_factor(db: Reader, staff_id: int) -> bool:
    return await db.one(_IS_NEEDED(staff_id))


def review(plan: Plan, staff_id: int) -> None:
    """After a change of role, of venue or of factors. A login that now lacks a factor must enrol one at once."""
    plan.write(_REVIEW(staff_id, plan.now))


def give_upgraded_logins_time(plan: Plan) -> None:
    """Only a login from an earlier release can lack both its factor and a deadline."""
    plan.write(_GIVE_TIME(plan.now + timedelta(days=plan.settings.enrol_days)))
