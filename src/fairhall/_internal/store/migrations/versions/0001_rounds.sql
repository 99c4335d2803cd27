-- Prize tables, rates and patterns. A game's newest version is the one on sale.
CREATE TABLE rule_versions (
    game text NOT NULL,
    version integer NOT NULL,
    rules jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock(),
    PRIMARY KEY (game, version)
);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON rule_versions EXECUTE FUNCTION refuse_change();

-- Rule versions and venues are never deleted, and foreign keys to them would lock the same rows in every game.
CREATE TABLE rounds (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    game text NOT NULL,
    rule_version integer NOT NULL,
    venue_id bigint,
    -- A shared round's place in its stream.
    stream text,
    epoch integer,
    number bigint,
    -- Commit.
    opened_at timestamptz NOT NULL,
    commitment bytea NOT NULL UNIQUE,
    seed_box bytea NOT NULL,
    -- Seal.
    sealed_at timestamptz,
    root bytea,
    wager_count bigint,
    entropy bytea,
    entropy_source text,
    -- For a large round, the hashes of its tree's branches, from which one wager's proof is quickly made.
    branches bytea,
    -- Reveal. The header is kept as the exact text that was signed.
    ended_at timestamptz,
    header text,
    signature bytea,
    CHECK (num_nulls(stream, epoch, number) IN (0, 3)),
    CHECK (num_nulls(sealed_at, root, wager_count, entropy, entropy_source) IN (0, 5)),
    CHECK (num_nulls(ended_at, header, signature) IN (0, 3))
);
CREATE UNIQUE INDEX ON rounds (stream, number, epoch) WHERE stream IS NOT NULL;

-- Each step is taken once, so no round can be drawn twice.
CREATE TRIGGER sealed_once BEFORE UPDATE OF sealed_at, root, wager_count, entropy, entropy_source, branches ON rounds
FOR EACH ROW WHEN (OLD.sealed_at IS NOT NULL) EXECUTE FUNCTION refuse_change();
CREATE TRIGGER ended_once BEFORE UPDATE ON rounds
FOR EACH ROW WHEN (OLD.ended_at IS NOT NULL) EXECUTE FUNCTION refuse_change();

GRANT SELECT, INSERT ON rule_versions, rounds TO fairhall_server;
GRANT UPDATE (sealed_at, root, wager_count, entropy, entropy_source, branches, ended_at, header, signature)
ON rounds TO fairhall_server;

-- Timed work. Whichever node locks a row does its job, so there is no leader.
CREATE TABLE due_work (
    game text NOT NULL,
    job text NOT NULL,
    subject bigint NOT NULL,
    due_at timestamptz NOT NULL,
    PRIMARY KEY (game, job, subject)
);
CREATE INDEX ON due_work (due_at);
GRANT SELECT, INSERT, UPDATE, DELETE ON due_work TO fairhall_server;
