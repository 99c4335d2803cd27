-- Both are in microseconds. The mark is the time of the last heartbeat, or 0 before the first. The lead is how far
-- Fairhall's time is ahead of a clock that was set back. They are sequences because every request reads them, and
-- a row that is updated each second would grow slow to read for as long as a backup kept its old versions alive.
CREATE SEQUENCE clock_mark MINVALUE 0;
CREATE SEQUENCE clock_lead MINVALUE 0;
GRANT SELECT ON clock_mark, clock_lead TO fairhall_server;

CREATE FUNCTION microseconds(span interval) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN (extract(epoch FROM span) * 1000000)::bigint;

CREATE FUNCTION last_heartbeat() RETURNS timestamptz LANGUAGE sql VOLATILE
RETURN timestamptz 'epoch' + nullif(pg_sequence_last_value('clock_mark'), 0) * interval '1 microsecond';

CREATE FUNCTION clock_lead_interval() RETURNS interval LANGUAGE sql VOLATILE
RETURN pg_sequence_last_value('clock_lead') * interval '1 microsecond';

-- The chain's job falls due every two seconds, so it shows when a node last ran.
SELECT setval('clock_lead', 0), setval('clock_mark', coalesce(
    (SELECT microseconds(least(due_at, clock()) - timestamptz 'epoch') FROM due_work WHERE job = 'chain'), 0
));

-- Columns' defaults follow a function through a change of name. This points them all at steady_clock() without
-- locking their tables, which a node may be using.
DO $$
DECLARE
    original text := pg_get_functiondef('clock'::regproc);
BEGIN
    ALTER FUNCTION clock RENAME TO steady_clock;
    EXECUTE original;
    EXECUTE replace(pg_get_functiondef('lock_seats'::regproc), 'clock()', 'steady_clock()');
    EXECUTE replace(pg_get_functiondef('place_hold'::regproc), 'clock()', 'steady_clock()');
END $$;

-- Fairhall's time. It is clock() until that is set back, and then it carries on from the last heartbeat.
-- Nothing can tell how long has passed across such a step. It is taken to be five seconds, which is more than the
-- time between heartbeats, so a cut-off comes early and never late, and the games see a short outage.
CREATE OR REPLACE FUNCTION steady_clock() RETURNS timestamptz LANGUAGE plpgsql VOLATILE AS $$
DECLARE
    -- In this order, because a heartbeat may come between them.
    mark timestamptz := last_heartbeat();
    lead interval := clock_lead_interval();
    raw timestamptz := clock();
BEGIN
    IF raw + lead < mark - interval '1 s' THEN
        RETURN mark + interval '5 s';
    END IF;
    -- The bound keeps the lead from being added to a clock that has just been put right.
    RETURN greatest(raw, mark, least(raw + lead, mark + interval '5 s'));
END $$;

-- Times when nobody could play or cash out.
CREATE TABLE outages (
    began_at timestamptz NOT NULL,
    ended_at timestamptz NOT NULL
);
CREATE INDEX ON outages (ended_at);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON outages EXECUTE FUNCTION refuse_change();
GRANT SELECT, INSERT ON outages TO fairhall_server;

-- The end of the newest outage, which may be one that no heartbeat has ended yet.
CREATE FUNCTION last_outage_end() RETURNS timestamptz LANGUAGE sql VOLATILE AS $$
    SELECT greatest(max(ended_at), CASE WHEN steady_clock() - last_heartbeat() > '1 min' THEN steady_clock() END)
    FROM outages
$$;

-- The only way for the server's role to move the mark, and it has no say in where to.
CREATE FUNCTION advance_clock(OUT raw timestamptz, OUT steady timestamptz, OUT set_back interval)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
DECLARE
    mark timestamptz;
BEGIN
    PERFORM pg_advisory_xact_lock(1, 4);
    mark := last_heartbeat();
    steady := steady_clock();
    raw := clock();
    IF raw + clock_lead_interval() < mark - interval '1 s' THEN
        set_back := mark - raw - clock_lead_interval();
        steady := mark + interval '5 s';
    END IF;
    IF steady - mark > '1 min' THEN
        INSERT INTO outages VALUES (mark, steady);
    END IF;
    -- While it leads, Fairhall's time runs a twentieth slow, until it meets the clock again.
    PERFORM setval('clock_lead', greatest(microseconds(steady - raw - (steady - mark) / 20), 0));
    PERFORM setval('clock_mark', microseconds(steady - timestamptz 'epoch'));
END $$;
REVOKE ALL ON FUNCTION advance_clock FROM PUBLIC;
GRANT EXECUTE ON FUNCTION advance_clock TO fairhall_server;
