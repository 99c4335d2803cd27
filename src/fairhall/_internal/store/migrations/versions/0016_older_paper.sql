-- An empty file in the private cluster's data folder, and when the file system says that it last changed, in
-- microseconds. No copy of the folder can carry that time over.
ALTER TABLE database_identity ADD stamp_name text, ADD stamp_changed_at bigint;

-- It had money when a hold was released with time lost, so it may have been paid out in that time.
ALTER TABLE accounts ADD is_older_than_loss boolean NOT NULL DEFAULT false;

-- The last round that had opened by the release. A ticket of it, or of an earlier one, may have been paid too.
ALTER TABLE epochs ADD last_round_id bigint;
