"""What Magento's schema does not say about a route: from `stock_routes/`, or at its most cautious.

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

from server.access.roles import EVERYTHING
from server.field_names import snake_case
from server.magento.swagger import Operation

EXTENSIONS_AREA = "platform"

_AS_A_CUSTOMER = re.compile(
    r"(carts/mine|customers/me)(/|$)|^PUT guest-carts/\{\}$|^POST integration/customer/revoke-customer-token$"
)
_ABOUT_MONEY = re.compile(
    r"(^|_)(refund|capture|void|charge|pay|payment|payout|invoice|credit(memo)?|balance|gift_?card|reward)s?"
    r"(_|$)|_order$"
)
_BY_PARAMETER = re.compile(r"\{([^}]*)\}")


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

    @property
    def is_stock(self) -> bool:
        return self.resources is not None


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


class Guesser:
    """Names the routes that the table lacks after their module, service and path."""

    def __init__(self, modules: Sequence[str]) -> None:
        self._modules = {snake_case(each.removeprefix("Magento_")): each for each in modules}

    def facts(self, operation: Operation) -> Facts:
        prefix, service = self._split(snake_case(re.sub(r"V\d+$", "", operation.service)))
        path = snake_case(_BY_PARAMETER.sub(r"by_\1", operation.path.removeprefix("/V1/")))
        title = operation.description.partition(". ")[0].rstrip(".")[:100]
        return Facts(
            name=f"{prefix}.{service}.{operation.method.lower()}_{path}",
            title=title or f"{operation.method} {operation.path}",
            area=EXTENSIONS_AREA,
            module=self._modules.get(prefix, prefix),
            routes=[operation.key],
            resources=None,
            panel_rights=[EVERYTHING],
            personal=True,
            moves_money=bool(_ABOUT_MONEY.search(snake_case(operation.key))),
        )

    def _split(self, tag: str) -> tuple[str, str]:
        """A tag runs the module's name and the service's together."""
        words = (tag or "extension").split("_")
        known = (count for count in range(len(words), 0, -1) if "_".join(words[:count]) in self._modules)
        count = next(known, 1)
        return "_".join(words[:count]), "_".join(words[count:] or words[-1:])
