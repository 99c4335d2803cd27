"""The slip that stands for an account, and the receipts printed for it (Starship 2)."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from fairhall._internal.accounts import numbers
from fairhall._internal.accounts.accounts import AccountKind, Locked
from fairhall._internal.ledger import reading
from fairhall._internal.money import Cents
from fairhall._internal.store.database import Tx, one
from fairhall._internal.store.keys import Keys
from fairhall._internal.venues.staff import Staff

Act = Literal["open", "top-up", "cash-out", "close", "replace-slip", "reset-pin", "restore-credits"]


@dataclass(frozen=True)
class Receipt:
    act: Act
    at: datetime
    venue: str
    cashier: str
    kind: AccountKind
    account_number: str
    balance_cents: Cents
    slip: str | None
    """The control number, masked."""
    transaction_id: int | None = None
    cash_cents: int = 0
    """What changes hands."""
    rounding_cents: int = 0
    """Cash paid, less what left the account."""
    control_number: str | None = None
    """Only on a new slip, and only until its printing is confirmed."""
    barcode: str | None = None


async def issue(tx: Tx, keys: Keys, account: Locked, paper: numbers.Paper) -> str:
    """Void the account's slip, if it has one, and return the new control number."""
    control_number = numbers.new_control_number(paper)
    await tx.execute(
        "UPDATE slips SET replaced_at = $2 WHERE account_id = $1 AND replaced_at IS NULL",
        account.id,
        account.at,
    )
    await tx.execute(
        "INSERT INTO slips (account_id, control_digest, last_digits, issued_at) VALUES ($1, $2, $3, $4)",
        account.id,
        numbers.digest(keys, control_number),
        control_number[-4:],
        account.at,
    )
    return control_number


async def receipt(tx: Tx, act: Act, cashier: Staff, account: Locked) -> Receipt:
    kind, number, last_digits = await one(
        tx,
        """SELECT a.kind, a.number, s.last_digits
           FROM accounts a LEFT JOIN slips s ON s.account_id = a.id AND s.replaced_at IS NULL WHERE a.id = $1""",
        account.id,
    )
    return Receipt(
        act,
        account.venue.local(account.at),
        account.venue.name,
        cashier.name,
        kind,
        number,
        await reading.balance(tx, account.ledger),
        last_digits and numbers.masked(last_digits),
    )


def as_slip(printed: Receipt, control_number: str) -> Receipt:
    return replace(printed, control_number=control_number, barcode=numbers.bars(control_number))
