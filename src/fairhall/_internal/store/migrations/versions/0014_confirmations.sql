ALTER TABLE staff
    -- Null while the login is unconfirmed.
    ADD confirmed_at timestamptz,
    ADD password_set_at timestamptz,
    -- Someone else chose the present password, so the login cannot be confirmed until its owner replaces it.
    ADD must_choose_password boolean NOT NULL DEFAULT false,
    -- One of the demo's public logins, which need no second factor.
    ADD is_demo boolean NOT NULL DEFAULT false;

-- A manager's word that an unconfirmed login's owner has it. The rows go once there are two.
CREATE TABLE staff_confirmations (
    staff_id bigint NOT NULL REFERENCES staff,
    manager_id bigint NOT NULL REFERENCES staff CHECK (manager_id <> staff_id),
    PRIMARY KEY (staff_id, manager_id)
);
CREATE INDEX ON staff_confirmations (manager_id);
GRANT SELECT, INSERT, DELETE ON staff_confirmations TO fairhall_server;

-- The trail says where each present password came from.
WITH events AS (
    SELECT id, at, kind, actor, (details ->> 'staff_id')::bigint AS staff_id FROM trail
    WHERE kind IN ('staff-created', 'password-changed', 'password-chosen', 'administrator-recovered')
       OR (kind = 'login-reset' AND details ->> 'password' = 'true')
), latest AS (
    -- A recovery that makes a login writes two lines, in either order, and both have the command line as their actor.
    SELECT DISTINCT ON (staff_id) * FROM events ORDER BY staff_id, id DESC
), last_code AS (
    SELECT DISTINCT ON (staff_id) * FROM events WHERE kind NOT IN ('password-changed', 'password-chosen')
    ORDER BY staff_id, id DESC
), judged AS (
    SELECT s.id, latest.at, last_code.actor = 'demo' AS is_demo, CASE
        WHEN latest.actor IN ('setup', 'demo', 'command-line') THEN 'own'
        WHEN s.password_hash IS NULL THEN 'unknown'
        WHEN latest.actor IS DISTINCT FROM 'staff:' || s.id THEN 'another''s'
        -- One other person was shown the whole of its code, and so could be behind it.
        WHEN s.held_by <> '{}' THEN 'unknown'
        WHEN latest.kind = 'password-changed' OR last_code.actor = 'command-line' THEN 'own'
        -- Only under the safeguards did a code come in halves.
        WHEN last_code.at >= (SELECT at FROM safeguards) THEN 'own'
        ELSE 'unknown'
    END AS password_is
    FROM staff s LEFT JOIN latest ON latest.staff_id = s.id LEFT JOIN last_code ON last_code.staff_id = s.id
)
UPDATE staff s SET
    confirmed_at = CASE WHEN password_is = 'own' AND active THEN 'epoch'::timestamptz END,
    password_set_at = CASE WHEN password_hash IS NOT NULL THEN coalesce(judged.at, 'epoch') END,
    must_choose_password = password_is = 'another''s',
    is_demo = coalesce(judged.is_demo, false),
    enrol_by = CASE WHEN judged.is_demo IS NOT TRUE THEN enrol_by END
FROM judged WHERE judged.id = s.id;

SELECT write_trail(jsonb_agg(jsonb_build_object(
    'kind', 'login-confirmed', 'actor', 'upgrade', 'venue_id', venue_id, 'details', jsonb_build_object('staff_id', id)
) ORDER BY id)) FROM staff WHERE confirmed_at IS NOT NULL HAVING count(*) > 0;

ALTER TABLE staff DROP made_by, DROP held_by;
DROP TABLE safeguards;

-- Whoever held the first half of a code is now shown all of it.
ALTER TABLE sign_in_codes DROP second_id;
ALTER TABLE sign_in_codes RENAME first_id TO holder_id;
