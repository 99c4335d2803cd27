-- A command reserves the ids of the rows that it may add.
GRANT USAGE ON ALL SEQUENCES IN SCHEMA public TO fairhall_server;
REVOKE USAGE ON clock_mark, clock_lead FROM fairhall_server;

-- Returns the ids of those that someone else holds. An account's lock covers its seat and its balance too.
CREATE FUNCTION lock_accounts(waited_for bigint[], tried bigint[]) RETURNS bigint[]
LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    IF waited_for <> '{}' THEN
        PERFORM FROM accounts WHERE id = ANY (waited_for) ORDER BY id FOR NO KEY UPDATE;
        PERFORM FROM seats WHERE account_id = ANY (waited_for) FOR NO KEY UPDATE;
        PERFORM FROM ledger_balances WHERE account = ANY (ARRAY(SELECT 'player:' || unnest(waited_for))) FOR NO KEY UPDATE;
    END IF;
    IF tried = '{}' THEN
        RETURN tried;
    END IF;
    RETURN ARRAY(
        SELECT wanted FROM unnest(tried) wanted WHERE CASE
            WHEN (SELECT true FROM accounts WHERE id = wanted FOR NO KEY UPDATE SKIP LOCKED) IS NULL
                THEN (SELECT true FROM accounts WHERE id = wanted)
            ELSE coalesce(
                (SELECT false FROM seats WHERE account_id = wanted FOR NO KEY UPDATE SKIP LOCKED),
                (SELECT true FROM seats WHERE account_id = wanted), false
            ) OR coalesce(
                (SELECT false FROM ledger_balances WHERE account = 'player:' || wanted FOR NO KEY UPDATE SKIP LOCKED),
                (SELECT true FROM ledger_balances WHERE account = 'player:' || wanted)
            ) END
    );
END $$;
REVOKE ALL ON FUNCTION lock_accounts FROM PUBLIC;
GRANT EXECUTE ON FUNCTION lock_accounts TO fairhall_server;

-- Takes locks in the order given. Kind 0 is an account, and the rest are advisory. Then it reads the clock.
-- `busy` and `spent` are places, from 0: of the locks that were held, and of the retry keys that have been used.
CREATE FUNCTION take_locks(
    kinds int[], numbers bigint[], shared bool[], waits bool[], actors text[], keys text[], routes text[],
    later_lock_timeout text, OUT now timestamptz, OUT busy int[], OUT spent int[]
) LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    place int := 1;
    past int;
    first_tried int;
    held bigint;
    taken bool;
BEGIN
    busy := '{}';
    spent := '{}';
    WHILE place <= cardinality(kinds) LOOP
        IF kinds[place] = 0 THEN
            past := place + cardinality(array_positions(kinds, 0));
            first_tried := least(array_position(waits, false, place), past);
            FOREACH held IN ARRAY lock_accounts(numbers[place:first_tried - 1], numbers[first_tried:past - 1]) LOOP
                busy := busy || array_position(numbers, held, first_tried) - 1;
            END LOOP;
            place := past;
            CONTINUE;
        END IF;
        IF waits[place] AND shared[place] THEN
            taken := pg_advisory_xact_lock_shared(kinds[place], numbers[place]::int) IS NOT NULL;
        ELSIF waits[place] THEN
            taken := pg_advisory_xact_lock(kinds[place], numbers[place]::int) IS NOT NULL;
        ELSIF shared[place] THEN
            taken := pg_try_advisory_xact_lock_shared(kinds[place], numbers[place]::int);
        ELSE
            taken := pg_try_advisory_xact_lock(kinds[place], numbers[place]::int);
        END IF;
        IF NOT taken THEN
            busy := busy || place - 1;
        END IF;
        place := place + 1;
    END LOOP;
    IF actors <> '{}' THEN
        spent := ARRAY(
            SELECT ordinality - 1 FROM unnest(actors, keys, routes) WITH ORDINALITY asked (actor, key, route)
            WHERE (SELECT true FROM retry_keys k WHERE (k.actor, k.key, k.route) = (asked.actor, asked.key, asked.route))
        );
    END IF;
    IF later_lock_timeout IS NOT NULL THEN
        PERFORM set_config('lock_timeout', later_lock_timeout, true);
    END IF;
    now := steady_clock();
END $$;

CREATE FUNCTION write_trail(entries jsonb) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    WITH added AS (
        INSERT INTO trail (kind, actor, venue_id, details)
        SELECT * FROM jsonb_to_recordset(entries) AS (kind text, actor text, venue_id bigint, details jsonb) RETURNING id
    ) INSERT INTO chain_outbox (trail_id) SELECT id FROM added;
END;

-- An alert is not raised while the same one stands, nor for `quiet` after that was cleared.
CREATE FUNCTION raise_alert(its_kind text, its_subject text, words text, quiet interval) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO alerts (kind, subject, sentence) SELECT its_kind, its_subject, words WHERE NOT EXISTS (
        SELECT FROM alerts WHERE (kind, subject) = (its_kind, its_subject) AND cleared_at > steady_clock() - quiet
    ) ON CONFLICT DO NOTHING;
    IF FOUND THEN
        PERFORM write_trail(jsonb_build_array(jsonb_build_object(
            'kind', 'alert', 'actor', 'system', 'details', jsonb_build_object('alert', its_kind, 'sentence', words)
        )));
    END IF;
END $$;

-- Streams are locked in the order of their names, and each one's events keep the order in which they are given.
CREATE FUNCTION announce(given jsonb) RETURNS void LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    WITH new AS (
        SELECT *, row_number() OVER (PARTITION BY stream ORDER BY ordinality DESC) - 1 AS from_the_end
        FROM ROWS FROM (jsonb_to_recordset(given) AS (stream text, kind text, data jsonb)) WITH ORDINALITY
    ), numbered AS (
        INSERT INTO event_streams AS s SELECT stream, count(*) FROM new GROUP BY 1 ORDER BY 1
        ON CONFLICT (stream) DO UPDATE SET last_number = s.last_number + excluded.last_number RETURNING *
    )
    INSERT INTO events (stream, number, kind, data)
    SELECT stream, last_number - from_the_end, kind, data FROM new JOIN numbered USING (stream);
    PERFORM pg_notify('fairhall', event ->> 'stream') FROM jsonb_array_elements(given) event;
END $$;

-- A transaction may come with an id that its command reserved, to put it on a receipt.
DO $$
BEGIN
    EXECUTE replace(
        pg_get_functiondef('ledger_post'::regproc),
        'ARRAY(SELECT nextval(''ledger_transactions_id_seq'') FROM generate_series(1, jsonb_array_length(transactions)))',
        'ARRAY(SELECT coalesce((t ->> ''id'')::bigint, nextval(''ledger_transactions_id_seq''))
               FROM jsonb_array_elements(transactions) t)'
    );
END $$;

-- By the machine's own clock, which is only ever used to tell how long ago something happened.
ALTER TABLE big_moments ADD written_at timestamptz;
ALTER TABLE big_moments ALTER written_at SET DEFAULT clock_timestamp();
-- Likewise: when the last call's window closed. The game may then still wait for a winner's account.
ALTER TABLE big_games ADD over_at timestamptz;
-- A claim has been counted for an earlier call than the one during which it was recorded.
ALTER TABLE big_games ADD has_delayed_claim boolean NOT NULL DEFAULT false;
