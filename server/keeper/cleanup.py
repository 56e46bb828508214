"""Clears out what has expired. Running it on two machines at once does no harm."""

from datetime import timedelta

import oauth
from server.access.standing import check_the_idle
from server.changes.retention import forget_old_changes
from server.files.storage import forget_old_files
from server.runtime import Links

_EVERY_SECONDS = 600


async def clean_up(links: Links) -> float:
    db = await links.database.connection()
    await oauth.clean_up(db)
    await db.execute("DELETE FROM console_sessions WHERE expires_at < now()")
    await db.execute("DELETE FROM rate_counters WHERE resets_at < now() - interval '1 hour'")
    await db.execute("DELETE FROM magento_tokens WHERE expires_at < now() - interval '1 day'")
    kept_for = timedelta(days=links.runtime.settings.retention_days)
    await forget_old_changes(db, kept_for)
    await db.execute("DELETE FROM audit_log WHERE at < now() - $1::interval", kept_for)
    await forget_old_files(db, timedelta(days=links.runtime.settings.file_retention_days))
    await check_the_idle(links)
    return _EVERY_SECONDS
