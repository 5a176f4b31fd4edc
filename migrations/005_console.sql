-- +goose Up

-- A browser signed in to the console. It ends with its key.
CREATE TABLE console_sessions (
    hash       bytea PRIMARY KEY,
    key_id     text NOT NULL REFERENCES api_keys,
    started_at timestamptz NOT NULL,
    seen_at    timestamptz NOT NULL
);

-- A statement between its preview and its import, which may reach different
-- replicas. Each part is written alone, so no transaction lasts as long as the upload.
CREATE TABLE console_upload_parts (
    upload_id    uuid NOT NULL,
    position     integer NOT NULL,
    session_hash bytea NOT NULL REFERENCES console_sessions ON DELETE CASCADE,
    content      bytea NOT NULL,
    PRIMARY KEY (upload_id, position)
);
ALTER TABLE console_upload_parts ALTER content SET STORAGE EXTERNAL; -- it arrives compressed
