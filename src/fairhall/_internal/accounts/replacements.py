"""A lost slip and a forgotten PIN. The one that the player still has shows that the account is theirs."""

from dataclasses import dataclass, field

from fairhall._internal.accounts import accounts, overrides, pins, slips
from fairhall._internal.accounts.accounts import Account, Presented
from fairhall._internal.accounts.overrides import Grounds, Override
from fairhall._internal.accounts.seats import seats
from fairhall._internal.accounts.slips import Receipt
from fairhall._internal.refusals import Refusal
from fairhall._internal.staff.members import Staff
from fairhall._internal.staff.seconders import Rank
from fairhall._internal.store import locks
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock
from fairhall._internal.store.pipeline import Command, Loader, Plan, run
from fairhall._internal.store.pipeline.idempotency import repeatable
from fairhall._internal.store.pipeline.stored_answers import Retry
from fairhall._internal.store.secrets import throttle
from fairhall._internal.store.sql import Write


@repeatable
async def replace_slip(
    store: Store, retry: Retry, cashier: Staff, typed: str, pin: str, override: Override
) -> Receipt:
    presented = await pins.at_counter(store, cashier, typed, pin)
    grounds = await overrides.prepare(
        store, cashier, "replace-slip", f"account {presented.number}", override, presented.id
    )
    return await run(store, _ReplaceSlip(presented, grounds), retry)


@repeatable
async def reset_pin(
    store: Store, retry: Retry, cashier: Staff, typed: str, new_pin: str, override: Override
) -> Receipt:
    presented = await accounts.find(store, cashier.workplace, typed)
    if presented.kind == "voucher":
        raise Refusal("no-pin", "A voucher has no PIN.")
    grounds = await overrides.prepare(
        store, cashier, "reset-pin", f"account {presented.number}", override, presented.id
    )
    pin_hash = await pins.hash_new(store, presented.kind, new_pin)
    guesses = pins.guess_limit(store, presented.home_id, presented.number)
    return await run(store, _ResetPin(presented, grounds, pin_hash, guesses), retry)


@dataclass(frozen=True)
class _Recover(Command[tuple[Account, Receipt], Receipt]):
    presented: Presented
    grounds: Grounds

    def locks(self) -> list[Lock]:
        return [*self.grounds.pair.locks(), locks.account(self.presented.id)]

    async def _load(self, tx: Loader, act: slips.Act) -> tuple[Account, Receipt]:
        account = await accounts.load_presented(tx, self.presented)
        await self.grounds.pair.require_unused(tx)
        return account, await slips.blank_receipt(tx, act, self.grounds.pair.first, account)


@dataclass(frozen=True)
class _ReplaceSlip(_Recover):
    async def load(self, tx: Loader) -> tuple[Account, Receipt]:
        return await self._load(tx, "replace-slip")

    def decide(self, state: tuple[Account, Receipt], plan: Plan) -> Receipt:
        account, receipt = state
        overrides.record(plan, self.grounds, account_id=account.id)
        return slips.issue(plan, receipt, account, "slip")


_SET_PIN = Write[int, str]("UPDATE accounts SET pin_hash = $2 WHERE id = $1")


@dataclass(frozen=True)
class _ResetPin(_Recover):
    pin_hash: str = field(repr=False)
    guesses: throttle.Limit

    async def load(self, tx: Loader) -> tuple[Account, Receipt]:
        return await self._load(tx, "reset-pin")

    def decide(self, state: tuple[Account, Receipt], plan: Plan) -> Receipt:
        account, receipt = state
        plan.write(_SET_PIN(account.id, self.pin_hash))
        throttle.forgive(plan, self.guesses)
        # Without the slip, one of the two must be a supervisor or an administrator.
        rank: Rank = "colleague" if self.presented.by_slip or self.grounds.pair.first.is_senior else "senior"
        overrides.record(plan, self.grounds, rank=rank, account_id=account.id)
        if account.seat_digest:
            seats.vacate(plan, account.id)
        return receipt
