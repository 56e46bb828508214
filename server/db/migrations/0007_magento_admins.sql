-- Magento's own admins, integrations and roles are copied in beside the local ones, and kept fresh from there.
ALTER TABLE roles
    ADD COLUMN magento_id bigint UNIQUE,
    ADD COLUMN copied_at timestamptz;  -- as `admins.checked_at`

ALTER TABLE admins
    ALTER COLUMN password_hash DROP NOT NULL,
    ADD COLUMN magento_account text,  -- such as admin-5 or integration-3
    ADD COLUMN magento_created_at text,  -- Magento may give out a deleted account's id again
    ADD COLUMN stamp text,  -- when Magento changes it, the admin's connections end
    ADD COLUMN barred text,  -- why Magento refuses them; `active` is the operator's own switch
    ADD COLUMN checked_at timestamptz,  -- when the last question that Magento answered was put
    ADD COLUMN check_failed_at timestamptz,
    ADD UNIQUE (magento_account, magento_created_at),
    ADD CONSTRAINT local_or_magentos CHECK (CASE
        WHEN magento_account IS NULL THEN password_hash IS NOT NULL
        ELSE password_hash IS NULL AND totp_seed IS NULL AND num_nulls(magento_created_at, stamp, checked_at) = 0
    END);

-- Magento's names pass from one person to another, so only its ids tell them apart.
DROP INDEX admins_name;
CREATE UNIQUE INDEX admins_name ON admins (lower(name)) WHERE magento_account IS NULL;

-- The Magento tokens that have been given a connection. None is given a second, so a revocation holds.
CREATE TABLE magento_tokens (
    token_hash bytea PRIMARY KEY,
    expires_at timestamptz  -- NULL: never
);
