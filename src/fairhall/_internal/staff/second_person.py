"""The second person that some acts need. Every such rule ends in `independence.require`."""

from fairhall._internal.refusals import Forbidden
from fairhall._internal.staff import independence, logins
from fairhall._internal.staff.logins import Login
from fairhall._internal.staff.members import Role, Staff
from fairhall._internal.store.database import Store
from fairhall._internal.store.reader import Reader

_MAY_BE_SECOND = (Role.CASHIER, Role.CLERK, Role.PAYOUT_OFFICER, Role.SUPERVISOR, Role.ADMINISTRATOR)


async def at_the_same_screen(store: Store, first: Staff, login: Login) -> Staff:
    second = await logins.check_password(store, login, first.actor)
    if second is None:
        raise Forbidden("wrong-second-login", "The second person's username and password do not match.")
    await logins.require_factor(store, second, login, first.actor, Forbidden)
    if second.must_enrol:
        raise Forbidden("enrol-first", f"{second.name} must first sign in and enrol a second factor.")
    return second


async def colleague(store: Store, first: Staff, login: Login) -> Staff:
    second = await at_the_same_screen(store, first, login)
    await require_colleague(store.pool, first, second)
    return second


async def require_colleague(db: Reader, first: Staff, second: Staff) -> None:
    """Someone else who handles money at the same venue, or an administrator."""
    await independence.require(db, first, second)
    if (
        not second.active
        or second.role not in _MAY_BE_SECOND
        or second.venue_id not in (None, first.venue_id)
    ):
        raise Forbidden(
            "wrong-second-person",
            f"{second.name} may not approve this. It takes someone else who handles money at this venue, "
            "such as a cashier or a supervisor, or an administrator.",
        )


async def require_senior(db: Reader, first: Staff, second: Staff, venue_id: int | None) -> None:
    """Someone else who is this venue's supervisor, or an administrator."""
    await independence.require(db, first, second)
    require_rank(second, venue_id)


def require_rank(second: Staff, venue_id: int | None) -> None:
    if not (second.is_senior and second.venue_id in (None, venue_id)):
        who = "this venue's supervisor or an administrator" if venue_id else "another administrator"
        raise Forbidden("wrong-second-person", f"{second.name} may not approve this. It takes {who}.")


async def require_overseer(db: Reader, first: Staff, second: Staff, subject_id: int | None) -> None:
    """For a change to a login: an administrator or an auditor, and not the one whose login it is."""
    await independence.require(db, first, second)
    if second.venue or second.id == subject_id:
        raise Forbidden(
            "wrong-second-person",
            f"{second.name} may not approve this. It takes an administrator or an auditor whose login it is not.",
        )
