"""Find and lock an account. Whatever changes an account or its games holds this lock."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from fairhall._internal.accounts import numbers
from fairhall._internal.ledger import chart, reading
from fairhall._internal.money import Cents
from fairhall._internal.refusals import NotFound, Refusal
from fairhall._internal.store import clock
from fairhall._internal.store.database import Store, Tx, one
from fairhall._internal.venues.venues import Venue

AccountKind = Literal["hall", "voucher", "web"]

_OTHER_PAPERS: dict[numbers.Paper, str] = {"ticket": "a Hold'em ticket", "jackpot": "a Jackpot slip"}


@dataclass(frozen=True)
class Presented:
    """An account as it stood when its number or slip was handed over."""

    id: int
    number: str
    kind: AccountKind
    home_id: int
    venue: Venue
    """Where it was handed over. Only for a web account is that not its home."""
    by_slip: bool
    slip_id: int | None
    pin_hash: str | None = field(repr=False)


@dataclass(frozen=True)
class Locked:
    """An open account under its lock, with the balance and the time as read after taking it."""

    id: int
    venue: Venue
    balance_cents: Cents
    at: datetime
    guarded: bool = True
    """False when it is known to have no limit, no exclusion and no sum held."""

    @property
    def ledger(self) -> str:
        return chart.player(self.id)


async def insert(tx: Tx, kind: AccountKind, home: Venue, pin_hash: str | None) -> Locked:
    now, account_id = await clock.now(tx), None
    while account_id is None:
        account_id = await tx.fetchval(
            """INSERT INTO accounts (number, kind, venue_id, pin_hash, opened_at, opened_on)
               VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (number) DO NOTHING RETURNING id""",
            numbers.new_account_number(),
            kind,
            home.id,
            pin_hash,
            now,
            home.business_day(now),
        )
    return Locked(account_id, home, Cents(0), now)


async def search(store: Store, venue: Venue, typed: str) -> Presented | None:
    """A venue sees its own accounts and vouchers, and any but a hall sees web accounts. A voucher is only its paper."""
    digits = numbers.read(typed, numbers.ACCOUNT_DIGITS, numbers.CONTROL_DIGITS)
    by_slip = len(digits) == numbers.CONTROL_DIGITS
    match = (
        "s.control_digest = $3"
        if by_slip
        else "a.number = $3 AND a.kind <> 'voucher' AND s.replaced_at IS NULL"
    )
    row = await store.pool.fetchrow(
        f"""SELECT a.*, s.id AS slip_id, s.replaced_at FROM accounts a LEFT JOIN slips s ON s.account_id = a.id
            WHERE (a.venue_id = $1 OR (a.kind = 'web' AND $2)) AND {match}""",
        venue.id,
        venue.kind != "hall",
        numbers.digest(store.keys, digits) if by_slip else digits,
    )
    if row is None:
        return None
    if row["replaced_at"]:
        raise Refusal(
            "slip-replaced", f"This slip is void. It was replaced on {venue.when(row['replaced_at'])}."
        )
    return Presented(
        row["id"],
        row["number"],
        row["kind"],
        row["venue_id"],
        venue,
        by_slip,
        row["slip_id"],
        row["pin_hash"],
    )


async def find(store: Store, venue: Venue, typed: str) -> Presented:
    if presented := await search(store, venue, typed):
        return presented
    for paper, words in _OTHER_PAPERS.items():
        if numbers.is_paper(typed, paper):
            raise NotFound("unknown-account", f"That is {words}, not an account's slip or a voucher.")
    raise NotFound(
        "unknown-account",
        f"{venue.name} has no such account. A slip or voucher works only where it was issued.",
    )


async def find_voucher(store: Store, venue: Venue, typed: str) -> Presented:
    presented = await search(store, venue, numbers.read(typed, numbers.CONTROL_DIGITS))
    if presented is None or presented.kind != "voucher":
        raise NotFound("unknown-voucher", f"That is not a voucher from {venue.name}.")
    return presented


async def take_locks(tx: Tx, *account_ids: int) -> None:
    await tx.execute("SELECT FROM accounts WHERE id = ANY ($1) ORDER BY id FOR NO KEY UPDATE", account_ids)


async def lock(tx: Tx, presented: Presented) -> Locked:
    """The slip and the PIN were checked before the lock, so they must be unchanged under it."""
    await take_locks(tx, presented.id)
    closed_at, pin_hash, slip_replaced = await one(
        tx,
        """SELECT closed_at, pin_hash, (SELECT replaced_at FROM slips WHERE id = $2) FROM accounts WHERE id = $1""",
        presented.id,
        presented.slip_id,
    )
    if closed_at:
        raise closed(presented.kind, presented.venue, closed_at)
    if slip_replaced or pin_hash != presented.pin_hash:
        raise Refusal("account-changed", "This account's slip or PIN has just been changed. Start again.")
    balance = await reading.balance(tx, chart.player(presented.id))
    return Locked(presented.id, presented.venue, balance, await clock.now(tx))


async def lock_by_id(tx: Tx, account_id: int, *, even_closed: bool = False) -> Locked:
    """For the office, where nobody hands a slip over."""
    await take_locks(tx, account_id)
    row = await tx.fetchrow(
        "SELECT a.kind, a.closed_at, v FROM accounts a JOIN venues v ON v.id = a.venue_id WHERE a.id = $1",
        account_id,
    )
    if row is None:
        raise NotFound("unknown-account", f"There is no account with the id {account_id}.")
    home = Venue(**row["v"])
    if row["closed_at"] and not even_closed:
        raise closed(row["kind"], home, row["closed_at"])
    return Locked(account_id, home, await reading.balance(tx, chart.player(account_id)), await clock.now(tx))


def closed(kind: AccountKind, venue: Venue, closed_at: datetime) -> Refusal:
    what = "voucher was cashed" if kind == "voucher" else "account was closed"
    return Refusal("account-closed", f"This {what} on {venue.when(closed_at)}.")
