"""The Health page: what `storehand doctor` would say of all that lies behind the daemon, and its workers."""

from collections import defaultdict
from datetime import UTC, datetime
from time import monotonic

import anyio

from server import __version__
from server.access.roles import SEE_HEALTH
from server.console.page import Page, Visit
from server.db.room import room
from server.doctor.background import examine_background
from server.doctor.capacity import examine_connections, examine_workers
from server.doctor.finding import Finding, State, fault, fine, note
from server.doctor.fit import examine_companion, examine_permissions
from server.magento.errors import StoreError
from server.magento.routes.store import MODULES
from server.monitoring.vitals import read_vitals
from server.permissions import missing_permissions
from server.runtime import Links
from workers import BOARD
from workers.messages import Response

STORE_SECONDS = 5.0
_WORST_FIRST = (State.FAULT, State.NOTE, State.FINE)
_MORE_AT = {"Changes": "/approvals", "Companion": "/companion", "Writes": "/writes"}


async def _show(visit: Visit) -> Response:
    settings = visit.runtime.settings
    vitals, connections = await read_vitals(visit.db, settings), await room(visit.db)
    findings = [
        await _store(visit.links),
        *await _fit(visit.links),
        examine_connections(settings, connections),
        *examine_workers(settings),
        *examine_background(vitals),
    ]
    subjects: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=lambda each: _WORST_FIRST.index(each.state)):
        subjects[finding.subject].append(finding)
    open_to_them = {page.path: page for page in visit.menu}
    return visit.render(
        "health.html",
        subjects=subjects,
        faults=sum(each.state is State.FAULT for each in findings),
        more={subject: open_to_them.get(path) for subject, path in _MORE_AT.items()},
        vitals=vitals,
        connections=connections,
        size=await visit.db.fetchval("SELECT pg_size_pretty(pg_database_size(current_database()))"),
        version=__version__,
        started=datetime.fromtimestamp(BOARD.started_at, UTC),
    )


async def _store(links: Links) -> Finding:
    began = monotonic()
    try:
        with anyio.fail_after(STORE_SECONDS):
            await links.client.send(MODULES())
    except TimeoutError:
        return fault("Store", f"It did not answer within {STORE_SECONDS:g} s. Check its load, and PHP's log.")
    except StoreError as error:
        return fault("Store", f"{error} For more, run `storehand doctor`.")
    return fine("Store", f"It accepts the keys, and answered in {(monotonic() - began) * 1000:.0f} ms.")


async def _fit(links: Links) -> list[Finding]:
    """From the model alone, so that the page costs the store one request."""
    model, tools = links.runtime.model, links.runtime.catalogue
    if not model.modules:
        return [note("Store", "Its views and attributes have not been read yet. The keeper keeps trying.")]
    missing = await missing_permissions(links.client, model, tools) if model.routes is not None else {}
    return [*examine_permissions(model, missing), *examine_companion(model, tools, briefly=True)]


PAGE = Page(path="/health", menu="Health", section="Server", right=SEE_HEALTH, get=_show)
