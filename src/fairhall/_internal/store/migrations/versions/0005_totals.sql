-- The ledger by day, and its balances by venue. The job that extends the chain adds to both as it empties the
-- outbox, so no sale waits on them, and with the outbox they are exact at every moment.
CREATE TABLE ledger_days (
    business_day date NOT NULL,
    venue_id bigint,
    game text,
    kind text NOT NULL,
    terms text,
    account text NOT NULL,
    entries bigint NOT NULL,
    debit_cents bigint NOT NULL,
    credit_cents bigint NOT NULL,
    UNIQUE NULLS NOT DISTINCT (business_day, venue_id, game, kind, terms, account)
) WITH (fillfactor = 80);

CREATE TABLE ledger_totals (
    venue_id bigint,
    account text NOT NULL,
    balance_cents bigint NOT NULL,
    UNIQUE NULLS NOT DISTINCT (account, venue_id)
) WITH (fillfactor = 70);
CREATE INDEX ON ledger_totals (account) WHERE balance_cents = 0;

-- Each entry in the shape of a row of ledger_days, where players are taken together by kind of account.
CREATE VIEW ledger_lines AS
SELECT t.id AS transaction_id, t.business_day, t.venue_id, t.game, t.kind, t.terms,
       CASE WHEN NOT starts_with(e.account, 'player:') THEN e.account
            ELSE concat('players:', (SELECT kind FROM accounts WHERE id = substr(e.account, 8)::bigint)) END AS account,
       1::bigint AS entries, greatest(-e.amount_cents, 0) AS debit_cents, greatest(e.amount_cents, 0) AS credit_cents
FROM ledger_transactions t JOIN ledger_entries e ON e.transaction_id = t.id;

-- OFFSET 0 keeps the planner from trading these few look-ups for a scan of the whole ledger.
CREATE VIEW ledger_unsummed AS
SELECT business_day, venue_id, game, kind, terms, account, entries, debit_cents, credit_cents
FROM chain_outbox, unnest(transaction_ids) waiting, LATERAL (SELECT * FROM ledger_lines WHERE transaction_id = waiting OFFSET 0) l;

CREATE VIEW ledger_moves AS SELECT * FROM ledger_days UNION ALL SELECT * FROM ledger_unsummed;

GRANT SELECT ON ledger_lines, ledger_unsummed, ledger_moves TO fairhall_server;
GRANT SELECT, INSERT, UPDATE ON ledger_days TO fairhall_server;
GRANT SELECT, INSERT, UPDATE, DELETE ON ledger_totals TO fairhall_server;
