-- +goose Up

-- A merchant's webhook endpoint is a reader of its account's event feed, so
-- writing a payment knows nothing of it.
CREATE TABLE endpoints (
    id             text COLLATE "C" PRIMARY KEY,
    account_id     uuid NOT NULL REFERENCES accounts,
    url            text NOT NULL,
    secrets        jsonb NOT NULL, -- newest first; signing needs them as they are
    created_at     timestamptz NOT NULL,
    removed_at     timestamptz,
    -- What had committed when it was added, and so is not for it.
    added_epoch    bigint NOT NULL,
    added_snapshot pg_snapshot NOT NULL,
    -- Its place in the feed: each event up to here has a row in deliveries.
    epoch          bigint NOT NULL,
    xid            bigint NOT NULL,
    seq            bigint NOT NULL
) WITH (fillfactor = 20); -- its place moves many times a second
CREATE UNIQUE INDEX endpoints_one_url ON endpoints (account_id, url) WHERE removed_at IS NULL;

-- One event on its way to one endpoint. The first two columns name a row of history.
CREATE TABLE deliveries (
    payment_number bigint NOT NULL,
    seq            bigint NOT NULL,
    due_at         timestamptz, -- the next attempt, or the end of a claim's lease; NULL once delivered or given up
    attempted_at   timestamptz,
    attempts       integer NOT NULL DEFAULT 0,
    failures       integer NOT NULL DEFAULT 0, -- its place in the retry schedule, which a resend starts again
    endpoint_id    text COLLATE "C" NOT NULL,
    error          text,        -- why the last attempt failed
    PRIMARY KEY (payment_number, seq, endpoint_id)
) WITH (autovacuum_vacuum_scale_factor = 0.01); -- dead entries gather at the head of deliveries_due
CREATE INDEX deliveries_due ON deliveries (endpoint_id, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX deliveries_failed ON deliveries (endpoint_id, seq) WHERE error IS NOT NULL;
