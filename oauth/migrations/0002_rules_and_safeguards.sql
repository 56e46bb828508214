-- oauth_clients and oauth_requests gain no column: that would break the statements which running workers
-- of the release before have prepared on them.

CREATE TABLE oauth_client_rules (
    client_id text PRIMARY KEY REFERENCES oauth_clients ON DELETE CASCADE,
    approvers text[],  -- NULL: any admin
    second_approval text NOT NULL CHECK (second_approval IN ('add', 'replace', 'refuse')),
    addresses cidr[],  -- NULL: any
    origins text[],  -- NULL: any
    needs_key boolean NOT NULL
);

-- What holds for every client. There is exactly one row.
CREATE TABLE oauth_safeguards (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    key_hash bytea,
    key_made_at timestamptz,
    addresses cidr[],  -- NULL: any
    needs_window boolean NOT NULL DEFAULT false,
    window_ends_at timestamptz
);

INSERT INTO oauth_safeguards DEFAULT VALUES;

-- Only for an approval that is kept to some areas.
CREATE TABLE oauth_approved_areas (
    request_id uuid PRIMARY KEY REFERENCES oauth_requests ON DELETE CASCADE,
    areas text[] NOT NULL
);

ALTER TABLE oauth_connections ADD approved_areas text[];  -- NULL: all

UPDATE oauth_connections n SET approved_areas = c.areas
FROM oauth_clients c WHERE c.id = n.client_id AND c.areas IS NOT NULL;

CREATE OR REPLACE VIEW oauth_live_connections AS
SELECT * FROM oauth_connections WHERE NOT revoked AND (ends_at IS NULL OR ends_at > now());

-- Those that may act now, in the areas that they were approved with and that their client still allows.
CREATE VIEW oauth_usable_connections AS
SELECT n.id AS connection_id, n.subject, n.client_id, coalesce(c.name, n.label) AS client_name, n.scopes,
       CASE WHEN n.approved_areas IS NULL OR c.areas IS NULL THEN coalesce(n.approved_areas, c.areas)
            ELSE ARRAY(SELECT area FROM unnest(n.approved_areas) area WHERE area = ANY (c.areas)) END AS areas,
       n.profile, n.for_scripts, n.resource, n.last_used_at
FROM oauth_live_connections n LEFT JOIN oauth_clients c ON c.id = n.client_id
WHERE c.disabled IS NOT TRUE;

CREATE OR REPLACE VIEW oauth_live_tokens AS
SELECT t.token_hash, n.* FROM oauth_access_tokens t JOIN oauth_usable_connections n USING (connection_id)
WHERE t.expires_at IS NULL OR t.expires_at > now();

-- The first rule that a request breaks, or NULL. A static token has no client. Since this returns a table,
-- the planner folds it into the query that looks the token up.
CREATE FUNCTION oauth_objection(client text, address inet, origin text, sent_key_hash bytea)
RETURNS TABLE (objection text) LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN s.addresses IS NOT NULL AND (address <<= ANY (s.addresses)) IS NOT TRUE THEN 'server_addresses'
        WHEN r.addresses IS NOT NULL AND (address <<= ANY (r.addresses)) IS NOT TRUE THEN 'client_addresses'
        WHEN origin IS NOT NULL AND origin <> ALL (r.origins) THEN 'client_origins'
        WHEN client IS NOT NULL AND r.needs_key IS NOT FALSE
             AND s.key_hash IS NOT NULL AND s.key_hash IS DISTINCT FROM sent_key_hash THEN 'connector_key'
    END
    FROM oauth_safeguards s LEFT JOIN oauth_client_rules r ON r.client_id = client
$$;
