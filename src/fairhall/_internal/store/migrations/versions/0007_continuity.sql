-- The cluster and the timeline that are being written. A promotion and a recovery each begin a new timeline.
-- pg_control_checkpoint() would give the old one until the first checkpoint after that.
CREATE FUNCTION present_identity(OUT system_identifier bigint, OUT timeline bigint) LANGUAGE sql AS $$
    SELECT system_identifier, ('x' || left(pg_walfile_name(pg_current_wal_lsn()), 8))::bit(32)::bigint
    FROM pg_control_system()
$$;

-- The identity that the nodes last accepted.
CREATE TABLE database_identity (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    system_identifier bigint NOT NULL,
    timeline bigint NOT NULL
);
INSERT INTO database_identity (system_identifier, timeline) SELECT * FROM present_identity();

-- Each running node counts here once a second, and remembers its count. A lower one shows that commits were lost.
CREATE TABLE node_heartbeats (
    node uuid PRIMARY KEY,
    beats bigint NOT NULL,
    at timestamptz NOT NULL,
    -- Strict synchronous replication was declared, and this commit waited for a standby.
    synchronous boolean NOT NULL
) WITH (fillfactor = 10);

-- True while no loss is known, so that an administrator may release the hold without voiding anything.
ALTER TABLE hold ADD may_be_clean boolean NOT NULL DEFAULT false;

GRANT SELECT, UPDATE ON database_identity TO fairhall_server;
GRANT SELECT, INSERT, UPDATE, DELETE ON node_heartbeats TO fairhall_server;
GRANT UPDATE (may_be_clean) ON hold TO fairhall_server;
