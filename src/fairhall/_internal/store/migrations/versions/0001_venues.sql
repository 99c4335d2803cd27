CREATE TABLE venues (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind text NOT NULL CHECK (kind IN ('hall', 'retailer', 'payout-office', 'web')),
    name text NOT NULL,
    time_zone text NOT NULL,
    day_starts_at time NOT NULL,
    -- Whether credits outlast the close of business in a hall where they would lapse.
    keeps_credits boolean NOT NULL DEFAULT false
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

-- When each device last had a live link to any node.
CREATE TABLE device_sightings (
    device_id bigint PRIMARY KEY REFERENCES devices,
    seen_at timestamptz NOT NULL
) WITH (fillfactor = 50);

-- One person's cash drawer, from its first use until it is counted.
CREATE TABLE tills (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    venue_id bigint NOT NULL REFERENCES venues,
    staff_id bigint NOT NULL REFERENCES staff,
    opened_at timestamptz NOT NULL DEFAULT clock(),
    closed_at timestamptz,
    counted_by bigint REFERENCES staff,
    reason text,
    signed_by bigint REFERENCES staff CHECK (signed_by <> staff_id),
    signed_at timestamptz,
    CHECK ((closed_at IS NULL) = (counted_by IS NULL))
);
CREATE UNIQUE INDEX ON tills (staff_id) WHERE closed_at IS NULL;
CREATE INDEX ON tills (venue_id, id) WHERE signed_at IS NULL;

-- Holds these people's tills open until the transaction ends. A count takes the same lock exclusive.
CREATE FUNCTION open_tills(staff_ids bigint[]) RETURNS SETOF tills LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(5, id::int) FROM (SELECT unnest(staff_ids) AS id ORDER BY 1) ids;
    RETURN QUERY SELECT * FROM tills WHERE staff_id = ANY (staff_ids) AND closed_at IS NULL;
END $$;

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

-- No new wager is taken. A null game is every game, and a null venue is every venue.
CREATE TABLE sales_stops (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    game text,
    venue_id bigint REFERENCES venues,
    reason text NOT NULL,
    staff_id bigint NOT NULL REFERENCES staff,
    at timestamptz NOT NULL DEFAULT clock(),
    UNIQUE NULLS NOT DISTINCT (game, venue_id)
);

-- For a wager it holds off any stop until the transaction ends, so none is taken after a stop has been confirmed.
CREATE FUNCTION game_standing(asked text, venue_ids bigint[], wagering boolean)
RETURNS TABLE (venue_id bigint, offered boolean, hours jsonb, switched_off boolean, stopped boolean)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    IF wagering THEN
        PERFORM pg_advisory_xact_lock_shared(4, 0);
    END IF;
    RETURN QUERY
    SELECT v.id, o.game IS NOT NULL, o.hours, EXISTS (SELECT FROM game_switches WHERE game = asked AND NOT enabled),
           EXISTS (SELECT FROM sales_stops s WHERE coalesce(s.game, asked) = asked AND coalesce(s.venue_id, v.id) = v.id)
    FROM unnest(venue_ids) v (id)
    LEFT JOIN LATERAL (SELECT * FROM game_offers o WHERE o.game = asked AND o.venue_id = v.id LIMIT 1) o ON true;
END $$;

GRANT SELECT, INSERT, UPDATE ON venues, staff, devices, device_sightings, tills, game_switches TO fairhall_server;
GRANT SELECT, INSERT, UPDATE, DELETE ON staff_sessions, game_offers, sales_stops TO fairhall_server;
