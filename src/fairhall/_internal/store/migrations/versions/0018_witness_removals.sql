-- Two people's word that the witness was given up, as it is published beside the records.
CREATE TABLE witness_removals (
    -- The last row of witness_settings in which it was on.
    settings_id bigint PRIMARY KEY,
    statement bytea NOT NULL
);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON witness_removals EXECUTE FUNCTION refuse_change();
GRANT SELECT, INSERT ON witness_removals TO fairhall_server;
