-- No ball is stored before it is shown. The rest derive from the round's encrypted seed.
CREATE TABLE starship_games (
    round_id bigint PRIMARY KEY REFERENCES rounds,
    account_id bigint NOT NULL REFERENCES accounts,
    state text NOT NULL CHECK (state IN ('choosing', 'playing', 'finished', 'void')),
    pattern text NOT NULL,
    price_cents integer NOT NULL,
    serials integer[] NOT NULL,
    last_serial integer NOT NULL,
    -- One byte for each square, card after card.
    cards bytea NOT NULL CHECK (length(cards) = 25 * cardinality(serials)),
    balls smallint[] NOT NULL,
    -- The cards on which the newest ball has yet to be locked in.
    flashing smallint[] NOT NULL
) WITH (fillfactor = 80);
CREATE UNIQUE INDEX one_game_at_a_time ON starship_games (account_id) WHERE state IN ('choosing', 'playing');
CREATE INDEX ON starship_games (account_id, round_id);

GRANT SELECT, INSERT, UPDATE ON starship_games TO fairhall_server;
