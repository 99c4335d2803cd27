CREATE TABLE accounts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    number text NOT NULL UNIQUE,
    kind text NOT NULL,
    venue_id bigint REFERENCES venues,
    pin_hash text,
    opened_at timestamptz NOT NULL,
    opened_on date NOT NULL,
    closed_at timestamptz,
    CHECK (kind <> 'hall' OR (venue_id IS NOT NULL AND pin_hash IS NOT NULL))
);
CREATE INDEX ON accounts (venue_id, opened_on, id);

-- A control number is a bearer secret, so only its keyed hash and its last digits are kept.
CREATE TABLE slips (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    account_id bigint NOT NULL REFERENCES accounts,
    control_digest bytea NOT NULL UNIQUE,
    last_digits text NOT NULL,
    issued_at timestamptz NOT NULL,
    replaced_at timestamptz
);
CREATE UNIQUE INDEX ON slips (account_id) WHERE replaced_at IS NULL;

-- One seat for an account, and one for a terminal.
CREATE TABLE seats (
    account_id bigint PRIMARY KEY REFERENCES accounts,
    device_id bigint UNIQUE REFERENCES devices,
    device_token_digest bytea,
    token_digest bytea NOT NULL UNIQUE,
    active_at timestamptz NOT NULL
) WITH (fillfactor = 70);

-- What two staff did together, why, and the ID that the player showed.
CREATE TABLE overrides (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at timestamptz NOT NULL DEFAULT clock(),
    kind text NOT NULL,
    subject text NOT NULL,
    staff_id bigint NOT NULL REFERENCES staff,
    second_staff_id bigint NOT NULL REFERENCES staff CHECK (second_staff_id <> staff_id),
    reason text NOT NULL,
    identity_box bytea NOT NULL
);
CREATE INDEX ON overrides (subject);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON overrides EXECUTE FUNCTION refuse_change();

GRANT SELECT, INSERT, UPDATE ON accounts, slips TO fairhall_server;
GRANT SELECT, INSERT, UPDATE, DELETE ON seats TO fairhall_server;
GRANT SELECT, INSERT ON overrides TO fairhall_server;
