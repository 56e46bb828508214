"""Fixed-window limits that every worker and machine shares.

The attempt that uses a limit up starts its window again, so a lock-out always lasts the whole window.
"""

import ipaddress
from dataclasses import dataclass
from datetime import timedelta

from oauth.credentials import digest
from oauth.database import Connection
from oauth.errors import Throttled


@dataclass(frozen=True)
class Throttle:
    name: str
    attempts: int
    window: timedelta
    error: type[Throttled] = Throttled

    async def count(self, db: Connection, key: str) -> int:
        """Spend an attempt and return how many are left, or raise. A rollback gives the attempt back."""
        async with db.transaction():
            await self.check(db, key)
            left: int = await db.fetchval(
                """UPDATE oauth_throttles
                   SET attempts = attempts + 1,
                       resets_at = CASE WHEN attempts + 1 IN (1, $3) THEN now() + $4 ELSE resets_at END
                   WHERE name = $1 AND key_hash = $2 RETURNING $3 - attempts""",
                *(self.name, digest(key), self.attempts, self.window),
            )
        return left

    async def check(self, db: Connection, key: str) -> None:
        """Raise if no attempt is left. Others with this key wait for the caller's transaction to end."""
        [(attempts, wait)] = await db.fetch(
            """INSERT INTO oauth_throttles AS t VALUES ($1, $2, 0, now())
               ON CONFLICT (name, key_hash) DO UPDATE
               SET attempts = CASE WHEN t.resets_at > now() THEN t.attempts ELSE 0 END
               RETURNING attempts, ceil(extract(epoch FROM resets_at - clock_timestamp()))::integer""",
            *(self.name, digest(key)),
        )
        if attempts >= self.attempts:
            raise self.error(max(wait, 1))

    async def reset(self, db: Connection, key: str) -> None:
        await db.execute(
            "DELETE FROM oauth_throttles WHERE name = $1 AND key_hash = $2", self.name, digest(key)
        )


def address_key(address: str) -> str:
    """Who an address is: one IPv6 subscriber has a whole /64."""
    try:
        ip = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(ip.ipv4_mapped or ipaddress.IPv6Network((int(ip), 64), strict=False))
