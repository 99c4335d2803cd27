-- Each link hashes the link before it, some transactions with their entries, and some rows of the trail.
CREATE TABLE chain_links (
    number bigint PRIMARY KEY,
    transaction_ids bigint[] NOT NULL,
    trail_ids bigint[] NOT NULL,
    digest bytea NOT NULL
);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON chain_links EXECUTE FUNCTION refuse_change();

-- One close covers several days only if no server ran between them.
CREATE TABLE closed_days (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    venue_id bigint NOT NULL REFERENCES venues,
    business_day date NOT NULL,
    at timestamptz NOT NULL,
    staff_id bigint REFERENCES staff,
    last_transaction_id bigint NOT NULL,
    -- What was open, and what lapsed.
    sheet jsonb NOT NULL,
    checkpoint text,
    UNIQUE (venue_id, business_day)
);

-- What takes a second person, from its proposal to its decision.
CREATE TABLE changes (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    draft jsonb NOT NULL,
    venue_id bigint REFERENCES venues,
    reason text NOT NULL,
    proposed_by bigint NOT NULL REFERENCES staff,
    proposed_at timestamptz NOT NULL DEFAULT clock(),
    state text NOT NULL DEFAULT 'waiting' CHECK (state IN ('waiting', 'applied', 'declined', 'withdrawn')),
    decided_by bigint REFERENCES staff,
    decided_at timestamptz
);
CREATE INDEX ON changes (venue_id, id);
CREATE INDEX ON changes (id) WHERE state = 'waiting';

-- A claim for a large prize at a Prize Payout Office.
CREATE TABLE prize_claims (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    venue_id bigint NOT NULL REFERENCES venues,
    game text NOT NULL,
    control_digest bytea NOT NULL,
    title text NOT NULL,
    -- What names its paper in the trail.
    about jsonb NOT NULL,
    prize_cents bigint NOT NULL,
    identity_box bytea NOT NULL,
    claim_form text NOT NULL,
    state text NOT NULL DEFAULT 'lodged' CHECK (state IN ('lodged', 'signed', 'approved', 'declined', 'paid')),
    lodged_by bigint NOT NULL REFERENCES staff,
    lodged_at timestamptz NOT NULL,
    decided_by bigint REFERENCES staff,
    note text,
    paid_by bigint REFERENCES staff,
    paid_at timestamptz,
    transaction_id bigint,
    CHECK (state NOT IN ('approved', 'paid') OR decided_by <> lodged_by)
);
CREATE UNIQUE INDEX ON prize_claims (control_digest) WHERE state <> 'declined';
CREATE INDEX ON prize_claims (transaction_id);

CREATE TABLE alerts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at timestamptz NOT NULL DEFAULT clock(),
    kind text NOT NULL,
    subject text NOT NULL,
    sentence text NOT NULL,
    cleared_by bigint REFERENCES staff,
    cleared_at timestamptz,
    note text
);
CREATE UNIQUE INDEX ON alerts (kind, subject) WHERE cleared_at IS NULL;

GRANT SELECT, INSERT ON chain_links TO fairhall_server;
GRANT SELECT, INSERT, UPDATE (checkpoint) ON closed_days TO fairhall_server;
GRANT SELECT, INSERT, UPDATE ON changes, prize_claims, alerts TO fairhall_server;
