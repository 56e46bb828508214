"""What Magento's schema does not say about a stock route, from `stock_routes/`.

A file there is an area, a table a service, and each inline table one of its methods, with the keys of
`Facts`. A key that stands beside the methods holds for all of them.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from server.magento.swagger import Operation

_AS_A_CUSTOMER = re.compile(
    r"(carts/mine|customers/me)(/|$)|^PUT guest-carts/\{\}$|^POST integration/customer/revoke-customer-token$"
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Facts:
    name: str
    title: str
    area: str
    module: str
    routes: Sequence[str]  # by `route_key`
    resources: Sequence[str] | None  # what REST asks for; none if any guest may call it; None if unknown
    panel_rights: Sequence[str] = ()  # what the admin panel asks for besides
    requires: Sequence[str] = ()  # objects in a query, which the schema never marks as required
    only_reads: bool = False  # although it is no GET
    personal: bool = False
    moves_money: bool = False
    configures: bool = False  # it counts as a change of the store's configuration
    covered_by: Sequence[str] = ()  # the named tools to use instead of this write
    stands_for: Sequence[str] = ()  # named tools that show the same data, or whose job it is a part of
    caution: str | None = None
    is_stock: bool = True
    guessed_names: Sequence[str] = ()  # what its routes are called without the companion


def is_for_customers(operation: Operation) -> bool:
    """Such a route acts as the customer whose token it is sent with, and an integration is none."""
    return bool(_AS_A_CUSTOMER.search(operation.key))


@cache
def stock_facts() -> Mapping[str, Facts]:
    """By route."""
    return {route: facts for facts in _table() for route in facts.routes}


def _table() -> Iterator[Facts]:
    for file in files(__package__).joinpath("stock_routes").iterdir():
        area = file.name.removesuffix(".toml")
        for service, entries in tomllib.loads(file.read_text("utf-8")).items():
            methods: dict[str, Any] = {key: each for key, each in entries.items() if isinstance(each, dict)}
            shared = {key: each for key, each in entries.items() if key not in methods}
            for method, own in methods.items():
                yield Facts(name=f"{service}.{method}", area=area, **shared | own)
