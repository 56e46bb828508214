ALTER TABLE changes
    ADD COLUMN resume_at timestamptz,  -- the keeper leaves a batch plan alone until then
    ADD COLUMN setbacks integer NOT NULL DEFAULT 0;  -- in a row; each doubles the pause

CREATE INDEX changes_previewing ON changes (created_at) WHERE status = 'previewing';

-- The rows of a batch plan, which are too many for the plan itself.
CREATE TABLE batch_rows (
    change_id text NOT NULL REFERENCES changes ON DELETE CASCADE,
    position integer NOT NULL,  -- an undo's row has that of the row which it undoes
    key text NOT NULL,
    status text NOT NULL,
    fields json NOT NULL,  -- before, after, and what has been done
    reason text,
    price_move real NOT NULL,  -- in percent
    undone_by text,
    PRIMARY KEY (change_id, position)
);

CREATE INDEX batch_rows_to_do ON batch_rows (change_id, status, position) WHERE status IN ('queued', 'applying');
CREATE INDEX batch_rows_keys ON batch_rows (lower(key));
