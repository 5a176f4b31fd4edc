-- +goose Up

-- One file, or one day's listing from a gateway's API. Its lines load in short
-- transactions and count for nothing until one small update makes it live.
CREATE TABLE statement_imports (
    id            uuid PRIMARY KEY,
    number        integer NOT NULL GENERATED ALWAYS AS IDENTITY UNIQUE,
    gateway       text COLLATE "C" NOT NULL,
    status        text NOT NULL,
    source        text NOT NULL,
    fingerprint   text NOT NULL, -- of the file and its options, or the day listed
    imported_by   text NOT NULL,
    created_at    timestamptz NOT NULL,
    heartbeat_at  timestamptz NOT NULL, -- of whoever loads or settles it, by the server's own clock
    live_at       timestamptz,
    -- The rest is known once it is live.
    first_day     date,
    last_day      date,          -- included
    currencies    text[],        -- those that it speaks for; NULL for all
    matchable     boolean NOT NULL DEFAULT false,
    lists_refunds boolean NOT NULL DEFAULT false,
    covers        tstzrange,     -- imports whose ranges touch leave no gap between them
    covers_surely tstzrange,     -- less the edges, where a payment may be in the next file
    summary       json,
    settled       boolean NOT NULL DEFAULT true, -- false until discrepancies reflect its status
    voided_at     timestamptz,
    voided_by     text,
    void_note     text,
    CONSTRAINT statement_imports_status_known CHECK (status IN ('loading', 'live', 'void', 'abandoned')),
    CONSTRAINT statement_imports_source_known CHECK (source IN ('file', 'listing'))
);
-- Each import must see all the lines of those before it.
CREATE UNIQUE INDEX statement_imports_one_loading ON statement_imports (gateway) WHERE status = 'loading';
CREATE UNIQUE INDEX statement_imports_once ON statement_imports (gateway, fingerprint) WHERE status IN ('loading', 'live');

-- Every line of every import, so that voiding one leaves its overlaps whole.
CREATE TABLE statement_lines (
    import_number  integer NOT NULL,
    position       integer NOT NULL,
    at             timestamptz NOT NULL,
    payment_number bigint,
    review_at      timestamptz, -- when to compare it again; NULL once nothing can change
    asked_at       timestamptz, -- when it was first found to disagree, and any query was made
    key            uuid NOT NULL, -- the same in every import that holds the line
    alias          uuid,          -- the key that it has in another layout
    file_row       integer NOT NULL,
    refund_id      uuid,
    discrepancy_id uuid,
    cumulative     boolean NOT NULL, -- sums a payment's refunds, so it belongs to no day
    converted      boolean NOT NULL, -- the file may not show the payer's currency
    other_receipt  boolean NOT NULL, -- its receipt is not the one that the payment has
    result         text COLLATE "C" NOT NULL,
    kind           text COLLATE "C" NOT NULL,
    currency       text COLLATE "C" NOT NULL,
    gross          numeric NOT NULL,
    fee            numeric NOT NULL,
    charged        numeric,
    charged_in     text,
    repeats        integer[] NOT NULL, -- the earlier imports that hold it too
    label          text COLLATE "C" NOT NULL, -- the gateway's best id for it
    reference      text NOT NULL,
    gateway_id     text NOT NULL,
    receipt        text COLLATE "C" NOT NULL,
    refund_receipt text COLLATE "C" NOT NULL, -- the gateway's id for the refund or dispute
    type           text NOT NULL,
    PRIMARY KEY (import_number, position)
);
CREATE INDEX statement_lines_by_key ON statement_lines (key);
CREATE INDEX statement_lines_by_alias ON statement_lines (alias) WHERE alias IS NOT NULL;
CREATE INDEX statement_lines_by_payment ON statement_lines (payment_number) WHERE payment_number IS NOT NULL;
CREATE INDEX statement_lines_due ON statement_lines (import_number, review_at) WHERE review_at IS NOT NULL;
CREATE INDEX statement_lines_unmatched ON statement_lines (import_number, position) WHERE result IN ('checking', 'differs', 'unknown');
CREATE INDEX statement_lines_other_receipt ON statement_lines (import_number, position) WHERE other_receipt;
CREATE INDEX statement_lines_returned ON statement_lines (refund_receipt) WHERE kind IN ('refund', 'dispute') AND gross > 0;
CREATE INDEX statement_lines_by_discrepancy ON statement_lines (discrepancy_id) WHERE discrepancy_id IS NOT NULL;
CREATE INDEX statement_lines_asked ON statement_lines (import_number, position) WHERE asked_at IS NOT NULL;

-- Lines summed by the quarter of an hour, which lies within one day in every time zone.
CREATE TABLE statement_sums (
    import_number integer NOT NULL,
    repeats       integer[] NOT NULL,
    at            timestamptz NOT NULL,
    currency      text COLLATE "C" NOT NULL,
    kind          text COLLATE "C" NOT NULL,
    count         bigint NOT NULL,
    gross         numeric NOT NULL, -- money out is negative
    fee_count     bigint NOT NULL,
    fee           numeric NOT NULL  -- a fee charged is positive
);
CREATE INDEX statement_sums_by_time ON statement_sums (at);

-- What the gateways say happened, with each line counted once: under the first live import that holds it.
CREATE VIEW statement_figures AS
SELECT i.gateway, s.at, s.currency, s.kind, s.count, s.gross, s.fee_count, s.fee
FROM statement_sums s JOIN statement_imports i ON i.number = s.import_number AND i.status = 'live'
WHERE NOT EXISTS (SELECT FROM unnest(s.repeats) earlier JOIN statement_imports e ON e.number = earlier AND e.status = 'live');

-- Claimed by the replica that lists a gateway's day.
CREATE TABLE statement_listings (
    gateway text COLLATE "C" NOT NULL,
    day     date NOT NULL,
    due_at  timestamptz, -- NULL once it is imported
    PRIMARY KEY (gateway, day)
);

CREATE TABLE signoffs (
    id        uuid PRIMARY KEY,
    from_day  date NOT NULL,
    to_day    date NOT NULL,        -- included
    starts_at timestamptz NOT NULL,
    ends_at   timestamptz NOT NULL, -- excluded
    signer    text NOT NULL,
    signed_at timestamptz NOT NULL,
    report    json NOT NULL
);
