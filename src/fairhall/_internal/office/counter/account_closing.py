"""Close an account: settle its games, pay what is left, and end it."""

from dataclasses import dataclass
from datetime import datetime

from fairhall._internal.accounts import accounts, pins
from fairhall._internal.accounts.accounts import Presented
from fairhall._internal.accounts.cash import AtCounter
from fairhall._internal.accounts.older_paper import Payout, Proof
from fairhall._internal.accounts.seats import seats
from fairhall._internal.accounts.slips import Receipt
from fairhall._internal.people.noted_refusals import noting
from fairhall._internal.rounds.catalogue import GAMES
from fairhall._internal.staff.members import Staff
from fairhall._internal.store import locks, trail
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock
from fairhall._internal.store.pipeline import Command, Loader, Plan, Step, run
from fairhall._internal.store.pipeline.idempotency import repeatable
from fairhall._internal.store.pipeline.stored_answers import Retry
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Write


async def unfinished(db: Reader, account_id: int) -> list[str]:
    """What a cashier should tell a player who is cashing out."""
    return [sentence for game in GAMES.values() if (sentence := await game.unfinished(db, account_id))]


@repeatable
async def close_account(
    store: Store, retry: Retry, cashier: Staff, typed: str, pin: str | None, proof: Proof
) -> Receipt:
    presented = await pins.at_counter(store, cashier, typed, pin)
    payout = await Payout.by(store, cashier, proof)
    async with noting(store, cashier):
        return await run(store, _CloseAccount(payout, presented), retry)


_MARK_CLOSED = Write[int, datetime]("UPDATE accounts SET closed_at = $2 WHERE id = $1")


@dataclass(frozen=True)
class _CloseAccount(Command[tuple[AtCounter, list[Step[int]]], Receipt]):
    payout: Payout
    presented: Presented

    @property
    def cashier(self) -> Staff:
        return self.payout.pair.first

    def locks(self) -> list[Lock]:
        return [*self.payout.pair.locks(), locks.account(self.presented.id)]

    async def load(self, tx: Loader) -> tuple[AtCounter, list[Step[int]]]:
        await self.payout.pair.require_unused(tx)
        account = await accounts.load_presented(tx, self.presented)
        counter = await AtCounter.load(tx, "close", self.cashier, account, self.payout.shown)
        return counter, [await game.wind_up(tx, account, self.cashier.actor) for game in GAMES.values()]

    def decide(self, state: tuple[AtCounter, list[Step[int]]], plan: Plan) -> Receipt:
        (counter, endings), account_id = state, self.presented.id
        counter.identified.require_accepted()
        balance = counter.account.balance_cents + sum(end(plan) for end in endings)
        receipt = counter.pay(plan, self.payout, balance, balance)
        plan.write(_MARK_CLOSED(account_id, plan.now))
        trail.record(
            plan, "account-closed", self.cashier.actor, counter.account.venue.id, account_id=account_id
        )
        seats.vacate(plan, account_id)
        return receipt
