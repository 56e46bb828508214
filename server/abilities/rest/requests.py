"""From an ability's arguments to one request, which can reach no route but the ability's own."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

from server.abilities.rest.inputs import CRITERIA, DEFAULT_PAGE_SIZE, argument_of, parameters
from server.errors import ToolError
from server.field_names import is_secret
from server.magento.request import Method, Route, StoreRequest
from server.magento.swagger import Operation

_PARAMETER = re.compile(r"\{([^}]*)\}")
_ANY = "{}"


def path_names(operation: Operation) -> list[str]:
    return _PARAMETER.findall(operation.path)


def route_of(operation: Operation, resource: str | None = None) -> Route:
    template = operation.path.removeprefix("/V1/").rstrip("/")
    return Route(cast(Method, operation.method), template, resource)


def subject_of(operation: Operation) -> str:
    """The last fixed part of its path, which is all the name that its answer has."""
    return operation.key.partition(" ")[2].replace(f"/{_ANY}", "").rpartition("/")[2]


def chosen(operations: Sequence[Operation], arguments: Mapping[str, Any]) -> Operation:
    """Of the routes to one method, the one that makes most use of the ids given."""
    possible = [each for each in operations if arguments.keys() >= {*path_names(each)}]
    if not possible:
        ways = " or ".join(" and ".join(path_names(each)) for each in operations)
        raise ToolError(f"Give {ways}.")
    return max(possible, key=lambda each: len(path_names(each)))


class Routes:
    """All the store's routes, so that no value in a path can turn one into another."""

    def __init__(self, operations: Iterable[Operation]) -> None:
        self.by_key = {each.key: each for each in operations}
        self._by_start: dict[str, list[str]] = defaultdict(list)
        for key in self.by_key:
            self._by_start[key.partition("/")[0].lower()].append(key)

    def request(
        self, operation: Operation, arguments: Mapping[str, Any], scope: str, *, only_reads: bool
    ) -> StoreRequest:
        values = [_text(arguments[name]) for name in path_names(operation)]
        self._check_path(operation, values)
        places = {argument_of(each): each["in"] for each in parameters(operation)}
        query = {name: value for name, value in arguments.items() if places.get(name) == "query"}
        body = {name: value for name, value in arguments.items() if places.get(name) == "body"}
        if places.get(CRITERIA) == "query":
            query[CRITERIA] = _criteria(query.get(CRITERIA, {}))
        if operation.method == "PUT":
            query, body = {}, query | body  # any query keeps the path's id from reaching the body
        request = route_of(operation)(
            *values,
            query=dict(pair for name, value in query.items() for pair in _spelt_out(name, value)),
            body=body if operation.method in ("POST", "PUT") else None,
            scope=scope,
        )
        return replace(request, only_reads=only_reads)  # a GET too may be a write, and is then never retried

    def _check_path(self, operation: Operation, values: Sequence[str]) -> None:
        if not all(part.strip(". ") for value in values for part in value.split("/")):
            raise ToolError("No value in a path may be blank or only dots, nor any part between its slashes.")
        own, given = operation.key.split("/"), iter(values)
        segments = [next(given) if each == _ANY else each for each in own]
        # A slash is sent encoded, but a proxy in front of the store may decode it.
        for path in (segments, "/".join(segments).split("/")):
            for other in self._by_start[own[0].lower()]:
                if _captures(other.split("/"), path, own):
                    raise ToolError(
                        "A value in the path is a fixed part of another REST route, which Magento would "
                        "run instead. Check the value, or use a named tool or a search."
                    )


def _captures(other: list[str], path: list[str], own: list[str]) -> bool:
    if other == own or len(other) != len(path):
        return False
    if not all(
        part in (_ANY, given.lower()) for part, given in zip(map(str.lower, other), path, strict=True)
    ):
        return False
    # A route that is only more general than ours, as `products/{}` is to `products/types`, never wins.
    return len(path) != len(own) or any(a == _ANY != b for a, b in zip(own, other, strict=True))


def _criteria(given: Mapping[str, Any]) -> dict[str, Any]:
    """Always with a page size, without which a search may be cut short or fetch the whole store."""
    criteria = {"pageSize": DEFAULT_PAGE_SIZE, "currentPage": 1, **given}
    groups = [[each] for each in criteria.pop("filters", ())]
    groups += [each["filters"] for each in criteria.get("filterGroups", ())]
    orders = [{"direction": "ASC", **each} for each in criteria.get("sortOrders", ())]
    for each in (*orders, *(each for group in groups for each in group)):
        if is_secret(each["field"]):  # the matches would spell it out
            raise ToolError(f"{each['field']} is a secret, so nothing can be filtered or sorted by it.")
    filter_groups = [{"filters": list(map(_filter, group))} for group in groups]
    return criteria | {"filterGroups": filter_groups, "sortOrders": orders}


def _filter(given: Mapping[str, Any]) -> dict[str, Any]:
    field, value = given["field"], given.get("value")
    condition = given.get("conditionType", "in" if isinstance(value, list) else "eq")
    if value is None and condition not in ("null", "notnull"):
        raise ToolError(f"The filter on {field} needs a value.")
    if isinstance(value, list):
        if condition not in ("in", "nin") or not value or any("," in _text(each) for each in value):
            raise ToolError(
                f"The filter on {field} takes a list only with `in` or `nin`, and only one of values "
                "without commas. Use `filterGroups` for other alternatives."
            )
        value = ",".join(map(_text, value))
    return {"field": field, "value": 1 if value is None else value, "conditionType": condition}


def _spelt_out(name: str, value: Any) -> Iterator[tuple[str, str]]:
    """As PHP reads a query: `a[b][0]=c`."""
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _spelt_out(f"{name}[{key}]", each)
    elif value is not None:
        yield name, _text(value)


def _text(value: Any) -> str:
    return str(int(value) if isinstance(value, bool) else value)
