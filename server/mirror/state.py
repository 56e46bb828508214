"""How far the mirror has come."""

import hashlib
from dataclasses import dataclass
from datetime import datetime

from server.db.connection import Connection
from server.mirror.source import Place
from server.runtime import Runtime

_TABLES = ("state", "orders", "lines", "refunds", "days", "products")
_LONGEST_SECONDS = 3600


@dataclass(frozen=True, kw_only=True)
class State:
    now: datetime  # the database's, which all machines share
    source: str
    followed_to: datetime
    refollowed_to: datetime
    sweep_at: datetime | None
    sweep_id: int | None
    backfilled: bool
    orders_read: int
    orders_to_read: int | None
    sweep_due: datetime
    products_due: datetime
    trouble: str | None

    @property
    def swept_to(self) -> Place | None:
        return Place(self.sweep_at, self.sweep_id) if self.sweep_at and self.sweep_id else None

    @property
    def progress(self) -> str:
        of_all = f" of about {self.orders_to_read:,}" if self.orders_to_read else ""
        return f"{self.orders_read:,}{of_all} orders copied"


def buyer_key(runtime: Runtime) -> bytes:
    return runtime.keyring.key_for("buyers")


async def current(db: Connection, runtime: Runtime | None = None) -> State | None:
    """None if the mirror has not begun, or is of another store or key than the runtime's."""
    row = await db.fetchrow(
        "SELECT now(), * FROM mirror_state WHERE source = coalesce($1, source)", runtime and _source(runtime)
    )
    return State(**{name: row[name] for name in State.__dataclass_fields__}) if row else None


async def begin(db: Connection, runtime: Runtime) -> None:
    async with db.transaction():
        for table in _TABLES:
            await db.execute(f"DELETE FROM mirror_{table}", timeout=_LONGEST_SECONDS)
        await db.execute(
            """INSERT INTO mirror_state (source, followed_to, refollowed_to, sweep_due, products_due)
               VALUES ($1, now(), now(), now(), now())""",
            _source(runtime),
        )


async def save(db: Connection, **columns: object) -> None:
    assignments = ", ".join(f"{name} = ${number}" for number, name in enumerate(columns, 1))
    await db.execute(f"UPDATE mirror_state SET {assignments}", *columns.values())


def _source(runtime: Runtime) -> str:
    return f"{runtime.store.url} {hashlib.sha256(buyer_key(runtime)).hexdigest()[:8]}"
