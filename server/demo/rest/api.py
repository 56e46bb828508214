"""One REST request from start to end, with Magento's order of checks: scope, route, caller, input."""

import re
from decimal import Decimal
from functools import cache, partial
from typing import Any
from urllib.parse import urlsplit

import orjson

from server.demo.faults import SeenRequest
from server.demo.rest import acting
from server.demo.rest.auth import Doorkeeper, allows
from server.demo.rest.errors import MagentoError, Unauthorized
from server.demo.rest.fields import only_fields
from server.demo.rest.inputs import nested
from server.demo.rest.routes import Call, RouteTable
from server.demo.rest.settings import Settings
from server.demo.rest.swagger import describe
from server.demo.shop import ADMIN_STORE, DEFAULT_STORE, Shop
from workers.messages import Response

NO_SUCH_PAGE = "<!doctype html>\n<html><head><title>404 Not Found</title></head><body></body></html>\n"


def answer(
    request: SeenRequest, routes: RouteTable, shop: Shop, doorkeeper: Doorkeeper, settings: Settings
) -> Response:
    root = f"{urlsplit(settings.base_url).path}/rest/"
    if not request.path.startswith(root):
        return Response.html(NO_SUCH_PAGE, 404)
    try:
        store_id, url = _scope(shop, request.path.removeprefix(root))
        if url == "schema":
            scope_url = settings.base_url + "/rest/" + request.path.removeprefix(root).removesuffix("schema")
            return _json(describe(routes, shop, doorkeeper.resources_of(request, settings), scope_url))
        held = cache(partial(doorkeeper.resources_of, request, settings))  # it spends a nonce
        account = None
        if shop.has_companion and (prefixed := acting.PATH.fullmatch(url)):
            _require(held(), (acting.ACT,))
            account, url = acting.account_in(prefixed, request, shop), prefixed["route"]
        if not re.match(r"V\d+/", url):
            raise MagentoError("Specified request cannot be processed.")
        route, path = routes.find(request.method, url.removeprefix("V1/"), shop)
        # A route that is open to guests never looks at the credentials, so wrong ones pass.
        if route.resources:
            _require(held(), route.resources)
        if account:
            acting.require(account, route.resources)

        def may(resource: str) -> bool:
            return allows(held(), (resource,)) and (account is None or acting.holds(account, resource))

        query, body = nested(request.query), _body(request)
        call = Call(
            shop=shop, settings=settings, store_id=store_id, path=path, query=query, body=body, may=may
        )
        return _json(only_fields(route.action(call), request.query.get("fields")))
    except MagentoError as error:
        return _json(error.body, error.status)


def _require(held: frozenset[str], needed: tuple[str, ...]) -> None:
    if not allows(held, needed):
        raise Unauthorized("The consumer isn't authorized to access %resources.", resources=", ".join(needed))


def _scope(shop: Shop, url: str) -> tuple[int, str]:
    """No store code means the default view, not the global scope."""
    code, _, rest = url.partition("/")
    ids = {view["code"]: view["id"] for view in shop.views.values() if view["id"]} | {"all": ADMIN_STORE}
    return (ids[code], rest) if code in ids else (DEFAULT_STORE, url)


def _body(request: SeenRequest) -> dict[str, Any]:
    if request.method not in ("POST", "PUT") or not request.body:
        return {}
    content_type = request.headers.get("content-type", "").partition(";")[0]
    if not content_type:
        raise MagentoError("Content-Type header is empty.")
    if content_type != "application/json":
        raise MagentoError("Server cannot understand Content-Type HTTP header media type %1", content_type)
    try:
        body = orjson.loads(request.body)
    except orjson.JSONDecodeError:
        raise MagentoError("Decoding error.") from None
    return body if isinstance(body, dict) else {}


def _json(value: Any, status: int = 200) -> Response:
    body = orjson.dumps(value, default=_number)
    return Response(status, body, [("Content-Type", "application/json; charset=utf-8")])


def _number(value: Decimal) -> int | float:
    return int(value) if value == int(value) else float(value)
