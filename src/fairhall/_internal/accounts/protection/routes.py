"""Limits, self-exclusion and the reminder. A player sets them where they play, or at a counter with their PIN."""

from fairhall._internal.accounts import lookups, pins
from fairhall._internal.accounts.callers import AnyPlayer
from fairhall._internal.accounts.fields import Reference
from fairhall._internal.accounts.protection import protection
from fairhall._internal.accounts.protection.protection import Days, LimitKind, Minutes, Protection, Term
from fairhall._internal.http.access import TheStore
from fairhall._internal.http.fields import Body, Secret, Sum
from fairhall._internal.http.routing import api_router
from fairhall._internal.people.fields import MayShowId
from fairhall._internal.people.noted_refusals import noting
from fairhall._internal.staff.callers import CashHandler
from fairhall._internal.store import clock
from fairhall._internal.store.pipeline import run

router = api_router("Player protection")


class NewLimit(Body):
    """Null removes the limit. Anything looser than the present limit waits 24 hours."""

    kind: LimitKind
    days: Days
    limit_cents: Sum | None


class Exclusion(Body):
    days: Term


class Reminder(Body):
    minutes: Minutes


class AtCounter(Reference):
    """A voucher has no PIN."""

    pin: Secret | None = None


class LimitAtCounter(NewLimit, AtCounter):
    pass


class ExclusionAtCounter(Exclusion, AtCounter, MayShowId):
    pass


@router.get("/player-session/protection")
async def read_own_protection(seat: AnyPlayer, store: TheStore) -> Protection:
    return await protection.read(store.pool, seat.account_id, seat.venue, await clock.now(store.pool))


@router.put("/player-session/limits")
async def set_own_limit(seat: AnyPlayer, store: TheStore, body: NewLimit) -> Protection:
    return await run(
        store,
        protection.SetLimit(
            actor=seat.actor, whose=seat, kind=body.kind, days=body.days, cents=body.limit_cents
        ),
    )


@router.put("/player-session/exclusion")
async def exclude_self(seat: AnyPlayer, store: TheStore, body: Exclusion) -> Protection:
    """It stops wagers and deposits at once, and nobody can shorten it.

    A player whose ID has been seen goes on the register for the term.
    """
    return await run(store, protection.Exclude(seat.actor, seat, body.days))


@router.put("/player-session/reminder")
async def set_reminder(seat: AnyPlayer, store: TheStore, body: Reminder) -> Protection:
    return await run(store, protection.SetReminder(seat.actor, seat, body.minutes))


@router.post("/accounts/protection")
async def read_account_protection(cashier: CashHandler, store: TheStore, body: Reference) -> Protection:
    found = await lookups.find_again(store, cashier, body.account)
    return await protection.read(store.pool, found.id, found.venue, await clock.now(store.pool))


@router.post("/accounts/limits")
async def set_account_limit(cashier: CashHandler, store: TheStore, body: LimitAtCounter) -> Protection:
    presented = await pins.at_counter(store, cashier, body.account, body.pin)
    return await run(
        store,
        protection.SetLimit(
            actor=cashier.actor, whose=presented, kind=body.kind, days=body.days, cents=body.limit_cents
        ),
    )


@router.post("/accounts/exclusions")
async def exclude_account(cashier: CashHandler, store: TheStore, body: ExclusionAtCounter) -> Protection:
    """If ID is shown, or has been for this account, its person goes on the register for the term."""
    presented = await pins.at_counter(store, cashier, body.account, body.pin)
    async with noting(store, cashier):
        return await run(
            store,
            protection.Exclude(
                actor=cashier.actor, whose=presented, days=body.days, cashier=cashier, shown=body.shown
            ),
        )
