"""Giving up the draws that a restored system left unmade. Nothing else voids a draw."""

from dataclasses import replace
from datetime import datetime

from fairhall._internal.games.holdem import books, engine, stored
from fairhall._internal.games.holdem.stored import NAME, RULEBOOK, Draw
from fairhall._internal.ledger import chart
from fairhall._internal.ledger.posting import Transaction, post
from fairhall._internal.rounds import due, steps
from fairhall._internal.rules.holdem.terms import SHARE_CENTS
from fairhall._internal.store import events
from fairhall._internal.store.database import Store, Tx
from fairhall._internal.store.reader import Reader
from fairhall._internal.venues import venues

_CREDITS_AT_ONCE = 500


async def abandon(tx: Tx, store: Store, actor: str, now: datetime) -> int:
    """The pools are untouched, because sales reach them only at settlement."""
    await due.take_over(tx, NAME, engine.JOB, 0)
    await stored.lock_open(tx, store)
    pending = await stored.unsettled(tx, store)
    for draw in pending:
        round_id = draw.round.id
        for venue_id, entries in (await reversals(tx, round_id)).items():
            origin = (await venues.get(tx, venue_id)).origin(actor, now)
            once = books.reversal(round_id, venue_id)
            await post(tx, Transaction("refund", origin, entries, NAME, round_id, once))
        await _credit_accounts(tx, draw, actor, now)
        origin = replace(stored.origin(now), actor=actor)
        await steps.void(tx, store.keys, draw.round, RULEBOOK.encode(draw.terms), origin, steps.RESTORED)
        await tx.execute("UPDATE holdem_draws SET state = 'void' WHERE round_id = $1", round_id)
    await events.announce(tx, NAME, "holdem-sales")
    return len(pending)


async def reversals(db: Reader, round_id: int) -> dict[int, dict[str, int]]:
    """For each venue, the entries that undo its sales and its commission, and owe the stakes to the tickets."""
    rows = await db.fetch(
        """SELECT venue_id, sum(amount_cents) FILTER (WHERE account = $2)::bigint,
                  coalesce(sum(amount_cents) FILTER (WHERE account = 'retailer:' || venue_id), 0)::bigint
           FROM ledger_transactions t JOIN ledger_entries ON transaction_id = t.id
           WHERE round_id = $1 AND kind IN ('stake', 'raise') GROUP BY 1 ORDER BY 1""",
        round_id,
        books.STAKES,
    )
    return {
        venue_id: {
            books.STAKES: -stakes,
            books.REFUNDS: stakes,
            chart.retailer(venue_id): -earned,
            chart.commission(NAME): earned,
        }
        for venue_id, stakes, earned in rows
    }


async def _credit_accounts(tx: Tx, draw: Draw, actor: str, now: datetime) -> None:
    """An empty voucher has been thrown away, and a raise may be another's money. Those are refunded on the paper."""
    cursor = await tx.cursor(
        """SELECT t.id, serial, shares, account_id, v AS venue
           FROM holdem_tickets t JOIN venues v ON v.id = t.venue_id
           JOIN ledger_balances ON account = 'player:' || account_id
           WHERE round_id = $1 AND (control_digest IS NULL OR (shares = 1 AND balance_cents > 0)) ORDER BY serial""",
        draw.round.id,
    )
    while rows := await cursor.fetch(_CREDITS_AT_ONCE):
        refunds = (
            Transaction(
                "refund",
                venues.Venue(**venue).origin(actor, now),
                {books.REFUNDS: -shares * SHARE_CENTS, chart.player(account_id): shares * SHARE_CENTS},
                NAME,
                draw.round.id,
                books.once(draw.round.id, serial),
            )
            for _, serial, shares, account_id, venue in rows
        )
        await post(tx, *refunds)
        await tx.execute(
            "UPDATE holdem_tickets SET paid_at = $2 WHERE id = ANY ($1)", [r["id"] for r in rows], now
        )
