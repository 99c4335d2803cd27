-- A row here holds the whole system. It is nearly always empty, so asking costs a sale next to nothing.
CREATE TABLE hold (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    reason text NOT NULL,
    at timestamptz NOT NULL DEFAULT clock(),
    -- Whatever happened after this moment is lost.
    as_of timestamptz NOT NULL
);

-- One row for each release. Until the first, the epoch is 1.
CREATE TABLE epochs (
    epoch bigint PRIMARY KEY,
    began_at timestamptz NOT NULL
);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON epochs EXECUTE FUNCTION refuse_change();
ALTER TABLE rounds ALTER epoch TYPE bigint;

CREATE FUNCTION refuse_while_held() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM hold) THEN
        RAISE SQLSTATE 'FH001' USING MESSAGE = 'the system is held';
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER not_while_held BEFORE INSERT OR UPDATE ON rounds EXECUTE FUNCTION refuse_while_held();
CREATE TRIGGER not_while_held BEFORE UPDATE ON starship_games EXECUTE FUNCTION refuse_while_held();
CREATE TRIGGER not_while_held BEFORE INSERT ON big_moments EXECUTE FUNCTION refuse_while_held();
CREATE TRIGGER not_while_held BEFORE UPDATE ON holdem_draws EXECUTE FUNCTION refuse_while_held();
CREATE TRIGGER not_while_held BEFORE INSERT ON closed_days EXECUTE FUNCTION refuse_while_held();

-- Adjustments pass, so that two people can put a balance right before it can be spent or cashed.
CREATE FUNCTION ledger_refuse_while_held() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM hold) THEN
        IF EXISTS (SELECT FROM added WHERE kind <> 'adjustment') THEN
            RAISE SQLSTATE 'FH001' USING MESSAGE = 'the system is held';
        END IF;
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER not_while_held AFTER INSERT ON ledger_transactions
REFERENCING NEW TABLE AS added EXECUTE FUNCTION ledger_refuse_while_held();

-- With no moment given, it is that of the newest thing on record. A hold that is already there keeps its own.
CREATE FUNCTION place_hold(reason text, as_of timestamptz) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(4, 0);  -- Waits for the wagers that are under way.
    as_of := coalesce(as_of, greatest(
        (SELECT at FROM ledger_transactions ORDER BY id DESC LIMIT 1), (SELECT max(at) FROM trail)
    ), clock());
    INSERT INTO hold (reason, as_of) VALUES (reason, as_of) ON CONFLICT DO NOTHING;
    -- Some of these were ended in the time that is lost.
    DELETE FROM staff_sessions;
    DELETE FROM seats;
    -- Screens remember numbers from that time too. No stream has a thousand events a second, so this is past them.
    UPDATE event_streams SET last_number = greatest(last_number, (extract(epoch FROM clock()) * 1000)::bigint);
    WITH added AS (
        INSERT INTO trail (kind, actor, details)
        VALUES ('system-held', 'system', jsonb_build_object('reason', reason, 'as_of', as_of)) RETURNING id
    ) INSERT INTO chain_outbox (trail_id) SELECT id FROM added;
END $$;

ALTER TABLE holdem_draws DROP CONSTRAINT holdem_draws_state_check,
ADD CHECK (state IN ('open', 'closed', 'sealed', 'dealing', 'settled', 'void'));

GRANT SELECT, INSERT, DELETE ON hold TO fairhall_server;
GRANT SELECT, INSERT ON epochs TO fairhall_server;
GRANT UPDATE (epoch) ON rounds TO fairhall_server;
-- A backup reads where each sequence stands.
GRANT SELECT ON ALL SEQUENCES IN SCHEMA public TO fairhall_server;
ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT SELECT ON SEQUENCES TO fairhall_server;
