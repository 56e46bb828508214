"""This machine's clock, against the store's and the database's."""

import time
from email.utils import parsedate_to_datetime

from server.db.connection import Connection
from server.doctor.finding import Finding, fault, fine, note
from server.doctor.probe import NoAnswer, probe
from server.magento.client import StoreAddress

MODULES_PATH = "/rest/all/V1/modules"
_NOTICEABLE_SECONDS = 30
_REFUSED_SECONDS = 600  # Magento refuses a signature from further in the future


async def examine_store_clock(address: StoreAddress) -> Finding | None:
    try:
        answer = await probe("GET", address.url + MODULES_PATH, address.tls)
        ahead = time.time() - parsedate_to_datetime(answer.headers.get("date", "")).timestamp()
    except (NoAnswer, ValueError):
        return None
    if abs(ahead) < _NOTICEABLE_SECONDS:
        return fine("Clock", "This machine's agrees with the store's.")
    return (fault if ahead > _REFUSED_SECONDS else note)(
        "Clock", f"{_gap(ahead)} the store's, and signatures carry the time. Run NTP on both."
    )


async def examine_database_clock(db: Connection) -> Finding | None:
    ahead = time.time() - await db.fetchval("SELECT extract(epoch FROM clock_timestamp())::float")
    if abs(ahead) < _NOTICEABLE_SECONDS:
        return None
    return note("Clock", f"{_gap(ahead)} the database's, which times schedules and tokens. Run NTP on both.")


def _gap(ahead: float) -> str:
    return f"This machine's is {abs(ahead):.0f} s {'ahead of' if ahead > 0 else 'behind'}"
