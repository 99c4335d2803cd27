-- Every hall game shares these tables. A row's game is that of its round.
ALTER TABLE big_games RENAME TO hall_rounds;
ALTER TABLE big_sessions RENAME TO hall_sessions;
ALTER TABLE big_moments RENAME TO hall_moments;
ALTER TABLE big_links RENAME TO hall_links;
ALTER TABLE big_halls RENAME TO halls;
ALTER SEQUENCE big_sessions_id_seq RENAME TO hall_sessions_id_seq;
ALTER SEQUENCE big_moments_id_seq RENAME TO hall_moments_id_seq;

-- What a hall's last game of BIG left in its pools.
CREATE TABLE big_pools (
    hall_id bigint PRIMARY KEY REFERENCES halls,
    carried jsonb NOT NULL DEFAULT '{"part1": 0, "part2": 0, "consolation": 0}'
);
GRANT SELECT, INSERT, UPDATE ON big_pools TO fairhall_server;
INSERT INTO big_pools (hall_id, carried) SELECT venue_id, carried FROM halls;
ALTER TABLE halls DROP carried;

UPDATE due_work SET game = 'hall' WHERE (game, job) = ('big', 'advance');

ALTER TABLE hall_sessions
    -- The start time of the plan that it was opened from, so that each of the day's plans is opened once.
    ADD planned_start time,
    -- It was ended unsold, for an earlier session that had just been planned. Its own plan will be opened again.
    ADD gave_way boolean NOT NULL DEFAULT false,
    DROP CONSTRAINT big_sessions_hall_id_business_day_key;
CREATE INDEX ON hall_sessions (hall_id, business_day, id);
GRANT UPDATE (planned_start, gave_way) ON hall_sessions TO fairhall_server;
-- Only a hall's latest session can still be today's.
UPDATE hall_sessions s SET planned_start = (plans -> to_char(business_day, 'dy') ->> 'starts_at')::time FROM halls
WHERE venue_id = hall_id AND id = (SELECT max(id) FROM hall_sessions WHERE hall_id = s.hall_id);

-- Each weekday now has a list of plans, and each game in a plan says which hall game it is.
UPDATE halls SET plans = (
    SELECT jsonb_object_agg(weekday, jsonb_build_array(jsonb_set(plan, '{games}', (
        SELECT coalesce(jsonb_agg(planned || '{"game": "big"}' ORDER BY place), '[]')
        FROM jsonb_array_elements(plan -> 'games') WITH ORDINALITY games (planned, place)
    ))))
    FROM jsonb_each(plans) days (weekday, plan)
) WHERE plans <> '{}';
