ALTER TABLE roles ADD COLUMN daily_refund_limit numeric CHECK (daily_refund_limit >= 0);  -- NULL: none

-- A plan from its preview to its outcome, or one row of a job. The JSON columns are `json`, since `jsonb`
-- refuses the NUL that a store's text may hold.
CREATE TABLE changes (
    id text PRIMARY KEY,
    status text NOT NULL,
    tool text NOT NULL,  -- the one that plans it
    authority text NOT NULL,  -- the one whose rights it needs: for an undo or a job's row, another
    arguments json NOT NULL,
    call_digest text NOT NULL,  -- of the call that a confirmation must repeat
    likeness text NOT NULL,  -- of what it would send, to notice the same change asked for twice
    plan json NOT NULL,
    entities text[] NOT NULL,
    connection_id uuid NOT NULL,
    admin_id text NOT NULL,
    admin text NOT NULL,
    role text NOT NULL,
    client text NOT NULL,
    one_step boolean NOT NULL DEFAULT false,
    idempotency_key text,
    undoes text,
    undone_by text,
    replaced_by text,
    job_id text REFERENCES changes ON DELETE CASCADE,
    position integer,
    approval json,
    decided_by text,
    announce_at timestamptz,  -- when the webhook is next due
    attempts integer NOT NULL DEFAULT 0,
    attempt json,
    refund numeric,  -- counts toward the role's daily ceiling
    refund_currency text,
    reason text,  -- why it ended without being sent, or what the person who decided had to say
    cancel_requested boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL,  -- while it waits for a confirmation or an approval
    started_at timestamptz,
    settle_at timestamptz,  -- when the keeper next looks at an unknown outcome; NULL: a person must
    finished_at timestamptz,
    UNIQUE (connection_id, idempotency_key)
);

CREATE INDEX changes_created ON changes (created_at);
CREATE INDEX changes_likeness ON changes (likeness, created_at);
CREATE INDEX changes_one_step ON changes (connection_id, call_digest, created_at) WHERE one_step;
CREATE INDEX changes_rows ON changes (job_id, position) WHERE job_id IS NOT NULL;
CREATE INDEX changes_refunds ON changes (role, started_at) WHERE refund IS NOT NULL;
CREATE INDEX changes_open ON changes (status)
    WHERE status IN ('awaiting_approval', 'queued', 'running', 'applying', 'outcome_unknown');

-- A row, not an advisory lock: it must outlive a killed worker, whose request Magento may yet commit.
CREATE TABLE entity_locks (
    entity text PRIMARY KEY,
    change_id text NOT NULL REFERENCES changes ON DELETE CASCADE
);

CREATE INDEX entity_locks_change ON entity_locks (change_id);
