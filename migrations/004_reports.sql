-- +goose Up

-- What a change of status means to the books; NULL when it means nothing.
-- +goose StatementBegin
CREATE FUNCTION movement_of(refund_id uuid, previous text, status text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT CASE
        WHEN previous = status THEN NULL
        WHEN refund_id IS NOT NULL THEN
            CASE WHEN status = 'succeeded' THEN 'refunded' WHEN previous = 'succeeded' THEN 'refund_reversed' END
        WHEN previous IS NULL THEN 'created'
        WHEN status IN ('pending', 'requires_action') THEN NULL
        WHEN previous IN ('pending', 'requires_action') THEN status
        WHEN status = 'succeeded' THEN 'late_succeeded'
    END
$$;
-- +goose StatementEnd

-- History summed by the days of one time zone. It is only a cache: emptied
-- together with rollup_marks, it fills again.
CREATE TABLE rollups (
    zone     text COLLATE "C" NOT NULL,
    at       timestamptz NOT NULL, -- the start of the day of the change
    born     timestamptz NOT NULL, -- where it ends an open payment, the start of the day that was created; else at
    gateway  text COLLATE "C" NOT NULL,
    currency text COLLATE "C" NOT NULL,
    movement text COLLATE "C" NOT NULL,
    source   text COLLATE "C" NOT NULL,
    count    bigint NOT NULL,
    amount   numeric NOT NULL,
    PRIMARY KEY (zone, at, born, gateway, currency, movement, source)
) WITH (fillfactor = 70);

-- The last place in the feed that a zone's rollups include. A time would not
-- do: a row can commit long after the time that it is stamped with.
CREATE TABLE rollup_marks (
    zone  text COLLATE "C" PRIMARY KEY,
    epoch bigint NOT NULL,
    xid   bigint NOT NULL,
    seq   bigint NOT NULL
);

CREATE INDEX discrepancies_largest ON discrepancies (status, amount, id);

ALTER TABLE signoffs
    -- The statements that its report counts. Lines that any other brings for its days are booked when they arrive.
    ADD COLUMN imports integer[] NOT NULL DEFAULT '{}',
    ADD CONSTRAINT signoffs_never_overlap EXCLUDE USING gist (daterange(from_day, to_day, '[]') WITH &&);
CREATE TRIGGER signoffs_are_final BEFORE UPDATE OR DELETE OR TRUNCATE ON signoffs
    EXECUTE FUNCTION refuse('a sign-off never changes');
