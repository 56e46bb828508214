"""The route table, and the `Call` that a route's function receives."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar
from urllib.parse import unquote_plus

from server.demo.rest.errors import NotFound, required
from server.demo.rest.inputs import Shape, convert, snake_case
from server.demo.rest.settings import Settings
from server.demo.shop import Row, Shop

ANONYMOUS = "anonymous"
RMA = "MageOS_RMA"


@dataclass(frozen=True, slots=True, kw_only=True)
class Call:
    shop: Shop
    settings: Settings
    store_id: int  # the scope in the path; 0 for `all`
    path: dict[str, str]
    query: dict[str, Any]
    body: dict[str, Any]
    may: Callable[[str], bool]  # whether the caller, and any admin that it acts for, holds a resource

    def optional(self, name: str, shape: Shape, default: Any = None) -> Any:
        """An argument from the path, the query or the body. Magento ignores those that no one asks for."""
        for source in (self.path, self.query, self.body):
            for spelling in (name, snake_case(name)):
                if source.get(spelling) is not None:
                    return convert(source[spelling], shape, self.settings.input_limits)
        return default

    def arg(self, name: str, shape: Shape) -> Any:
        value = self.optional(name, shape)
        if value is None:
            raise required(name)
        return value

    def put_entity(self, name: str, shape: Shape, id_field: str) -> Row:
        """A PUT's entity with the id from the path, which any query string keeps from reaching it."""
        entity: Row = self.arg(name, shape)
        if not self.query:
            entity[id_field] = self.arg(list(self.path)[-1], shape[id_field])
        return entity


Action = TypeVar("Action", bound=Callable[[Call], Any])


@dataclass(frozen=True, slots=True)
class Route:
    method: str
    url: str  # below /V1/, with :name for a parameter
    resources: tuple[str, ...]  # all are needed; none for a route that is open to guests
    action: Callable[[Call], Any]

    @property
    def is_companions(self) -> bool:
        return self.url.startswith("storehand/")

    def is_installed(self, shop: Shop) -> bool:
        if self.is_companions:
            return shop.has_companion
        if self.url.partition("/")[0] == "rma":
            return shop.rma_module is not None
        return shop.multi_source or not self.url.startswith("inventory/")

    def as_in(self, shop: Shop) -> "Route":
        """The extension's fork has the same routes, and resources of its own."""
        if shop.rma_module is None or shop.rma_module == RMA:
            return self
        return replace(self, resources=tuple(each.replace(RMA, shop.rma_module) for each in self.resources))

    def match(self, segments: list[str]) -> dict[str, str] | None:
        pattern = self.url.rstrip("/").split("/")
        if len(pattern) != len(segments):
            return None
        pairs = list(zip(pattern, segments, strict=True))
        if any(expected != segment for expected, segment in pairs if expected[0] != ":"):
            return None
        return {name[1:]: unquote_plus(segment) for name, segment in pairs if name[0] == ":"}


class Inputs(NamedTuple):
    required: Mapping[str, Shape]
    optional: Mapping[str, Shape]


class RouteTable:
    def __init__(self) -> None:
        self._routes: dict[tuple[str, str], list[Route]] = {}  # by method and first segment
        self.inputs: dict[str, Inputs] = {}  # by "METHOD url"

    def takes(self, *routes: str, optional: Mapping[str, Shape] | None = None, **required: Shape) -> None:
        """Tells the schema what these routes take besides their paths."""
        self.inputs |= dict.fromkeys(routes, Inputs(required, optional or {}))

    def __call__(self, method: str, url: str, *resources: str) -> Callable[[Action], Action]:
        """Declares a route, with the ACL resources that Magento's webapi.xml gives it."""

        def declare(action: Action) -> Action:
            needed = tuple(resource for resource in resources if resource != ANONYMOUS)
            siblings = self._routes.setdefault((method, url.partition("/")[0]), [])
            siblings.append(Route(method, url, needed, action))
            # products/attributes must win over products/:sku.
            siblings.sort(key=lambda route: [part.startswith(":") for part in route.url.split("/")])
            return action

        return declare

    def __iter__(self) -> Iterator[Route]:
        return (route for siblings in self._routes.values() for route in siblings)

    def installed(self, shop: Shop) -> Iterator[Route]:
        return (route.as_in(shop) for route in self if route.is_installed(shop))

    def find(self, method: str, url: str, shop: Shop) -> tuple[Route, dict[str, str]]:
        segments = url.strip("/").split("/")
        for route in self._routes.get((method, segments[0]), ()):
            if route.is_installed(shop) and (parameters := route.match(segments)) is not None:
                return route.as_in(shop), parameters
        raise NotFound("Request does not match any route.")


route = RouteTable()
