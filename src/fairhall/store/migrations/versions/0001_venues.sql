CREATE TABLE venues (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind text NOT NULL CHECK (kind IN ('hall', 'retailer', 'payout-office', 'web')),
    name text NOT NULL,
    time_zone text NOT NULL,
    day_starts_at time NOT NULL
);
CREATE UNIQUE INDEX ON venues (lower(name));
CREATE UNIQUE INDEX one_web_site ON venues (kind) WHERE kind = 'web';

CREATE TABLE staff (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    username text NOT NULL UNIQUE,
    name text NOT NULL,
    role text NOT NULL,
    venue_id bigint REFERENCES venues,
    password_hash text NOT NULL,
    active boolean NOT NULL DEFAULT true,
    CHECK ((venue_id IS NULL) = (role IN ('administrator', 'auditor')))
);
CREATE INDEX ON staff (venue_id);

CREATE TABLE staff_sessions (
    token_digest bytea PRIMARY KEY,
    staff_id bigint NOT NULL REFERENCES staff,
    expires_at timestamptz NOT NULL
);
CREATE INDEX ON staff_sessions (staff_id);

CREATE TABLE devices (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    venue_id bigint NOT NULL REFERENCES venues,
    kind text NOT NULL,
    name text NOT NULL,
    token_digest bytea UNIQUE,
    code_digest bytea UNIQUE,
    code_expires_at timestamptz,
    revoked_at timestamptz
);
CREATE UNIQUE INDEX ON devices (venue_id, lower(name)) WHERE revoked_at IS NULL;

-- One person's cash drawer, from its first use until it is closed.
CREATE TABLE tills (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    venue_id bigint NOT NULL REFERENCES venues,
    staff_id bigint NOT NULL REFERENCES staff,
    opened_at timestamptz NOT NULL DEFAULT clock(),
    closed_at timestamptz
);
CREATE UNIQUE INDEX ON tills (staff_id) WHERE closed_at IS NULL;

-- A game is on unless a row here says otherwise, and is offered only at the venues listed for it.
CREATE TABLE game_switches (
    game text PRIMARY KEY,
    enabled boolean NOT NULL
);
CREATE TABLE game_offers (
    game text NOT NULL,
    venue_id bigint NOT NULL REFERENCES venues,
    -- Weekly windows in the venue's time. Null is every hour.
    hours jsonb,
    PRIMARY KEY (game, venue_id)
);

GRANT SELECT, INSERT, UPDATE ON venues, staff, devices, tills, game_switches TO fairhall_server;
GRANT SELECT, INSERT, UPDATE, DELETE ON staff_sessions, game_offers TO fairhall_server;
