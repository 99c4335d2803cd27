-- A hall's programme, and what its last game left in its pools.
CREATE TABLE big_halls (
    venue_id bigint PRIMARY KEY REFERENCES venues,
    programme jsonb NOT NULL DEFAULT '{}',
    carried jsonb NOT NULL DEFAULT '{"part1": 0, "part2": 0, "consolation": 0}'
);

-- One row, which a game locks as it settles.
CREATE TABLE big_jackpot_pool (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    cents bigint NOT NULL CHECK (cents >= 0)
);
INSERT INTO big_jackpot_pool (cents) VALUES (0);

-- No ball is stored before it is called. All 45 derive from the round's seed and seal.
CREATE TABLE big_games (
    round_id bigint PRIMARY KEY REFERENCES rounds,
    hall_id bigint NOT NULL REFERENCES big_halls,
    state text NOT NULL CHECK (state IN ('selling', 'playing', 'finished', 'void')),
    last_serial integer NOT NULL DEFAULT 0,
    starts_at timestamptz,
    call_seconds real NOT NULL DEFAULT 3,
    balls smallint[] NOT NULL DEFAULT '{}',
    -- The prizes won on calls before this one.
    closed text[] NOT NULL DEFAULT '{}',
    window_ends_at timestamptz,
    -- Whether any of the hall's terminals has been in touch since this window opened.
    heard boolean NOT NULL DEFAULT false,
    -- When a server last looked at this game, which it does every second.
    watched_at timestamptz,
    held boolean NOT NULL DEFAULT false,
    lost_at timestamptz,
    void_reason text
) WITH (fillfactor = 50);
CREATE UNIQUE INDEX ON big_games (hall_id, state) WHERE state IN ('selling', 'playing');
CREATE INDEX ON big_games (hall_id, round_id);

-- A card that is exchanged or refunded before the start is deleted. Its serial is never used again.
CREATE TABLE big_cards (
    round_id bigint NOT NULL REFERENCES big_games,
    serial integer NOT NULL,
    account_id bigint NOT NULL REFERENCES accounts,
    bought_on date NOT NULL,
    numbers smallint[] NOT NULL,
    -- One bit for each number, so that no two cards in a game hold the same nine.
    number_set bigint NOT NULL,
    marked smallint[] NOT NULL DEFAULT '{}',
    PRIMARY KEY (round_id, serial),
    UNIQUE (round_id, number_set)
) WITH (fillfactor = 70);
CREATE INDEX ON big_cards (account_id, round_id);

CREATE TABLE big_claims (
    round_id bigint NOT NULL,
    call smallint NOT NULL,
    serial integer NOT NULL,
    marked smallint[] NOT NULL,
    PRIMARY KEY (round_id, call, serial),
    FOREIGN KEY (round_id, serial) REFERENCES big_cards
);

-- Every call, hold, outage and mark, with its time. Only a mark has an account.
CREATE TABLE big_moments (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    round_id bigint NOT NULL,
    call smallint NOT NULL,
    at timestamptz NOT NULL,
    kind text NOT NULL,
    account_id bigint,
    -- The numbers newly marked, by serial.
    marks jsonb
);
CREATE INDEX ON big_moments (round_id, account_id);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON big_moments EXECUTE FUNCTION refuse_change();

-- Jackpots too large to credit.
CREATE TABLE big_jackpots (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    round_id bigint NOT NULL,
    serial integer NOT NULL,
    account_id bigint NOT NULL REFERENCES accounts,
    prize_cents bigint NOT NULL,
    won_at timestamptz NOT NULL,
    expires_at timestamptz NOT NULL,
    state text NOT NULL DEFAULT 'won' CHECK (state IN ('won', 'registered', 'paid', 'expired')),
    identity_box bytea,
    control_digest bytea UNIQUE,
    expired_at timestamptz,
    paid_at timestamptz,
    paid_venue_id bigint,
    UNIQUE (round_id, serial),
    FOREIGN KEY (round_id, serial) REFERENCES big_cards
);
CREATE INDEX ON big_jackpots (account_id);

GRANT SELECT, INSERT, UPDATE ON big_halls, big_games, big_claims, big_jackpots TO fairhall_server;
GRANT SELECT, UPDATE ON big_jackpot_pool TO fairhall_server;
GRANT SELECT, INSERT, UPDATE, DELETE ON big_cards TO fairhall_server;
GRANT SELECT, INSERT ON big_moments TO fairhall_server;
