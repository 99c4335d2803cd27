-- A sum in dispute, which cannot be staked or cashed while its correction waits for a second person.
CREATE TABLE account_holds (
    change_id bigint PRIMARY KEY REFERENCES changes,
    account_id bigint NOT NULL REFERENCES accounts,
    cents bigint NOT NULL CHECK (cents > 0)
);
CREATE INDEX ON account_holds (account_id);
CREATE INDEX ON changes (((draft #>> '{new,account_id}')::bigint));

INSERT INTO account_holds
SELECT DISTINCT ON (coalesce(draft #>> '{new,transaction_id}', 'change ' || id)) id, account_id, cents
FROM changes, LATERAL (SELECT (draft #>> '{new,account_id}')::bigint AS account_id) a, LATERAL (
    SELECT coalesce(-(draft #>> '{new,cents}')::bigint, (
        SELECT amount_cents - (draft #>> '{new,correct_cents}')::bigint FROM ledger_entries
        WHERE transaction_id = (draft #>> '{new,transaction_id}')::bigint AND account = 'player:' || account_id
    )) AS cents
) disputed
WHERE state = 'waiting' AND draft ->> 'kind' IN ('adjustment', 'reversal') AND cents > 0
  AND NOT EXISTS (SELECT FROM ledger_transactions WHERE once = 'reversal:' || (draft #>> '{new,transaction_id}'));
UPDATE accounts SET guarded = true WHERE id IN (SELECT account_id FROM account_holds);

-- A visit lasts across sign-ins and changes of seat.
CREATE TABLE visits (
    account_id bigint PRIMARY KEY REFERENCES accounts,
    started_at timestamptz NOT NULL,
    -- How many lines the account's statement then had.
    lines_before bigint NOT NULL,
    signed_in_at timestamptz NOT NULL
);
INSERT INTO visits SELECT account_id, started_at, lines_before, active_at FROM seats;

-- Whether each player's terminal is keeping up with a game in play. Each change of state is also in big_moments.
CREATE TABLE big_links (
    round_id bigint NOT NULL,
    account_id bigint NOT NULL,
    heard_call smallint NOT NULL DEFAULT 0,
    state text NOT NULL DEFAULT 'in-touch' CHECK (state IN ('in-touch', 'cut-off', 'signed-out')),
    PRIMARY KEY (round_id, account_id)
) WITH (fillfactor = 50);

-- For a ticket that failed to print: null until its draw is settled.
ALTER TABLE holdem_tickets ADD unprinted_won boolean;
CREATE INDEX ON holdem_tickets (round_id) WHERE unprinted_box IS NOT NULL AND unprinted_won IS NULL;

CREATE INDEX ON prize_claims (about);
CREATE INDEX ON rounds (sealed_at) WHERE stream IS NOT NULL;

GRANT SELECT, INSERT, UPDATE, DELETE ON account_holds, visits, big_links TO fairhall_server;
