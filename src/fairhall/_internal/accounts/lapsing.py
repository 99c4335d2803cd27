"""Credits that lapse at the close of business (BIG 3c), and giving them back."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from fairhall._internal.accounts import accounts, overrides, pins, slips
from fairhall._internal.accounts.overrides import Override
from fairhall._internal.accounts.slips import Receipt
from fairhall._internal.ledger import chart
from fairhall._internal.ledger.posting import Origin, Transaction, post
from fairhall._internal.ledger.reading import SUBJECT_SQL
from fairhall._internal.refusals import Refusal
from fairhall._internal.store import events
from fairhall._internal.store.database import Reader, Row, Store, Tx
from fairhall._internal.store.retries import Retry, keep, repeatable
from fairhall._internal.venues.staff import Staff

LAPSED_SQL = """(SELECT -coalesce(sum(amount_cents), 0)::bigint FROM ledger_entries
                 WHERE account = 'player:' || a.id AND line > 0
                 AND (SELECT kind FROM ledger_transactions WHERE id = transaction_id) IN ('lapse', 'restore'))"""
"""What has lapsed from the account `a` and not been restored."""

_LINES = f"""
    SELECT business_day, amount_cents, balance_cents, kind = 'prize' AND game = ANY ($2),
           kind IN ('refund', 'reversal'), {SUBJECT_SQL}, at, actor
    FROM ledger_entries, LATERAL (SELECT * FROM ledger_transactions WHERE id = transaction_id OFFSET 0) t
    WHERE account = $1 AND line > 0 ORDER BY line"""


@dataclass(frozen=True)
class Balance:
    account_id: int
    account_number: str
    balance_cents: int
    lapsing_cents: int


async def used_between(db: Reader, venue_id: int, after: date | None, day: date) -> list[int]:
    """The venue's accounts that were used on these days. No other can hold anything that is yet to lapse."""
    rows = await db.fetch(
        """SELECT id FROM accounts WHERE venue_id = $1 AND closed_at IS NULL AND id IN (
               SELECT substr(account, 8)::bigint FROM ledger_transactions t JOIN ledger_entries ON transaction_id = t.id
               WHERE t.venue_id = $1 AND business_day > $2 AND business_day <= $3 AND line IS NOT NULL
           ) ORDER BY id""",
        venue_id,
        after or date(2000, 1, 1),
        day,
    )
    return [row["id"] for row in rows]


async def balances(
    db: Reader, account_ids: Collection[int], day: date, lasting: Collection[str] | None
) -> list[Balance]:
    """`lasting` names the games whose prizes do not lapse. With None, nothing does.

    An excluded player's balance is left alone, and so is one that its owner has had no fair chance to cash out.
    """
    found, outage_ended = [], await db.fetchval("SELECT last_outage_end()")
    for account_id, number, cents, excluded in await db.fetch(
        """SELECT a.id, a.number, b.balance_cents, a.excluded_until > steady_clock()
           FROM accounts a JOIN ledger_balances b ON b.account = 'player:' || a.id
           WHERE a.id = ANY ($1) AND a.kind = 'hall' AND b.balance_cents > 0 ORDER BY a.id""",
        account_ids,
    ):
        lines = (
            [] if lasting is None or excluded else await db.fetch(_LINES, chart.player(account_id), lasting)
        )
        spared = not lines or not _had_the_chance(lines, day, outage_ended)
        found.append(Balance(account_id, number, cents, 0 if spared else cents - _what_lasts(lines)))
    return found


def _had_the_chance(lines: Sequence[Row], day: date, outage_ended: datetime | None) -> bool:
    """Whether its owner last used the account on this very day, with the system up ever since.

    An earlier day had no close of its own, so no server was running as it ended. A later one is still open.
    """
    return max(line["business_day"] for line in lines) == day and any(
        line["actor"] != "system"
        and line["business_day"] == day
        and (outage_ended is None or line["at"] >= outage_ended)
        for line in lines
    )


def _what_lasts(lines: Iterable[Row]) -> int:
    """Stakes and cash-outs use other credit first. What is given back is again what it was."""
    lasts, spent = 0, Counter[str]()
    for _, cents, balance, is_lasting_prize, gives_back, subject, *_ in lines:
        if is_lasting_prize:
            lasts += cents
        elif lasts > balance:
            spent[subject] += lasts - balance
            lasts = balance
        elif gives_back and cents > 0:
            back = min(cents, spent[subject])
            lasts, spent[subject] = lasts + back, spent[subject] - back
    return lasts


async def lapsed(db: Reader, account_id: int) -> int:
    cents: int = await db.fetchval(f"SELECT {LAPSED_SQL} FROM accounts a WHERE a.id = $1", account_id)
    return cents


def restoring(origin: Origin, account_id: int, cents: int) -> Transaction:
    return Transaction("restore", origin, {chart.LAPSED: -cents, chart.player(account_id): cents})


async def lapse(tx: Tx, origin: Origin, found: Collection[Balance]) -> None:
    """The caller holds these accounts' locks."""
    due = [balance for balance in found if balance.lapsing_cents]
    await post(
        tx,
        *(
            Transaction(
                "lapse",
                origin,
                {chart.player(b.account_id): -b.lapsing_cents, chart.LAPSED: b.lapsing_cents},
                once=f"lapse:{b.account_id}:{origin.business_day}",
            )
            for b in due
        ),
    )
    for balance in due:
        await events.announce(tx, events.stream("account", balance.account_id), "account-changed")


@repeatable
async def restore(
    store: Store, retry: Retry, cashier: Staff, typed: str, pin: str, override: Override
) -> Receipt:
    presented = await pins.at_counter(store, cashier, typed, pin)
    approved = await overrides.approve(
        store, cashier, "restore-credits", f"account {presented.number}", override
    )
    async with store.transaction() as tx:
        account = await accounts.lock(tx, presented)
        if not (cents := await lapsed(tx, account.id)):
            raise Refusal("nothing-lapsed", "This account has no lapsed credits.")
        [posted] = await post(
            tx, restoring(account.venue.origin(cashier.actor, account.at), account.id, cents)
        )
        await overrides.record(tx, store.keys, approved, posted, account_id=account.id, amount_cents=cents)
        await events.announce(tx, events.stream("account", account.id), "account-changed")
        receipt = await slips.receipt(tx, "restore-credits", cashier, account)
        return await keep(tx, store.keys, retry, replace(receipt, transaction_id=posted))
