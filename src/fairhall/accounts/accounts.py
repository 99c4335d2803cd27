"""Find and lock an account. Whatever changes an account or its games holds this lock."""

from dataclasses import dataclass, field
from datetime import date, datetime

from fairhall.accounts import numbers
from fairhall.ledger import chart, reading
from fairhall.money import Cents
from fairhall.refusals import NotFound, Refusal
from fairhall.store import clock
from fairhall.store.database import Store, Tx, one
from fairhall.venues.venues import Venue


@dataclass(frozen=True)
class Presented:
    """An account as it stood when its number or slip was handed over."""

    id: int
    number: str
    venue: Venue
    by_slip: bool
    slip_id: int
    pin_hash: str = field(repr=False)


@dataclass(frozen=True)
class Locked:
    """An open account under its lock, with the balance and the time as read after taking it."""

    id: int
    venue: Venue
    balance_cents: Cents
    at: datetime

    @property
    def ledger(self) -> str:
        return chart.player(self.id)


@dataclass(frozen=True)
class Summary:
    id: int
    number: str
    balance_cents: Cents
    opened_at: datetime
    closed_at: datetime | None
    slip: str
    terminal: str | None
    """Where the player is signed in."""


def stream(account_id: int) -> str:
    return f"account:{account_id}"


async def search(store: Store, venue: Venue, typed: str) -> Presented | None:
    """By account number or slip. A hall sees only its own accounts."""
    digits = numbers.read(typed, numbers.ACCOUNT_DIGITS, numbers.CONTROL_DIGITS)
    by_slip = len(digits) == numbers.CONTROL_DIGITS
    row = await store.pool.fetchrow(
        f"""SELECT a.id, a.number, a.pin_hash, s.id AS slip_id, s.replaced_at
            FROM accounts a JOIN slips s ON s.account_id = a.id
            WHERE a.kind = 'hall' AND a.venue_id = $1
              AND {"s.control_digest = $2" if by_slip else "a.number = $2 AND s.replaced_at IS NULL"}""",
        venue.id,
        store.keys.digest("control", digits) if by_slip else digits,
    )
    if row is None:
        return None
    if row["replaced_at"]:
        when = venue.local(row["replaced_at"])
        raise Refusal("slip-replaced", f"This slip is void. It was replaced on {when:%Y-%m-%d at %H:%M}.")
    return Presented(row["id"], row["number"], venue, by_slip, row["slip_id"], row["pin_hash"])


async def find(store: Store, venue: Venue, typed: str) -> Presented:
    if presented := await search(store, venue, typed):
        return presented
    raise NotFound(
        "unknown-account", f"{venue.name} has no such account. An account works only at its own hall."
    )


async def take_lock(tx: Tx, account_id: int) -> None:
    await tx.execute("SELECT FROM accounts WHERE id = $1 FOR NO KEY UPDATE", account_id)


async def lock(tx: Tx, presented: Presented) -> Locked:
    """The slip and the PIN were checked before the lock, so they must be unchanged under it."""
    await take_lock(tx, presented.id)
    closed_at, pin_hash, slip_replaced = await one(
        tx,
        """SELECT a.closed_at, a.pin_hash, s.replaced_at IS NOT NULL
           FROM accounts a JOIN slips s ON s.account_id = a.id WHERE s.id = $1""",
        presented.slip_id,
    )
    if closed_at:
        raise Refusal(
            "account-closed",
            f"This account was closed on {presented.venue.local(closed_at):%Y-%m-%d at %H:%M}.",
        )
    if slip_replaced or pin_hash != presented.pin_hash:
        raise Refusal("account-changed", "This account's slip or PIN has just been changed. Start again.")
    balance = await reading.balance(tx, chart.player(presented.id))
    return Locked(presented.id, presented.venue, balance, await clock.now(tx))


async def summary(store: Store, presented: Presented) -> Summary:
    return (await _summaries(store, presented.venue, "a.id = $2", presented.id))[0]


async def opened_on(store: Store, venue: Venue, day: date, after: int, limit: int) -> list[Summary]:
    """A day's open accounts, for a player who has lost the slip and its number with it."""
    where = (
        "a.venue_id = $2 AND a.opened_on = $3 AND a.closed_at IS NULL AND a.id > $4 ORDER BY a.id LIMIT $5"
    )
    return await _summaries(store, venue, where, venue.id, day, after, limit)


async def _summaries(store: Store, venue: Venue, where: str, *arguments: object) -> list[Summary]:
    rows = await store.pool.fetch(
        f"""SELECT a.id, a.number, b.balance_cents, a.opened_at, a.closed_at, s.last_digits, d.name
            FROM accounts a
            JOIN slips s ON s.account_id = a.id AND s.replaced_at IS NULL
            JOIN ledger_balances b ON b.account = 'player:' || a.id
            LEFT JOIN seats ON seats.account_id = a.id AND active_at > clock() - $1::int * interval '1 second'
            LEFT JOIN devices d ON d.id = seats.device_id AND d.revoked_at IS NULL
            WHERE {where}""",
        store.settings.idle_seconds,
        *arguments,
    )
    return [
        Summary(
            id_,
            number,
            balance,
            venue.local(opened),
            closed and venue.local(closed),
            numbers.masked(digits),
            seat,
        )
        for id_, number, balance, opened, closed, digits, seat in rows
    ]
