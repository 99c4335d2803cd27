"""Where there are too few confirmed people for a two-person act, and what to do about it."""

from dataclasses import dataclass
from typing import NamedTuple

from fairhall._internal.staff import confirmations, directory, members
from fairhall._internal.staff.members import Role, Staff
from fairhall._internal.staff.seconders import Seconders
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query

_MOST_VENUES, _MOST_NAMES = 20, 6
_RECOVER = "On the server, whoever has the key file runs: fairhall safeguards recover"


@dataclass(frozen=True)
class Unpaired:
    venue_id: int
    name: str
    advice: str


@dataclass(frozen=True)
class Pairs:
    advice: list[str]
    unpaired_venues: list[Unpaired]
    unpaired_count: int


@dataclass(frozen=True)
class Confirmers:
    """Who could confirm a login, now or after a reset."""

    confirmed_by: list[str]
    managers: list[str]
    advice: str | None


class _Venue(NamedTuple):
    id: int
    name: str
    confirmed: list[str]
    unconfirmed: int
    total: int


_UNPAIRED = Query[_Venue, int | None, int](
    """SELECT *, count(*) OVER () AS total FROM (
           SELECT v.id, v.name, coalesce(array_agg(s.name) FILTER (WHERE confirmed_at IS NOT NULL), '{}') AS confirmed,
                  count(s.id) FILTER (WHERE confirmed_at IS NULL) AS unconfirmed
           FROM venues v LEFT JOIN staff s ON s.venue_id = v.id AND active AND role <> 'caller'
           WHERE v.kind <> 'web' AND ($1::bigint IS NULL OR v.id = $1)
             AND NOT EXISTS (SELECT FROM venue_details WHERE venue_id = v.id AND retired_at IS NOT NULL)
           GROUP BY v.id
       ) counted WHERE cardinality(confirmed) < 2 ORDER BY cardinality(confirmed), id LIMIT $2"""
)
_ADMINISTRATORS = Query[Staff](
    f"{members.SELECT} WHERE s.active AND s.role = 'administrator' ORDER BY s.confirmed_at IS NULL, s.id LIMIT 2"
)


async def read(db: Reader, venue_id: int | None) -> Pairs:
    found = await db.all(_UNPAIRED(venue_id, _MOST_VENUES))
    venues = [Unpaired(one.id, one.name, _venue_advice(one)) for one in found]
    return Pairs(await operator_advice(db), venues, found[0].total if found else 0)


async def operator_advice(db: Reader) -> list[str]:
    """The steps to two confirmed administrators. There are none if it has them."""
    administrators = await db.all(_ADMINISTRATORS())
    waiting = next((one for one in administrators if not one.confirmed), None)
    if len(administrators) == 2 and not waiting:
        return []
    if len(await Seconders("manager").names(db, confirmations.MANAGERS)) < confirmations.MANAGERS:
        return [
            f"{_RECOVER} {waiting.username if waiting else 'USERNAME --name NAME'}",
            f"{waiting.name if waiting else 'The new administrator'} chooses a password with the code that it prints, "
            "and is then confirmed.",
            "Two confirmed administrators can confirm everyone else, under Staff.",
        ]
    if waiting is None:
        return [
            "Under Staff, invite a second administrator, and hand them their one-time code.",
            "Once they have chosen a password, two managers each press Confirm beside their name.",
        ]
    return [
        f"{waiting.name} signs in, or uses their one-time code, and chooses their own password.",
        "Two managers then each press Confirm beside their name, under Staff. Any supervisor counts as one.",
    ]


async def confirmers(db: Reader, member: Staff) -> Confirmers:
    [listed] = await directory.of(db, [member.id])
    managers, advice = await Seconders.managers_of(member).names(db, _MOST_NAMES), None
    if len(managers) < confirmations.MANAGERS:
        username = member.username if member.role is Role.ADMINISTRATOR else "USERNAME --name NAME"
        has = f"only {managers[0]} can" if managers else "nobody can"
        advice = f"Confirming this login takes two managers, and {has} do it. "
        if member.venue and len(await Seconders("manager").names(db, 2)) == confirmations.MANAGERS:
            advice += "Appoint and confirm another administrator or an auditor."
        else:
            advice += f"{_RECOVER} {username}"
    return Confirmers(listed.confirmed_by, managers, advice)


def _venue_advice(venue: _Venue) -> str:
    remedy = "Confirm its other logins." if venue.unconfirmed else "Invite a supervisor."
    if venue.confirmed:
        return (
            f"Only {venue.confirmed[0]} is confirmed, so an administrator must be the second person. {remedy}"
        )
    remedy = "Confirm its logins." if venue.unconfirmed else "Invite its staff."
    return f"Nobody who handles money is confirmed, so a lost slip or a forgotten PIN cannot be put right. {remedy}"
