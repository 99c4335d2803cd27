"""A lost slip and a forgotten PIN. The one that the player still has shows that the account is theirs."""

from fairhall._internal.accounts import accounts, overrides, pins, seats, slips
from fairhall._internal.accounts.overrides import Override
from fairhall._internal.accounts.slips import Receipt
from fairhall._internal.refusals import Forbidden, Refusal
from fairhall._internal.store import throttle
from fairhall._internal.store.database import Store
from fairhall._internal.store.retries import Retry, keep, repeatable
from fairhall._internal.venues.staff import Staff


@repeatable
async def replace_slip(
    store: Store, retry: Retry, cashier: Staff, typed: str, pin: str, override: Override
) -> Receipt:
    presented = await pins.at_counter(store, cashier, typed, pin)
    approved = await overrides.approve(
        store, cashier, "replace-slip", f"account {presented.number}", override
    )
    async with store.transaction() as tx:
        account = await accounts.lock(tx, presented)
        control_number = await slips.issue(tx, store.keys, account, "slip")
        await overrides.record(tx, store.keys, approved, account_id=account.id)
        receipt = await slips.receipt(tx, "replace-slip", cashier, account)
        return await keep(tx, store.keys, retry, slips.as_slip(receipt, control_number))


@repeatable
async def reset_pin(
    store: Store, retry: Retry, cashier: Staff, typed: str, new_pin: str, override: Override
) -> Receipt:
    presented = await accounts.find(store, cashier.workplace, typed)
    if presented.kind == "voucher":
        raise Refusal("no-pin", "A voucher has no PIN.")
    approved = await overrides.approve(store, cashier, "reset-pin", f"account {presented.number}", override)
    if not (presented.by_slip or approved.second.is_senior or cashier.is_senior):
        raise Forbidden(
            "slip-needed", "Without the slip, one of the two staff must be a supervisor or an administrator."
        )
    pin_hash = await pins.hash_new(store, presented.kind, new_pin)
    async with store.transaction() as tx:
        account = await accounts.lock(tx, presented)
        await tx.execute("UPDATE accounts SET pin_hash = $2 WHERE id = $1", account.id, pin_hash)
        await throttle.forgive(tx, pins.guess_limit(store, presented.home_id, presented.number))
        await overrides.record(tx, store.keys, approved, account_id=account.id)
        await seats.vacate(tx, account.id)
        return await keep(tx, store.keys, retry, await slips.receipt(tx, "reset-pin", cashier, account))
