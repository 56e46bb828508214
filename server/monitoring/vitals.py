"""How the shared state stands, for the metrics, the Health page and `storehand doctor` alike."""

from dataclasses import dataclass
from typing import NamedTuple

from server.changes import switch
from server.db.connection import Connection
from server.db.presence import keeper_is_present
from server.mirror import state
from server.settings import Settings


class Attention(NamedTuple):
    """Changes that have not gone as planned."""

    settling: int  # their outcome is unknown, and the keeper will look again
    left_to_a_person: int
    blocked: int  # schedules with an alert


@dataclass(frozen=True, kw_only=True)
class Vitals:
    has_keeper: bool
    stop: switch.Stop | None
    backlog: switch.Backlog
    attention: Attention
    mirror: state.State | None
    model_age: float | None  # seconds since a keeper last read the store

    @property
    def mirror_lag(self) -> float | None:
        return (self.mirror.now - self.mirror.followed_to).total_seconds() if self.mirror else None


async def read_vitals(db: Connection, settings: Settings) -> Vitals:
    [attention] = await db.fetch(
        """SELECT count(*) FILTER (WHERE settle_at IS NOT NULL), count(*) FILTER (WHERE settle_at IS NULL),
                  (SELECT count(*) FROM changes WHERE alert IS NOT NULL)
           FROM changes WHERE status = 'outcome_unknown'"""
    )
    return Vitals(
        has_keeper=await keeper_is_present(db),
        stop=await switch.current(db),
        backlog=await switch.backlog(db),
        attention=Attention(*attention),
        mirror=await state.current(db) if settings.mirror else None,
        model_age=await db.fetchval(
            "SELECT extract(epoch FROM now() - fetched_at)::float FROM store_snapshots WHERE store_url = $1",
            settings.store_url,
        ),
    )
