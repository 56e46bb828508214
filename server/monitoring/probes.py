"""`/healthz`, `/readyz` and `/metrics`. They need no sign-in, and so name no person, client or address."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

import anyio
import asyncpg

from server.db.connection import OUTAGES, Connection
from server.db.migrate import pending
from server.monitoring import exposition
from server.monitoring.counts import PROBES
from server.monitoring.vitals import read_vitals
from server.runtime import Links
from server.web import Site, by_method
from workers.messages import Request, Response

T = TypeVar("T")

DATABASE_SECONDS = 3.0  # a prober gives up long before our usual deadline for a statement
_FRESH = ("Cache-Control", "no-store")


async def _alive(request: Request, links: Links) -> Response:
    return Response.text("ok\n", headers=[_FRESH])


async def _ready(request: Request, links: Links) -> Response:
    """Not the store: every machine would leave the pool at once, and take sign-in with it."""
    if reason := await _ask(links, _why_unfit, "The database cannot be reached."):
        return Response.text(f"{reason}\n", 503, [_FRESH, ("Retry-After", "5")])
    return Response.text("ready\n", headers=[_FRESH])


async def _why_unfit(db: Connection) -> str:
    if await db.fetchval("SELECT current_setting('transaction_read_only')::boolean"):
        return "The database is read-only."
    if await pending(db):
        return "The database is older than this release. Run `storehand migrate`."
    return ""


async def _metrics(request: Request, links: Links) -> Response:
    settings = links.runtime.settings
    vitals = await _ask(links, partial(read_vitals, settings=settings), None)
    headers = [("Content-Type", exposition.CONTENT_TYPE), _FRESH]
    return Response(200, exposition.exposition(settings, vitals), headers)


async def _ask(links: Links, question: Callable[[Connection], Awaitable[T]], otherwise: T) -> T:
    try:
        with anyio.fail_after(DATABASE_SECONDS):
            return await question(await links.database.connection())
    except (*OUTAGES, asyncpg.PostgresError):
        links.database.close()  # it may still wait for an answer that never comes
        return otherwise


SITE: Site = {
    path: by_method({"GET": endpoint})
    for path, endpoint in zip(PROBES, (_alive, _ready, _metrics), strict=True)
}
