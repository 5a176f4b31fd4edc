-- +goose Up

CREATE TABLE accounts (
    id         uuid PRIMARY KEY, -- random, and part of every payment's id
    name       text NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE api_keys (
    id           text PRIMARY KEY,
    hash         bytea NOT NULL UNIQUE,
    account_id   uuid REFERENCES accounts,
    finance_name text,
    created_at   timestamptz NOT NULL DEFAULT now(),
    revoked_at   timestamptz,
    CONSTRAINT api_keys_one_owner CHECK ((account_id IS NULL) <> (finance_name IS NULL))
);

CREATE TABLE checkouts (
    hash       bytea PRIMARY KEY,
    key_id     text NOT NULL, -- the secret key that made it, and whose end is its end
    account_id uuid NOT NULL,
    order_id   text NOT NULL,
    amount     numeric NOT NULL,
    currency   text NOT NULL,
    expires_at timestamptz NOT NULL
);
CREATE INDEX checkouts_by_order ON checkouts (account_id, order_id);

-- Every gateway that was ever configured, so that lists can walk their index by name.
CREATE TABLE gateways (
    name   text PRIMARY KEY,
    driver text NOT NULL
);

CREATE TABLE gateway_tokens (
    name       text PRIMARY KEY,
    token      text NOT NULL,
    expires_at timestamptz NOT NULL
);

-- Counted to divide each gateway's rate limit.
CREATE TABLE replicas (
    id      uuid PRIMARY KEY,
    seen_at timestamptz NOT NULL
);

-- No foreign key leads to or from payments on the way to a reply: each would
-- lock the account's row once a payment. Nothing that they refer to is deleted.
CREATE TABLE payments (
    id              uuid PRIMARY KEY, -- derived from the key, so this refuses a second payment for it
    account_id      uuid NOT NULL,
    fingerprint     uuid NOT NULL,
    secret          uuid NOT NULL,
    number          bigint NOT NULL GENERATED ALWAYS AS IDENTITY, -- keeps history's index in time order
    created_at      timestamptz NOT NULL,
    expires_at      timestamptz NOT NULL,
    revision        bigint NOT NULL,  -- every write is guarded by it
    due_at          timestamptz,      -- the next check, or the end of a claim's lease
    refund_count    integer NOT NULL,
    urgent          boolean NOT NULL,
    holds_order     boolean NOT NULL,
    gateway         text COLLATE "C" NOT NULL,
    amount          numeric NOT NULL,
    currency        text COLLATE "C" NOT NULL,
    order_id        text COLLATE "C",
    phone           text COLLATE "C",
    -- These four repeat parts of state, for indexes and constraints.
    status          text COLLATE "C" NOT NULL,
    amount_refunded numeric NOT NULL,
    gateway_id      text COLLATE "C",
    receipt         text COLLATE "C",
    details         json NOT NULL,
    state           json NOT NULL,
    tracking        json NOT NULL,
    reply           text,             -- the first answer to the key, byte for byte
    CONSTRAINT payments_amount_positive CHECK (amount > 0),
    CONSTRAINT payments_status_known
        CHECK (status = ANY ('{pending,requires_action,succeeded,failed,canceled,expired}')),
    CONSTRAINT payments_open_is_due CHECK (due_at IS NOT NULL OR status <> ALL ('{pending,requires_action}'))
) WITH (
    -- Dead entries gather at the head of payments_due, however large the table is.
    autovacuum_vacuum_scale_factor = 0.01
);

-- NULLs never collide, so an order has any number of payments and one holder.
CREATE UNIQUE INDEX payments_one_holder ON payments (account_id, order_id, NULLIF(holds_order, false))
    WHERE order_id IS NOT NULL;
CREATE UNIQUE INDEX payments_one_gateway_id ON payments (gateway_id, gateway) WHERE gateway_id IS NOT NULL;
CREATE INDEX payments_due ON payments (gateway, urgent, due_at) WHERE due_at IS NOT NULL;
-- One index serves every list: a query merges the ranges of the statuses and gateways that it wants.
CREATE INDEX payments_listing ON payments (account_id, status, gateway, created_at, id);
CREATE INDEX payments_by_phone ON payments (phone, created_at) WHERE phone IS NOT NULL;
CREATE INDEX payments_by_receipt ON payments (receipt) WHERE receipt IS NOT NULL;

-- A refund is written only together with its payment, under the payment's revision.
CREATE TABLE refunds (
    id         uuid PRIMARY KEY, -- derived from the key
    payment_id uuid NOT NULL REFERENCES payments,
    position   integer NOT NULL,
    created_at timestamptz NOT NULL,
    amount     numeric NOT NULL,
    origin     text NOT NULL,
    status     text NOT NULL,
    gateway_id text COLLATE "C",
    document   json NOT NULL,    -- the whole refund; the columns above repeat parts of it
    CONSTRAINT refunds_in_order UNIQUE (payment_id, position),
    CONSTRAINT refunds_amount_positive CHECK (amount > 0),
    CONSTRAINT refunds_status_known CHECK (status IN ('pending', 'succeeded', 'failed'))
);
CREATE INDEX refunds_by_gateway_id ON refunds (gateway_id) WHERE gateway_id IS NOT NULL;

-- One row for each version of a payment or a refund. It is also the event feed and the books.
CREATE TABLE history (
    payment_number  bigint NOT NULL,
    seq             bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    epoch           bigint NOT NULL, -- the feed's order is (epoch, xid, seq)
    xid             bigint NOT NULL,
    at              timestamptz NOT NULL,
    account_id      uuid NOT NULL,
    payment_id      uuid NOT NULL,
    refund_id       uuid,            -- set when the row is about a refund
    version         integer NOT NULL,
    status          text COLLATE "C" NOT NULL,
    previous_status text COLLATE "C", -- NULL in the first version
    gateway         text COLLATE "C" NOT NULL,
    currency        text COLLATE "C" NOT NULL,
    amount          numeric NOT NULL, -- of the payment, or of the refund
    source          text COLLATE "C" NOT NULL,
    evidence        text NOT NULL,
    state           json NOT NULL,
    PRIMARY KEY (payment_number, seq)
);
CREATE INDEX history_feed ON history (account_id, epoch, xid, seq);
CREATE INDEX history_moves ON history (at) WHERE status IS DISTINCT FROM previous_status;

-- Transaction ids start again in a restored or promoted database. So each run
-- of the server is an epoch, later than any that a lost backup could have had.
CREATE TABLE feed_epoch (
    only_row       boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    server_started timestamptz NOT NULL,
    epoch          bigint NOT NULL
);
INSERT INTO feed_epoch (server_started, epoch) VALUES ('-infinity', 0);

-- +goose StatementBegin
CREATE FUNCTION current_epoch() RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    found_epoch bigint;
BEGIN
    LOOP
        SELECT epoch INTO found_epoch FROM feed_epoch WHERE only_row AND server_started = pg_postmaster_start_time();
        IF FOUND THEN
            RETURN found_epoch;
        END IF;
        UPDATE feed_epoch
        SET server_started = pg_postmaster_start_time(),
            epoch = greatest(epoch + 1, (extract(epoch FROM clock_timestamp()) * 1000)::bigint)
        WHERE only_row AND server_started <> pg_postmaster_start_time();
        IF NOT EXISTS (SELECT FROM feed_epoch WHERE only_row) THEN
            RAISE EXCEPTION 'feed_epoch is empty: is a restore still running?' USING ERRCODE = 'cannot_connect_now';
        END IF;
    END LOOP;
END $$;
-- +goose StatementEnd

CREATE TABLE discrepancies (
    id          uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    kind        text NOT NULL,
    subject     text NOT NULL, -- tells apart those of one kind on one payment, or on none
    gateway     text NOT NULL,
    payment_id  uuid,
    refund_id   uuid,
    amount      numeric NOT NULL, -- at stake
    currency    text NOT NULL,
    ours        jsonb NOT NULL,
    theirs      jsonb NOT NULL,
    opened_at   timestamptz NOT NULL,
    status      text NOT NULL DEFAULT 'open',
    resolved_at timestamptz,
    resolved_by text, -- a person's name; NULL when later evidence closed it
    note        text,
    CONSTRAINT discrepancies_status_known CHECK (status IN ('open', 'resolved')),
    CONSTRAINT discrepancies_resolved_with_note CHECK ((status = 'resolved') = (resolved_at IS NOT NULL AND note IS NOT NULL))
);
CREATE UNIQUE INDEX discrepancies_open_once ON discrepancies (payment_id, gateway, kind, subject) NULLS NOT DISTINCT
    WHERE status = 'open';
CREATE INDEX discrepancies_by_payment ON discrepancies (payment_id, subject);
CREATE INDEX discrepancies_queue ON discrepancies (status, opened_at, id);

-- +goose StatementBegin
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '%', TG_ARGV[0] USING ERRCODE = 'integrity_constraint_violation', CONSTRAINT = TG_NAME;
END $$;
-- +goose StatementEnd

CREATE TRIGGER history_is_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON history
    EXECUTE FUNCTION refuse('history never changes');
CREATE TRIGGER payments_are_kept BEFORE DELETE OR TRUNCATE ON payments
    EXECUTE FUNCTION refuse('a payment lasts as long as its key: for ever');
CREATE TRIGGER refunds_are_kept BEFORE DELETE OR TRUNCATE ON refunds
    EXECUTE FUNCTION refuse('a refund lasts as long as its key: for ever');
CREATE TRIGGER payments_terms_are_fixed
    BEFORE UPDATE OF id, account_id, fingerprint, gateway, amount, currency, order_id, phone, created_at ON payments
    EXECUTE FUNCTION refuse('a payment''s terms never change');
CREATE TRIGGER payments_results_are_final AFTER UPDATE ON payments FOR EACH ROW
    WHEN (OLD.status = 'succeeded' AND NEW.status <> 'succeeded' OR OLD.reply IS NOT NULL AND NEW.reply IS DISTINCT FROM OLD.reply)
    EXECUTE FUNCTION refuse('a success and a first reply are final');

-- +goose StatementBegin
CREATE FUNCTION cap_refunds() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF (SELECT sum(amount) FROM refunds WHERE payment_id = NEW.payment_id AND status <> 'failed')
        > (SELECT amount FROM payments WHERE id = NEW.payment_id) THEN
        RAISE EXCEPTION 'refunds would pass the payment''s amount' USING ERRCODE = 'check_violation', CONSTRAINT = TG_NAME;
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- A refund made at the gateway has happened, so it is recorded whatever the sum.
CREATE TRIGGER refunds_within_amount AFTER INSERT ON refunds FOR EACH ROW WHEN (NEW.origin = 'api')
    EXECUTE FUNCTION cap_refunds();
