-- Whatever waits for a second person. A change has a draft, and is made when it is approved. An act at a counter has
-- an encrypted request instead: once that is approved, whoever asked carries it out, and the approval is used.
ALTER TABLE changes RENAME TO proposals;
ALTER SEQUENCE changes_id_seq RENAME TO proposals_id_seq;
ALTER TABLE proposals
    ALTER draft DROP NOT NULL,
    ALTER reason DROP NOT NULL,
    ADD request_box bytea,
    ADD expires_at timestamptz,
    -- With venue_id, these say who may be the second person.
    ADD rank text NOT NULL DEFAULT 'senior' CHECK (rank IN ('colleague', 'senior', 'manager', 'overseer')),
    ADD barred_ids bigint[] NOT NULL DEFAULT '{}',
    -- Its proposer has been given another post since, and so may no longer be someone who could propose it.
    ADD proposer_moved boolean NOT NULL DEFAULT false,
    DROP CONSTRAINT changes_state_check,
    ADD CHECK (state IN ('waiting', 'applied', 'declined', 'withdrawn', 'approved', 'used')),
    ADD CHECK (num_nonnulls(draft, reason) + num_nulls(request_box, expires_at) IN (0, 4));
GRANT DELETE ON proposals TO fairhall_server;

CREATE FUNCTION keep_changes() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'A change is never deleted.';
END $$;
CREATE TRIGGER keep_changes BEFORE DELETE ON proposals FOR EACH ROW WHEN (OLD.draft IS NOT NULL)
EXECUTE FUNCTION keep_changes();

UPDATE proposals p SET proposer_moved = true FROM staff s
WHERE s.id = proposed_by AND state = 'waiting' AND (role = 'auditor' OR s.venue_id IS DISTINCT FROM p.venue_id)
  AND role <> 'administrator';
UPDATE proposals SET rank = 'overseer', barred_ids = array_remove(ARRAY[(draft #>> '{new,staff_id}')::bigint], NULL)
WHERE draft ->> 'kind' IN ('login', 'logins', 'role', 'reset', 'suspension');

INSERT INTO proposals (proposed_by, proposed_at, request_box, expires_at, state, decided_by, rank, venue_id)
SELECT staff_id, expires_at - interval '10 minutes', request_box, expires_at, state, second_staff_id, 'colleague',
       s.venue_id
FROM approvals a JOIN staff s ON s.id = a.staff_id ORDER BY a.id;
DROP TABLE approvals;
