"""Whether two logins can be trusted to be two people. Nothing is noted until the safeguards are on."""

from collections.abc import Collection
from typing import NamedTuple

from fairhall._internal.refusals import Forbidden
from fairhall._internal.staff.members import Staff
from fairhall._internal.store.pipeline import Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query, Write


class _Lineage(NamedTuple):
    id: int
    made_by: list[int]
    held_by: list[int]

    @property
    def people(self) -> set[int]:
        """Everyone who could sign in with this login."""
        return {self.id, *self.held_by}


_LINEAGES = Query[_Lineage, Collection[int]]("SELECT id, made_by, held_by FROM staff WHERE id = ANY ($1)")
_NOTE_MAKER = Write[int, int](
    """UPDATE staff s SET made_by = ARRAY(SELECT DISTINCT unnest(s.made_by || maker.id || maker.made_by))
       FROM staff maker WHERE s.id = $1 AND maker.id = $2 AND $1 <> $2 AND EXISTS (SELECT FROM safeguards)"""
)
_NOTE_HOLDER = Write[int, int | None](
    """UPDATE staff SET held_by = coalesce((SELECT id || held_by FROM staff WHERE id = $2), '{}')
       WHERE id = $1 AND EXISTS (SELECT FROM safeguards)"""
)
_HELD_AT_A_VENUE = Query[bool, int](
    """SELECT EXISTS (SELECT FROM staff own JOIN staff holder ON holder.id = ANY (own.held_by)
                      WHERE own.id = $1 AND holder.venue_id IS NOT NULL)"""
)
_FORGET = Write[int]("UPDATE staff SET made_by = '{}', held_by = '{}' WHERE id = $1")


def note_maker(plan: Plan, staff_id: int, maker: Staff) -> None:
    """For whoever made or reset the login."""
    plan.write(_NOTE_MAKER(staff_id, maker.id))


def note_holder(plan: Plan, staff_id: int, holder: Staff | None) -> None:
    """For whoever is given the whole of its new one-time code. When two people have half each, there is nobody."""
    plan.write(_NOTE_HOLDER(staff_id, holder.id if holder else None))


def forget(plan: Plan, staff_id: int) -> None:
    plan.write(_FORGET(staff_id))


async def could_be_a_supervisor(db: Reader, staff_id: int) -> bool:
    """One held the whole of this login's code."""
    return await db.one(_HELD_AT_A_VENUE(staff_id))


async def require(db: Reader, first: Staff, second: Staff) -> None:
    if second.id == first.id:
        raise Forbidden("same-person", "The second person must be someone else.")
    one, other = await db.all(_LINEAGES([first.id, second.id]))
    if one.id in other.made_by or other.id in one.made_by:
        cause = "one of their logins was made or reset by the other, or through the other"
    elif one.people & other.people:
        cause = "one person alone made both of their logins"
    else:
        return
    raise Forbidden(
        "not-independent", f"{second.name} cannot be the second person for {first.name}, because {cause}."
    )


async def could_be_any_of(db: Reader, member: Staff, staff_ids: Collection[int]) -> bool:
    [own] = await db.all(_LINEAGES([member.id]))
    return any(own.people & other.people for other in await db.all(_LINEAGES(staff_ids)))
