-- The books of all venues together go by the operator's day, which begins at 04:00 Pacific (11:00 UTC). Venues' own
-- days overlap, so a sum over them could hold a draw and leave out its tickets.
CREATE FUNCTION operator_day(moment timestamptz) RETURNS date LANGUAGE sql IMMUTABLE
RETURN ((moment AT TIME ZONE 'UTC') - interval '11 hours')::date;

DROP VIEW ledger_moves, ledger_unsummed, ledger_lines;
DROP TABLE ledger_days;

CREATE TABLE ledger_days (
    business_day date NOT NULL,
    operator_day date NOT NULL,
    venue_id bigint,
    game text,
    kind text NOT NULL,
    terms text,
    account text NOT NULL,
    entries bigint NOT NULL,
    debit_cents bigint NOT NULL,
    credit_cents bigint NOT NULL,
    UNIQUE NULLS NOT DISTINCT (business_day, operator_day, venue_id, game, kind, terms, account)
) WITH (fillfactor = 80);
CREATE INDEX ON ledger_days (operator_day);

-- Each entry in the shape of a row of ledger_days, where players are taken together by kind of account.
-- A close is posted just after the day that it ends. At a venue on the operator's hours, it belongs to that day.
CREATE VIEW ledger_lines AS
SELECT t.id AS transaction_id, t.business_day,
       CASE WHEN t.business_day < operator_day(t.at) AND t.kind IN ('lapse', 'commission-kept', 'refund') AND (
                SELECT (time_zone, day_starts_at) = ('America/Vancouver', '04:00') FROM venues WHERE id = t.venue_id
            ) THEN t.business_day ELSE operator_day(t.at) END AS operator_day,
       t.venue_id, t.game, t.kind, t.terms,
       CASE WHEN NOT starts_with(e.account, 'player:') THEN e.account
            ELSE concat('players:', (SELECT kind FROM accounts WHERE id = substr(e.account, 8)::bigint)) END AS account,
       1::bigint AS entries, greatest(-e.amount_cents, 0) AS debit_cents, greatest(e.amount_cents, 0) AS credit_cents
FROM ledger_transactions t JOIN ledger_entries e ON e.transaction_id = t.id;

-- OFFSET 0 keeps the planner from trading these few look-ups for a scan of the whole ledger.
CREATE VIEW ledger_unsummed AS
SELECT business_day, operator_day, venue_id, game, kind, terms, account, entries, debit_cents, credit_cents
FROM chain_outbox, unnest(transaction_ids) waiting,
     LATERAL (SELECT * FROM ledger_lines WHERE transaction_id = waiting OFFSET 0) l;

CREATE VIEW ledger_moves AS SELECT * FROM ledger_days UNION ALL SELECT * FROM ledger_unsummed;

INSERT INTO ledger_days
SELECT business_day, operator_day, venue_id, game, kind, terms, account, sum(entries), sum(debit_cents), sum(credit_cents)
FROM ledger_lines WHERE NOT EXISTS (
    SELECT FROM chain_outbox, unnest(transaction_ids) waiting WHERE waiting = transaction_id
) GROUP BY 1, 2, 3, 4, 5, 6, 7;

GRANT SELECT ON ledger_lines, ledger_unsummed, ledger_moves TO fairhall_server;
GRANT SELECT, INSERT, UPDATE ON ledger_days TO fairhall_server;

-- A draw counts on the day that is open at each ticket's venue as it is settled.
ALTER TABLE holdem_venue_days RENAME draw_day TO business_day;
