"""Adjustments: money added to an account or taken from it, with no cash."""

from fairhall._internal.accounts import accounts
from fairhall._internal.accounts.accounts import Account
from fairhall._internal.ledger import chart
from fairhall._internal.ledger.posting import Transaction, post
from fairhall._internal.money import dollars
from fairhall._internal.office.changes.drafts import Approved, Draft, Effect
from fairhall._internal.refusals import Malformed, Refusal
from fairhall._internal.store import alerts, events
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.reader import Reader
from fairhall._internal.venues.staff import Staff


async def draft_adjustment(tx: Tx, first: Staff, account_id: int, cents: int) -> Draft:
    if not cents:
        raise Malformed("no-amount", "An adjustment is more or less than nothing.")
    first.reach(await tx.fetchval("SELECT venue_id FROM accounts WHERE id = $1", account_id))
    account = await accounts.lock_by_id(tx, account_id)
    title = (
        f"{'Add' if cents > 0 else 'Take'} {dollars(abs(cents))} {'to' if cents > 0 else 'from'} "
        f"{await _name(tx, account)}"
    )
    return Draft(
        "adjustment",
        title,
        account.venue.id,
        [_effect(account, cents)],
        {"account_id": account_id, "cents": cents},
        held_cents=max(0, -cents),
    )


async def apply_adjustment(tx: Tx, store: Store, change: Approved) -> None:
    account, cents = await accounts.lock_by_id(tx, change.new["account_id"]), change.new["cents"]
    _require_enough(account, cents)
    entries, origin = (
        {account.ledger: cents, chart.ADJUSTMENTS: -cents},
        account.venue.origin(change.actor, account.at),
    )
    await post(tx, Transaction("adjustment", origin, entries, once=f"adjustment:{change.id}"))
    if cents >= store.settings.large_payment_cents:
        sentence = f"Change {change.id} added {dollars(cents)} to {await _name(tx, account)}."
        await alerts.sound(tx, "large-adjustment", str(change.id), sentence)
    await events.announce(tx, events.stream("account", account.id), "account-changed")


def _effect(account: Account, cents: int) -> Effect:
    _require_enough(account, cents)
    return Effect("Balance", dollars(account.balance_cents), dollars(account.balance_cents + cents))


def _require_enough(account: Account, cents: int) -> None:
    if account.balance_cents + cents < 0:
        raise Refusal(
            "not-enough",
            f"That takes back {dollars(-cents)}, and only {dollars(account.balance_cents)} is left.",
        )


async def _name(db: Reader, account: Account) -> str:
    return f"account {await db.fetchval('SELECT number FROM accounts WHERE id = $1', account.id)}"
