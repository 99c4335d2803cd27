"""Corrections to a player's money. Each is a new entry, and the mistaken one stays."""

from collections import Counter
from dataclasses import replace

from fairhall._internal.accounts import accounts, cash, lapsing
from fairhall._internal.accounts.accounts import Locked
from fairhall._internal.ledger import chart
from fairhall._internal.ledger.posting import Transaction, post
from fairhall._internal.money import Cents, dollars
from fairhall._internal.office.changes.drafts import Approved, Draft, Effect
from fairhall._internal.refusals import Malformed, NotFound, Refusal
from fairhall._internal.store import alerts, events
from fairhall._internal.store.database import Reader, Row, Store, Tx
from fairhall._internal.venues import counts, tills, venues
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


async def draft_reversal(tx: Tx, store: Store, first: Staff, transaction_id: int, correct: int) -> Draft:
    """`correct` is the cash that really changed hands. With 0, none did."""
    mistake = await _mistake(tx, transaction_id)
    first.reach(mistake["venue_id"])
    account, keyed = await accounts.lock_by_id(tx, mistake["account_id"]), abs(mistake["cents"])
    cash.check_coins(store.settings, Cents(correct))
    if correct >= keyed:
        raise Malformed(
            "not-less",
            f"It was keyed as {dollars(keyed)}. For more than that, make another {mistake['kind']}.",
        )
    cents, lapsed = _entries(mistake, account, correct)[account.ledger], await lapsing.lapsed(tx, account.id)
    effects = [Effect(f"Transaction {transaction_id}", dollars(keyed), dollars(correct))]
    if from_lapsed := min(lapsed, max(0, -cents)):
        effects.append(Effect("Lapsed credits", dollars(lapsed), dollars(lapsed - from_lapsed)))
    effects.append(_effect(account, cents + from_lapsed))
    change = {"transaction_id": transaction_id, "correct_cents": correct, "account_id": account.id}
    return Draft(
        "reversal",
        f"Correct a {mistake['kind']} of {await _name(tx, account)}",
        mistake["venue_id"],
        effects,
        change,
    )


async def apply_reversal(tx: Tx, store: Store, change: Approved) -> None:
    account = await accounts.lock_by_id(tx, change.new["account_id"])
    mistake = await _mistake(tx, change.new["transaction_id"])
    entries, till_id = _entries(mistake, account, change.new["correct_cents"]), mistake["till_id"]
    # A deposit that has since lapsed is taken back from there, or it could still be restored in full.
    from_lapsed = min(await lapsing.lapsed(tx, account.id), max(0, -entries[account.ledger]))
    _require_enough(account, entries[account.ledger] + from_lapsed)
    origin = (await venues.get(tx, mistake["venue_id"])).origin(change.actor, account.at, till_id)
    postings = (
        [lapsing.restoring(replace(origin, till_id=None), account.id, from_lapsed)] if from_lapsed else []
    )
    postings.append(Transaction("reversal", origin, entries, once=f"reversal:{mistake['id']}"))
    if till_id not in (await tills.open_ones(tx, [mistake["staff_id"]])).values():
        # The till has been counted, so the mistake has already shown as over or short.
        postings.append(counts.over_short(origin, entries[chart.till(till_id)]))
    await post(tx, *postings)
    await events.announce(tx, events.stream("account", account.id), "account-changed")


async def _mistake(db: Reader, transaction_id: int) -> Row:
    row = await db.fetchrow(
        """SELECT t.id, t.kind, t.venue_id, till_id, staff_id, substr(account, 8)::bigint AS account_id,
                  amount_cents AS cents,
                  (SELECT jsonb_object_agg(account, amount_cents) FROM ledger_entries WHERE transaction_id = t.id)
                      AS entries,
                  EXISTS (SELECT FROM ledger_transactions WHERE once = 'reversal:' || t.id) AS reversed
           FROM ledger_transactions t JOIN tills ON tills.id = till_id
           JOIN ledger_entries ON transaction_id = t.id AND line IS NOT NULL
           WHERE t.id = $1 AND t.kind IN ('deposit', 'cash-out')""",
        transaction_id,
    )
    if row is None:
        raise NotFound("not-reversible", f"Transaction {transaction_id} is not a deposit or a cash-out.")
    if row["reversed"]:
        raise Refusal("already-reversed", f"Transaction {transaction_id} has already been corrected.")
    return row


def _entries(mistake: Row, account: Locked, correct: int) -> dict[str, int]:
    """The mistake undone and the right amount done, as one."""
    right = correct if mistake["kind"] == "deposit" else -correct
    entries = Counter({account.ledger: right, chart.till(mistake["till_id"]): -right})
    entries.subtract(mistake["entries"])
    return dict(entries)


def _effect(account: Locked, cents: int) -> Effect:
    _require_enough(account, cents)
    return Effect("Balance", dollars(account.balance_cents), dollars(account.balance_cents + cents))


def _require_enough(account: Locked, cents: int) -> None:
    if account.balance_cents + cents < 0:
        raise Refusal(
            "not-enough",
            f"That takes back {dollars(-cents)}, and only {dollars(account.balance_cents)} is left. "
            "Take back no more than that: the rest will show in the till's count.",
        )


async def _name(db: Reader, account: Locked) -> str:
    return f"account {await db.fetchval('SELECT number FROM accounts WHERE id = $1', account.id)}"
