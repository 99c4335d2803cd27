-- The ledger names venues, tills and rounds without foreign keys: it lies below them, and a key
-- would make every sale take a lock on the same few rows.
CREATE TABLE ledger_transactions (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at timestamptz NOT NULL,
    kind text NOT NULL,
    actor text NOT NULL,
    venue_id bigint,
    business_day date NOT NULL,
    till_id bigint,
    game text,
    round_id bigint,
    -- Names what may be paid only once, such as one card's prize.
    once text,
    -- The rules that a stake or a prize is under, where the expected return depends on them.
    terms text,
    CHECK (kind <> 'prize' OR once IS NOT NULL)
);
CREATE UNIQUE INDEX paid_once ON ledger_transactions (once) WHERE once IS NOT NULL;
CREATE INDEX ON ledger_transactions (business_day, venue_id);
CREATE INDEX ON ledger_transactions (round_id, id) WHERE round_id IS NOT NULL;
CREATE INDEX ON ledger_transactions (till_id) WHERE till_id IS NOT NULL;

-- A credit is positive. A player's entries are numbered lines, each with the balance after it.
CREATE TABLE ledger_entries (
    transaction_id bigint NOT NULL REFERENCES ledger_transactions,
    account text NOT NULL,
    amount_cents bigint NOT NULL CHECK (amount_cents <> 0),
    line bigint,
    balance_cents bigint,
    PRIMARY KEY (transaction_id, account)
);
CREATE UNIQUE INDEX ON ledger_entries (account, line) WHERE line IS NOT NULL;

-- Players only. A house account's row would be a lock that every sale queued for.
CREATE TABLE ledger_balances (
    account text PRIMARY KEY,
    balance_cents bigint NOT NULL CONSTRAINT never_overdrawn CHECK (balance_cents >= 0),
    lines bigint NOT NULL
) WITH (fillfactor = 80);

CREATE FUNCTION ledger_carry_balance() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE ledger_balances SET balance_cents = balance_cents + NEW.amount_cents, lines = lines + 1
    WHERE account = NEW.account
    RETURNING balance_cents, lines INTO NEW.balance_cents, NEW.line;
    IF NOT FOUND THEN
        INSERT INTO ledger_balances AS b VALUES (NEW.account, NEW.amount_cents, 1)
        ON CONFLICT (account) DO UPDATE SET balance_cents = b.balance_cents + NEW.amount_cents, lines = b.lines + 1
        RETURNING balance_cents, lines INTO NEW.balance_cents, NEW.line;
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER carry_balance BEFORE INSERT ON ledger_entries
FOR EACH ROW WHEN (starts_with(NEW.account, 'player:')) EXECUTE FUNCTION ledger_carry_balance();

CREATE FUNCTION ledger_must_balance() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM added GROUP BY transaction_id HAVING sum(amount_cents) <> 0) THEN
        RAISE check_violation USING MESSAGE = 'a transaction''s entries must sum to zero';
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER must_balance AFTER INSERT ON ledger_entries
REFERENCING NEW TABLE AS added EXECUTE FUNCTION ledger_must_balance();

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger_transactions
EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger_entries
EXECUTE FUNCTION refuse_change();

-- Whatever a venue posts after its day has closed falls on the next day.
CREATE TABLE ledger_locks (
    venue_id bigint PRIMARY KEY,
    closed_through date NOT NULL
);
CREATE TRIGGER stays_closed BEFORE UPDATE ON ledger_locks
FOR EACH ROW WHEN (NEW.closed_through < OLD.closed_through) EXECUTE FUNCTION refuse_change();
GRANT SELECT, INSERT, UPDATE (closed_through) ON ledger_locks TO fairhall_server;

-- The server's only way to write to the ledger. Returns each transaction's id, in the order given.
CREATE FUNCTION ledger_post(transactions jsonb) RETURNS bigint[]
LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    posted bigint[];
BEGIN
    IF jsonb_path_exists(transactions, '$[*] ? (!exists(@.entries.*))') THEN
        RAISE check_violation USING MESSAGE = 'a transaction must have entries';
    END IF;
    -- A close of day holds its venue's lock exclusive.
    PERFORM pg_advisory_xact_lock_shared(3, venue_id)
    FROM (SELECT DISTINCT (t ->> 'venue_id')::int AS venue_id FROM jsonb_array_elements(transactions) t ORDER BY 1) v;
    -- Two batches that name the same players in different orders must not deadlock.
    IF jsonb_array_length(transactions) > 1 THEN
        PERFORM FROM ledger_balances
        WHERE account = ANY (ARRAY(
            SELECT name FROM jsonb_array_elements(transactions) t, jsonb_object_keys(t -> 'entries') name
            WHERE starts_with(name, 'player:')
        )) ORDER BY account FOR NO KEY UPDATE;
    END IF;
    posted := ARRAY(SELECT nextval('ledger_transactions_id_seq') FROM generate_series(1, jsonb_array_length(transactions)));
    INSERT INTO ledger_transactions (id, at, kind, actor, venue_id, business_day, till_id, game, round_id, once, terms)
    OVERRIDING SYSTEM VALUE
    SELECT posted[ordinality], at, kind, actor, venue_id,
           greatest(business_day, (SELECT closed_through + 1 FROM ledger_locks l WHERE l.venue_id = t.venue_id)),
           till_id, game, round_id, once, terms
    FROM ROWS FROM (jsonb_to_recordset(transactions) AS (
        at timestamptz, kind text, actor text, venue_id bigint, business_day date, till_id bigint, game text,
        round_id bigint, once text, terms text
    )) WITH ORDINALITY t;
    INSERT INTO ledger_entries (transaction_id, account, amount_cents)
    SELECT posted[place], key, value::bigint
    FROM jsonb_array_elements(transactions) WITH ORDINALITY t (given, place), jsonb_each_text(given -> 'entries')
    ORDER BY place, key;
    INSERT INTO chain_outbox (transaction_ids) VALUES (posted);
    RETURN posted;
END $$;
REVOKE ALL ON FUNCTION ledger_post FROM PUBLIC;
GRANT EXECUTE ON FUNCTION ledger_post TO fairhall_server;
GRANT SELECT ON ledger_transactions, ledger_entries, ledger_balances TO fairhall_server;
