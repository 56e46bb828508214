CREATE TABLE roles (
    name text PRIMARY KEY,
    resources text[] NOT NULL,  -- Magento ACL resource ids; Magento_Backend::all holds every one
    withheld_tools text[] NOT NULL DEFAULT '{}'
);

INSERT INTO roles (name, resources) VALUES ('owner', '{Magento_Backend::all}');

CREATE TABLE admins (
    id text PRIMARY KEY DEFAULT gen_random_uuid(),  -- the subject of oauth's connections; never reused
    name text NOT NULL,
    role text NOT NULL REFERENCES roles ON UPDATE CASCADE,
    active boolean NOT NULL DEFAULT true,
    password_hash text NOT NULL,
    totp_seed text,  -- sealed with the secret key
    totp_last_step bigint NOT NULL DEFAULT 0,  -- a code works once
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE UNIQUE INDEX admins_name ON admins (lower(name));

CREATE TABLE console_sessions (
    token_hash bytea PRIMARY KEY,
    admin_id text NOT NULL REFERENCES admins ON DELETE CASCADE,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL
);

-- No foreign keys: an entry outlives the admin, client or connection that it names.
CREATE TABLE audit_log (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at timestamptz NOT NULL DEFAULT now(),
    event text NOT NULL,
    admin_id text,
    admin text,
    client text,
    connection_id uuid,
    address text,
    detail jsonb NOT NULL DEFAULT '{}'
);

CREATE INDEX audit_log_at ON audit_log (at);

-- What the store said about itself, by its URL. The master boots from this, never from the store.
CREATE TABLE store_snapshots (
    store_url text PRIMARY KEY,
    facts text NOT NULL,  -- JSON; not jsonb, which would reorder the options
    fetched_at timestamptz NOT NULL DEFAULT now()
);

-- Unlogged, since it is written on every call, and a crash costs no more than a minute's count.
CREATE UNLOGGED TABLE rate_counters (
    rate_key text,
    kind text,
    used integer NOT NULL,
    resets_at timestamptz NOT NULL,
    PRIMARY KEY (rate_key, kind)
) WITH (fillfactor = 50);
