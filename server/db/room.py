"""How many connections PostgreSQL lets us open, and who holds them now."""

from typing import NamedTuple

from server.db.connection import Connection


class Room(NamedTuple):
    server_limit: int
    own_limit: int | None  # the lower of our role's and our database's, which do not bind a superuser
    ours: int  # of every machine that shares this database
    others: int

    @property
    def limit(self) -> int:
        return self.server_limit if self.own_limit is None else min(self.server_limit, self.own_limit)

    @property
    def free(self) -> int:
        return max(min(self.limit, self.server_limit - self.others) - self.ours, 0)

    @property
    def limited_by(self) -> str:
        is_own = self.limit < self.server_limit
        return "the CONNECTION LIMIT of its user or database" if is_own else "max_connections"


async def room(db: Connection) -> Room:
    [row] = await db.fetch(
        """WITH connections AS (
               SELECT datname = current_database() AND application_name = 'storehand' AS is_ours
               FROM pg_stat_activity WHERE datid IS NOT NULL AND usesysid IS NOT NULL)
           SELECT current_setting('max_connections')::int
                  - current_setting('superuser_reserved_connections')::int
                  - coalesce(current_setting('reserved_connections', true)::int, 0),
                  CASE WHEN NOT rolsuper THEN least(nullif(rolconnlimit, -1), nullif(datconnlimit, -1)) END,
                  (SELECT count(*) FROM connections WHERE is_ours),
                  (SELECT count(*) FROM connections WHERE is_ours IS NOT TRUE)
           FROM pg_roles, pg_database WHERE rolname = session_user AND datname = current_database()"""
    )
    return Room(*row)
