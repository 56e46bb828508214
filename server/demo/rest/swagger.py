"""The `schema` route: like Magento's, it lists only the operations that the caller may use."""

import re
from urllib.parse import urlsplit

from server.demo.rest.auth import allows
from server.demo.rest.routes import RouteTable
from server.demo.shop import Row, Shop

_PARAMETER = re.compile(r":(\w+)")


def describe(routes: RouteTable, shop: Shop, held: frozenset[str], scope_url: str) -> Row:
    paths: dict[str, Row] = {}
    for route in routes:
        if route.is_installed(shop) and allows(held, route.resources):
            path = "/V1/" + _PARAMETER.sub(r"{\1}", route.url)
            words = re.findall(r"\w+", route.method.lower() + path.replace("-", ""))
            paths.setdefault(path, {})[route.method.lower()] = {
                "operationId": "".join(word[0].upper() + word[1:] for word in words),
                "parameters": [
                    {"name": name, "in": "path", "type": "string", "required": True}
                    for name in _PARAMETER.findall(route.url)
                ],
                "responses": {"200": {"description": "200 Success."}},
            }
    url = urlsplit(scope_url)
    return {
        "swagger": "2.0",
        "info": {"version": "2.4", "title": "Magento Community"},
        "host": url.netloc,
        "basePath": url.path.rstrip("/"),
        "schemes": [url.scheme],
        "tags": [],
        "paths": paths,
        "definitions": {},
    }
