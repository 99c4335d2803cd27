-- A draw's row is its lock: sales, raises and the cut-off all take it, so serials have no gaps.
CREATE TABLE holdem_draws (
    round_id bigint PRIMARY KEY REFERENCES rounds,
    state text NOT NULL CHECK (state IN ('open', 'closed', 'sealed', 'dealing', 'settled')),
    closes_at timestamptz NOT NULL,
    draws_at timestamptz NOT NULL,
    tickets_sold bigint NOT NULL DEFAULT 0,
    shares_sold bigint NOT NULL DEFAULT 0,
    -- From the seal: the shares on each hand, encrypted, since they show which cards were set aside.
    hands_box bytea,
    dealt_at timestamptz,
    -- How far the deal has been shown: 1 the opponents, 2 the flop, 3 the turn, 4 the river.
    street smallint NOT NULL DEFAULT 0,
    expired_at timestamptz
) WITH (fillfactor = 50);
CREATE INDEX ON holdem_draws (round_id) WHERE state <> 'settled';

-- A ticket's cards are not stored. They derive from its draw's encrypted seed and its serial.
CREATE TABLE holdem_tickets (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    round_id bigint NOT NULL REFERENCES holdem_draws,
    serial bigint NOT NULL,
    shares smallint NOT NULL CHECK (shares BETWEEN 1 AND 5),
    -- The account or voucher that bought it.
    account_id bigint REFERENCES accounts,
    -- The one live paper, and who issued it. A web ticket has none, and is its account's.
    control_digest bytea,
    last_digits text,
    issued_by text NOT NULL,
    issued_at timestamptz NOT NULL,
    venue_id bigint NOT NULL,
    -- The customer's name, if that paper failed to print.
    unprinted_box bytea,
    paid_at timestamptz,
    paid_venue_id bigint,
    UNIQUE (round_id, serial),
    CHECK (control_digest IS NOT NULL OR account_id IS NOT NULL)
);
CREATE UNIQUE INDEX ON holdem_tickets (control_digest) WHERE control_digest IS NOT NULL;
CREATE INDEX ON holdem_tickets (account_id, round_id) WHERE account_id IS NOT NULL;
CREATE INDEX ON holdem_tickets (account_id, id) WHERE control_digest IS NULL;
CREATE INDEX ON holdem_tickets (venue_id, id) WHERE unprinted_box IS NOT NULL AND paid_at IS NULL;

-- Papers that a raise replaced.
CREATE TABLE holdem_void_papers (
    control_digest bytea PRIMARY KEY,
    ticket_id bigint NOT NULL REFERENCES holdem_tickets,
    shares smallint NOT NULL,
    voided_at timestamptz NOT NULL,
    voided_by text NOT NULL,
    venue_id bigint NOT NULL
);
CREATE INDEX ON holdem_void_papers (ticket_id);

-- How the tickets of each venue fared on each Draw Day, beside what their part of each draw would give.
CREATE TABLE holdem_venue_days (
    draw_day date NOT NULL,
    venue_id bigint NOT NULL,
    shares bigint NOT NULL,
    winning_shares bigint NOT NULL,
    won_cents bigint NOT NULL,
    expected_shares double precision NOT NULL,
    variance double precision NOT NULL,
    PRIMARY KEY (draw_day, venue_id)
) WITH (fillfactor = 70);

GRANT SELECT, INSERT, UPDATE ON holdem_draws, holdem_tickets, holdem_venue_days TO fairhall_server;
GRANT SELECT, INSERT ON holdem_void_papers TO fairhall_server;
