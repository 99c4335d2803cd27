-- A clock that has jumped holds the system as a recovery does, and the two holds can stand together.
ALTER TABLE hold
    DROP only_row,
    ADD is_for_clock boolean PRIMARY KEY DEFAULT false,
    -- How far the clock is ahead of Fairhall's time, and how much of a gap was to be expected when it jumped.
    ADD clock_gap interval,
    ADD expected_gap interval;

-- As before, except that it does not follow the clock more than three minutes past the last heartbeat. Only a heartbeat
-- can tell a jump from time in which no node ran, and a request or a job may read the clock before one has.
CREATE OR REPLACE FUNCTION steady_clock() RETURNS timestamptz LANGUAGE plpgsql VOLATILE AS $$
DECLARE
    -- In this order, because a heartbeat may come between them.
    mark timestamptz := last_heartbeat();
    lead interval := clock_lead_interval();
    raw timestamptz := clock();
    gap interval;
BEGIN
    IF raw + lead < mark - interval '1 s' THEN
        RETURN mark + interval '5 s';
    END IF;
    IF raw > mark + interval '3 min' THEN
        SELECT clock_gap INTO gap FROM hold WHERE is_for_clock;
        -- A command that is run while no node is has no heartbeat, so it goes by the clock as a starting node would.
        IF gap IS NULL AND current_setting('fairhall.is_node', true) IS NULL AND raw - mark <= interval '7 days' THEN
            RETURN raw;
        END IF;
        RETURN greatest(mark, least(raw - gap, mark + interval '1 s'));
    END IF;
    -- The bound keeps the lead from being added to a clock that has just been put right.
    RETURN greatest(raw, mark, least(raw + lead, mark + interval '5 s'));
END $$;

-- The only way for the server's role to move the mark. `expected` is the most time that can have passed since the last
-- heartbeat: a running node has measured it, and a starting one allows it. With null, the clock is taken as right.
DROP FUNCTION advance_clock();
CREATE FUNCTION advance_clock(
    expected interval, is_measured boolean, OUT raw timestamptz, OUT steady timestamptz, OUT set_back interval
) LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
DECLARE
    slack CONSTANT interval := '3 min';
    mark timestamptz;
    pause hold;
    is_believed boolean;
BEGIN
    PERFORM pg_advisory_xact_lock(1, 4);
    SELECT * INTO pause FROM hold WHERE is_for_clock;
    mark := last_heartbeat();
    steady := steady_clock();
    raw := clock();
    is_believed := CASE
        WHEN mark IS NULL OR expected IS NULL OR raw - mark <= slack THEN true
        WHEN pause.is_for_clock IS NULL THEN raw - mark <= expected + slack
        -- The heartbeat that began the pause had itself been held up, and the time had really passed.
        WHEN is_measured AND raw - pause.as_of <= expected + slack THEN true
        -- A restart does not end a pause. The clock must have been set back, to a time that could be true.
        ELSE raw - mark < pause.clock_gap - slack AND raw - mark <= greatest(expected, pause.expected_gap) + slack
    END;

    IF NOT is_believed THEN
        -- Meanwhile Fairhall's time keeps the clock's pace, so that it is still right when the clock comes back.
        steady := raw - pause.clock_gap;
        IF steady IS NULL OR steady NOT BETWEEN mark AND mark + expected + interval '5 s' THEN
            steady := mark + interval '1 s';
        END IF;
        INSERT INTO hold (is_for_clock, reason, at, as_of, clock_gap, expected_gap)
        VALUES (true, 'Its clock has jumped.', steady, mark, raw - steady, expected)
        ON CONFLICT (is_for_clock) DO UPDATE SET clock_gap = raw - steady;
        PERFORM setval('clock_lead', 0), setval('clock_mark', microseconds(steady - timestamptz 'epoch'));
        RETURN;
    END IF;

    IF raw + clock_lead_interval() < mark - interval '1 s' THEN
        set_back := mark - raw - clock_lead_interval();
        steady := mark + interval '5 s';
    END IF;
    steady := greatest(steady, raw);
    IF pause.is_for_clock OR steady - mark > '1 min' THEN
        INSERT INTO outages (began_at, ended_at) VALUES (coalesce(pause.as_of, mark), steady);
    END IF;
    IF pause.is_for_clock THEN
        DELETE FROM hold WHERE is_for_clock;
    END IF;
    -- While it leads, Fairhall's time runs a twentieth slow, until it meets the clock again.
    PERFORM setval('clock_lead', greatest(microseconds(steady - raw - (steady - mark) / 20), 0));
    PERFORM setval('clock_mark', microseconds(steady - timestamptz 'epoch'));
END $$;
REVOKE ALL ON FUNCTION advance_clock FROM PUBLIC;
GRANT EXECUTE ON FUNCTION advance_clock TO fairhall_server;
