CREATE TABLE files (
    id text PRIMARY KEY,
    admin_id text NOT NULL,  -- no foreign key: the operator of the command line has no row in `admins`
    name text NOT NULL,
    media_type text NOT NULL,
    origin text NOT NULL,
    personal boolean NOT NULL,  -- a saved search that shows people unmasked
    digest bytea NOT NULL,
    content bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (admin_id, name, digest)
);
