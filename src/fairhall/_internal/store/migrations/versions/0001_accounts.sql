CREATE TABLE accounts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    number text NOT NULL UNIQUE,
    kind text NOT NULL CHECK (kind IN ('hall', 'voucher', 'web')),
    venue_id bigint NOT NULL REFERENCES venues,
    pin_hash text,
    opened_at timestamptz NOT NULL,
    opened_on date NOT NULL,
    closed_at timestamptz,
    excluded_until timestamptz,
    -- It has had a limit or an exclusion. Only then does a wager look for one.
    guarded boolean NOT NULL DEFAULT false,
    reminder_minutes integer NOT NULL DEFAULT 60,
    CHECK ((kind = 'voucher') = (pin_hash IS NULL))
);
CREATE INDEX ON accounts (venue_id, opened_on, id);
CREATE TRIGGER never_shortened BEFORE UPDATE OF excluded_until ON accounts
FOR EACH ROW WHEN (coalesce(NEW.excluded_until, '-infinity') < OLD.excluded_until) EXECUTE FUNCTION refuse_change();

-- A limit on any stretch of so many days. From loosens_at it is loosened_cents instead, and null is no limit.
CREATE TABLE account_limits (
    account_id bigint NOT NULL REFERENCES accounts,
    kind text NOT NULL CHECK (kind IN ('deposit', 'loss')),
    days integer NOT NULL,
    cents bigint,
    loosens_at timestamptz,
    loosened_cents bigint,
    PRIMARY KEY (account_id, kind, days)
);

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

CREATE TABLE web_players (
    account_id bigint PRIMARY KEY REFERENCES accounts,
    username text NOT NULL UNIQUE,
    -- The name and date of birth that a counter checks against ID.
    holder_box bytea NOT NULL,
    holder_digest bytea NOT NULL,
    excluded_in_person boolean NOT NULL DEFAULT false
);
CREATE INDEX ON web_players (holder_digest);

-- One seat for an account, and one for a terminal. On the web there is no device.
CREATE TABLE seats (
    account_id bigint PRIMARY KEY REFERENCES accounts,
    device_id bigint UNIQUE REFERENCES devices,
    device_token_digest bytea,
    token_digest bytea NOT NULL UNIQUE,
    active_at timestamptz NOT NULL,
    -- The visit's start, and how many lines the account's statement then had.
    started_at timestamptz NOT NULL,
    lines_before bigint NOT NULL
) WITH (fillfactor = 70);

-- Locks the accounts, and then reads those whose seats are still theirs.
CREATE FUNCTION lock_seats(account_ids bigint[], digests bytea[])
RETURNS TABLE (digest bytea, balance bigint, at timestamptz, is_guarded boolean) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM accounts WHERE id = ANY (account_ids) ORDER BY id FOR NO KEY UPDATE;
    RETURN QUERY
    UPDATE seats SET active_at = (SELECT clock()) WHERE token_digest = ANY (digests)
    RETURNING token_digest,
              coalesce((SELECT balance_cents FROM ledger_balances WHERE account = 'player:' || account_id), 0),
              active_at, (SELECT guarded FROM accounts WHERE id = account_id);
END $$;

-- What two staff did together, why, and the ID that the player showed.
CREATE TABLE overrides (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at timestamptz NOT NULL DEFAULT clock(),
    kind text NOT NULL,
    subject text NOT NULL,
    staff_id bigint NOT NULL REFERENCES staff,
    second_staff_id bigint NOT NULL REFERENCES staff CHECK (second_staff_id <> staff_id),
    reason text NOT NULL,
    identity_box bytea NOT NULL,
    transaction_id bigint
);
CREATE INDEX ON overrides (subject);
CREATE INDEX ON overrides (transaction_id);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON overrides EXECUTE FUNCTION refuse_change();

-- A lone clerk's request for a second person at another screen. Its digest binds it to one act.
CREATE TABLE approvals (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    staff_id bigint NOT NULL REFERENCES staff,
    digest bytea NOT NULL,
    request_box bytea NOT NULL,
    expires_at timestamptz NOT NULL,
    state text NOT NULL DEFAULT 'waiting' CHECK (state IN ('waiting', 'approved', 'declined', 'used')),
    second_staff_id bigint REFERENCES staff CHECK (second_staff_id <> staff_id)
);
CREATE INDEX ON approvals (expires_at) WHERE state = 'waiting';

GRANT SELECT, INSERT, UPDATE ON accounts, account_limits, slips TO fairhall_server;
GRANT SELECT, INSERT, UPDATE, DELETE ON seats, approvals TO fairhall_server;
GRANT SELECT, INSERT ON overrides, web_players TO fairhall_server;
GRANT UPDATE (excluded_in_person) ON web_players TO fairhall_server;
