"""Recompute the ledger from its entries, trusting none of the database's own guards."""

from fairhall._internal.ledger.totals import DAY_KEY
from fairhall._internal.store.audit_scope import IS_FULL, in_days
from fairhall._internal.store.findings import Checks
from fairhall._internal.store.sql import PLANNED_APART

# Each player with new entries, and the line before the first of them. The full audit finds no such line.
_OPENING = """(
    SELECT account, total, lines, coalesce(line, 0) AS lines_before, coalesce(balance_cents, 0) AS cents_before FROM (
        SELECT account, min(line) AS first, sum(amount_cents) AS total, count(*) AS lines FROM new_entries
        WHERE starts_with(account, 'player:') GROUP BY account
    ) moved LEFT JOIN LATERAL (
        SELECT line, balance_cents FROM ledger_entries WHERE account = moved.account AND line = first - 1 LIMIT 1
    ) before ON true
) opening"""

check = Checks(
    {
        "ledger_transactions id={id}: its {entries} entries sum to {total} cents.": """
        SELECT coalesce(t.id, e.transaction_id) AS id, count(e.account) AS entries,
               coalesce(sum(e.amount_cents), 0) AS total
        FROM new_transactions t FULL JOIN new_entries e ON e.transaction_id = t.id
        GROUP BY 1 HAVING sum(e.amount_cents) <> 0 OR count(e.account) < 2 ORDER BY 1""",
        "ledger_entries transaction_id={transaction_id} account={account}: there is no such transaction.": """
        SELECT transaction_id, account FROM new_entries e
        WHERE NOT EXISTS (SELECT FROM new_transactions WHERE id = e.transaction_id) ORDER BY 1, 2""",
        "ledger_balances account={account}: it holds {held} cents after {held_lines} lines, "
        "but its {lines} entries sum to {total}.": f"""
        SELECT account, b.balance_cents AS held, b.lines AS held_lines, e.total, e.lines
        FROM ledger_balances b FULL JOIN (
            SELECT account, cents_before + total AS total, lines_before + lines AS lines FROM {_OPENING}
        ) e USING (account)
        WHERE ({IS_FULL} OR e.account IS NOT NULL)
          AND (b.balance_cents, b.lines) IS DISTINCT FROM (e.total, e.lines) ORDER BY account""",
        "ledger_entries transaction_id={transaction_id} account={account}: it is line {line} with a balance of "
        "{balance_cents} cents, but the entries up to it make line {place} with {total}.": f"""
        SELECT DISTINCT ON (account) * FROM (
            SELECT e.*, cents_before + sum(amount_cents) OVER in_order AS total,
                   lines_before + row_number() OVER in_order AS place
            FROM new_entries e JOIN {_OPENING} USING (account) WHERE starts_with(account, 'player:')
            WINDOW in_order AS (PARTITION BY account ORDER BY line)
        ) running
        WHERE (balance_cents, line) IS DISTINCT FROM (total, place) OR total < 0 ORDER BY account, place""",
        "ledger_transactions id={id}: it pays {once} again.": """
        SELECT max(id) AS id, once FROM ledger_transactions
        WHERE once IN (SELECT once FROM new_transactions WHERE once IS NOT NULL)
        GROUP BY once HAVING count(*) > 1 ORDER BY 1""",
        "ledger_days: {account} on {business_day} is not the sum of its {kind} entries.": f"""
        SELECT DISTINCT business_day, account, kind FROM (
            SELECT {DAY_KEY}, entries, debit_cents, credit_cents
            FROM (SELECT id FROM ledger_transactions WHERE {in_days("business_day")}) t,
                LATERAL (SELECT * FROM ledger_lines WHERE transaction_id = t.id {PLANNED_APART}) l
            UNION ALL SELECT {DAY_KEY}, -entries, -debit_cents, -credit_cents FROM ledger_moves
            WHERE {in_days("business_day")}
        ) both_ways GROUP BY {DAY_KEY}
        HAVING (sum(entries), sum(debit_cents), sum(credit_cents)) <> (0, 0, 0) ORDER BY 1, 2, 3""",
        # The routine audit compares the totals with those that its starting point signed.
        "ledger_totals account={account}: it is not the sum of its days.": f"""
        SELECT DISTINCT account FROM (
            SELECT venue_id, account, balance_cents AS cents FROM ledger_totals
            UNION ALL SELECT venue_id, account, debit_cents - credit_cents FROM ledger_days
        ) both_ways WHERE {IS_FULL} GROUP BY venue_id, account HAVING sum(cents) <> 0 ORDER BY 1""",
        "{name}: its guard {guard} is missing or switched off.": """
        SELECT * FROM (VALUES
            ('ledger_transactions', 'append_only'), ('ledger_entries', 'append_only'),
            ('ledger_entries', 'must_balance'), ('ledger_entries', 'carry_balance'),
            ('ledger_transactions', 'not_while_held')
        ) AS guards (name, guard)
        WHERE NOT EXISTS (
            SELECT FROM pg_trigger WHERE tgrelid = name::regclass AND tgname = guard AND tgenabled IN ('O', 'A')
        )""",
    }
)
