CREATE TABLE oauth_clients (
    id text PRIMARY KEY,  -- for kind 'document', the URL of the metadata document
    kind text NOT NULL CHECK (kind IN ('created', 'document', 'registered')),
    name text NOT NULL,
    redirect_uris text[] NOT NULL,
    secret_hash bytea CHECK ((secret_hash IS NOT NULL) = (kind = 'created')),
    areas text[],  -- the most that its connections may use; NULL: all
    disabled boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now(),
    last_connected_at timestamptz,
    fresh_until timestamptz  -- when a document must be fetched again
);

-- One approval, or one static token (which has no client and no audience).
CREATE TABLE oauth_connections (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    subject text NOT NULL,
    client_id text REFERENCES oauth_clients ON DELETE CASCADE,
    label text CHECK ((label IS NULL) <> (client_id IS NULL)),
    resource text CHECK ((resource IS NULL) = (client_id IS NULL)),
    scopes text[] NOT NULL,
    profile text,
    for_scripts boolean NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    ends_at timestamptz,  -- NULL: never
    revoked boolean NOT NULL DEFAULT false,
    last_used_at timestamptz
);

CREATE INDEX oauth_connections_client ON oauth_connections (client_id);

-- Static tokens too. None outlives its connection's ends_at.
CREATE TABLE oauth_access_tokens (
    token_hash bytea PRIMARY KEY,
    connection_id uuid NOT NULL REFERENCES oauth_connections ON DELETE CASCADE,
    expires_at timestamptz  -- NULL: never
);

CREATE INDEX oauth_access_tokens_connection ON oauth_access_tokens (connection_id);

-- Spent tokens stay as long as their connection, so that reuse is recognised.
CREATE TABLE oauth_refresh_tokens (
    token_hash bytea PRIMARY KEY,
    connection_id uuid NOT NULL REFERENCES oauth_connections ON DELETE CASCADE,
    spent_at timestamptz
);

CREATE INDEX oauth_refresh_tokens_connection ON oauth_refresh_tokens (connection_id, spent_at);

-- An authorization request: pending -> approved or denied -> delivered (to the browser) -> redeemed.
-- A redeemed one stays as long as its connection, so that a replayed code is recognised.
CREATE TABLE oauth_requests (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    stage text NOT NULL DEFAULT 'pending'
        CHECK (stage IN ('pending', 'approved', 'denied', 'delivered', 'redeemed')),
    pairing_code_hash bytea UNIQUE,  -- while pending
    browser_hash bytea NOT NULL,
    client_id text NOT NULL REFERENCES oauth_clients ON DELETE CASCADE,
    redirect_uri text NOT NULL,
    state text,
    code_challenge text NOT NULL,
    resource text NOT NULL,
    requested_scopes text[] NOT NULL,
    address text NOT NULL,
    user_agent text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL,  -- the deadline for the next stage
    subject text,
    scopes text[],
    profile text,
    for_scripts boolean,
    code_hash bytea UNIQUE,
    connection_id uuid UNIQUE REFERENCES oauth_connections ON DELETE CASCADE
);

CREATE INDEX oauth_requests_client ON oauth_requests (client_id);

CREATE TABLE oauth_throttles (
    name text,
    key_hash bytea,
    attempts integer NOT NULL,
    resets_at timestamptz NOT NULL,
    PRIMARY KEY (name, key_hash)
);

CREATE VIEW oauth_live_connections AS
SELECT * FROM oauth_connections WHERE NOT revoked AND (ends_at IS NULL OR ends_at > now());

-- Read on every MCP request: the access and static tokens that are valid now.
CREATE VIEW oauth_live_tokens AS
SELECT t.token_hash, t.connection_id, n.subject, n.client_id, coalesce(c.name, n.label) AS client_name,
       n.scopes, c.areas, n.profile, n.for_scripts, n.resource, n.last_used_at
FROM oauth_access_tokens t
JOIN oauth_live_connections n ON n.id = t.connection_id
LEFT JOIN oauth_clients c ON c.id = n.client_id
WHERE (t.expires_at IS NULL OR t.expires_at > now()) AND c.disabled IS NOT TRUE;
