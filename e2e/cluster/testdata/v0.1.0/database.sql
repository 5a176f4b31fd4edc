SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.cap_refunds() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF (SELECT sum(amount) FROM refunds WHERE payment_id = NEW.payment_id AND status <> 'failed')
        > (SELECT amount FROM payments WHERE id = NEW.payment_id) THEN
        RAISE EXCEPTION 'refunds would pass the payment''s amount' USING ERRCODE = 'check_violation', CONSTRAINT = TG_NAME;
    END IF;
    RETURN NULL;
END $$;
CREATE FUNCTION public.current_epoch() RETURNS bigint
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION public.movement_of(refund_id uuid, previous text, status text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$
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
CREATE FUNCTION public.refuse() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE EXCEPTION '%', TG_ARGV[0] USING ERRCODE = 'integrity_constraint_violation', CONSTRAINT = TG_NAME;
END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.accounts (
    id uuid NOT NULL,
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.api_keys (
    id text NOT NULL,
    hash bytea NOT NULL,
    account_id uuid,
    finance_name text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    revoked_at timestamp with time zone,
    CONSTRAINT api_keys_one_owner CHECK (((account_id IS NULL) <> (finance_name IS NULL)))
);
CREATE TABLE public.checkouts (
    hash bytea NOT NULL,
    key_id text NOT NULL,
    account_id uuid NOT NULL,
    order_id text NOT NULL,
    amount numeric NOT NULL,
    currency text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE public.console_sessions (
    hash bytea NOT NULL,
    key_id text NOT NULL,
    started_at timestamp with time zone NOT NULL,
    seen_at timestamp with time zone NOT NULL
);
CREATE TABLE public.console_upload_parts (
    upload_id uuid NOT NULL,
    "position" integer NOT NULL,
    session_hash bytea NOT NULL,
    content bytea NOT NULL
);
ALTER TABLE ONLY public.console_upload_parts ALTER COLUMN content SET STORAGE EXTERNAL;
CREATE TABLE public.deliveries (
    payment_number bigint NOT NULL,
    seq bigint NOT NULL,
    due_at timestamp with time zone,
    attempted_at timestamp with time zone,
    attempts integer DEFAULT 0 NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    endpoint_id text NOT NULL COLLATE pg_catalog."C",
    error text
)
WITH (autovacuum_vacuum_scale_factor='0.01');
CREATE TABLE public.discrepancies (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    kind text NOT NULL,
    subject text NOT NULL,
    gateway text NOT NULL,
    payment_id uuid,
    refund_id uuid,
    amount numeric NOT NULL,
    currency text NOT NULL,
    ours jsonb NOT NULL,
    theirs jsonb NOT NULL,
    opened_at timestamp with time zone NOT NULL,
    status text DEFAULT 'open'::text NOT NULL,
    resolved_at timestamp with time zone,
    resolved_by text,
    note text,
    CONSTRAINT discrepancies_resolved_with_note CHECK (((status = 'resolved'::text) = ((resolved_at IS NOT NULL) AND (note IS NOT NULL)))),
    CONSTRAINT discrepancies_status_known CHECK ((status = ANY (ARRAY['open'::text, 'resolved'::text])))
);
CREATE TABLE public.endpoints (
    id text NOT NULL COLLATE pg_catalog."C",
    account_id uuid NOT NULL,
    url text NOT NULL,
    secrets jsonb NOT NULL,
    created_at timestamp with time zone NOT NULL,
    removed_at timestamp with time zone,
    added_epoch bigint NOT NULL,
    added_snapshot pg_snapshot NOT NULL,
    epoch bigint NOT NULL,
    xid bigint NOT NULL,
    seq bigint NOT NULL
)
WITH (fillfactor='20');
CREATE TABLE public.feed_epoch (
    only_row boolean DEFAULT true NOT NULL,
    server_started timestamp with time zone NOT NULL,
    epoch bigint NOT NULL,
    CONSTRAINT feed_epoch_only_row_check CHECK (only_row)
);
CREATE TABLE public.gateway_tokens (
    name text NOT NULL,
    token text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE public.gateways (
    name text NOT NULL,
    driver text NOT NULL
);
CREATE TABLE public.goose_db_version (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.goose_db_version ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.goose_db_version_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.goose_lock (
    lock_id bigint NOT NULL,
    locked boolean DEFAULT false NOT NULL,
    locked_at timestamp with time zone,
    locked_by text,
    lease_expires_at timestamp with time zone,
    updated_at timestamp with time zone
);
CREATE TABLE public.history (
    payment_number bigint NOT NULL,
    seq bigint NOT NULL,
    epoch bigint NOT NULL,
    xid bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    account_id uuid NOT NULL,
    payment_id uuid NOT NULL,
    refund_id uuid,
    version integer NOT NULL,
    status text NOT NULL COLLATE pg_catalog."C",
    previous_status text COLLATE pg_catalog."C",
    gateway text NOT NULL COLLATE pg_catalog."C",
    currency text NOT NULL COLLATE pg_catalog."C",
    amount numeric NOT NULL,
    source text NOT NULL COLLATE pg_catalog."C",
    evidence text NOT NULL,
    state json NOT NULL
);
ALTER TABLE public.history ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.history_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.payments (
    id uuid NOT NULL,
    account_id uuid NOT NULL,
    fingerprint uuid NOT NULL,
    secret uuid NOT NULL,
    number bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    revision bigint NOT NULL,
    due_at timestamp with time zone,
    refund_count integer NOT NULL,
    urgent boolean NOT NULL,
    holds_order boolean NOT NULL,
    gateway text NOT NULL COLLATE pg_catalog."C",
    amount numeric NOT NULL,
    currency text NOT NULL COLLATE pg_catalog."C",
    order_id text COLLATE pg_catalog."C",
    phone text COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    amount_refunded numeric NOT NULL,
    gateway_id text COLLATE pg_catalog."C",
    receipt text COLLATE pg_catalog."C",
    details json NOT NULL,
    state json NOT NULL,
    tracking json NOT NULL,
    reply text,
    CONSTRAINT payments_amount_positive CHECK ((amount > (0)::numeric)),
    CONSTRAINT payments_open_is_due CHECK (((due_at IS NOT NULL) OR (status <> ALL ('{pending,requires_action}'::text[])))),
    CONSTRAINT payments_status_known CHECK ((status = ANY ('{pending,requires_action,succeeded,failed,canceled,expired}'::text[])))
)
WITH (autovacuum_vacuum_scale_factor='0.01');
ALTER TABLE public.payments ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.payments_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.refunds (
    id uuid NOT NULL,
    payment_id uuid NOT NULL,
    "position" integer NOT NULL,
    created_at timestamp with time zone NOT NULL,
    amount numeric NOT NULL,
    origin text NOT NULL,
    status text NOT NULL,
    gateway_id text COLLATE pg_catalog."C",
    document json NOT NULL,
    CONSTRAINT refunds_amount_positive CHECK ((amount > (0)::numeric)),
    CONSTRAINT refunds_status_known CHECK ((status = ANY (ARRAY['pending'::text, 'succeeded'::text, 'failed'::text])))
);
CREATE TABLE public.replicas (
    id uuid NOT NULL,
    seen_at timestamp with time zone NOT NULL
);
CREATE TABLE public.rollup_marks (
    zone text NOT NULL COLLATE pg_catalog."C",
    epoch bigint NOT NULL,
    xid bigint NOT NULL,
    seq bigint NOT NULL
);
CREATE TABLE public.rollups (
    zone text NOT NULL COLLATE pg_catalog."C",
    at timestamp with time zone NOT NULL,
    born timestamp with time zone NOT NULL,
    gateway text NOT NULL COLLATE pg_catalog."C",
    currency text NOT NULL COLLATE pg_catalog."C",
    movement text NOT NULL COLLATE pg_catalog."C",
    source text NOT NULL COLLATE pg_catalog."C",
    count bigint NOT NULL,
    amount numeric NOT NULL
)
WITH (fillfactor='70');
CREATE TABLE public.signoffs (
    id uuid NOT NULL,
    from_day date NOT NULL,
    to_day date NOT NULL,
    starts_at timestamp with time zone NOT NULL,
    ends_at timestamp with time zone NOT NULL,
    signer text NOT NULL,
    signed_at timestamp with time zone NOT NULL,
    report json NOT NULL,
    imports integer[] DEFAULT '{}'::integer[] NOT NULL
);
CREATE TABLE public.statement_imports (
    id uuid NOT NULL,
    number integer NOT NULL,
    gateway text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL,
    source text NOT NULL,
    fingerprint text NOT NULL,
    imported_by text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    heartbeat_at timestamp with time zone NOT NULL,
    live_at timestamp with time zone,
    first_day date,
    last_day date,
    currencies text[],
    matchable boolean DEFAULT false NOT NULL,
    lists_refunds boolean DEFAULT false NOT NULL,
    covers tstzrange,
    covers_surely tstzrange,
    summary json,
    settled boolean DEFAULT true NOT NULL,
    voided_at timestamp with time zone,
    voided_by text,
    void_note text,
    CONSTRAINT statement_imports_source_known CHECK ((source = ANY (ARRAY['file'::text, 'listing'::text]))),
    CONSTRAINT statement_imports_status_known CHECK ((status = ANY (ARRAY['loading'::text, 'live'::text, 'void'::text, 'abandoned'::text])))
);
CREATE TABLE public.statement_sums (
    import_number integer NOT NULL,
    repeats integer[] NOT NULL,
    at timestamp with time zone NOT NULL,
    currency text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    count bigint NOT NULL,
    gross numeric NOT NULL,
    fee_count bigint NOT NULL,
    fee numeric NOT NULL
);
CREATE VIEW public.statement_figures AS
 SELECT i.gateway,
    s.at,
    s.currency,
    s.kind,
    s.count,
    s.gross,
    s.fee_count,
    s.fee
   FROM (public.statement_sums s
     JOIN public.statement_imports i ON (((i.number = s.import_number) AND (i.status = 'live'::text))))
  WHERE (NOT (EXISTS ( SELECT
           FROM (unnest(s.repeats) earlier(earlier)
             JOIN public.statement_imports e ON (((e.number = earlier.earlier) AND (e.status = 'live'::text)))))));
ALTER TABLE public.statement_imports ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.statement_imports_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.statement_lines (
    import_number integer NOT NULL,
    "position" integer NOT NULL,
    at timestamp with time zone NOT NULL,
    payment_number bigint,
    review_at timestamp with time zone,
    asked_at timestamp with time zone,
    key uuid NOT NULL,
    alias uuid,
    file_row integer NOT NULL,
    refund_id uuid,
    discrepancy_id uuid,
    cumulative boolean NOT NULL,
    converted boolean NOT NULL,
    other_receipt boolean NOT NULL,
    result text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    currency text NOT NULL COLLATE pg_catalog."C",
    gross numeric NOT NULL,
    fee numeric NOT NULL,
    charged numeric,
    charged_in text,
    repeats integer[] NOT NULL,
    label text NOT NULL COLLATE pg_catalog."C",
    reference text NOT NULL,
    gateway_id text NOT NULL,
    receipt text NOT NULL COLLATE pg_catalog."C",
    refund_receipt text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL
);
CREATE TABLE public.statement_listings (
    gateway text NOT NULL COLLATE pg_catalog."C",
    day date NOT NULL,
    due_at timestamp with time zone
);
COPY public.accounts (id, name, created_at) FROM stdin;
6b6dbc21-a960-4d06-b54e-53c00bf9aa97	shop	2027-01-04 22:22:25.9+00
4b31d06f-96db-4821-8433-18ed99723150	another shop	2027-01-06 22:37:30.051+00
\.
COPY public.api_keys (id, hash, account_id, finance_name, created_at, revoked_at) FROM stdin;
po_sk_sigxg6cs	\\xe1cbab2f82952e9fea091c3ac8b6d2560d23cdc2fbae5be2aecf34c58b60522b	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	\N	2027-01-04 22:22:25.901+00	\N
po_fk_4ux5i7hv	\\x243c861b6499165648d793b4e0b67415872ed663d2ce25a6ee8f28f656e93e3a	\N	Finance Tester	2027-01-04 22:22:25.901+00	\N
po_sk_6bnjkpst	\\x92cbf3acb84ea278f7db841f43aa1366108ebf9247e2cc627852d7ee1bb8cb34	4b31d06f-96db-4821-8433-18ed99723150	\N	2027-01-06 22:37:30.051+00	\N
\.
COPY public.checkouts (hash, key_id, account_id, order_id, amount, currency, expires_at) FROM stdin;
\\x25660ce5889359a021b4333101301c17b1200b09c67442fe30da343bad3003a8	po_sk_sigxg6cs	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	order-2	150	ZMW	2027-01-06 22:52:30.05+00
\.
COPY public.console_sessions (hash, key_id, started_at, seen_at) FROM stdin;
\\xd9433b791db86a91ef7dad57d7b894c0058a36f4aca13ac3960c20b1dca25acd	po_fk_4ux5i7hv	2027-01-06 22:37:30.052+00	2027-01-06 22:37:30.052+00
\.
COPY public.console_upload_parts (upload_id, "position", session_hash, content) FROM stdin;
45bedad4-015e-45bd-a788-efbb71cefcad	1	\\xd9433b791db86a91ef7dad57d7b894c0058a36f4aca13ac3960c20b1dca25acd	\\x1f8b08000000000004ff04c0c109c0400844d156a6b52118e24185f861dbdf672d262a1af119f938593dd36ffe6572fa060000ffffd02b11ec24000000
\.
COPY public.deliveries (payment_number, seq, due_at, attempted_at, attempts, failures, endpoint_id, error) FROM stdin;
2	3	\N	2027-01-06 22:37:27.028+00	1	0	ep_knsnl6zjrid3	\N
1	1	\N	2027-01-06 22:37:27.028+00	1	0	ep_knsnl6zjrid3	\N
3	6	\N	2027-01-06 22:37:27.03+00	1	0	ep_knsnl6zjrid3	\N
2	4	2027-01-06 22:37:32.435396+00	2027-01-06 22:37:27.03+00	1	1	ep_knsnl6zjrid3	HTTP 500
4	9	\N	2027-01-06 22:37:27.03+00	1	0	ep_knsnl6zjrid3	\N
12	38	\N	2027-01-06 22:37:27.03+00	1	0	ep_knsnl6zjrid3	\N
11	36	\N	2027-01-06 22:37:27.03+00	1	0	ep_knsnl6zjrid3	\N
10	33	\N	2027-01-06 22:37:27.03+00	1	0	ep_knsnl6zjrid3	\N
9	29	\N	2027-01-06 22:37:27.03+00	1	0	ep_knsnl6zjrid3	\N
8	24	\N	2027-01-06 22:37:27.03+00	1	0	ep_knsnl6zjrid3	\N
7	18	\N	2027-01-06 22:37:27.03+00	1	0	ep_knsnl6zjrid3	\N
6	15	\N	2027-01-06 22:37:27.03+00	1	0	ep_knsnl6zjrid3	\N
5	12	2027-01-06 22:37:32.274658+00	2027-01-06 22:37:27.03+00	1	1	ep_knsnl6zjrid3	HTTP 500
1	2	2027-01-06 22:37:32.356778+00	2027-01-06 22:37:27.03+00	1	1	ep_knsnl6zjrid3	HTTP 500
2	5	\N	2027-01-06 22:37:27.03+00	1	0	ep_knsnl6zjrid3	\N
4	10	2027-01-06 22:37:32.165903+00	2027-01-06 22:37:27.03+00	1	1	ep_knsnl6zjrid3	HTTP 500
12	39	2027-01-06 22:37:32.114042+00	2027-01-06 22:37:27.031+00	1	1	ep_knsnl6zjrid3	HTTP 500
11	37	2027-01-06 22:37:32.338158+00	2027-01-06 22:37:27.031+00	1	1	ep_knsnl6zjrid3	HTTP 500
10	34	2027-01-06 22:37:32.317006+00	2027-01-06 22:37:27.031+00	1	1	ep_knsnl6zjrid3	HTTP 500
9	30	2027-01-06 22:37:32.248392+00	2027-01-06 22:37:27.031+00	1	1	ep_knsnl6zjrid3	HTTP 500
8	25	2027-01-06 22:37:32.496817+00	2027-01-06 22:37:27.031+00	1	1	ep_knsnl6zjrid3	HTTP 500
7	19	2027-01-06 22:37:32.201595+00	2027-01-06 22:37:27.031+00	1	1	ep_knsnl6zjrid3	HTTP 500
6	16	2027-01-06 22:37:32.487194+00	2027-01-06 22:37:27.031+00	1	1	ep_knsnl6zjrid3	HTTP 500
5	13	2027-01-06 22:37:32.463135+00	2027-01-06 22:37:27.031+00	1	1	ep_knsnl6zjrid3	HTTP 500
4	11	\N	2027-01-06 22:37:27.031+00	1	0	ep_knsnl6zjrid3	\N
11	42	\N	2027-01-06 22:37:27.032+00	1	0	ep_knsnl6zjrid3	\N
10	35	\N	2027-01-06 22:37:27.032+00	1	0	ep_knsnl6zjrid3	\N
9	31	\N	2027-01-06 22:37:27.032+00	1	0	ep_knsnl6zjrid3	\N
8	26	\N	2027-01-06 22:37:27.032+00	1	0	ep_knsnl6zjrid3	\N
7	20	\N	2027-01-06 22:37:27.032+00	1	0	ep_knsnl6zjrid3	\N
6	17	2027-01-06 22:37:32.462725+00	2027-01-06 22:37:27.032+00	1	1	ep_knsnl6zjrid3	HTTP 500
5	14	2027-01-06 22:37:32.299262+00	2027-01-06 22:37:27.032+00	1	1	ep_knsnl6zjrid3	HTTP 500
9	32	\N	2027-01-06 22:37:27.034+00	1	0	ep_knsnl6zjrid3	\N
8	27	\N	2027-01-06 22:37:27.034+00	1	0	ep_knsnl6zjrid3	\N
7	21	\N	2027-01-06 22:37:27.034+00	1	0	ep_knsnl6zjrid3	\N
8	28	2027-01-06 22:37:32.402856+00	2027-01-06 22:37:27.034+00	1	1	ep_knsnl6zjrid3	HTTP 500
7	22	\N	2027-01-06 22:37:27.034+00	1	0	ep_knsnl6zjrid3	\N
15	49	\N	2027-01-06 22:37:27.034+00	1	0	ep_knsnl6zjrid3	\N
7	23	2027-01-06 22:37:32.469103+00	2027-01-06 22:37:27.034+00	1	1	ep_knsnl6zjrid3	HTTP 500
3	7	\N	2027-01-06 22:37:27.034+00	1	0	ep_knsnl6zjrid3	\N
14	45	\N	2027-01-06 22:37:27.034+00	1	0	ep_knsnl6zjrid3	\N
13	40	\N	2027-01-06 22:37:27.034+00	1	0	ep_knsnl6zjrid3	\N
14	46	2027-01-06 22:37:32.201586+00	2027-01-06 22:37:27.034+00	1	1	ep_knsnl6zjrid3	HTTP 500
15	50	2027-01-06 22:37:32.334939+00	2027-01-06 22:37:27.034+00	1	1	ep_knsnl6zjrid3	HTTP 500
13	41	2027-01-06 22:37:32.086707+00	2027-01-06 22:37:27.034+00	1	1	ep_knsnl6zjrid3	HTTP 500
3	8	\N	2027-01-06 22:37:27.034+00	1	0	ep_knsnl6zjrid3	\N
13	43	2027-01-06 22:37:32.234179+00	2027-01-06 22:37:27.034+00	1	1	ep_knsnl6zjrid3	HTTP 500
14	47	\N	2027-01-06 22:37:27.034+00	1	0	ep_knsnl6zjrid3	\N
15	51	\N	2027-01-06 22:37:27.034+00	1	0	ep_knsnl6zjrid3	\N
13	44	\N	2027-01-06 22:37:27.034+00	1	0	ep_knsnl6zjrid3	\N
14	48	\N	2027-01-06 22:37:27.034+00	1	0	ep_knsnl6zjrid3	\N
9	52	2027-01-06 22:37:32.23373+00	2027-01-06 22:37:27.057+00	1	1	ep_knsnl6zjrid3	HTTP 500
\.
COPY public.discrepancies (id, kind, subject, gateway, payment_id, refund_id, amount, currency, ours, theirs, opened_at, status, resolved_at, resolved_by, note) FROM stdin;
1d76aae9-1e74-4a20-8b98-32b93d93a50d	amount_mismatch		mtn-zm	4c25a49b-d726-457c-a3bc-8b6216d83ab2	\N	150	ZMW	{"amount": "150.00", "status": "pending", "currency": "ZMW", "reference": "pay_4c25a49bd726457ca3bc8b6216d83ab2"}	{"amount": "151.00", "status": "succeeded", "currency": "ZMW", "reference": "53854068907"}	2027-01-04 22:22:26.257551+00	open	\N	\N	\N
3f79f077-1c5d-429d-9574-560574e03468	dispute	dp_U00OQNBLIO	stripe	b9e65cbe-d801-4fee-9d53-dc7c37390038	\N	50	USD	{"amount": "50.00", "status": "succeeded", "currency": "USD", "reference": "pay_b9e65cbed8014fee9d53dc7c37390038"}	{"amount": "50.00", "status": "needs_response", "currency": "USD", "reference": "dp_U00OQNBLIO"}	2027-01-04 22:22:26.300807+00	open	\N	\N	\N
d038152b-b43a-4263-aedd-36373168abaa	stuck_pending		mtn-zm	4c25a49b-d726-457c-a3bc-8b6216d83ab2	\N	150	ZMW	{"amount": "150.00", "status": "pending", "currency": "ZMW", "reference": "pay_4c25a49bd726457ca3bc8b6216d83ab2"}	{"status": "SUCCESSFUL"}	2027-01-04 22:37:27.008503+00	open	\N	\N	\N
9db250a4-bb2a-4998-b826-a09927cfcc2c	stuck_pending	re_7f0a52bdc79e44b3986445c06cb83cf7	mtn-zm	226de0dc-ae0e-4f6e-9c69-c948ba2a0785	7f0a52bd-c79e-44b3-9864-45c06cb83cf7	10	ZMW	{"amount": "10.00", "status": "pending", "currency": "ZMW", "reference": "re_7f0a52bdc79e44b3986445c06cb83cf7"}	{"status": "PENDING"}	2027-01-06 22:37:27.035822+00	open	\N	\N	\N
5938002b-c28b-4cd6-985c-cdc4201e4414	gateway_only	statement/9999999999/12	mtn-zm	\N	\N	12	ZMW	{"status": "not_found"}	{"amount": "12.00", "status": "succeeded", "currency": "ZMW", "reference": "9999999999"}	2027-01-06 22:37:27.04+00	open	\N	\N	\N
39416d98-cffb-4f6a-bb89-40f37464b031	ours_only	statement/re_53175c5abbf6439dae6388247b4d0b4e	mtn-zm	031b08ae-0fe8-4d36-93cf-d86aee278003	53175c5a-bbf6-439d-ae63-88247b4d0b4e	10	ZMW	{"amount": "10.00", "status": "succeeded", "currency": "ZMW", "reference": "re_53175c5abbf6439dae6388247b4d0b4e"}	{"status": "not_in_statement"}	2027-01-06 22:37:27.046+00	open	\N	\N	\N
a06e3b39-37ee-46b3-b8e0-daa6a5abca2a	late_success		mtn-zm	1df070b4-b868-4b1b-93c6-75d14398679a	\N	150	ZMW	{"amount": "150.00", "status": "failed", "currency": "ZMW", "reference": "pay_1df070b4b8684b1b93c675d14398679a"}	{"amount": "150.00", "status": "succeeded", "currency": "ZMW", "reference": "53854068909"}	2027-01-04 22:22:26.270255+00	resolved	2027-01-06 22:37:27.050514+00	Finance Tester	The goods were sent.
\.
COPY public.endpoints (id, account_id, url, secrets, created_at, removed_at, added_epoch, added_snapshot, epoch, xid, seq) FROM stdin;
ep_knsnl6zjrid3	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	http://merchant.invalid	[{"secret": "whsec_ceABdSTFL1m5YHLKUlF1hu+UoKqmgV2expT4ycDPysc="}]	2027-01-04 22:22:25.902+00	\N	1799101345903	743:743:	1799101345903	818	52
\.
COPY public.feed_epoch (only_row, server_started, epoch) FROM stdin;
t	2027-01-04 22:22:25.82162+00	1799101345903
\.
COPY public.gateway_tokens (name, token, expires_at) FROM stdin;
mpesa-eba35ede5cf41b3b	sandbox-token-76NSG7JUQJAES5DJ7OJWGXMEFQ	2027-01-04 23:12:25.205666+00
\.
COPY public.gateways (name, driver) FROM stdin;
stripe	stripe
mtn-zm	mtnmomo
airtel-zm	airtel
ke-paybill	mpesa
paystack	paystack
pawapay	pawapay
\.
COPY public.goose_db_version (id, version_id, is_applied, tstamp) FROM stdin;
1	0	t	2027-01-04 22:22:25.850431
2	1	t	2027-01-04 22:22:25.868005
3	2	t	2027-01-04 22:22:25.883731
4	3	t	2027-01-04 22:22:25.886128
5	4	t	2027-01-04 22:22:25.892305
6	5	t	2027-01-04 22:22:25.894736
\.
COPY public.goose_lock (lock_id, locked, locked_at, locked_by, lease_expires_at, updated_at) FROM stdin;
4097083626	f	\N	\N	\N	2027-01-04 22:22:25.896561+00
\.
COPY public.history (payment_number, seq, epoch, xid, at, account_id, payment_id, refund_id, version, status, previous_status, gateway, currency, amount, source, evidence, state) FROM stdin;
1	1	1799101345903	744	2027-01-04 22:22:25.90634+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	b267ba47-665b-44c8-9ee1-27dc71c40b81	\N	1	pending	\N	stripe	USD	50	request	created	{"status":"pending","pending_reason":"outcome_unknown","version":1,"updated_at":"2027-01-04T22:22:25.904Z"}
1	2	1799101345903	745	2027-01-04 22:22:25.916663+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	b267ba47-665b-44c8-9ee1-27dc71c40b81	\N	2	succeeded	pending	stripe	USD	50	reply	succeeded	{"status":"succeeded","gateway_id":"pi_U00OQNBLHL","receipt":"ch_U00OQNBLHM","resolved_by":"reply","resolved_at":"2027-01-04T22:22:25.913Z","version":2,"updated_at":"2027-01-04T22:22:25.913Z"}
2	3	1799101345903	746	2027-01-04 22:22:25.921063+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	cb83f1b3-5898-4fdf-8980-a9c7b3380969	\N	1	pending	\N	mtn-zm	ZMW	150	request	created	{"status":"pending","pending_reason":"outcome_unknown","version":1,"updated_at":"2027-01-04T22:22:25.918Z"}
2	4	1799101345903	747	2027-01-04 22:22:25.923155+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	cb83f1b3-5898-4fdf-8980-a9c7b3380969	\N	2	pending	pending	mtn-zm	ZMW	150	reply	accepted	{"status":"pending","pending_reason":"awaiting_payer","version":2,"updated_at":"2027-01-04T22:22:25.922Z"}
2	5	1799101345903	748	2027-01-04 22:22:25.94398+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	cb83f1b3-5898-4fdf-8980-a9c7b3380969	\N	3	succeeded	pending	mtn-zm	ZMW	150	webhook	SUCCESSFUL	{"status":"succeeded","receipt":"53854068877","resolved_by":"webhook","resolved_at":"2027-01-04T22:22:25.943Z","version":3,"updated_at":"2027-01-04T22:22:25.943Z"}
3	6	1799101345903	749	2027-01-04 22:22:25.949815+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	58274b45-b367-4c2f-864b-76df05b033b2	\N	1	pending	\N	pawapay	MWK	150	request	created	{"status":"pending","pending_reason":"outcome_unknown","version":1,"updated_at":"2027-01-04T22:22:25.949Z"}
3	7	1799101345903	750	2027-01-04 22:22:25.951564+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	58274b45-b367-4c2f-864b-76df05b033b2	\N	2	pending	pending	pawapay	MWK	150	reply	ACCEPTED	{"status":"pending","pending_reason":"awaiting_payer","version":2,"updated_at":"2027-01-04T22:22:25.951Z"}
3	8	1799101345903	751	2027-01-04 22:22:25.97101+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	58274b45-b367-4c2f-864b-76df05b033b2	\N	3	succeeded	pending	pawapay	MWK	150	webhook	COMPLETED	{"status":"succeeded","receipt":"53854068879","resolved_by":"webhook","resolved_at":"2027-01-04T22:22:25.97Z","version":3,"updated_at":"2027-01-04T22:22:25.97Z"}
4	9	1799101345903	752	2027-01-04 22:22:25.978709+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	31a03877-85c6-41b8-bf22-bc7cdff1b00e	\N	1	pending	\N	airtel-zm	ZMW	150	request	created	{"status":"pending","pending_reason":"outcome_unknown","version":1,"updated_at":"2027-01-04T22:22:25.978Z"}
4	10	1799101345903	753	2027-01-04 22:22:25.979682+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	31a03877-85c6-41b8-bf22-bc7cdff1b00e	\N	2	pending	pending	airtel-zm	ZMW	150	reply	DP00800001006	{"status":"pending","pending_reason":"awaiting_payer","version":2,"updated_at":"2027-01-04T22:22:25.979Z"}
4	11	1799101345903	754	2027-01-04 22:22:26.001552+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	31a03877-85c6-41b8-bf22-bc7cdff1b00e	\N	3	succeeded	pending	airtel-zm	ZMW	150	webhook	TS	{"status":"succeeded","receipt":"MP270104.2222.0OQNBLHT","resolved_by":"webhook","resolved_at":"2027-01-04T22:22:26.001Z","version":3,"updated_at":"2027-01-04T22:22:26.001Z"}
5	12	1799101345903	755	2027-01-04 22:22:26.007541+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	7b82e7aa-d946-45b8-96cd-bbfa877da10f	\N	1	pending	\N	paystack	NGN	50	request	created	{"status":"pending","pending_reason":"outcome_unknown","version":1,"updated_at":"2027-01-04T22:22:26.007Z"}
5	13	1799101345903	756	2027-01-04 22:22:26.008401+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	7b82e7aa-d946-45b8-96cd-bbfa877da10f	\N	2	requires_action	pending	paystack	NGN	50	reply	initialized	{"status":"requires_action","version":2,"updated_at":"2027-01-04T22:22:26.008Z"}
5	14	1799101345903	757	2027-01-04 22:22:26.029756+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	7b82e7aa-d946-45b8-96cd-bbfa877da10f	\N	3	succeeded	requires_action	paystack	NGN	50	webhook	success	{"status":"succeeded","gateway_id":"53854068883","resolved_by":"webhook","resolved_at":"2027-01-04T22:22:26.029Z","version":3,"updated_at":"2027-01-04T22:22:26.029Z"}
6	15	1799101345903	758	2027-01-04 22:22:26.037495+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	9798e672-7eff-4eef-a30c-30bf4f4620e7	\N	1	pending	\N	ke-paybill	KES	150	request	created	{"status":"pending","pending_reason":"outcome_unknown","version":1,"updated_at":"2027-01-04T22:22:26.037Z"}
6	16	1799101345903	760	2027-01-04 22:22:26.040345+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	9798e672-7eff-4eef-a30c-30bf4f4620e7	\N	2	pending	pending	ke-paybill	KES	150	reply	accepted	{"status":"pending","pending_reason":"awaiting_payer","gateway_id":"ws_CO_U00OQNBLHY","version":2,"updated_at":"2027-01-04T22:22:26.04Z"}
6	17	1799101345903	761	2027-01-04 22:22:26.06279+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	9798e672-7eff-4eef-a30c-30bf4f4620e7	\N	3	succeeded	pending	ke-paybill	KES	150	webhook	ResultCode 0	{"status":"succeeded","gateway_id":"ws_CO_U00OQNBLHY","receipt":"U00OQNBLI0","resolved_by":"webhook","resolved_at":"2027-01-04T22:22:26.062Z","version":3,"updated_at":"2027-01-04T22:22:26.062Z"}
7	18	1799101345903	762	2027-01-04 22:22:26.067334+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	031b08ae-0fe8-4d36-93cf-d86aee278003	\N	1	pending	\N	mtn-zm	ZMW	150	request	created	{"status":"pending","pending_reason":"outcome_unknown","version":1,"updated_at":"2027-01-04T22:22:26.067Z"}
7	19	1799101345903	763	2027-01-04 22:22:26.068049+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	031b08ae-0fe8-4d36-93cf-d86aee278003	\N	2	pending	pending	mtn-zm	ZMW	150	reply	accepted	{"status":"pending","pending_reason":"awaiting_payer","version":2,"updated_at":"2027-01-04T22:22:26.067Z"}
7	20	1799101345903	764	2027-01-04 22:22:26.090625+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	031b08ae-0fe8-4d36-93cf-d86aee278003	\N	3	succeeded	pending	mtn-zm	ZMW	150	webhook	SUCCESSFUL	{"status":"succeeded","receipt":"53854068890","resolved_by":"webhook","resolved_at":"2027-01-04T22:22:26.089Z","version":3,"updated_at":"2027-01-04T22:22:26.089Z"}
7	21	1799101345903	765	2027-01-04 22:22:26.096008+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	031b08ae-0fe8-4d36-93cf-d86aee278003	53175c5a-bbf6-439d-ae63-88247b4d0b4e	1	pending	\N	mtn-zm	ZMW	10	request	created	{"status":"pending","version":1,"updated_at":"2027-01-04T22:22:26.095Z"}
7	22	1799101345903	767	2027-01-04 22:22:26.121777+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	031b08ae-0fe8-4d36-93cf-d86aee278003	53175c5a-bbf6-439d-ae63-88247b4d0b4e	2	succeeded	pending	mtn-zm	ZMW	10	webhook	SUCCESSFUL	{"status":"succeeded","gateway_id":"53854068892","version":2,"updated_at":"2027-01-04T22:22:26.121Z"}
7	23	1799101345903	767	2027-01-04 22:22:26.121777+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	031b08ae-0fe8-4d36-93cf-d86aee278003	\N	4	succeeded	succeeded	mtn-zm	ZMW	150	webhook	re_53175c5abbf6439dae6388247b4d0b4e succeeded	{"status":"succeeded","amount_refunded":"10","receipt":"53854068890","resolved_by":"webhook","resolved_at":"2027-01-04T22:22:26.089Z","version":4,"updated_at":"2027-01-04T22:22:26.121Z"}
8	24	1799101345903	768	2027-01-04 22:22:26.130026+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	d281e6cd-b6d1-4403-a44e-ad2d949a345f	\N	1	pending	\N	mtn-zm	ZMW	150	request	created	{"status":"pending","pending_reason":"outcome_unknown","version":1,"updated_at":"2027-01-04T22:22:26.129Z"}
8	25	1799101345903	769	2027-01-04 22:22:26.130442+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	d281e6cd-b6d1-4403-a44e-ad2d949a345f	\N	2	pending	pending	mtn-zm	ZMW	150	reply	accepted	{"status":"pending","pending_reason":"awaiting_payer","version":2,"updated_at":"2027-01-04T22:22:26.13Z"}
8	26	1799101345903	770	2027-01-04 22:22:26.151908+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	d281e6cd-b6d1-4403-a44e-ad2d949a345f	\N	3	succeeded	pending	mtn-zm	ZMW	150	webhook	SUCCESSFUL	{"status":"succeeded","receipt":"53854068894","resolved_by":"webhook","resolved_at":"2027-01-04T22:22:26.151Z","version":3,"updated_at":"2027-01-04T22:22:26.151Z"}
8	27	1799101345903	771	2027-01-04 22:22:26.157488+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	d281e6cd-b6d1-4403-a44e-ad2d949a345f	d5a7808d-60c1-493f-8a4b-507046d755ee	1	pending	\N	mtn-zm	ZMW	10	request	created	{"status":"pending","version":1,"updated_at":"2027-01-04T22:22:26.157Z"}
8	28	1799101345903	773	2027-01-04 22:22:26.180815+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	d281e6cd-b6d1-4403-a44e-ad2d949a345f	d5a7808d-60c1-493f-8a4b-507046d755ee	2	failed	pending	mtn-zm	ZMW	10	webhook	FAILED PAYEE_NOT_ALLOWED_TO_RECEIVE	{"status":"failed","failure":{"code":"gateway_refused","message":"The payment provider could not carry this out.","gateway_code":"PAYEE_NOT_ALLOWED_TO_RECEIVE"},"version":2,"updated_at":"2027-01-04T22:22:26.18Z"}
9	29	1799101345903	774	2027-01-04 22:22:26.191474+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	226de0dc-ae0e-4f6e-9c69-c948ba2a0785	\N	1	pending	\N	mtn-zm	ZMW	150	request	created	{"status":"pending","pending_reason":"outcome_unknown","version":1,"updated_at":"2027-01-04T22:22:26.186Z"}
9	30	1799101345903	775	2027-01-04 22:22:26.196234+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	226de0dc-ae0e-4f6e-9c69-c948ba2a0785	\N	2	pending	pending	mtn-zm	ZMW	150	reply	accepted	{"status":"pending","pending_reason":"awaiting_payer","version":2,"updated_at":"2027-01-04T22:22:26.195Z"}
9	31	1799101345903	776	2027-01-04 22:22:26.216914+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	226de0dc-ae0e-4f6e-9c69-c948ba2a0785	\N	3	succeeded	pending	mtn-zm	ZMW	150	webhook	SUCCESSFUL	{"status":"succeeded","receipt":"53854068899","resolved_by":"webhook","resolved_at":"2027-01-04T22:22:26.216Z","version":3,"updated_at":"2027-01-04T22:22:26.216Z"}
9	32	1799101345903	777	2027-01-04 22:22:26.230136+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	226de0dc-ae0e-4f6e-9c69-c948ba2a0785	7f0a52bd-c79e-44b3-9864-45c06cb83cf7	1	pending	\N	mtn-zm	ZMW	10	request	created	{"status":"pending","version":1,"updated_at":"2027-01-04T22:22:26.23Z"}
10	33	1799101345903	779	2027-01-04 22:22:26.231588+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	9d2517ca-4b38-4e23-9bb2-97f07081b204	\N	1	pending	\N	stripe	USD	50	request	created	{"status":"pending","pending_reason":"outcome_unknown","version":1,"updated_at":"2027-01-04T22:22:26.231Z"}
10	34	1799101345903	780	2027-01-04 22:22:26.232365+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	9d2517ca-4b38-4e23-9bb2-97f07081b204	\N	2	requires_action	pending	stripe	USD	50	reply	requires_payment_method	{"status":"requires_action","gateway_id":"pi_U00OQNBLIF","version":2,"updated_at":"2027-01-04T22:22:26.232Z"}
10	35	1799101345903	781	2027-01-04 22:22:26.235407+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	9d2517ca-4b38-4e23-9bb2-97f07081b204	\N	3	canceled	requires_action	stripe	USD	50	request	canceled	{"status":"canceled","gateway_id":"pi_U00OQNBLIF","resolved_by":"reply","resolved_at":"2027-01-04T22:22:26.235Z","version":3,"updated_at":"2027-01-04T22:22:26.235Z"}
11	36	1799101345903	782	2027-01-04 22:22:26.235975+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	4c25a49b-d726-457c-a3bc-8b6216d83ab2	\N	1	pending	\N	mtn-zm	ZMW	150	request	created	{"status":"pending","pending_reason":"outcome_unknown","version":1,"updated_at":"2027-01-04T22:22:26.235Z"}
11	37	1799101345903	783	2027-01-04 22:22:26.236455+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	4c25a49b-d726-457c-a3bc-8b6216d83ab2	\N	2	pending	pending	mtn-zm	ZMW	150	reply	accepted	{"status":"pending","pending_reason":"awaiting_payer","version":2,"updated_at":"2027-01-04T22:22:26.236Z"}
12	38	1799101345903	784	2027-01-04 22:22:26.237111+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	fc168811-30fb-48e4-91a5-fddbdb032885	\N	1	pending	\N	stripe	USD	50	request	created	{"status":"pending","pending_reason":"outcome_unknown","version":1,"updated_at":"2027-01-04T22:22:26.237Z"}
12	39	1799101345903	785	2027-01-04 22:22:26.239021+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	fc168811-30fb-48e4-91a5-fddbdb032885	\N	2	failed	pending	stripe	USD	50	reply	requires_payment_method generic_decline	{"status":"failed","gateway_id":"pi_U00OQNBLIH","failure":{"code":"declined","message":"The payment was declined.","gateway_code":"generic_decline"},"resolved_by":"reply","resolved_at":"2027-01-04T22:22:26.238Z","version":2,"updated_at":"2027-01-04T22:22:26.238Z"}
13	40	1799101345903	786	2027-01-04 22:22:26.242294+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	1df070b4-b868-4b1b-93c6-75d14398679a	\N	1	pending	\N	mtn-zm	ZMW	150	request	created	{"status":"pending","pending_reason":"outcome_unknown","version":1,"updated_at":"2027-01-04T22:22:26.241Z"}
13	41	1799101345903	787	2027-01-04 22:22:26.24306+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	1df070b4-b868-4b1b-93c6-75d14398679a	\N	2	pending	pending	mtn-zm	ZMW	150	reply	accepted	{"status":"pending","pending_reason":"awaiting_payer","version":2,"updated_at":"2027-01-04T22:22:26.243Z"}
11	42	1799101345903	788	2027-01-04 22:22:26.257551+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	4c25a49b-d726-457c-a3bc-8b6216d83ab2	\N	3	pending	pending	mtn-zm	ZMW	150	webhook	SUCCESSFUL	{"status":"pending","pending_reason":"awaiting_payer","needs_review":true,"version":3,"updated_at":"2027-01-04T22:22:26.257Z"}
13	43	1799101345903	789	2027-01-04 22:22:26.264605+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	1df070b4-b868-4b1b-93c6-75d14398679a	\N	3	failed	pending	mtn-zm	ZMW	150	webhook	FAILED APPROVAL_REJECTED	{"status":"failed","failure":{"code":"rejected_by_payer","message":"The payment was not approved.","gateway_code":"APPROVAL_REJECTED"},"resolved_by":"webhook","resolved_at":"2027-01-04T22:22:26.264Z","version":3,"updated_at":"2027-01-04T22:22:26.264Z"}
13	44	1799101345903	790	2027-01-04 22:22:26.270255+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	1df070b4-b868-4b1b-93c6-75d14398679a	\N	4	succeeded	failed	mtn-zm	ZMW	150	webhook	SUCCESSFUL	{"status":"succeeded","receipt":"53854068909","resolved_by":"webhook","resolved_at":"2027-01-04T22:22:26.27Z","version":4,"updated_at":"2027-01-04T22:22:26.27Z"}
14	45	1799101345903	791	2027-01-04 22:22:26.297056+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	b9e65cbe-d801-4fee-9d53-dc7c37390038	\N	1	pending	\N	stripe	USD	50	request	created	{"status":"pending","pending_reason":"outcome_unknown","version":1,"updated_at":"2027-01-04T22:22:26.296Z"}
14	46	1799101345903	792	2027-01-04 22:22:26.297874+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	b9e65cbe-d801-4fee-9d53-dc7c37390038	\N	2	succeeded	pending	stripe	USD	50	reply	succeeded	{"status":"succeeded","gateway_id":"pi_U00OQNBLIN","receipt":"ch_U00OQNBLIO","resolved_by":"reply","resolved_at":"2027-01-04T22:22:26.297Z","version":2,"updated_at":"2027-01-04T22:22:26.297Z"}
14	47	1799101345903	794	2027-01-04 22:22:26.307304+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	b9e65cbe-d801-4fee-9d53-dc7c37390038	b9753d47-bf16-4d4c-be50-498e96f65086	1	succeeded	\N	stripe	USD	5	webhook	succeeded	{"status":"succeeded","gateway_id":"re_U00OQNBLIT","version":1,"updated_at":"2027-01-04T22:22:26.302Z"}
14	48	1799101345903	794	2027-01-04 22:22:26.307304+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	b9e65cbe-d801-4fee-9d53-dc7c37390038	\N	3	succeeded	succeeded	stripe	USD	50	webhook	re_b9753d47bf164d4cbe50498e96f65086 succeeded	{"status":"succeeded","amount_refunded":"5","gateway_id":"pi_U00OQNBLIN","receipt":"ch_U00OQNBLIO","resolved_by":"reply","resolved_at":"2027-01-04T22:22:26.297Z","version":3,"updated_at":"2027-01-04T22:22:26.302Z"}
15	49	1799101345903	795	2027-01-04 22:22:26.334051+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	06990277-d802-446a-86ee-203d6b2a55dd	\N	1	pending	\N	stripe	USD	50	request	created	{"status":"pending","pending_reason":"outcome_unknown","version":1,"updated_at":"2027-01-04T22:22:26.328Z"}
15	50	1799101345903	796	2027-01-04 22:22:26.335308+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	06990277-d802-446a-86ee-203d6b2a55dd	\N	2	requires_action	pending	stripe	USD	50	reply	requires_payment_method	{"status":"requires_action","gateway_id":"pi_U00OQNBLIX","version":2,"updated_at":"2027-01-04T22:22:26.334Z"}
15	51	1799101345903	801	2027-01-04 22:37:27.018655+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	06990277-d802-446a-86ee-203d6b2a55dd	\N	3	expired	requires_action	stripe	USD	50	poll	canceled	{"status":"expired","gateway_id":"pi_U00OQNBLIX","resolved_by":"poll","resolved_at":"2027-01-04T22:37:27.018Z","version":3,"updated_at":"2027-01-04T22:37:27.018Z"}
9	52	1799101345903	818	2027-01-06 22:37:27.035822+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	226de0dc-ae0e-4f6e-9c69-c948ba2a0785	7f0a52bd-c79e-44b3-9864-45c06cb83cf7	2	pending	pending	mtn-zm	ZMW	10	poll	PENDING	{"status":"pending","needs_review":true,"version":2,"updated_at":"2027-01-06T22:37:27.035Z"}
16	53	1799101345903	841	2027-01-06 22:37:30.047662+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	51700303-0f2d-4d5c-9c48-6a15fa446676	\N	1	pending	\N	mtn-zm	ZMW	150	request	created	{"status":"pending","pending_reason":"outcome_unknown","version":1,"updated_at":"2027-01-06T22:37:30.047Z"}
16	54	1799101345903	842	2027-01-06 22:37:30.048253+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	51700303-0f2d-4d5c-9c48-6a15fa446676	\N	2	pending	pending	mtn-zm	ZMW	150	reply	accepted	{"status":"pending","pending_reason":"awaiting_payer","version":2,"updated_at":"2027-01-06T22:37:30.048Z"}
17	55	1799101345903	843	2027-01-06 22:37:30.049203+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	6684f474-647d-40e5-b395-ad95ae2ba8a7	\N	1	pending	\N	stripe	USD	50	request	created	{"status":"pending","pending_reason":"outcome_unknown","version":1,"updated_at":"2027-01-06T22:37:30.049Z"}
17	56	1799101345903	844	2027-01-06 22:37:30.049651+00	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	6684f474-647d-40e5-b395-ad95ae2ba8a7	\N	2	requires_action	pending	stripe	USD	50	reply	requires_payment_method	{"status":"requires_action","gateway_id":"pi_U00OQNBLIZ","version":2,"updated_at":"2027-01-06T22:37:30.049Z"}
\.
COPY public.payments (id, account_id, fingerprint, secret, number, created_at, expires_at, revision, due_at, refund_count, urgent, holds_order, gateway, amount, currency, order_id, phone, status, amount_refunded, gateway_id, receipt, details, state, tracking, reply) FROM stdin;
b267ba47-665b-44c8-9ee1-27dc71c40b81	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	fcdf9937-4472-4895-bec0-6b11491e0a79	a1f7020a-2fa5-42bc-8098-0e9a8f7bcd5c	1	2027-01-04 22:22:25.904+00	2027-01-04 22:37:25.904+00	2	\N	0	f	f	stripe	50	USD	\N	\N	succeeded	0	pi_U00OQNBLHL	ch_U00OQNBLHM	{"method":"card","token":"pm_card_visa"}	{"status":"succeeded","gateway_id":"pi_U00OQNBLHL","receipt":"ch_U00OQNBLHM","resolved_by":"reply","resolved_at":"2027-01-04T22:22:25.913Z","version":2,"updated_at":"2027-01-04T22:22:25.913Z"}	{"sends":1,"answered":1,"deadline":"2027-01-04T22:22:40.904Z","acknowledged":true,"reply_version":2}	{"id":"pay_b267ba47665b44c89ee127dc71c40b81","status":"succeeded","pending_reason":null,"needs_review":false,"abandoned":false,"amount":"50.00","currency":"USD","amount_refunded":"0.00","order_id":null,"description":null,"method":{"type":"card"},"gateway":"stripe","gateway_id":"pi_U00OQNBLHL","receipt":"ch_U00OQNBLHM","failure":null,"duplicate_of":null,"resolved_by":"reply","resolved_at":"2027-01-04T22:22:25.913Z","metadata":{},"version":2,"created_at":"2027-01-04T22:22:25.904Z","updated_at":"2027-01-04T22:22:25.913Z","expires_at":"2027-01-04T22:37:25.904Z","next_action":null,"status_token":"st_b267ba47665b44c89ee127dc71c40b813108546c23e64a1eaa11d63dfdbe0924"}
cb83f1b3-5898-4fdf-8980-a9c7b3380969	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	42e62bcb-c0e4-4bac-8924-c11453962c9a	4b2f7a8c-2962-4156-bad4-fa366c235e62	2	2027-01-04 22:22:25.918+00	2027-01-04 22:37:25.918+00	3	\N	0	f	f	mtn-zm	150	ZMW	\N	+260961234900	succeeded	0	\N	53854068877	{"method":"mobile_money","operator":"mtn"}	{"status":"succeeded","receipt":"53854068877","resolved_by":"webhook","resolved_at":"2027-01-04T22:22:25.943Z","version":3,"updated_at":"2027-01-04T22:22:25.943Z"}	{"sends":1,"answered":1,"deadline":"2027-01-04T22:22:40.918Z","acknowledged":true,"reply_version":2}	{"id":"pay_cb83f1b358984fdf8980a9c7b3380969","status":"pending","pending_reason":"awaiting_payer","needs_review":false,"abandoned":false,"amount":"150.00","currency":"ZMW","amount_refunded":"0.00","order_id":null,"description":null,"method":{"type":"mobile_money","phone":"+26096*****00"},"gateway":"mtn-zm","gateway_id":null,"receipt":null,"failure":null,"duplicate_of":null,"resolved_by":null,"resolved_at":null,"metadata":{},"version":2,"created_at":"2027-01-04T22:22:25.918Z","updated_at":"2027-01-04T22:22:25.922Z","expires_at":"2027-01-04T22:37:25.918Z","next_action":null,"status_token":"st_cb83f1b358984fdf8980a9c7b3380969790d6b540ab44b518b50f7eccdcaf0a5"}
58274b45-b367-4c2f-864b-76df05b033b2	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	2108f4ca-2031-4535-9868-668aa4a6b4bc	d2cfd0cd-f64c-4466-8101-e0ef47eb45fe	3	2027-01-04 22:22:25.949+00	2027-01-04 22:37:25.949+00	3	\N	0	f	f	pawapay	150	MWK	\N	+265991234900	succeeded	0	\N	53854068879	{"method":"mobile_money","operator":"airtel"}	{"status":"succeeded","receipt":"53854068879","resolved_by":"webhook","resolved_at":"2027-01-04T22:22:25.97Z","version":3,"updated_at":"2027-01-04T22:22:25.97Z"}	{"sends":1,"answered":1,"deadline":"2027-01-04T22:22:40.949Z","acknowledged":true,"reply_version":2}	{"id":"pay_58274b45b3674c2f864b76df05b033b2","status":"pending","pending_reason":"awaiting_payer","needs_review":false,"abandoned":false,"amount":"150.00","currency":"MWK","amount_refunded":"0.00","order_id":null,"description":null,"method":{"type":"mobile_money","phone":"+26599*****00"},"gateway":"pawapay","gateway_id":null,"receipt":null,"failure":null,"duplicate_of":null,"resolved_by":null,"resolved_at":null,"metadata":{},"version":2,"created_at":"2027-01-04T22:22:25.949Z","updated_at":"2027-01-04T22:22:25.951Z","expires_at":"2027-01-04T22:37:25.949Z","next_action":null,"status_token":"st_58274b45b3674c2f864b76df05b033b295911f4c95644934846a4c2632d8e773"}
31a03877-85c6-41b8-bf22-bc7cdff1b00e	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	d96c97cd-1065-4c29-9986-a8ae8073e9bc	da91a77e-f09c-45fd-a7c0-c2eeb8e3f237	4	2027-01-04 22:22:25.978+00	2027-01-04 22:37:25.978+00	3	\N	0	f	f	airtel-zm	150	ZMW	\N	+260971234900	succeeded	0	\N	MP270104.2222.0OQNBLHT	{"method":"mobile_money","operator":"airtel"}	{"status":"succeeded","receipt":"MP270104.2222.0OQNBLHT","resolved_by":"webhook","resolved_at":"2027-01-04T22:22:26.001Z","version":3,"updated_at":"2027-01-04T22:22:26.001Z"}	{"sends":1,"answered":1,"deadline":"2027-01-04T22:22:40.978Z","acknowledged":true,"reply_version":2}	{"id":"pay_31a0387785c641b8bf22bc7cdff1b00e","status":"pending","pending_reason":"awaiting_payer","needs_review":false,"abandoned":false,"amount":"150.00","currency":"ZMW","amount_refunded":"0.00","order_id":null,"description":null,"method":{"type":"mobile_money","phone":"+26097*****00"},"gateway":"airtel-zm","gateway_id":null,"receipt":null,"failure":null,"duplicate_of":null,"resolved_by":null,"resolved_at":null,"metadata":{},"version":2,"created_at":"2027-01-04T22:22:25.978Z","updated_at":"2027-01-04T22:22:25.979Z","expires_at":"2027-01-04T22:37:25.978Z","next_action":null,"status_token":"st_31a0387785c641b8bf22bc7cdff1b00ebd890c5876b1463aa6420cf2479dbf5a"}
7b82e7aa-d946-45b8-96cd-bbfa877da10f	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	e413a971-83e0-4832-ab07-ddd838a1de6b	2ae3f9b3-c477-4fac-8f45-edb2e2dc1f58	5	2027-01-04 22:22:26.007+00	2027-01-04 22:37:26.007+00	3	\N	0	f	f	paystack	50	NGN	\N	\N	succeeded	0	53854068883	\N	{"method":"card","email":"approve@example.com"}	{"status":"succeeded","gateway_id":"53854068883","resolved_by":"webhook","resolved_at":"2027-01-04T22:22:26.029Z","version":3,"updated_at":"2027-01-04T22:22:26.029Z"}	{"sends":1,"answered":1,"deadline":"2027-01-04T22:22:41.007Z","acknowledged":true,"next_action":{"type":"redirect","url":"http://127.0.0.1:43307/paystack/page/u00oqnblhw"},"reply_version":2}	{"id":"pay_7b82e7aad94645b896cdbbfa877da10f","status":"requires_action","pending_reason":null,"needs_review":false,"abandoned":false,"amount":"50.00","currency":"NGN","amount_refunded":"0.00","order_id":null,"description":null,"method":{"type":"card"},"gateway":"paystack","gateway_id":null,"receipt":null,"failure":null,"duplicate_of":null,"resolved_by":null,"resolved_at":null,"metadata":{},"version":2,"created_at":"2027-01-04T22:22:26.007Z","updated_at":"2027-01-04T22:22:26.008Z","expires_at":"2027-01-04T22:37:26.007Z","next_action":{"type":"redirect","url":"http://127.0.0.1:43307/paystack/page/u00oqnblhw"},"status_token":"st_7b82e7aad94645b896cdbbfa877da10f448f3a50cea54a338130205a7c0efe95"}
9798e672-7eff-4eef-a30c-30bf4f4620e7	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	5d058712-517a-4cd0-be42-e5465c912f95	21653f78-1549-427e-a9b2-6807dfa0086b	6	2027-01-04 22:22:26.037+00	2027-01-04 22:37:26.037+00	3	\N	0	f	f	ke-paybill	150	KES	\N	+254712345900	succeeded	0	ws_CO_U00OQNBLHY	U00OQNBLI0	{"method":"mobile_money","operator":"safaricom"}	{"status":"succeeded","gateway_id":"ws_CO_U00OQNBLHY","receipt":"U00OQNBLI0","resolved_by":"webhook","resolved_at":"2027-01-04T22:22:26.062Z","version":3,"updated_at":"2027-01-04T22:22:26.062Z"}	{"sends":1,"answered":1,"deadline":"2027-01-04T22:22:41.037Z","acknowledged":true,"reply_version":2}	{"id":"pay_9798e6727eff4eefa30c30bf4f4620e7","status":"pending","pending_reason":"awaiting_payer","needs_review":false,"abandoned":false,"amount":"150.00","currency":"KES","amount_refunded":"0.00","order_id":null,"description":null,"method":{"type":"mobile_money","phone":"+25471*****00"},"gateway":"ke-paybill","gateway_id":"ws_CO_U00OQNBLHY","receipt":null,"failure":null,"duplicate_of":null,"resolved_by":null,"resolved_at":null,"metadata":{},"version":2,"created_at":"2027-01-04T22:22:26.037Z","updated_at":"2027-01-04T22:22:26.040Z","expires_at":"2027-01-04T22:37:26.037Z","next_action":null,"status_token":"st_9798e6727eff4eefa30c30bf4f4620e7686dc715b63b4b4c8b59ab0798f5f7a7"}
031b08ae-0fe8-4d36-93cf-d86aee278003	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	7357b04d-880e-45bf-86f6-cb07e09483cd	f264fafb-a4ac-456f-b158-1fda9666a7f8	7	2027-01-04 22:22:26.067+00	2027-01-04 22:37:26.067+00	6	\N	1	f	t	mtn-zm	150	ZMW	order-1	+260961234900	succeeded	10	\N	53854068890	{"method":"mobile_money","operator":"mtn","description":"Ñsima \\u0026 \\"relish\\"\\t×2","metadata":{"till":"7"}}	{"status":"succeeded","amount_refunded":"10","receipt":"53854068890","resolved_by":"webhook","resolved_at":"2027-01-04T22:22:26.089Z","version":4,"updated_at":"2027-01-04T22:22:26.121Z"}	{"sends":1,"answered":1,"deadline":"2027-01-04T22:22:41.067Z","acknowledged":true,"reply_version":2}	{"id":"pay_031b08ae0fe84d3693cfd86aee278003","status":"pending","pending_reason":"awaiting_payer","needs_review":false,"abandoned":false,"amount":"150.00","currency":"ZMW","amount_refunded":"0.00","order_id":"order-1","description":"Ñsima \\u0026 \\"relish\\"\\t×2","method":{"type":"mobile_money","phone":"+26096*****00"},"gateway":"mtn-zm","gateway_id":null,"receipt":null,"failure":null,"duplicate_of":null,"resolved_by":null,"resolved_at":null,"metadata":{"till":"7"},"version":2,"created_at":"2027-01-04T22:22:26.067Z","updated_at":"2027-01-04T22:22:26.067Z","expires_at":"2027-01-04T22:37:26.067Z","next_action":null,"status_token":"st_031b08ae0fe84d3693cfd86aee27800351254217092f41e0b646157bc43ed00b"}
d281e6cd-b6d1-4403-a44e-ad2d949a345f	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	c5a9b535-02fd-465f-b4a5-bf5af920e9e0	7641a352-712c-4448-8829-1dcc64612f23	8	2027-01-04 22:22:26.129+00	2027-01-04 22:37:26.129+00	6	\N	1	f	f	mtn-zm	150	ZMW	\N	+260961234912	succeeded	0	\N	53854068894	{"method":"mobile_money","operator":"mtn"}	{"status":"succeeded","receipt":"53854068894","resolved_by":"webhook","resolved_at":"2027-01-04T22:22:26.151Z","version":3,"updated_at":"2027-01-04T22:22:26.151Z"}	{"sends":1,"answered":1,"deadline":"2027-01-04T22:22:41.129Z","acknowledged":true,"reply_version":2}	{"id":"pay_d281e6cdb6d14403a44ead2d949a345f","status":"pending","pending_reason":"awaiting_payer","needs_review":false,"abandoned":false,"amount":"150.00","currency":"ZMW","amount_refunded":"0.00","order_id":null,"description":null,"method":{"type":"mobile_money","phone":"+26096*****12"},"gateway":"mtn-zm","gateway_id":null,"receipt":null,"failure":null,"duplicate_of":null,"resolved_by":null,"resolved_at":null,"metadata":{},"version":2,"created_at":"2027-01-04T22:22:26.129Z","updated_at":"2027-01-04T22:22:26.130Z","expires_at":"2027-01-04T22:37:26.129Z","next_action":null,"status_token":"st_d281e6cdb6d14403a44ead2d949a345f360a3985baac4f978ca597b84e355876"}
9d2517ca-4b38-4e23-9bb2-97f07081b204	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	83f49401-3e36-4e12-8145-86e622f0f167	3e980c1a-08a4-429a-9be9-abb24ecd071f	10	2027-01-04 22:22:26.231+00	2027-01-04 22:37:26.231+00	3	\N	0	f	f	stripe	50	USD	\N	\N	canceled	0	pi_U00OQNBLIF	\N	{"method":"card"}	{"status":"canceled","gateway_id":"pi_U00OQNBLIF","resolved_by":"reply","resolved_at":"2027-01-04T22:22:26.235Z","version":3,"updated_at":"2027-01-04T22:22:26.235Z"}	{"sends":1,"answered":1,"deadline":"2027-01-04T22:22:41.231Z","acknowledged":true,"next_action":{"type":"use_sdk","step":"collect","client_secret":"pi_U00OQNBLIF_secret_sandbox","publishable_key":"pk_test_sandboxstripe"},"reply_version":2}	{"id":"pay_9d2517ca4b384e239bb297f07081b204","status":"requires_action","pending_reason":null,"needs_review":false,"abandoned":false,"amount":"50.00","currency":"USD","amount_refunded":"0.00","order_id":null,"description":null,"method":{"type":"card"},"gateway":"stripe","gateway_id":"pi_U00OQNBLIF","receipt":null,"failure":null,"duplicate_of":null,"resolved_by":null,"resolved_at":null,"metadata":{},"version":2,"created_at":"2027-01-04T22:22:26.231Z","updated_at":"2027-01-04T22:22:26.232Z","expires_at":"2027-01-04T22:37:26.231Z","next_action":{"type":"use_sdk","step":"collect","client_secret":"pi_U00OQNBLIF_secret_sandbox","publishable_key":"pk_test_sandboxstripe"},"status_token":"st_9d2517ca4b384e239bb297f07081b2041f763a99ae414e17aaed5b442a88d01c"}
fc168811-30fb-48e4-91a5-fddbdb032885	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	e500a84b-899b-486a-8efb-28066ac023ed	96047f89-ddc4-4d91-963e-b67720244164	12	2027-01-04 22:22:26.237+00	2027-01-04 22:37:26.237+00	2	\N	0	f	f	stripe	50	USD	\N	\N	failed	0	pi_U00OQNBLIH	\N	{"method":"card","token":"pm_card_visa_chargeDeclined"}	{"status":"failed","gateway_id":"pi_U00OQNBLIH","failure":{"code":"declined","message":"The payment was declined.","gateway_code":"generic_decline"},"resolved_by":"reply","resolved_at":"2027-01-04T22:22:26.238Z","version":2,"updated_at":"2027-01-04T22:22:26.238Z"}	{"sends":1,"answered":1,"deadline":"2027-01-04T22:22:41.237Z","reply_version":2}	{"id":"pay_fc16881130fb48e491a5fddbdb032885","status":"failed","pending_reason":null,"needs_review":false,"abandoned":false,"amount":"50.00","currency":"USD","amount_refunded":"0.00","order_id":null,"description":null,"method":{"type":"card"},"gateway":"stripe","gateway_id":"pi_U00OQNBLIH","receipt":null,"failure":{"code":"declined","message":"The payment was declined.","gateway_code":"generic_decline"},"duplicate_of":null,"resolved_by":"reply","resolved_at":"2027-01-04T22:22:26.238Z","metadata":{},"version":2,"created_at":"2027-01-04T22:22:26.237Z","updated_at":"2027-01-04T22:22:26.238Z","expires_at":"2027-01-04T22:37:26.237Z","next_action":null,"status_token":"st_fc16881130fb48e491a5fddbdb032885bf60d7826f9e4164a839236303ccd3ad"}
226de0dc-ae0e-4f6e-9c69-c948ba2a0785	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	798d8e72-f808-484a-9037-1138ed86502d	028b3aad-96e2-4d44-a418-aa4be29ba587	9	2027-01-04 22:22:26.186+00	2027-01-04 22:37:26.186+00	7	2027-01-06 23:35:51.035+00	1	f	f	mtn-zm	150	ZMW	\N	+260961234911	succeeded	0	\N	53854068899	{"method":"mobile_money","operator":"mtn"}	{"status":"succeeded","receipt":"53854068899","resolved_by":"webhook","resolved_at":"2027-01-04T22:22:26.216Z","version":3,"updated_at":"2027-01-04T22:22:26.216Z"}	{"sends":1,"answered":1,"deadline":"2027-01-04T22:22:41.186Z","acknowledged":true,"flags":["stuck_pending re_7f0a52bdc79e44b3986445c06cb83cf7"],"reply_version":2}	{"id":"pay_226de0dcae0e4f6e9c69c948ba2a0785","status":"pending","pending_reason":"awaiting_payer","needs_review":false,"abandoned":false,"amount":"150.00","currency":"ZMW","amount_refunded":"0.00","order_id":null,"description":null,"method":{"type":"mobile_money","phone":"+26096*****11"},"gateway":"mtn-zm","gateway_id":null,"receipt":null,"failure":null,"duplicate_of":null,"resolved_by":null,"resolved_at":null,"metadata":{},"version":2,"created_at":"2027-01-04T22:22:26.186Z","updated_at":"2027-01-04T22:22:26.195Z","expires_at":"2027-01-04T22:37:26.186Z","next_action":null,"status_token":"st_226de0dcae0e4f6e9c69c948ba2a07852ee5b05f9e4b43d887e3935ac0756936"}
1df070b4-b868-4b1b-93c6-75d14398679a	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	0810df4b-c683-4686-9fce-ee3752cd1aea	3f6cee1c-3c97-4402-80f4-cb2280395784	13	2027-01-04 22:22:26.241+00	2027-01-04 22:37:26.241+00	5	\N	0	f	f	mtn-zm	150	ZMW	\N	+260961234901	succeeded	0	\N	53854068909	{"method":"mobile_money","operator":"mtn"}	{"status":"succeeded","receipt":"53854068909","resolved_by":"webhook","resolved_at":"2027-01-04T22:22:26.27Z","version":4,"updated_at":"2027-01-04T22:22:26.27Z"}	{"sends":1,"answered":1,"deadline":"2027-01-04T22:22:41.241Z","acknowledged":true,"flags":["late_success "],"reply_version":2}	{"id":"pay_1df070b4b8684b1b93c675d14398679a","status":"pending","pending_reason":"awaiting_payer","needs_review":false,"abandoned":false,"amount":"150.00","currency":"ZMW","amount_refunded":"0.00","order_id":null,"description":null,"method":{"type":"mobile_money","phone":"+26096*****01"},"gateway":"mtn-zm","gateway_id":null,"receipt":null,"failure":null,"duplicate_of":null,"resolved_by":null,"resolved_at":null,"metadata":{},"version":2,"created_at":"2027-01-04T22:22:26.241Z","updated_at":"2027-01-04T22:22:26.243Z","expires_at":"2027-01-04T22:37:26.241Z","next_action":null,"status_token":"st_1df070b4b8684b1b93c675d14398679ab1f7be2f78e243a9873e243a7dfa96d0"}
b9e65cbe-d801-4fee-9d53-dc7c37390038	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	7193dea3-2211-4994-bcc2-b3ce8b94627d	8fd584f0-539f-402d-92f4-85bf54e81f26	14	2027-01-04 22:22:26.296+00	2027-01-04 22:37:26.296+00	4	\N	1	f	f	stripe	50	USD	\N	\N	succeeded	5	pi_U00OQNBLIN	ch_U00OQNBLIO	{"method":"card","token":"pm_card_visa"}	{"status":"succeeded","amount_refunded":"5","gateway_id":"pi_U00OQNBLIN","receipt":"ch_U00OQNBLIO","resolved_by":"reply","resolved_at":"2027-01-04T22:22:26.297Z","version":3,"updated_at":"2027-01-04T22:22:26.302Z"}	{"sends":1,"answered":1,"deadline":"2027-01-04T22:22:41.296Z","acknowledged":true,"flags":["dispute dp_U00OQNBLIO"],"reply_version":2}	{"id":"pay_b9e65cbed8014fee9d53dc7c37390038","status":"succeeded","pending_reason":null,"needs_review":false,"abandoned":false,"amount":"50.00","currency":"USD","amount_refunded":"0.00","order_id":null,"description":null,"method":{"type":"card"},"gateway":"stripe","gateway_id":"pi_U00OQNBLIN","receipt":"ch_U00OQNBLIO","failure":null,"duplicate_of":null,"resolved_by":"reply","resolved_at":"2027-01-04T22:22:26.297Z","metadata":{},"version":2,"created_at":"2027-01-04T22:22:26.296Z","updated_at":"2027-01-04T22:22:26.297Z","expires_at":"2027-01-04T22:37:26.296Z","next_action":null,"status_token":"st_b9e65cbed8014fee9d53dc7c3739003872618cf8dccb4b6e87966ed29566083e"}
06990277-d802-446a-86ee-203d6b2a55dd	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	8f1930e7-d78c-4da3-ad7d-7b38c4126292	8b4a8532-354f-4e08-9dbd-904831a48ea5	15	2027-01-04 22:22:26.328+00	2027-01-04 22:37:26.328+00	3	\N	0	f	f	stripe	50	USD	\N	\N	expired	0	pi_U00OQNBLIX	\N	{"method":"card"}	{"status":"expired","gateway_id":"pi_U00OQNBLIX","resolved_by":"poll","resolved_at":"2027-01-04T22:37:27.018Z","version":3,"updated_at":"2027-01-04T22:37:27.018Z"}	{"sends":1,"answered":1,"deadline":"2027-01-04T22:22:41.328Z","acknowledged":true,"next_action":{"type":"use_sdk","step":"collect","client_secret":"pi_U00OQNBLIX_secret_sandbox","publishable_key":"pk_test_sandboxstripe"},"reply_version":2}	{"id":"pay_06990277d802446a86ee203d6b2a55dd","status":"requires_action","pending_reason":null,"needs_review":false,"abandoned":false,"amount":"50.00","currency":"USD","amount_refunded":"0.00","order_id":null,"description":null,"method":{"type":"card"},"gateway":"stripe","gateway_id":"pi_U00OQNBLIX","receipt":null,"failure":null,"duplicate_of":null,"resolved_by":null,"resolved_at":null,"metadata":{},"version":2,"created_at":"2027-01-04T22:22:26.328Z","updated_at":"2027-01-04T22:22:26.334Z","expires_at":"2027-01-04T22:37:26.328Z","next_action":{"type":"use_sdk","step":"collect","client_secret":"pi_U00OQNBLIX_secret_sandbox","publishable_key":"pk_test_sandboxstripe"},"status_token":"st_06990277d802446a86ee203d6b2a55ddda5462c53032471bb68c1dbe17e59448"}
4c25a49b-d726-457c-a3bc-8b6216d83ab2	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	81ae4511-e94f-4e6e-b518-ad9b086d0f2c	c848f9ff-2d53-48da-a49b-fd471d259487	11	2027-01-04 22:22:26.235+00	2027-01-04 22:37:26.235+00	6	2027-01-06 23:35:39.744882+00	0	f	f	mtn-zm	150	ZMW	\N	+260961234907	pending	0	\N	\N	{"method":"mobile_money","operator":"mtn"}	{"status":"pending","pending_reason":"awaiting_payer","needs_review":true,"version":3,"updated_at":"2027-01-04T22:22:26.257Z"}	{"sends":1,"answered":1,"deadline":"2027-01-04T22:22:41.235Z","acknowledged":true,"prompted_at":"2027-01-04T22:22:26.257Z","flags":["amount_mismatch ","stuck_pending "],"reply_version":2}	{"id":"pay_4c25a49bd726457ca3bc8b6216d83ab2","status":"pending","pending_reason":"awaiting_payer","needs_review":false,"abandoned":false,"amount":"150.00","currency":"ZMW","amount_refunded":"0.00","order_id":null,"description":null,"method":{"type":"mobile_money","phone":"+26096*****07"},"gateway":"mtn-zm","gateway_id":null,"receipt":null,"failure":null,"duplicate_of":null,"resolved_by":null,"resolved_at":null,"metadata":{},"version":2,"created_at":"2027-01-04T22:22:26.235Z","updated_at":"2027-01-04T22:22:26.236Z","expires_at":"2027-01-04T22:37:26.235Z","next_action":null,"status_token":"st_4c25a49bd726457ca3bc8b6216d83ab223d24ecdb4f543179e528f50e4fcb0dd"}
51700303-0f2d-4d5c-9c48-6a15fa446676	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	bc90862f-0a84-406d-be49-3464651ccd07	484eda40-1e7e-4370-bee2-7d6509bdcb39	16	2027-01-06 22:37:30.047+00	2027-01-06 22:52:30.047+00	2	2027-01-06 22:37:32.048+00	0	f	t	mtn-zm	150	ZMW	order-2	+260961234908	pending	0	\N	\N	{"method":"mobile_money","operator":"mtn"}	{"status":"pending","pending_reason":"awaiting_payer","version":2,"updated_at":"2027-01-06T22:37:30.048Z"}	{"sends":1,"answered":1,"deadline":"2027-01-06T22:37:45.047Z","acknowledged":true,"reply_version":2}	{"id":"pay_517003030f2d4d5c9c486a15fa446676","status":"pending","pending_reason":"awaiting_payer","needs_review":false,"abandoned":false,"amount":"150.00","currency":"ZMW","amount_refunded":"0.00","order_id":"order-2","description":null,"method":{"type":"mobile_money","phone":"+26096*****08"},"gateway":"mtn-zm","gateway_id":null,"receipt":null,"failure":null,"duplicate_of":null,"resolved_by":null,"resolved_at":null,"metadata":{},"version":2,"created_at":"2027-01-06T22:37:30.047Z","updated_at":"2027-01-06T22:37:30.048Z","expires_at":"2027-01-06T22:52:30.047Z","next_action":null,"status_token":"st_517003030f2d4d5c9c486a15fa446676fdc3698d87524d398304f15842eaafe4"}
6684f474-647d-40e5-b395-ad95ae2ba8a7	6b6dbc21-a960-4d06-b54e-53c00bf9aa97	a0beea98-7fd9-4388-a1a9-5b746b8bed32	d105a392-3fdf-447e-85bc-d27e84e1f285	17	2027-01-06 22:37:30.049+00	2027-01-06 22:52:30.049+00	2	2027-01-06 22:37:32.049+00	0	f	f	stripe	50	USD	\N	\N	requires_action	0	pi_U00OQNBLIZ	\N	{"method":"card"}	{"status":"requires_action","gateway_id":"pi_U00OQNBLIZ","version":2,"updated_at":"2027-01-06T22:37:30.049Z"}	{"sends":1,"answered":1,"deadline":"2027-01-06T22:37:45.049Z","acknowledged":true,"next_action":{"type":"use_sdk","step":"collect","client_secret":"pi_U00OQNBLIZ_secret_sandbox","publishable_key":"pk_test_sandboxstripe"},"reply_version":2}	{"id":"pay_6684f474647d40e5b395ad95ae2ba8a7","status":"requires_action","pending_reason":null,"needs_review":false,"abandoned":false,"amount":"50.00","currency":"USD","amount_refunded":"0.00","order_id":null,"description":null,"method":{"type":"card"},"gateway":"stripe","gateway_id":"pi_U00OQNBLIZ","receipt":null,"failure":null,"duplicate_of":null,"resolved_by":null,"resolved_at":null,"metadata":{},"version":2,"created_at":"2027-01-06T22:37:30.049Z","updated_at":"2027-01-06T22:37:30.049Z","expires_at":"2027-01-06T22:52:30.049Z","next_action":{"type":"use_sdk","step":"collect","client_secret":"pi_U00OQNBLIZ_secret_sandbox","publishable_key":"pk_test_sandboxstripe"},"status_token":"st_6684f474647d40e5b395ad95ae2ba8a71071e42f364d4fa38e23f3959c8fc371"}
\.
COPY public.refunds (id, payment_id, "position", created_at, amount, origin, status, gateway_id, document) FROM stdin;
53175c5a-bbf6-439d-ae63-88247b4d0b4e	031b08ae-0fe8-4d36-93cf-d86aee278003	0	2027-01-04 22:22:26.095+00	10	api	succeeded	53854068892	{"id":"53175c5a-bbf6-439d-ae63-88247b4d0b4e","amount":"10","origin":"api","created_at":"2027-01-04T22:22:26.095Z","fingerprint":"c9a19034-ab31-408e-b30d-bd6da883a0a1","status":"succeeded","gateway_id":"53854068892","version":2,"updated_at":"2027-01-04T22:22:26.121Z","sends":1,"answered":1,"deadline":"2027-01-04T22:22:41.095Z","acknowledged":true,"reply":"{\\"id\\":\\"re_53175c5abbf6439dae6388247b4d0b4e\\",\\"payment_intent\\":\\"pay_031b08ae0fe84d3693cfd86aee278003\\",\\"status\\":\\"pending\\",\\"amount\\":\\"10.00\\",\\"currency\\":\\"ZMW\\",\\"gateway_id\\":null,\\"failure\\":null,\\"needs_review\\":false,\\"origin\\":\\"api\\",\\"version\\":1,\\"created_at\\":\\"2027-01-04T22:22:26.095Z\\",\\"updated_at\\":\\"2027-01-04T22:22:26.095Z\\"}"}
d5a7808d-60c1-493f-8a4b-507046d755ee	d281e6cd-b6d1-4403-a44e-ad2d949a345f	0	2027-01-04 22:22:26.157+00	10	api	failed	\N	{"id":"d5a7808d-60c1-493f-8a4b-507046d755ee","amount":"10","origin":"api","created_at":"2027-01-04T22:22:26.157Z","fingerprint":"81351e16-6816-4741-bfe7-612fd7d3e12d","status":"failed","failure":{"code":"gateway_refused","message":"The payment provider could not carry this out.","gateway_code":"PAYEE_NOT_ALLOWED_TO_RECEIVE"},"version":2,"updated_at":"2027-01-04T22:22:26.18Z","sends":1,"answered":1,"deadline":"2027-01-04T22:22:41.157Z","acknowledged":true,"reply":"{\\"id\\":\\"re_d5a7808d60c1493f8a4b507046d755ee\\",\\"payment_intent\\":\\"pay_d281e6cdb6d14403a44ead2d949a345f\\",\\"status\\":\\"pending\\",\\"amount\\":\\"10.00\\",\\"currency\\":\\"ZMW\\",\\"gateway_id\\":null,\\"failure\\":null,\\"needs_review\\":false,\\"origin\\":\\"api\\",\\"version\\":1,\\"created_at\\":\\"2027-01-04T22:22:26.157Z\\",\\"updated_at\\":\\"2027-01-04T22:22:26.157Z\\"}"}
b9753d47-bf16-4d4c-be50-498e96f65086	b9e65cbe-d801-4fee-9d53-dc7c37390038	0	2027-01-04 22:22:26.302+00	5	gateway	succeeded	re_U00OQNBLIT	{"id":"b9753d47-bf16-4d4c-be50-498e96f65086","amount":"5","origin":"gateway","created_at":"2027-01-04T22:22:26.302Z","status":"succeeded","gateway_id":"re_U00OQNBLIT","version":1,"updated_at":"2027-01-04T22:22:26.302Z","acknowledged":true}
7f0a52bd-c79e-44b3-9864-45c06cb83cf7	226de0dc-ae0e-4f6e-9c69-c948ba2a0785	0	2027-01-04 22:22:26.23+00	10	api	pending	\N	{"id":"7f0a52bd-c79e-44b3-9864-45c06cb83cf7","amount":"10","origin":"api","created_at":"2027-01-04T22:22:26.23Z","fingerprint":"e8d9bfeb-5140-4e28-ae63-f925fc80a5db","status":"pending","needs_review":true,"version":2,"updated_at":"2027-01-06T22:37:27.035Z","sends":1,"answered":1,"deadline":"2027-01-04T22:22:41.23Z","acknowledged":true,"reply":"{\\"id\\":\\"re_7f0a52bdc79e44b3986445c06cb83cf7\\",\\"payment_intent\\":\\"pay_226de0dcae0e4f6e9c69c948ba2a0785\\",\\"status\\":\\"pending\\",\\"amount\\":\\"10.00\\",\\"currency\\":\\"ZMW\\",\\"gateway_id\\":null,\\"failure\\":null,\\"needs_review\\":false,\\"origin\\":\\"api\\",\\"version\\":1,\\"created_at\\":\\"2027-01-04T22:22:26.230Z\\",\\"updated_at\\":\\"2027-01-04T22:22:26.230Z\\"}"}
\.
COPY public.replicas (id, seen_at) FROM stdin;
5f8faaf4-e2a5-4bf8-8f81-9e07d0b7616b	2027-01-04 22:22:28.00473+00
\.
COPY public.rollup_marks (zone, epoch, xid, seq) FROM stdin;
UTC	1799101345903	828	0
\.
COPY public.rollups (zone, at, born, gateway, currency, movement, source, count, amount) FROM stdin;
UTC	2027-01-04 00:00:00+00	2027-01-04 00:00:00+00	stripe	USD	refunded	webhook	1	5
UTC	2027-01-04 00:00:00+00	2027-01-04 00:00:00+00	stripe	USD	succeeded	reply	2	100
UTC	2027-01-04 00:00:00+00	2027-01-04 00:00:00+00	pawapay	MWK	succeeded	webhook	1	150
UTC	2027-01-04 00:00:00+00	2027-01-04 00:00:00+00	mtn-zm	ZMW	refunded	webhook	1	10
UTC	2027-01-04 00:00:00+00	2027-01-04 00:00:00+00	mtn-zm	ZMW	created	request	6	900
UTC	2027-01-04 00:00:00+00	2027-01-04 00:00:00+00	mtn-zm	ZMW	failed	webhook	1	150
UTC	2027-01-04 00:00:00+00	2027-01-04 00:00:00+00	pawapay	MWK	created	request	1	150
UTC	2027-01-04 00:00:00+00	2027-01-04 00:00:00+00	paystack	NGN	succeeded	webhook	1	50
UTC	2027-01-04 00:00:00+00	2027-01-04 00:00:00+00	mtn-zm	ZMW	late_succeeded	webhook	1	150
UTC	2027-01-04 00:00:00+00	2027-01-04 00:00:00+00	ke-paybill	KES	created	request	1	150
UTC	2027-01-04 00:00:00+00	2027-01-04 00:00:00+00	stripe	USD	failed	reply	1	50
UTC	2027-01-04 00:00:00+00	2027-01-04 00:00:00+00	paystack	NGN	created	request	1	50
UTC	2027-01-04 00:00:00+00	2027-01-04 00:00:00+00	stripe	USD	created	request	5	250
UTC	2027-01-04 00:00:00+00	2027-01-04 00:00:00+00	ke-paybill	KES	succeeded	webhook	1	150
UTC	2027-01-04 00:00:00+00	2027-01-04 00:00:00+00	airtel-zm	ZMW	succeeded	webhook	1	150
UTC	2027-01-04 00:00:00+00	2027-01-04 00:00:00+00	airtel-zm	ZMW	created	request	1	150
UTC	2027-01-04 00:00:00+00	2027-01-04 00:00:00+00	mtn-zm	ZMW	succeeded	webhook	4	600
UTC	2027-01-04 00:00:00+00	2027-01-04 00:00:00+00	stripe	USD	canceled	request	1	50
UTC	2027-01-04 00:00:00+00	2027-01-04 00:00:00+00	stripe	USD	expired	poll	1	50
\.
COPY public.signoffs (id, from_day, to_day, starts_at, ends_at, signer, signed_at, report, imports) FROM stdin;
1b179db9-fd2a-4ac9-a71c-d533c321d55d	2027-01-04	2027-01-04	2027-01-04 00:00:00+00	2027-01-05 00:00:00+00	Finance Tester	2027-01-06 22:37:27.051+00	{"timezone":"UTC","rows":[{"gateway":"airtel-zm","currency":"ZMW","created":{"count":1,"amount":"150.00"},"succeeded":{"count":1,"amount":"150.00"},"failed":{"count":0,"amount":"0.00"},"canceled":{"count":0,"amount":"0.00"},"expired":{"count":0,"amount":"0.00"},"late_succeeded":{"count":0,"amount":"0.00"},"collected":{"count":1,"amount":"150.00"},"refunded":{"count":0,"amount":"0.00"},"refund_reversed":{"count":0,"amount":"0.00"},"net_collected":"150.00","resolved_by":{"reply":0,"webhook":1,"poll":0,"statement":0,"person":0},"callbacks":{"expected":1,"arrived":1,"percent":100},"statement":null,"opening_pending":{"count":0,"amount":"0.00"},"closing_pending":{"count":0,"amount":"0.00"},"open_by_age":[{"days":"0","count":0,"amount":"0.00","created_from":"2027-01-04","created_to":"2027-01-04"},{"days":"1-3","count":0,"amount":"0.00","created_from":"2027-01-01","created_to":"2027-01-03"},{"days":"4-7","count":0,"amount":"0.00","created_from":"2026-12-28","created_to":"2026-12-31"},{"days":"8-30","count":0,"amount":"0.00","created_from":"2026-12-05","created_to":"2026-12-27"},{"days":"31-60","count":0,"amount":"0.00","created_from":"2026-11-05","created_to":"2026-12-04"},{"days":"61-90","count":0,"amount":"0.00","created_from":"2026-10-06","created_to":"2026-11-04"},{"days":"91+","count":0,"amount":"0.00","created_to":"2026-10-05"}]},{"gateway":"ke-paybill","currency":"KES","created":{"count":1,"amount":"150.00"},"succeeded":{"count":1,"amount":"150.00"},"failed":{"count":0,"amount":"0.00"},"canceled":{"count":0,"amount":"0.00"},"expired":{"count":0,"amount":"0.00"},"late_succeeded":{"count":0,"amount":"0.00"},"collected":{"count":1,"amount":"150.00"},"refunded":{"count":0,"amount":"0.00"},"refund_reversed":{"count":0,"amount":"0.00"},"net_collected":"150.00","resolved_by":{"reply":0,"webhook":1,"poll":0,"statement":0,"person":0},"callbacks":{"expected":1,"arrived":1,"percent":100},"statement":null,"opening_pending":{"count":0,"amount":"0.00"},"closing_pending":{"count":0,"amount":"0.00"},"open_by_age":[{"days":"0","count":0,"amount":"0.00","created_from":"2027-01-04","created_to":"2027-01-04"},{"days":"1-3","count":0,"amount":"0.00","created_from":"2027-01-01","created_to":"2027-01-03"},{"days":"4-7","count":0,"amount":"0.00","created_from":"2026-12-28","created_to":"2026-12-31"},{"days":"8-30","count":0,"amount":"0.00","created_from":"2026-12-05","created_to":"2026-12-27"},{"days":"31-60","count":0,"amount":"0.00","created_from":"2026-11-05","created_to":"2026-12-04"},{"days":"61-90","count":0,"amount":"0.00","created_from":"2026-10-06","created_to":"2026-11-04"},{"days":"91+","count":0,"amount":"0.00","created_to":"2026-10-05"}]},{"gateway":"mtn-zm","currency":"ZMW","created":{"count":6,"amount":"900.00"},"succeeded":{"count":4,"amount":"600.00"},"failed":{"count":1,"amount":"150.00"},"canceled":{"count":0,"amount":"0.00"},"expired":{"count":0,"amount":"0.00"},"late_succeeded":{"count":1,"amount":"150.00"},"collected":{"count":5,"amount":"750.00"},"refunded":{"count":1,"amount":"10.00"},"refund_reversed":{"count":0,"amount":"0.00"},"net_collected":"740.00","resolved_by":{"reply":0,"webhook":6,"poll":0,"statement":0,"person":0},"callbacks":{"expected":5,"arrived":5,"percent":100},"statement":{"collections":{"count":7,"amount":"913.00"},"refunds":{"count":0,"amount":"0.00"},"fees":{"count":6,"amount":"18.00"},"disputes":{"count":0,"amount":"0.00"},"payouts":{"count":0,"amount":"0.00"},"internal":{"count":0,"amount":"0.00"},"other":{"count":0,"amount":"0.00"},"net":"895.00","difference":"173.00","late_lines":0},"opening_pending":{"count":0,"amount":"0.00"},"closing_pending":{"count":1,"amount":"150.00"},"open_by_age":[{"days":"0","count":1,"amount":"150.00","created_from":"2027-01-04","created_to":"2027-01-04"},{"days":"1-3","count":0,"amount":"0.00","created_from":"2027-01-01","created_to":"2027-01-03"},{"days":"4-7","count":0,"amount":"0.00","created_from":"2026-12-28","created_to":"2026-12-31"},{"days":"8-30","count":0,"amount":"0.00","created_from":"2026-12-05","created_to":"2026-12-27"},{"days":"31-60","count":0,"amount":"0.00","created_from":"2026-11-05","created_to":"2026-12-04"},{"days":"61-90","count":0,"amount":"0.00","created_from":"2026-10-06","created_to":"2026-11-04"},{"days":"91+","count":0,"amount":"0.00","created_to":"2026-10-05"}]},{"gateway":"pawapay","currency":"MWK","created":{"count":1,"amount":"150.00"},"succeeded":{"count":1,"amount":"150.00"},"failed":{"count":0,"amount":"0.00"},"canceled":{"count":0,"amount":"0.00"},"expired":{"count":0,"amount":"0.00"},"late_succeeded":{"count":0,"amount":"0.00"},"collected":{"count":1,"amount":"150.00"},"refunded":{"count":0,"amount":"0.00"},"refund_reversed":{"count":0,"amount":"0.00"},"net_collected":"150.00","resolved_by":{"reply":0,"webhook":1,"poll":0,"statement":0,"person":0},"callbacks":{"expected":1,"arrived":1,"percent":100},"statement":null,"opening_pending":{"count":0,"amount":"0.00"},"closing_pending":{"count":0,"amount":"0.00"},"open_by_age":[{"days":"0","count":0,"amount":"0.00","created_from":"2027-01-04","created_to":"2027-01-04"},{"days":"1-3","count":0,"amount":"0.00","created_from":"2027-01-01","created_to":"2027-01-03"},{"days":"4-7","count":0,"amount":"0.00","created_from":"2026-12-28","created_to":"2026-12-31"},{"days":"8-30","count":0,"amount":"0.00","created_from":"2026-12-05","created_to":"2026-12-27"},{"days":"31-60","count":0,"amount":"0.00","created_from":"2026-11-05","created_to":"2026-12-04"},{"days":"61-90","count":0,"amount":"0.00","created_from":"2026-10-06","created_to":"2026-11-04"},{"days":"91+","count":0,"amount":"0.00","created_to":"2026-10-05"}]},{"gateway":"paystack","currency":"NGN","created":{"count":1,"amount":"50.00"},"succeeded":{"count":1,"amount":"50.00"},"failed":{"count":0,"amount":"0.00"},"canceled":{"count":0,"amount":"0.00"},"expired":{"count":0,"amount":"0.00"},"late_succeeded":{"count":0,"amount":"0.00"},"collected":{"count":1,"amount":"50.00"},"refunded":{"count":0,"amount":"0.00"},"refund_reversed":{"count":0,"amount":"0.00"},"net_collected":"50.00","resolved_by":{"reply":0,"webhook":1,"poll":0,"statement":0,"person":0},"callbacks":{"expected":1,"arrived":1,"percent":100},"statement":null,"opening_pending":{"count":0,"amount":"0.00"},"closing_pending":{"count":0,"amount":"0.00"},"open_by_age":[{"days":"0","count":0,"amount":"0.00","created_from":"2027-01-04","created_to":"2027-01-04"},{"days":"1-3","count":0,"amount":"0.00","created_from":"2027-01-01","created_to":"2027-01-03"},{"days":"4-7","count":0,"amount":"0.00","created_from":"2026-12-28","created_to":"2026-12-31"},{"days":"8-30","count":0,"amount":"0.00","created_from":"2026-12-05","created_to":"2026-12-27"},{"days":"31-60","count":0,"amount":"0.00","created_from":"2026-11-05","created_to":"2026-12-04"},{"days":"61-90","count":0,"amount":"0.00","created_from":"2026-10-06","created_to":"2026-11-04"},{"days":"91+","count":0,"amount":"0.00","created_to":"2026-10-05"}]},{"gateway":"stripe","currency":"USD","created":{"count":5,"amount":"250.00"},"succeeded":{"count":2,"amount":"100.00"},"failed":{"count":1,"amount":"50.00"},"canceled":{"count":1,"amount":"50.00"},"expired":{"count":1,"amount":"50.00"},"late_succeeded":{"count":0,"amount":"0.00"},"collected":{"count":2,"amount":"100.00"},"refunded":{"count":1,"amount":"5.00"},"refund_reversed":{"count":0,"amount":"0.00"},"net_collected":"95.00","resolved_by":{"reply":4,"webhook":0,"poll":1,"statement":0,"person":0},"callbacks":{"expected":0,"arrived":0,"percent":null},"statement":null,"opening_pending":{"count":0,"amount":"0.00"},"closing_pending":{"count":0,"amount":"0.00"},"open_by_age":[{"days":"0","count":0,"amount":"0.00","created_from":"2027-01-04","created_to":"2027-01-04"},{"days":"1-3","count":0,"amount":"0.00","created_from":"2027-01-01","created_to":"2027-01-03"},{"days":"4-7","count":0,"amount":"0.00","created_from":"2026-12-28","created_to":"2026-12-31"},{"days":"8-30","count":0,"amount":"0.00","created_from":"2026-12-05","created_to":"2026-12-27"},{"days":"31-60","count":0,"amount":"0.00","created_from":"2026-11-05","created_to":"2026-12-04"},{"days":"61-90","count":0,"amount":"0.00","created_from":"2026-10-06","created_to":"2026-11-04"},{"days":"91+","count":0,"amount":"0.00","created_to":"2026-10-05"}]}],"coverage":[{"gateway":"airtel-zm","currency":"ZMW","days_with_statement":[],"days_without_statement":["2027-01-04"],"days_with_totals_only":[]},{"gateway":"ke-paybill","currency":"KES","days_with_statement":[],"days_without_statement":["2027-01-04"],"days_with_totals_only":[]},{"gateway":"mtn-zm","currency":"ZMW","days_with_statement":["2027-01-04"],"days_without_statement":[],"days_with_totals_only":[]},{"gateway":"pawapay","currency":"MWK","days_with_statement":[],"days_without_statement":["2027-01-04"],"days_with_totals_only":[]},{"gateway":"paystack","currency":"NGN","days_with_statement":[],"days_without_statement":["2027-01-04"],"days_with_totals_only":[]},{"gateway":"stripe","currency":"USD","days_with_statement":[],"days_without_statement":["2027-01-04"],"days_with_totals_only":[]}],"days":[{"date":"2027-01-04","gateway":"mtn-zm","currency":"ZMW","collections":{"count":7,"amount":"913.00"},"refunds":{"count":0,"amount":"0.00"},"fees":{"count":6,"amount":"18.00"},"disputes":{"count":0,"amount":"0.00"},"payouts":{"count":0,"amount":"0.00"},"internal":{"count":0,"amount":"0.00"},"other":{"count":0,"amount":"0.00"},"net":"895.00","difference":"173.00","late_lines":0}]}	{1}
\.
COPY public.statement_imports (id, number, gateway, status, source, fingerprint, imported_by, created_at, heartbeat_at, live_at, first_day, last_day, currencies, matchable, lists_refunds, covers, covers_surely, summary, settled, voided_at, voided_by, void_note) FROM stdin;
ca20a2a0-77bf-4b93-80fd-6d0cdaf55500	1	mtn-zm	live	file	6dfe02769f593206ab22cee15be9d1a5f6c950c3fdac8c430dd3e2853b69a4b6     \n	Finance Tester	2027-01-06 22:37:27.022+00	2027-01-04 22:22:27.03355+00	2027-01-06 22:37:27.033+00	2027-01-04	2027-01-04	{ZMW}	t	t	["2027-01-04 00:00:00+00","2027-01-05 00:00:00+00")	["2027-01-04 00:05:00+00","2027-01-04 23:00:00+00")	{"layout":"plain","sha256":"6dfe02769f593206ab22cee15be9d1a5f6c950c3fdac8c430dd3e2853b69a4b6","from":"2027-01-04","to":"2027-01-04","timezone":"UTC","lines":7,"repeated":0,"payment_lines":7,"totals":[{"currency":"ZMW","collections":{"count":7,"amount":"913.00"},"refunds":{"count":0,"amount":"0.00"},"fees":{"count":6,"amount":"18.00"},"disputes":{"count":0,"amount":"0.00"},"payouts":{"count":0,"amount":"0.00"},"internal":{"count":0,"amount":"0.00"},"other":{"count":0,"amount":"0.00"},"net":"895.00"}],"matchable":true,"ask_for":[],"notes":[]}	t	\N	\N	\N
055585b6-d1d0-47ea-bc32-83907d3ffd55	2	stripe	live	listing	2027-01-05	payonce	2027-01-06 22:37:30.015+00	2027-01-04 22:22:30.022609+00	2027-01-06 22:37:30.022+00	2027-01-05	2027-01-05	\N	t	t	["2027-01-05 00:00:00+00","2027-01-06 00:00:00+00")	["2027-01-05 00:05:00+00","2027-01-05 23:00:00+00")	{"layout":"listing","from":"2027-01-05","to":"2027-01-05","timezone":"UTC","lines":0,"repeated":0,"payment_lines":0,"totals":[],"matchable":true,"ask_for":[],"notes":[]}	t	\N	\N	\N
3af6ad62-d6ec-4e37-b243-409f9538c5cd	3	paystack	live	listing	2027-01-05	payonce	2027-01-06 22:37:30.029+00	2027-01-04 22:22:30.030817+00	2027-01-06 22:37:30.03+00	2027-01-05	2027-01-05	\N	t	t	["2027-01-05 00:00:00+00","2027-01-06 00:00:00+00")	["2027-01-05 00:05:00+00","2027-01-05 23:00:00+00")	{"layout":"listing","from":"2027-01-05","to":"2027-01-05","timezone":"UTC","lines":0,"repeated":0,"payment_lines":0,"totals":[],"matchable":true,"ask_for":[],"notes":[]}	t	\N	\N	\N
\.
COPY public.statement_lines (import_number, "position", at, payment_number, review_at, asked_at, key, alias, file_row, refund_id, discrepancy_id, cumulative, converted, other_receipt, result, kind, currency, gross, fee, charged, charged_in, repeats, label, reference, gateway_id, receipt, refund_receipt, type) FROM stdin;
1	2	2027-01-04 22:22:25+00	2	\N	\N	00da1ae2-a10e-52d9-613f-a4906d7937f8	\N	3	\N	\N	f	f	f	matched	collection	ZMW	150.00	3.00	\N	\N	{}	53854068877	cb83f1b3-5898-4fdf-8980-a9c7b3380969		53854068877		collection
1	3	2027-01-04 22:22:26+00	7	\N	\N	48ae05e8-8efc-72f6-4190-7c03f3dbffba	\N	4	\N	\N	f	f	f	matched	collection	ZMW	150.00	3.00	\N	\N	{}	53854068890	031b08ae-0fe8-4d36-93cf-d86aee278003		53854068890		collection
1	4	2027-01-04 22:22:26+00	8	\N	\N	a4872870-950b-d0aa-6cc8-cd2a0703ecd6	\N	5	\N	\N	f	f	f	matched	collection	ZMW	150.00	3.00	\N	\N	{}	53854068894	d281e6cd-b6d1-4403-a44e-ad2d949a345f		53854068894		collection
1	5	2027-01-04 22:22:26+00	9	\N	\N	62f6473a-fe2d-4680-1442-a40ff5d2032f	\N	6	\N	\N	f	f	f	matched	collection	ZMW	150.00	3.00	\N	\N	{}	53854068899	226de0dc-ae0e-4f6e-9c69-c948ba2a0785		53854068899		collection
1	7	2027-01-04 22:22:26+00	13	\N	\N	10112a87-e356-dbc9-09bb-812f027a149c	\N	8	\N	\N	f	f	f	matched	collection	ZMW	150.00	3.00	\N	\N	{}	53854068909	1df070b4-b868-4b1b-93c6-75d14398679a		53854068909		collection
1	1	2027-01-04 22:37:27+00	\N	2027-01-06 22:38:27.04+00	2027-01-06 22:37:27.04+00	74574096-27bc-5ba7-dd92-af50016097b1	\N	2	\N	5938002b-c28b-4cd6-985c-cdc4201e4414	f	f	f	unknown	collection	ZMW	12.00	0.00	\N	\N	{}	9999999999			9999999999		collection
1	6	2027-01-04 22:22:26+00	11	2027-01-06 22:37:29.04+00	2027-01-06 22:37:27.04+00	03788e26-6acf-2a9e-d209-882f6bb28c5b	\N	7	\N	1d76aae9-1e74-4a20-8b98-32b93d93a50d	f	f	t	differs	collection	ZMW	151.00	3.00	\N	\N	{}	53854068907	4c25a49b-d726-457c-a3bc-8b6216d83ab2		53854068907		collection
\.
COPY public.statement_listings (gateway, day, due_at) FROM stdin;
stripe	2027-01-05	\N
paystack	2027-01-05	\N
\.
COPY public.statement_sums (import_number, repeats, at, currency, kind, count, gross, fee_count, fee) FROM stdin;
1	{}	2027-01-04 22:15:00+00	ZMW	collection	6	901.00	6	18.00
1	{}	2027-01-04 22:30:00+00	ZMW	collection	1	12.00	0	0.00
\.
SELECT pg_catalog.setval('public.goose_db_version_id_seq', 6, true);
SELECT pg_catalog.setval('public.history_seq_seq', 56, true);
SELECT pg_catalog.setval('public.payments_number_seq', 17, true);
SELECT pg_catalog.setval('public.statement_imports_number_seq', 3, true);
ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_name_key UNIQUE (name);
ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.checkouts
    ADD CONSTRAINT checkouts_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.console_sessions
    ADD CONSTRAINT console_sessions_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.console_upload_parts
    ADD CONSTRAINT console_upload_parts_pkey PRIMARY KEY (upload_id, "position");
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (payment_number, seq, endpoint_id);
ALTER TABLE ONLY public.discrepancies
    ADD CONSTRAINT discrepancies_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.endpoints
    ADD CONSTRAINT endpoints_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.feed_epoch
    ADD CONSTRAINT feed_epoch_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY public.gateway_tokens
    ADD CONSTRAINT gateway_tokens_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.gateways
    ADD CONSTRAINT gateways_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.goose_db_version
    ADD CONSTRAINT goose_db_version_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.goose_lock
    ADD CONSTRAINT goose_lock_pkey PRIMARY KEY (lock_id);
ALTER TABLE ONLY public.history
    ADD CONSTRAINT history_pkey PRIMARY KEY (payment_number, seq);
ALTER TABLE ONLY public.payments
    ADD CONSTRAINT payments_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.refunds
    ADD CONSTRAINT refunds_in_order UNIQUE (payment_id, "position");
ALTER TABLE ONLY public.refunds
    ADD CONSTRAINT refunds_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.replicas
    ADD CONSTRAINT replicas_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.rollup_marks
    ADD CONSTRAINT rollup_marks_pkey PRIMARY KEY (zone);
ALTER TABLE ONLY public.rollups
    ADD CONSTRAINT rollups_pkey PRIMARY KEY (zone, at, born, gateway, currency, movement, source);
ALTER TABLE ONLY public.signoffs
    ADD CONSTRAINT signoffs_never_overlap EXCLUDE USING gist (daterange(from_day, to_day, '[]'::text) WITH &&);
ALTER TABLE ONLY public.signoffs
    ADD CONSTRAINT signoffs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.statement_imports
    ADD CONSTRAINT statement_imports_number_key UNIQUE (number);
ALTER TABLE ONLY public.statement_imports
    ADD CONSTRAINT statement_imports_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.statement_lines
    ADD CONSTRAINT statement_lines_pkey PRIMARY KEY (import_number, "position");
ALTER TABLE ONLY public.statement_listings
    ADD CONSTRAINT statement_listings_pkey PRIMARY KEY (gateway, day);
CREATE INDEX checkouts_by_order ON public.checkouts USING btree (account_id, order_id);
CREATE INDEX deliveries_due ON public.deliveries USING btree (endpoint_id, due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX deliveries_failed ON public.deliveries USING btree (endpoint_id, seq) WHERE (error IS NOT NULL);
CREATE INDEX discrepancies_by_payment ON public.discrepancies USING btree (payment_id, subject);
CREATE INDEX discrepancies_largest ON public.discrepancies USING btree (status, amount, id);
CREATE UNIQUE INDEX discrepancies_open_once ON public.discrepancies USING btree (payment_id, gateway, kind, subject) NULLS NOT DISTINCT WHERE (status = 'open'::text);
CREATE INDEX discrepancies_queue ON public.discrepancies USING btree (status, opened_at, id);
CREATE UNIQUE INDEX endpoints_one_url ON public.endpoints USING btree (account_id, url) WHERE (removed_at IS NULL);
CREATE INDEX history_feed ON public.history USING btree (account_id, epoch, xid, seq);
CREATE INDEX history_moves ON public.history USING btree (at) WHERE (status IS DISTINCT FROM previous_status);
CREATE INDEX payments_by_phone ON public.payments USING btree (phone, created_at) WHERE (phone IS NOT NULL);
CREATE INDEX payments_by_receipt ON public.payments USING btree (receipt) WHERE (receipt IS NOT NULL);
CREATE INDEX payments_due ON public.payments USING btree (gateway, urgent, due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX payments_listing ON public.payments USING btree (account_id, status, gateway, created_at, id);
CREATE UNIQUE INDEX payments_one_gateway_id ON public.payments USING btree (gateway_id, gateway) WHERE (gateway_id IS NOT NULL);
CREATE UNIQUE INDEX payments_one_holder ON public.payments USING btree (account_id, order_id, NULLIF(holds_order, false)) WHERE (order_id IS NOT NULL);
CREATE INDEX refunds_by_gateway_id ON public.refunds USING btree (gateway_id) WHERE (gateway_id IS NOT NULL);
CREATE UNIQUE INDEX statement_imports_once ON public.statement_imports USING btree (gateway, fingerprint) WHERE (status = ANY (ARRAY['loading'::text, 'live'::text]));
CREATE UNIQUE INDEX statement_imports_one_loading ON public.statement_imports USING btree (gateway) WHERE (status = 'loading'::text);
CREATE INDEX statement_lines_asked ON public.statement_lines USING btree (import_number, "position") WHERE (asked_at IS NOT NULL);
CREATE INDEX statement_lines_by_alias ON public.statement_lines USING btree (alias) WHERE (alias IS NOT NULL);
CREATE INDEX statement_lines_by_discrepancy ON public.statement_lines USING btree (discrepancy_id) WHERE (discrepancy_id IS NOT NULL);
CREATE INDEX statement_lines_by_key ON public.statement_lines USING btree (key);
CREATE INDEX statement_lines_by_payment ON public.statement_lines USING btree (payment_number) WHERE (payment_number IS NOT NULL);
CREATE INDEX statement_lines_due ON public.statement_lines USING btree (import_number, review_at) WHERE (review_at IS NOT NULL);
CREATE INDEX statement_lines_other_receipt ON public.statement_lines USING btree (import_number, "position") WHERE other_receipt;
CREATE INDEX statement_lines_returned ON public.statement_lines USING btree (refund_receipt) WHERE ((kind = ANY (ARRAY['refund'::text, 'dispute'::text])) AND (gross > (0)::numeric));
CREATE INDEX statement_lines_unmatched ON public.statement_lines USING btree (import_number, "position") WHERE (result = ANY (ARRAY['checking'::text, 'differs'::text, 'unknown'::text]));
CREATE INDEX statement_sums_by_time ON public.statement_sums USING btree (at);
CREATE TRIGGER history_is_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.history FOR EACH STATEMENT EXECUTE FUNCTION public.refuse('history never changes');
CREATE TRIGGER payments_are_kept BEFORE DELETE OR TRUNCATE ON public.payments FOR EACH STATEMENT EXECUTE FUNCTION public.refuse('a payment lasts as long as its key: for ever');
CREATE TRIGGER payments_results_are_final AFTER UPDATE ON public.payments FOR EACH ROW WHEN ((((old.status = 'succeeded'::text) AND (new.status <> 'succeeded'::text)) OR ((old.reply IS NOT NULL) AND (new.reply IS DISTINCT FROM old.reply)))) EXECUTE FUNCTION public.refuse('a success and a first reply are final');
CREATE TRIGGER payments_terms_are_fixed BEFORE UPDATE OF id, account_id, fingerprint, gateway, amount, currency, order_id, phone, created_at ON public.payments FOR EACH STATEMENT EXECUTE FUNCTION public.refuse('a payment''s terms never change');
CREATE TRIGGER refunds_are_kept BEFORE DELETE OR TRUNCATE ON public.refunds FOR EACH STATEMENT EXECUTE FUNCTION public.refuse('a refund lasts as long as its key: for ever');
CREATE TRIGGER refunds_within_amount AFTER INSERT ON public.refunds FOR EACH ROW WHEN ((new.origin = 'api'::text)) EXECUTE FUNCTION public.cap_refunds();
CREATE TRIGGER signoffs_are_final BEFORE DELETE OR UPDATE OR TRUNCATE ON public.signoffs FOR EACH STATEMENT EXECUTE FUNCTION public.refuse('a sign-off never changes');
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);
ALTER TABLE ONLY public.console_sessions
    ADD CONSTRAINT console_sessions_key_id_fkey FOREIGN KEY (key_id) REFERENCES public.api_keys(id);
ALTER TABLE ONLY public.console_upload_parts
    ADD CONSTRAINT console_upload_parts_session_hash_fkey FOREIGN KEY (session_hash) REFERENCES public.console_sessions(hash) ON DELETE CASCADE;
ALTER TABLE ONLY public.endpoints
    ADD CONSTRAINT endpoints_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);
ALTER TABLE ONLY public.refunds
    ADD CONSTRAINT refunds_payment_id_fkey FOREIGN KEY (payment_id) REFERENCES public.payments(id);
