"""Credits that lapse at the close of business, and giving them back."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import NamedTuple

from fairhall._internal.accounts import accounts, lasting_credits, overrides, pins, slips
from fairhall._internal.accounts.accounts import ENDS_SQL, Presented
from fairhall._internal.accounts.lasting_credits import Carried, Line
from fairhall._internal.accounts.overrides import Grounds, Override
from fairhall._internal.accounts.slips import Receipt
from fairhall._internal.ledger import chart, posting
from fairhall._internal.ledger.posting import Origin, Transaction, post
from fairhall._internal.money import Cents
from fairhall._internal.refusals import Refusal
from fairhall._internal.staff.members import Staff
from fairhall._internal.store import events, locks
from fairhall._internal.store.database import Store
from fairhall._internal.store.locks import Lock
from fairhall._internal.store.pipeline import Command, Loader, Plan, run
from fairhall._internal.store.pipeline.idempotency import repeatable
from fairhall._internal.store.pipeline.stored_answers import Retry
from fairhall._internal.store.reader import Reader
from fairhall._internal.store.secrets.keys import Keys
from fairhall._internal.store.sql import Query

LAPSED_SQL = """(SELECT -coalesce(sum(amount_cents), 0)::bigint FROM ledger_entries
                 WHERE account = 'player:' || a.id AND line > 0
                 AND (SELECT kind FROM ledger_transactions WHERE id = transaction_id) IN ('lapse', 'restore'))"""
"""What has lapsed from the account `a` and not been restored."""


@dataclass(frozen=True)
class Balance:
    account_id: int
    account_number: str
    balance_cents: int
    lapsing_cents: int


_USED_BETWEEN = Query[int, int, date, date](
    """SELECT id FROM accounts WHERE venue_id = $1 AND closed_at IS NULL AND id IN (
           SELECT substr(account, 8)::bigint FROM ledger_transactions t JOIN ledger_entries ON transaction_id = t.id
           WHERE t.venue_id = $1 AND business_day > $2 AND business_day <= $3 AND line IS NOT NULL
       ) ORDER BY id"""
)


async def used_between(db: Reader, venue_id: int, after: date | None, day: date) -> list[int]:
    """The venue's accounts that were used on these days. No other can hold anything that is yet to lapse."""
    return await db.all(_USED_BETWEEN(venue_id, after or date(2000, 1, 1), day))


_OUTAGE_ENDED = Query[datetime | None]("SELECT last_outage_end()")


class _Funded(NamedTuple):
    id: int
    number: str
    balance_cents: int
    is_excluded: bool | None


_FUNDED = Query[_Funded, Collection[int]](
    f"""SELECT a.id, a.number, b.balance_cents, {ENDS_SQL} > steady_clock() AS is_excluded
       FROM accounts a JOIN ledger_balances b ON b.account = 'player:' || a.id
       WHERE a.id = ANY ($1) AND a.kind = 'hall' AND b.balance_cents > 0 ORDER BY a.id"""
)


async def balances(
    db: Reader, keys: Keys, account_ids: Collection[int], day: date, lasting: Collection[str] | None
) -> tuple[list[Balance], list[Carried]]:
    """`lasting` names the games whose prizes do not lapse. With None, nothing does.

    An excluded player's balance is left alone, and so is one that its owner has had no fair chance to cash out.
    With the balances comes what the close of this day should carry forward.
    """
    found, outage_ended = [], await db.one(_OUTAGE_ENDED())
    carried = [] if lasting is None else await lasting_credits.emptied(db, account_ids, day)
    for account_id, number, cents, excluded in await db.all(_FUNDED(account_ids)):
        lapsing_cents = 0
        if lasting is not None and not excluded:
            statement = await lasting_credits.statement(db, keys, account_id, lasting)
            carried.append(statement.carried_past(day))
            if statement.lines and _had_the_chance(statement.lines, day, outage_ended):
                lapsing_cents = cents - statement.lasting_cents
        found.append(Balance(account_id, number, cents, lapsing_cents))
    return found, carried


def _had_the_chance(lines: Sequence[Line], day: date, outage_ended: datetime | None) -> bool:
    """Whether its owner last used the account on this very day, with the system up ever since.

    An earlier day had no close of its own, so no server was running as it ended. A later one is still open.
    """
    return max(line.business_day for line in lines) == day and any(
        line.actor != "system"
        and line.business_day == day
        and (outage_ended is None or line.at >= outage_ended)
        for line in lines
    )


_LAPSED = Query[int, int](f"SELECT {LAPSED_SQL} FROM accounts a WHERE a.id = $1")


async def lapsed(db: Reader, account_id: int) -> int:
    return await db.one(_LAPSED(account_id))


def restoring(origin: Origin, account_id: int, cents: int) -> Transaction:
    return Transaction("restore", origin, {chart.LAPSED: -cents, chart.player(account_id): cents})


def lapse(plan: Plan, origin: Origin, found: Collection[Balance]) -> None:
    for balance in found:
        if cents := balance.lapsing_cents:
            entries = {chart.player(balance.account_id): -cents, chart.LAPSED: cents}
            post(
                plan,
                Transaction(
                    "lapse", origin, entries, once=f"lapse:{balance.account_id}:{origin.business_day}"
                ),
            )
            events.account_changed(plan, balance.account_id)


@repeatable
async def restore(
    store: Store, retry: Retry, cashier: Staff, typed: str, pin: str, override: Override
) -> Receipt:
    presented = await pins.at_counter(store, cashier, typed, pin)
    grounds = await overrides.prepare(
        store, cashier, "restore-credits", f"account {presented.number}", override, presented.id
    )
    return await run(store, _Restore(presented, grounds), retry)


class _Lapsed(NamedTuple):
    cents: int
    receipt: Receipt
    transaction_id: int


@dataclass(frozen=True)
class _Restore(Command[_Lapsed, Receipt]):
    presented: Presented
    grounds: Grounds

    def locks(self) -> list[Lock]:
        return [
            *self.grounds.pair.locks(),
            locks.account(self.presented.id),
            posting.venue_lock(self.presented.venue.id),
        ]

    async def load(self, tx: Loader) -> _Lapsed:
        account = await accounts.load_presented(tx, self.presented)
        await self.grounds.pair.require_unused(tx)
        receipt = await slips.blank_receipt(tx, "restore-credits", self.grounds.pair.first, account)
        return _Lapsed(await lapsed(tx, account.id), receipt, await posting.reserve_id(tx))

    def decide(self, state: _Lapsed, plan: Plan) -> Receipt:
        (cents, receipt, posted), account_id = state, self.presented.id
        if not cents:
            raise Refusal("nothing-lapsed", "This account has no lapsed credits.")
        origin = self.presented.venue.origin(self.grounds.pair.first.actor, plan.now)
        post(plan, restoring(origin, account_id, cents)._replace(id=posted))
        overrides.record(plan, self.grounds, posted, account_id=account_id, amount_cents=cents)
        events.account_changed(plan, account_id)
        return replace(receipt, balance_cents=Cents(receipt.balance_cents + cents), transaction_id=posted)
