"""Cash into and out of an account, through the cashier's own till (Starship 2 and 7a, BIG 3)."""

from dataclasses import replace

from fairhall._internal.accounts import accounts, holds, pins, protection, slips
from fairhall._internal.accounts.accounts import Locked
from fairhall._internal.accounts.slips import Act, Receipt
from fairhall._internal.ledger import chart, reading
from fairhall._internal.ledger.posting import Transaction, post
from fairhall._internal.money import Cents, dollars
from fairhall._internal.refusals import Malformed, Refusal
from fairhall._internal.settings import Settings
from fairhall._internal.store import events, trail
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.retries import Retry, keep, repeatable
from fairhall._internal.venues import tills
from fairhall._internal.venues.staff import Staff

LEGAL_AGE = 19


def require_age_check(confirmed: bool) -> None:
    if not confirmed:
        raise Malformed("age-unconfirmed", f"Confirm that the player is {LEGAL_AGE} or older.")


@repeatable
async def open_account(
    store: Store, retry: Retry, cashier: Staff, amount: Cents, pin: str | None, age_confirmed: bool
) -> Receipt:
    """With no PIN it is a voucher, which is a balance for its bearer to use at the venue's kiosks."""
    require_age_check(age_confirmed)
    _check_deposit(store.settings, amount)
    if pin is None:
        _check_voucher(store.settings, amount)
    pin_hash = None if pin is None else await pins.hash_new(store, "hall", pin)
    async with store.transaction() as tx:
        account = await accounts.insert(tx, "hall" if pin_hash else "voucher", cashier.workplace, pin_hash)
        control_number = await slips.issue(tx, store.keys, account, "slip" if pin_hash else "voucher")
        receipt = await _take(tx, "open", cashier, account, amount)
        await trail.record(
            tx, "account-opened", cashier.actor, account.venue.id, account_id=account.id, age_confirmed=True
        )
        return await keep(tx, store.keys, retry, slips.as_slip(receipt, control_number))


@repeatable
async def top_up(
    store: Store,
    retry: Retry,
    cashier: Staff,
    typed: str,
    pin: str | None,
    amount: Cents,
    age_confirmed: bool,
) -> Receipt:
    _check_deposit(store.settings, amount)
    presented = await pins.at_counter(store, cashier, typed, pin)
    if presented.kind != "hall":
        require_age_check(age_confirmed)
    async with store.transaction() as tx:
        account = await accounts.lock(tx, presented)
        if presented.kind == "voucher":
            _check_voucher(store.settings, account.balance_cents + amount)
        await protection.admit_deposit(tx, account, amount)
        receipt = await _take(tx, "top-up", cashier, account, amount)
        await events.announce(tx, events.stream("account", account.id), "account-changed")
        return await keep(tx, store.keys, retry, receipt)


@repeatable
async def cash_out(
    store: Store, retry: Retry, cashier: Staff, typed: str, pin: str | None, amount: Cents | None
) -> Receipt:
    """With no amount, the whole balance as it stands under the lock."""
    presented = await pins.at_counter(store, cashier, typed, pin)
    async with store.transaction() as tx:
        account = await accounts.lock(tx, presented)
        amount = account.balance_cents if amount is None else amount
        if amount > account.balance_cents or amount == 0:
            raise Refusal("not-enough", f"The balance is {dollars(account.balance_cents)}.")
        if amount < account.balance_cents:
            # If parts were rounded too, 3 cents could be drawn as 5 again and again.
            check_coins(store.settings, amount)
        receipt = await pay(tx, store.settings, "cash-out", cashier, account, amount)
        await events.announce(tx, events.stream("account", account.id), "account-changed")
        return await keep(tx, store.keys, retry, receipt)


async def pay(
    tx: Tx, settings: Settings, act: Act, cashier: Staff, account: Locked, amount: Cents
) -> Receipt:
    if amount == 0:
        return await slips.receipt(tx, act, cashier, account)
    balance = await reading.balance(tx, account.ledger)
    holds.require_free(balance, await holds.held(tx, account.id), amount)
    till = await tills.own(tx, cashier)
    entries = {account.ledger: -amount} | tills.payout(settings, cashier, till, amount)
    [posted] = await post(
        tx, Transaction("cash-out", account.venue.origin(cashier.actor, account.at, till), entries)
    )
    cash = entries[chart.till(till)]
    receipt = await slips.receipt(tx, act, cashier, account)
    return replace(receipt, transaction_id=posted, cash_cents=cash, rounding_cents=cash - amount)


async def _take(tx: Tx, act: Act, cashier: Staff, account: Locked, amount: Cents) -> Receipt:
    till = await tills.own(tx, cashier)
    entries = {chart.till(till): -amount, account.ledger: amount}
    [posted] = await post(
        tx, Transaction("deposit", account.venue.origin(cashier.actor, account.at, till), entries)
    )
    return replace(await slips.receipt(tx, act, cashier, account), transaction_id=posted, cash_cents=amount)


def _check_deposit(settings: Settings, amount: Cents) -> None:
    if not 0 < amount <= settings.most_deposit_cents:
        raise Malformed(
            "deposit-size",
            f"A deposit is more than nothing and at most {dollars(settings.most_deposit_cents)}.",
        )
    check_coins(settings, amount)


def _check_voucher(settings: Settings, balance: int) -> None:
    """Only its own retailer cashes a voucher, so it must stay within what a retailer may pay."""
    if balance > settings.retailer_limit_cents:
        raise Refusal("voucher-size", f"A voucher holds at most {dollars(settings.retailer_limit_cents)}.")


def check_coins(settings: Settings, amount: Cents) -> None:
    if amount % settings.cash_step_cents:
        raise Malformed("odd-cents", f"Cash goes in steps of {dollars(settings.cash_step_cents)}.")
