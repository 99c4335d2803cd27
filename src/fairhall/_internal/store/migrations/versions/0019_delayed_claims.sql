-- Claims that arrived in time and were recorded after their game had been settled. They are kept apart from
-- big_claims, which must stay as the game's signed record has it.
CREATE TABLE big_delayed_claims (
    round_id bigint NOT NULL,
    call smallint NOT NULL,
    serial integer NOT NULL,
    marked smallint[] NOT NULL,
    -- Which of the game's later payments judged it, from 1. Null while it waits.
    payment smallint CHECK (payment > 0),
    PRIMARY KEY (round_id, call, serial, marked),
    FOREIGN KEY (round_id, serial) REFERENCES big_cards
);
GRANT SELECT, INSERT, UPDATE (payment) ON big_delayed_claims TO fairhall_server;

-- A card that won a lower level in the settlement, which is payment 0, claims the rest of its Jackpot in a second row.
ALTER TABLE big_jackpots
    ADD payment smallint NOT NULL DEFAULT 0,
    DROP CONSTRAINT big_jackpots_round_id_serial_key,
    ADD UNIQUE (round_id, serial, payment);

-- A player may sign out, change seats or close their account while their mark waits in a stalled node.
CREATE TABLE ended_seats (
    token_digest bytea PRIMARY KEY,
    account_id bigint NOT NULL,
    device_id bigint NOT NULL,
    device_token_digest bytea,
    active_at timestamptz NOT NULL,
    -- By the machine's own clock, as big_moments.written_at is.
    ended_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
GRANT SELECT, INSERT, DELETE ON ended_seats TO fairhall_server;

CREATE FUNCTION keep_ended_seat() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO ended_seats (token_digest, account_id, device_id, device_token_digest, active_at)
    VALUES (OLD.token_digest, OLD.account_id, OLD.device_id, OLD.device_token_digest, OLD.active_at)
    ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;
CREATE TRIGGER keep_ended AFTER DELETE ON seats
FOR EACH ROW WHEN (OLD.device_id IS NOT NULL) EXECUTE FUNCTION keep_ended_seat();
