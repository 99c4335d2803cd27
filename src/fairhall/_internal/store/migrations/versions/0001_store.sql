GRANT SELECT ON alembic_version TO fairhall_server;

CREATE FUNCTION clock() RETURNS timestamptz LANGUAGE sql VOLATILE RETURN clock_timestamp();

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE integrity_constraint_violation USING MESSAGE = format('%s on %s is refused', TG_OP, TG_TABLE_NAME);
END $$;

-- One row, written at the first start and never again.
CREATE TABLE installation (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    demo boolean NOT NULL,
    key_fingerprint text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock()
);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON installation EXECUTE FUNCTION refuse_change();
GRANT SELECT, INSERT ON installation TO fairhall_server;

CREATE TABLE retry_keys (
    actor text NOT NULL,
    key text NOT NULL,
    route text NOT NULL,
    fingerprint bytea NOT NULL,
    answer_box bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock(),
    PRIMARY KEY (actor, key, route)
);
GRANT SELECT, INSERT, UPDATE (answer_box), DELETE ON retry_keys TO fairhall_server;

-- Live events. A stream's row is its lock, so its numbers commit in order and without gaps.
CREATE TABLE event_streams (
    stream text PRIMARY KEY,
    last_number bigint NOT NULL
);
CREATE TABLE events (
    stream text NOT NULL,
    number bigint NOT NULL,
    at timestamptz NOT NULL DEFAULT clock(),
    kind text NOT NULL,
    data jsonb NOT NULL,
    PRIMARY KEY (stream, number)
);
GRANT SELECT, INSERT, UPDATE ON event_streams TO fairhall_server;
GRANT SELECT, INSERT, DELETE ON events TO fairhall_server;

-- What has been written to the ledger or the trail, and is yet to be hashed into the chain. A cursor over
-- their ids would miss late commits.
CREATE TABLE chain_outbox (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    transaction_ids bigint[],
    trail_id bigint
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000);
GRANT SELECT, INSERT (trail_id), DELETE ON chain_outbox TO fairhall_server;

-- Who did what, apart from money.
CREATE TABLE trail (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at timestamptz NOT NULL DEFAULT clock(),
    kind text NOT NULL,
    actor text NOT NULL,
    venue_id bigint,
    details jsonb NOT NULL,
    about text GENERATED ALWAYS AS (coalesce(
        'ticket:' || (details ->> 'ticket_id'), 'jackpot:' || (details ->> 'jackpot_id'),
        'account:' || (details ->> 'account_id'), 'round:' || (details ->> 'round_id')
    )) STORED
);
CREATE INDEX ON trail (at);
CREATE INDEX ON trail (kind, id);
CREATE INDEX ON trail (about, id) WHERE about IS NOT NULL;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON trail EXECUTE FUNCTION refuse_change();
GRANT SELECT, INSERT ON trail TO fairhall_server;

CREATE TABLE wrong_tries (
    subject text PRIMARY KEY,
    tries integer NOT NULL,
    forgotten_at timestamptz NOT NULL
);
GRANT SELECT, INSERT, UPDATE, DELETE ON wrong_tries TO fairhall_server;
