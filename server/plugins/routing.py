"""Puts the plug-ins' HTTP routes beside ours, or before those that they replace."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import structlog

from server.access.admins import Admin
from server.access.agent import Agent
from server.console import PAGES, gate
from server.console.page import Page, Visit
from server.errors import ToolError
from server.magento.errors import RoleLacks, StoreError
from server.magento.paging import Send
from server.magento.reader import StoreReader
from server.magento.request import StoreRequest
from server.plugins.installed import Plugins
from server.plugins.plugin import Handler, HttpRoute
from server.runtime import Links
from server.web import Endpoint, Site, by_method
from workers import NoSlot
from workers.messages import Refusal, Request, Response

log = structlog.get_logger()


def mounted(ours: Mapping[str, Site], plugins: Plugins) -> dict[str, Site]:
    theirs: dict[tuple[str, str], dict[str, Endpoint]] = {}
    for plugin, route in plugins.routes:
        theirs.setdefault((route.listener, route.path), {})[route.method] = _endpoint(plugin, route)
    sites = {listener: dict(site) for listener, site in ours.items()}
    for (listener, path), methods in theirs.items():
        built_in = sites[listener].get(path)
        sites[listener][path] = partial(_before, built_in, methods) if built_in else by_method(methods)
    return dict(sites)


async def _before(ours: Endpoint, theirs: Mapping[str, Endpoint], request: Request, links: Links) -> Response:
    return await theirs.get("GET" if request.method == "HEAD" else request.method, ours)(request, links)


def _endpoint(plugin: str, route: HttpRoute) -> Endpoint:
    endpoint = partial(_serve, plugin, route.handler)
    if route.right is None:
        return endpoint

    async def view(visit: Visit) -> Response:
        return await endpoint(visit.request, visit.links, visit.admin)

    return gate.site([*PAGES, Page(path=route.path, right=route.right, get=view)])[route.path]


async def _serve(
    plugin: str, handler: Handler, request: Request, links: Links, admin: Admin | None = None
) -> Response:
    agent = Agent(links.client, links.runtime.model, admin)
    store = StoreReader(
        partial(_send, links, agent.send), agent.model, partial(_send, links, links.client.send)
    )
    try:
        response = await handler(store, request)
        if not isinstance(response, Response):
            raise TypeError("A route must return a Response.")
        # A handler may answer with one object every time, and the console adds its headers to this one.
        return Response(response.status, response.body, list(response.headers))
    except Refusal:
        raise
    except RoleLacks as error:
        return Response.text(f"{error}\n", 403)
    except (StoreError, NoSlot) as error:
        # The store's own words are not for whoever can reach a route.
        log.warning("a route cannot read the store", plugin=plugin, cause=type(error).__name__)
        return Response.text("The store cannot be read just now.\n", 503, [("Retry-After", "5")])
    except ToolError as error:
        return Response.text(f"{error}\n", 400)
    except Exception:
        log.exception("a route failed", plugin=plugin, path=request.path)
        return Response.text("Internal error.\n", 500)


async def _send(links: Links, send: Send, request: StoreRequest) -> Any:
    """Under the same cap as tool calls, so that a busy route cannot keep every worker waiting."""
    with links.runtime.store_slots.take(links.runtime.settings.store_concurrency):
        return await send(request)
