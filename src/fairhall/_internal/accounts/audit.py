"""Accounts, slips and tills against the ledger."""

from fairhall._internal.store.findings import Checks

check = Checks(
    {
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
                AND venue_id = t.venue_id AND ('staff:' || staff_id = t.actor OR t.kind IN (
                    'float', 'fill', 'drop', 'over-short', 'count', 'reversal'
                ))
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
            WHEN ('lapse'::text, 'player'::text) THEN e.amount_cents < 0
            WHEN ('restore'::text, 'player'::text) THEN e.amount_cents > 0
            ELSE split_part(e.account, ':', 1) = ANY (CASE
                WHEN t.kind IN ('float', 'fill', 'drop', 'count') THEN ARRAY['till', 'safe']
                WHEN t.kind IN ('lapse', 'restore') THEN ARRAY['lapsed-credits']
                WHEN t.kind = 'over-short' THEN ARRAY['till', 'over-and-short']
                WHEN t.kind = 'reversal' THEN ARRAY['till', 'player', 'cash-rounding', 'correction-losses']
                WHEN t.kind = 'commission-kept' THEN ARRAY['retailer', 'safe']
                WHEN t.kind = 'adjustment' THEN ARRAY['player', 'adjustments']
                ELSE '{}' END) END
        ORDER BY 1""",
        "account_holds change_id={change_id}: it holds money for a change that is not waiting.": """
        SELECT change_id FROM account_holds JOIN changes ON id = change_id WHERE state <> 'waiting' ORDER BY 1""",
        "tills id={id}: it has been counted, and still holds {cents} cents.": """
        SELECT id, -sum(amount_cents) AS cents FROM tills JOIN ledger_entries ON account = 'till:' || id
        WHERE closed_at IS NOT NULL GROUP BY id HAVING sum(amount_cents) <> 0 ORDER BY 1""",
        "ledger_transactions id={id}: it restores more to {account} than had lapsed.": """
        SELECT max(t.id) AS id, account FROM ledger_transactions t JOIN ledger_entries ON transaction_id = t.id
        WHERE t.kind IN ('lapse', 'restore') AND line IS NOT NULL
        GROUP BY account HAVING sum(amount_cents) > 0 ORDER BY 1""",
    }
)
