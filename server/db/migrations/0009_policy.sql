-- The switch that stops all writes: one row while it is thrown, and none otherwise.
CREATE TABLE write_stop (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    admin text NOT NULL,
    reason text NOT NULL,
    since timestamptz NOT NULL DEFAULT now()
);

-- What admins have denied, or want confirmed. One row, so that a request learns from `version` alone that
-- its process's copy still holds.
CREATE TABLE catalogue_policy (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    version uuid NOT NULL,
    restrictions jsonb NOT NULL
);

-- A read that must be confirmed, between its first call and its second.
CREATE TABLE read_confirmations (
    id text PRIMARY KEY,
    call_digest text NOT NULL,  -- of the connection, the tool and the arguments
    expires_at timestamptz NOT NULL
);
