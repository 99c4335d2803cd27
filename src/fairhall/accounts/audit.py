"""Accounts, slips and tills against the ledger."""

from fairhall.store.database import Store, Tx
from fairhall.store.findings import Findings, from_queries

_CHECKS = {
    "ledger_balances account={account}: there is no such player.": """
        SELECT account FROM ledger_balances
        WHERE NOT EXISTS (SELECT FROM accounts WHERE 'player:' || id = account) ORDER BY 1""",
    "accounts id={id}: it is closed, and holds {balance_cents} cents.": """
        SELECT id, balance_cents FROM accounts JOIN ledger_balances ON account = 'player:' || id
        WHERE closed_at IS NOT NULL AND balance_cents <> 0 ORDER BY 1""",
    "accounts id={id}: it has no live slip or no opening deposit.": """
        SELECT id FROM accounts a WHERE kind <> 'web' AND NOT (
            EXISTS (SELECT FROM slips WHERE account_id = a.id AND replaced_at IS NULL)
            AND EXISTS (SELECT FROM ledger_balances WHERE account = 'player:' || a.id)
        ) ORDER BY 1""",
    "ledger_transactions id={id}: it uses {account} outside that account's own venue.": """
        SELECT t.id, e.account FROM ledger_entries e
        JOIN accounts a ON e.account = 'player:' || a.id JOIN ledger_transactions t ON t.id = e.transaction_id
        WHERE a.kind <> 'web' AND t.venue_id IS DISTINCT FROM a.venue_id ORDER BY 1""",
    "ledger_transactions id={id}: it moves cash in {account}, which is not its actor's till at its venue.": """
        SELECT t.id, e.account FROM ledger_entries e JOIN ledger_transactions t ON t.id = e.transaction_id
        WHERE starts_with(e.account, 'till:') AND NOT EXISTS (
            SELECT FROM tills WHERE id = t.till_id AND 'till:' || id = e.account
                                AND 'staff:' || staff_id = t.actor AND venue_id = t.venue_id
        ) ORDER BY 1""",
    "ledger_transactions id={id}: its entry of {amount_cents} cents in {account} does not belong in a {kind}.": """
        SELECT t.id, t.kind, e.account, e.amount_cents
        FROM ledger_transactions t JOIN ledger_entries e ON e.transaction_id = t.id
        WHERE t.game IS NULL AND NOT CASE (t.kind, split_part(e.account, ':', 1))
            WHEN ('deposit'::text, 'player'::text) THEN e.amount_cents > 0
            WHEN ('deposit'::text, 'till'::text) THEN e.amount_cents < 0
            WHEN ('cash-out'::text, 'player'::text) THEN e.amount_cents < 0
            WHEN ('cash-out'::text, 'till'::text) THEN e.amount_cents > 0
            WHEN ('cash-out'::text, 'cash-rounding'::text) THEN abs(e.amount_cents) <= 50
            ELSE false END
        ORDER BY 1""",
}


def check(tx: Tx, store: Store) -> Findings:
    return from_queries(tx, _CHECKS)
