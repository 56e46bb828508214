"""Clears out what has expired. Running it on two machines at once does no harm."""

import oauth
from server.runtime import Links

_EVERY_SECONDS = 600


async def clean_up(links: Links) -> float:
    db = await links.database.connection()
    await oauth.clean_up(db)
    await db.execute("DELETE FROM console_sessions WHERE expires_at < now()")
    await db.execute("DELETE FROM rate_counters WHERE resets_at < now() - interval '1 hour'")
    return _EVERY_SECONDS
