-- Each ID that staff have seen for an account. `digest` tells one ID from another, and the next four find it.
CREATE TABLE shown_ids (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    account_id bigint NOT NULL REFERENCES accounts,
    identity_box bytea NOT NULL,
    digest bytea,
    born_digest bytea,
    number_digest bytea,
    letters bigint,
    words bigint,
    at timestamptz NOT NULL,
    staff_id bigint NOT NULL,
    venue_id bigint,
    UNIQUE (account_id, digest)
);
CREATE INDEX ON shown_ids (born_digest, letters) INCLUDE (words, id);
CREATE INDEX ON shown_ids (number_digest) WHERE number_digest IS NOT NULL;

-- A player who excludes themselves is enrolled by no member of staff.
ALTER TABLE exclusions ADD number_digest bytea, ADD letters bigint, ADD words bigint, ADD prefixes bigint,
    ALTER staff_id DROP NOT NULL;
DROP INDEX exclusions_born_digest_idx;
CREATE INDEX ON exclusions (born_digest, letters) INCLUDE (words, id);
CREATE INDEX ON exclusions (number_digest) WHERE number_digest IS NOT NULL;
CREATE INDEX ON exclusions (id) WHERE person_box <> '' AND letters IS NULL;

-- The entries that bind each account. Its listed_until is the last of their ends.
CREATE TABLE bound_accounts (
    account_id bigint NOT NULL REFERENCES accounts,
    entry_id bigint NOT NULL REFERENCES exclusions,
    PRIMARY KEY (account_id, entry_id)
);
CREATE INDEX ON bound_accounts (entry_id);

-- Of a deposit that the register stopped, only the trail says which entry it was.
INSERT INTO bound_accounts (account_id, entry_id)
SELECT DISTINCT a.id, e.id FROM accounts a
JOIN trail t ON t.about = 'account:' || a.id AND t.kind = 'exclusion-enforced'
JOIN exclusions e ON e.id = (t.details ->> 'entry')::bigint
WHERE a.listed_until IS NOT NULL AND a.kind <> 'web';

-- What follows takes the key file, so it is left in two tables that the server empties before it serves.
CREATE TABLE old_ids (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    account_id bigint NOT NULL,
    place text NOT NULL,
    box bytea NOT NULL,
    at timestamptz NOT NULL,
    staff_id bigint NOT NULL,
    venue_id bigint
);
INSERT INTO old_ids (account_id, place, box, at, staff_id, venue_id)
SELECT account_id, place, box, at, substr(actor, 7)::bigint, venue_id FROM (
    SELECT account_id, 'identity cash ' || transaction_id AS place, identity_box AS box, m.at, actor, venue_id
    FROM cash_moves m JOIN ledger_transactions t ON t.id = transaction_id WHERE is_id_shown
UNION ALL
    SELECT a.id, 'identity ' || subject, identity_box, at, 'staff:' || staff_id, s.venue_id
    FROM overrides JOIN accounts a ON subject = 'account ' || number JOIN staff s ON s.id = staff_id
    -- Before schema 0011, nothing checked that the ID for a web account's reset was its holder's.
    WHERE a.kind <> 'web'
UNION ALL
    SELECT account_id, 'identity jackpot ' || j.id, identity_box, t.at, actor, t.venue_id
    FROM big_jackpots j JOIN trail t ON about = 'jackpot:' || j.id AND t.kind = 'jackpot-registered'
UNION ALL
    -- A counter has confirmed a web account's holder if it took a deposit, refused one, or took their exclusion.
    SELECT account_id, 'holder ' || account_id, holder_box, seen.at, actor, venue_id FROM web_players, LATERAL (
        SELECT at, actor, venue_id FROM ledger_entries JOIN ledger_transactions t ON t.id = transaction_id
        WHERE account = 'player:' || account_id AND line = 1
    UNION ALL
        SELECT at, actor, venue_id FROM trail
        WHERE about = 'account:' || account_id AND kind IN ('self-excluded', 'exclusion-enforced')
    ) seen
) shown WHERE account_id IS NOT NULL AND box <> '' AND actor ~ '^staff:[0-9]+$' ORDER BY at;

CREATE TABLE old_self_exclusions (account_id bigint PRIMARY KEY);
INSERT INTO old_self_exclusions (account_id)
SELECT id FROM accounts WHERE excluded_until IS NOT NULL AND id IN (SELECT account_id FROM old_ids);

-- A web account whose holder nobody has seen would tell whoever registered it that the name is on the register.
UPDATE accounts a SET listed_until = NULL
WHERE listed_until IS NOT NULL AND kind = 'web' AND NOT EXISTS (SELECT FROM old_ids WHERE account_id = a.id);
UPDATE accounts a SET listed_until = (
    SELECT max(least(ends_at, lifted_at)) FROM bound_accounts JOIN exclusions e ON e.id = entry_id WHERE account_id = a.id
) WHERE id IN (SELECT account_id FROM bound_accounts);

ALTER TABLE web_players DROP excluded_in_person;
DELETE FROM due_work WHERE (game, job) = ('office', 'index-holders');

GRANT SELECT, INSERT, UPDATE (identity_box, digest, born_digest, number_digest, letters, words) ON shown_ids
TO fairhall_server;
GRANT UPDATE (number_digest, letters, words, prefixes) ON exclusions TO fairhall_server;
GRANT SELECT, INSERT, DELETE ON bound_accounts TO fairhall_server;
GRANT SELECT, DELETE ON old_ids, old_self_exclusions TO fairhall_server;
