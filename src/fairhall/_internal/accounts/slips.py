"""The slip that stands for an account, and the receipts printed for it."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from fairhall._internal.accounts import numbers
from fairhall._internal.accounts.accounts import Account, AccountKind
from fairhall._internal.money import Cents
from fairhall._internal.staff.members import Staff
from fairhall._internal.store.pipeline import Loader, Plan
from fairhall._internal.store.pipeline.stored_answers import PrintedOnce
from fairhall._internal.store.sql import Query, Write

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
    control_number: PrintedOnce[str] = None
    """Only on a new slip, and only until its printing is confirmed."""
    barcode: PrintedOnce[str] = None


_VOID = Write[int, datetime](
    "UPDATE slips SET replaced_at = $2 WHERE account_id = $1 AND replaced_at IS NULL"
)
_INSERT = Write[int, bytes, str, datetime](
    "INSERT INTO slips (account_id, control_digest, last_digits, issued_at) VALUES ($1, $2, $3, $4)"
)


def issue(plan: Plan, receipt: Receipt, account: Account, paper: numbers.Paper) -> Receipt:
    """Void the account's slip, if it has one, and make this receipt its new one."""
    number = numbers.new_control_number(paper)
    plan.write(_VOID(account.id, plan.now))
    plan.write(_INSERT(account.id, numbers.digest_new(plan.keys, number), number[-4:], plan.now))
    return replace(
        receipt, slip=numbers.masked(number[-4:]), control_number=number, barcode=numbers.bars(number)
    )


_LAST_DIGITS = Query[str, int]("SELECT last_digits FROM slips WHERE account_id = $1 AND replaced_at IS NULL")


async def blank_receipt(tx: Loader, act: Act, cashier: Staff, account: Account) -> Receipt:
    """The receipt for an act that moves no money."""
    digits = await tx.first(_LAST_DIGITS(account.id))
    venue, slip = account.venue, numbers.masked(digits) if digits else None
    return Receipt(
        act=act,
        at=venue.local(tx.now),
        venue=venue.name,
        cashier=cashier.name,
        kind=account.kind,
        account_number=account.number,
        balance_cents=account.balance_cents,
        slip=slip,
    )
