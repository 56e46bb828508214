ALTER TABLE changes
    ADD COLUMN apply_at timestamptz,
    ADD COLUMN revert_at timestamptz,
    ADD COLUMN due_at timestamptz,  -- when the keeper next looks at its schedule
    ADD COLUMN authorised boolean NOT NULL DEFAULT false,  -- a revert, agreed to together with its change
    ADD COLUMN alert text;  -- what blocked its schedule, until that passes or a person has seen it

CREATE INDEX changes_due ON changes (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX changes_alerts ON changes (created_at) WHERE alert IS NOT NULL;
CREATE INDEX changes_announcements ON changes (announce_at) WHERE announce_at IS NOT NULL;
