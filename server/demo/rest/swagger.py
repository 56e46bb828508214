"""The `schema` route: like Magento's, it lists only the operations that the caller may use."""

import re
from collections.abc import Iterator
from decimal import Decimal
from urllib.parse import urlsplit

from server.demo.rest.auth import allows
from server.demo.rest.inputs import ListOf, Shape
from server.demo.rest.routes import Inputs, Route, RouteTable
from server.demo.shop import Row, Shop

_PARAMETER = re.compile(r":(\w+)")
_NUMERIC = re.compile(r"(?!countryId).*(id|Id)")
_TYPES = {str: "string", int: "integer", bool: "boolean", Decimal: "number"}


def describe(routes: RouteTable, shop: Shop, held: frozenset[str], scope_url: str) -> Row:
    paths: dict[str, Row] = {}
    for route in routes.installed(shop):
        if allows(held, route.resources):
            path = "/V1/" + _PARAMETER.sub(r"{\1}", route.url)
            words = re.findall(r"\w+", route.method.lower() + path.replace("-", ""))
            paths.setdefault(path, {})[route.method.lower()] = {
                "operationId": "".join(word[0].upper() + word[1:] for word in words),
                "parameters": list(_parameters(route, routes.inputs.get(f"{route.method} {route.url}"))),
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


def _parameters(route: Route, inputs: Inputs | None) -> Iterator[Row]:
    for name in _PARAMETER.findall(route.url):
        kind = "integer" if _NUMERIC.fullmatch(name) else "string"
        yield {"name": name, "in": "path", "type": kind, "required": True}
    if inputs is None:
        return
    shapes = {**inputs.required, **inputs.optional}
    if route.method == "GET":
        for name, shape in shapes.items():
            for spelt, schema in _in_a_query(name, shape):
                yield {"name": spelt, "in": "query", **schema, "required": spelt in inputs.required}
    else:
        yield {"name": "body", "in": "body", "schema": {**_schema(shapes), "required": list(inputs.required)}}


def _in_a_query(name: str, shape: Shape) -> Iterator[tuple[str, Row]]:
    """An object is spelt out, in camel case: `searchCriteria[sortOrders][0][field]`."""
    if isinstance(shape, ListOf):
        yield from _in_a_query(f"{name}[0]", shape.entity)
    elif isinstance(shape, dict):
        for field, inner in shape.items():
            first, *others = field.split("_")
            yield from _in_a_query(f"{name}[{first}{''.join(map(str.title, others))}]", inner)
    else:
        yield name, _schema(shape)


def _schema(shape: Shape) -> Row:
    if isinstance(shape, dict):
        return {"type": "object", "properties": {name: _schema(each) for name, each in shape.items()}}
    if isinstance(shape, ListOf | list):
        return {"type": "array", "items": _schema(shape.entity if isinstance(shape, ListOf) else shape[0])}
    return {"type": _TYPES[shape]} if shape in _TYPES else {}
