-- IF NOT EXISTS lets this run in a demo that was given the tables before they were a migration.
CREATE TABLE IF NOT EXISTS keno_draws (
    round_id bigint PRIMARY KEY REFERENCES rounds,
    closes_at timestamptz NOT NULL
);
CREATE TABLE IF NOT EXISTS keno_tickets (
    round_id bigint NOT NULL REFERENCES keno_draws,
    serial integer NOT NULL,
    account_id bigint NOT NULL REFERENCES accounts,
    picks smallint[] NOT NULL,
    PRIMARY KEY (round_id, serial)
);
GRANT SELECT, INSERT ON keno_draws, keno_tickets TO fairhall_server;
