"""Shorthand for the pipeline's tests, which use holds and refunds as their subjects."""

import asyncio
from collections import Counter
from datetime import UTC, datetime, timedelta

from server.access import policy
from server.access.caller import local_caller
from server.changes import approvals, jobs, switch
from server.demo import proxy_page
from server.demo.store import MAINTENANCE_PAGE
from server.runtime import open_links
from workers.messages import Response

# What a store that is down may answer to every request.
OUTAGES = {
    "maintenance": Response.html(MAINTENANCE_PAGE, 503),
    "a holding page": Response.html("<h1>Back soon</h1>"),
    "PHP's error page": proxy_page(500),
    "no database": Response.json({"message": "Internal Error. Report ID: webapi-1"}, 500),
}


def is_write(request):
    return request.method != "GET"


def sent(demo, ending):
    """How many writes to a path with this ending have reached the store."""
    return sum(is_write(request) and request.path.endswith(ending) for request in demo.requests)


def goodwill(order, amount="5.00"):
    return {"order": order["increment_id"], "adjustment": amount}


def memos(demo, order):
    return [memo for memo in demo.shop.creditmemos.values() if memo["order_id"] == order["entity_id"]]


async def until(check):
    """The first true result of `check()`, which may be a coroutine function."""
    async with asyncio.timeout(60):
        while True:
            result = check()
            if result := await result if asyncio.iscoroutine(result) else result:
                return result
            await asyncio.sleep(0.02)


async def reaches(assistant, change_id, *statuses):
    async def change_if_there():
        change = await assistant.call("get_change", change_id=change_id)
        return change if change["status"] in statuses else None

    return await until(change_if_there)


async def as_person(server, decide, *arguments, admin=None, **options):
    """A function of `approvals`, for the named admin or else the operator."""
    async with open_links(server.runtime) as links:
        person = await local_caller(await links.database.connection(), admin, server.runtime.oauth.scopes)
        return await decide(links, person, *arguments, **options)


async def events(db, change_id):
    rows = await db.fetch(
        "SELECT event FROM audit_log WHERE detail->>'change_id' = $1 ORDER BY id", change_id
    )
    return [event for (event,) in rows]


async def stop_writes(db):
    await switch.stop(db, await local_caller(db, None, ()), "stocktaking")


async def resume_writes(db):
    await switch.resume(db, await local_caller(db, None, ()))


async def restrict(db, restriction, *names):
    """As on the catalogue page: "denied" or "confirmed"."""
    async with db.transaction():
        await policy.impose(db, restriction, names, "ada")


def shipments(demo, orders):
    made = Counter(shipment["order_id"] for shipment in demo.shop.shipments.values())
    return [made[order["entity_id"]] for order in orders]


def shipping(order):
    return lambda request: request.path.endswith(f"/{order['entity_id']}/ship")


async def take_turn(server):
    async with open_links(server.runtime) as links:
        await jobs.run_jobs(links)


def in_hours(hours):
    return (datetime.now(UTC) + timedelta(hours=hours)).isoformat(timespec="seconds")


async def alerts(server):
    return [each.alert for each in await as_person(server, approvals.waiting)]


async def lift(db, restriction, *names):
    async with db.transaction():
        await policy.lift(db, restriction, names)
