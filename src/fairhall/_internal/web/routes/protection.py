"""Limits, self-exclusion and the reminder. A player sets them where they play, or at a counter with their PIN."""

from fairhall._internal.accounts import accounts, pins, protection, seats
from fairhall._internal.accounts.protection import Days, Kind, Minutes, Protection, Term
from fairhall._internal.store import clock
from fairhall._internal.web.access import AnyPlayer, CashHandler, TheStore
from fairhall._internal.web.fields import Body, Reference, Secret, Sum
from fairhall._internal.web.routing import api_router

router = api_router("Player protection")


class NewLimit(Body):
    """Null removes the limit. Anything looser than the present limit waits 24 hours."""

    kind: Kind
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


class ExclusionAtCounter(Exclusion, AtCounter):
    pass


@router.get("/player-session/protection")
async def read_own_protection(seat: AnyPlayer, store: TheStore) -> Protection:
    return await protection.read(store.pool, seat.account_id, seat.venue, await clock.now(store.pool))


@router.put("/player-session/limits")
async def set_own_limit(seat: AnyPlayer, store: TheStore, body: NewLimit) -> Protection:
    async with store.transaction() as tx:
        return await protection.set_limit(
            tx, seat.actor, await seats.lock(tx, seat), body.kind, body.days, body.limit_cents
        )


@router.put("/player-session/exclusion")
async def exclude_self(seat: AnyPlayer, store: TheStore, body: Exclusion) -> Protection:
    """It stops wagers and deposits at once, and nobody can shorten it."""
    async with store.transaction() as tx:
        return await protection.exclude(tx, seat.actor, await seats.lock(tx, seat), body.days)


@router.put("/player-session/reminder")
async def set_reminder(seat: AnyPlayer, store: TheStore, body: Reminder) -> Protection:
    async with store.transaction() as tx:
        return await protection.set_reminder(tx, await seats.lock(tx, seat), body.minutes)


@router.post("/accounts/protection")
async def read_account_protection(cashier: CashHandler, store: TheStore, body: Reference) -> Protection:
    found = await accounts.find(store, cashier.workplace, body.account)
    return await protection.read(store.pool, found.id, found.venue, await clock.now(store.pool))


@router.post("/accounts/limits")
async def set_account_limit(cashier: CashHandler, store: TheStore, body: LimitAtCounter) -> Protection:
    presented = await pins.at_counter(store, cashier, body.account, body.pin)
    async with store.transaction() as tx:
        account = await accounts.lock(tx, presented)
        return await protection.set_limit(tx, cashier.actor, account, body.kind, body.days, body.limit_cents)


@router.post("/accounts/exclusions")
async def exclude_account(cashier: CashHandler, store: TheStore, body: ExclusionAtCounter) -> Protection:
    presented = await pins.at_counter(store, cashier, body.account, body.pin)
    async with store.transaction() as tx:
        return await protection.exclude(tx, cashier.actor, await accounts.lock(tx, presented), body.days)
