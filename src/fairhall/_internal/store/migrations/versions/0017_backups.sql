-- Where the private cluster's automatic backups go, and how they stand.
CREATE TABLE backups (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    -- The chosen folder and the passphrase's key pair, encrypted. It is null until they have been chosen.
    choice_box bytea,
    folder text,
    same_disk boolean NOT NULL DEFAULT true,
    -- The moment to which the newest set could be restored.
    as_of timestamptz,
    failure text,
    tried_at timestamptz,
    trial_failure text
) WITH (fillfactor = 10);
INSERT INTO backups DEFAULT VALUES;

GRANT SELECT, UPDATE ON backups TO fairhall_server;
