"""PINs, which only the player ever types."""

from fairhall._internal.accounts import accounts, numbers
from fairhall._internal.accounts.accounts import AccountKind, Presented
from fairhall._internal.refusals import Forbidden, Malformed
from fairhall._internal.staff import credentials
from fairhall._internal.staff.members import Staff
from fairhall._internal.store import trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.secrets import passwords, throttle
from fairhall._internal.venues.devices import Device

SHORTEST = 4


async def hash_new(store: Store, kind: AccountKind, pin: str) -> str:
    """A web account can be guessed at from anywhere, so it has a password and not a PIN."""
    if kind == "web":
        return await credentials.hash_players(store, pin)
    if len(pin) < SHORTEST:
        raise Malformed("short-pin", f"A PIN needs at least {SHORTEST} characters.")
    if not (pin.isascii() and pin.isprintable()):
        raise Malformed("untypable-pin", "A terminal's keypad cannot type that PIN. Use no accents.")
    return await passwords.hash_secret(store.keys, pin)


async def at_counter(store: Store, cashier: Staff, typed: str, pin: str | None) -> Presented:
    """A voucher has no PIN: it belongs to whoever holds it."""
    presented = await accounts.find(store, cashier.workplace, typed)
    if presented.kind == "voucher":
        return presented
    secret = "password" if presented.kind == "web" else "PIN"
    if pin is None:
        raise Malformed("pin-needed", f"The player must type their {secret}.")
    limit = guess_limit(store, presented.home_id, presented.number)
    if not await matches(store, cashier.actor, cashier.workplace.id, limit, presented, pin):
        raise Forbidden("wrong-pin", f"That {secret} is wrong.")
    return presented


async def at_terminal(store: Store, terminal: Device, typed: str, pin: str) -> Presented:
    """Anyone can walk up to a terminal, so it does not say whether the account exists."""
    hall = terminal.venue
    presented = await accounts.search(store, hall, typed)
    number = (
        presented.number if presented else numbers.read(typed, numbers.ACCOUNT_DIGITS, numbers.CONTROL_DIGITS)
    )
    right = await matches(store, terminal.actor, hall.id, guess_limit(store, hall.id, number), presented, pin)
    if not (right and presented):
        raise Forbidden("wrong-pin", f"That account number and PIN do not match an account at {hall.name}.")
    return presented


def guess_limit(store: Store, venue_id: int, number: str) -> throttle.Limit:
    # With the venue in the name, tries at another hall cannot lock a player out of their own.
    return throttle.on_target(f"account {venue_id} {store.keys.digest('account', number).hex()}")


async def matches(
    store: Store, source: str, venue_id: int, limit: throttle.Limit, presented: Presented | None, pin: str
) -> bool:
    limits = limit, throttle.on_source(source)
    hashed = presented.pin_hash if presented else None
    right = await throttle.attempt(store, limits, lambda: passwords.matches(store.keys, pin, hashed))
    if not right:
        await trail.record_alone(store, "wrong-pin", source, venue_id, account_id=presented and presented.id)
    return right
