"""What may have been paid in time that a recovery lost is not paid on trust. At first it takes ID and two staff."""

from dataclasses import dataclass, replace

from fairhall._internal.accounts import overrides
from fairhall._internal.accounts.accounts import Account
from fairhall._internal.accounts.overrides import Grounds
from fairhall._internal.money import dollars
from fairhall._internal.people.identities import Identity
from fairhall._internal.refusals import Refusal
from fairhall._internal.staff import second_person
from fairhall._internal.staff.members import Staff
from fairhall._internal.staff.second_person import Offered, Pair
from fairhall._internal.store.database import Store
from fairhall._internal.store.pipeline import Plan
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.sql import Query, Write

_WHY = "It is from before a recovery, and may have been paid in the time that was lost."

# A stake in an unfinished round counts as a balance, since the release is about to refund it.
_MARK_ACCOUNTS = Write[()](
    """UPDATE accounts SET is_older_than_loss = true WHERE closed_at IS NULL AND 'player:' || id IN (
           SELECT account FROM ledger_balances WHERE balance_cents > 0
           UNION SELECT account FROM rounds r JOIN ledger_transactions t ON t.round_id = r.id
           JOIN ledger_entries ON transaction_id = t.id WHERE r.ended_at IS NULL
       )"""
)
_SET_OLDER = Write[int, bool]("UPDATE accounts SET is_older_than_loss = $2 WHERE id = $1")
_IS_OLDER = Query[bool, int]("SELECT EXISTS (SELECT FROM epochs WHERE last_round_id >= $1)")


def mark_accounts(plan: Plan) -> None:
    """At a release, before its rounds are voided."""
    plan.write(_MARK_ACCOUNTS())


def mark_account(plan: Plan, account_id: int) -> None:
    """For an account that is credited, after the release, with a prize of an older round."""
    plan.write(_SET_OLDER(account_id, True))


async def is_of_older_round(db: Reader, round_id: int) -> bool:
    return await db.one(_IS_OLDER(round_id))


@dataclass(frozen=True)
class Proof:
    """What a request for a payment may give, in case its paper turns out to be older."""

    shown: Identity | None
    second: Offered
    reason: str | None


@dataclass(frozen=True)
class Payout:
    """A `Proof` whose second person has been looked up."""

    pair: Pair
    shown: Identity | None
    reason: str | None

    @classmethod
    async def by(cls, store: Store, cashier: Staff, proof: Proof) -> "Payout":
        return cls(await second_person.pair(store, cashier, proof.second), proof.shown, proof.reason)

    def vouch_for(
        self, plan: Plan, subject: str, cents: int, transaction_id: int | None, **about: int
    ) -> None:
        if self.shown is None:
            raise Refusal("id-needed", f"{_WHY} Record the player's ID, with a second person.")
        grounds = Grounds(
            pair=self.pair,
            act="pay-older",
            subject=subject,
            reason=self.reason or _WHY,
            identity=self.shown,
            amount_cents=cents,
        )
        overrides.record(plan, grounds, transaction_id, amount_cents=cents, rank="colleague", **about)

    def vouch_for_account(self, plan: Plan, account: Account, cents: int, transaction_id: int | None) -> None:
        """The second person is shown the whole balance, since the rest of an account's is trusted from then on."""
        if not account.is_older_than_loss:
            return
        reason = f"{self.reason or _WHY} It holds {dollars(account.balance_cents)}."[-300:]
        payout = replace(self, reason=reason.strip())
        payout.vouch_for(plan, f"account {account.number}", cents, transaction_id, account_id=account.id)
        if account.kind != "voucher" or cents >= account.balance_cents:
            plan.write(_SET_OLDER(account.id, False))
