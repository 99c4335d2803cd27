"""PINs, which only the player ever types."""

from fairhall.accounts import accounts, numbers
from fairhall.accounts.accounts import Presented
from fairhall.refusals import Forbidden, Malformed
from fairhall.store import passwords, throttle, trail
from fairhall.store.database import Store
from fairhall.venues.devices import Device
from fairhall.venues.staff import Staff

SHORTEST = 4


async def hash_new(store: Store, pin: str) -> str:
    if len(pin) < SHORTEST:
        raise Malformed("short-pin", f"A PIN needs at least {SHORTEST} characters.")
    return await passwords.hash_secret(store.keys, pin)


async def at_counter(store: Store, cashier: Staff, typed: str, pin: str) -> Presented:
    presented = await accounts.find(store, cashier.workplace, typed)
    if not await _matches(store, cashier.actor, cashier.workplace.id, presented.number, presented, pin):
        raise Forbidden("wrong-pin", "That PIN is wrong.")
    return presented


async def at_terminal(store: Store, terminal: Device, typed: str, pin: str) -> Presented:
    """Anyone can walk up to a terminal, so it does not say whether the account exists."""
    presented = await accounts.search(store, terminal.venue, typed)
    number = (
        presented.number if presented else numbers.read(typed, numbers.ACCOUNT_DIGITS, numbers.CONTROL_DIGITS)
    )
    if (
        not await _matches(store, terminal.actor, terminal.venue.id, number, presented, pin)
        or presented is None
    ):
        raise Forbidden(
            "wrong-pin", f"That account number and PIN do not match an account at {terminal.venue.name}."
        )
    return presented


def guess_limit(store: Store, venue_id: int, number: str) -> throttle.Limit:
    # With the venue in the name, tries at another hall cannot lock a player out of their own.
    return throttle.on_target(f"account {venue_id} {store.keys.digest('account', number).hex()}")


async def _matches(
    store: Store, source: str, venue_id: int, number: str, presented: Presented | None, pin: str
) -> bool:
    limits = guess_limit(store, venue_id, number), throttle.on_source(source)
    hashed = presented.pin_hash if presented else None
    right = await throttle.attempt(store, limits, lambda: passwords.matches(store.keys, pin, hashed))
    if not right:
        await trail.record(store.pool, "wrong-pin", source, venue_id, account_id=presented and presented.id)
    return right
