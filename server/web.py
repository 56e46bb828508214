"""Routes a listener's path to its endpoint, and turns a database outage into 503."""

from collections.abc import Awaitable, Callable, Mapping
from time import monotonic

import structlog

from server.db.connection import OUTAGES
from server.monitoring import counts
from server.runtime import Links
from workers.messages import Refusal, Request, Response

log = structlog.get_logger()

Endpoint = Callable[[Request, Links], Awaitable[Response]]
Site = Mapping[str, Endpoint]  # by path


def by_method(endpoints: Mapping[str, Endpoint]) -> Endpoint:
    allowed = ", ".join([*endpoints, *(["HEAD"] if "GET" in endpoints else [])])

    async def choose(request: Request, links: Links) -> Response:
        endpoint = endpoints.get("GET" if request.method == "HEAD" else request.method)
        if endpoint is None:
            return Response.text("Method not allowed.\n", 405, [("Allow", allowed)])
        return await endpoint(request, links)

    return choose


async def route(sites: Mapping[str, Site], links: Links, request: Request) -> Response:
    began, status = monotonic(), 500
    try:
        response = await _dispatch(sites, links, request)
        status = response.status
    except Refusal as refusal:
        status = refusal.status
        raise
    finally:
        counts.http_request(request, status, monotonic() - began)
    return response


async def _dispatch(sites: Mapping[str, Site], links: Links, request: Request) -> Response:
    endpoint = sites[request.listener].get(request.path)
    if endpoint is None:
        return Response.text("Not found.\n", 404)
    try:
        return await endpoint(request, links)
    except OUTAGES as error:
        return unavailable(error)


def unavailable(outage: Exception) -> Response:
    log.error("database unavailable", cause=str(outage) or type(outage).__name__)
    # Never 400 or 401, on which clients would throw their tokens away.
    body = {"error": "temporarily_unavailable", "error_description": "The database cannot be reached."}
    return Response.json(body, 503, [("Retry-After", "5"), ("Cache-Control", "no-store")])
