"""Tools for a Magento extension. They exist only for a store that has it.

A folder of `server.tools` becomes an extension's by naming an `EXTENSION` in its `__init__.py`. Its tools are
those whose right is an ACL resource of the extension. See docs/returns.md.
"""

import importlib
import pkgutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import server.tools
from server.magento.model import StoreModel
from server.magento.request import Route
from server.tools.kit.catalogue import Catalogue
from server.tools.kit.tool import Tool


@dataclass(frozen=True, kw_only=True)
class Extension:
    area: str
    # The module and its forks, which differ in the prefix of their ACL resources. Tools use the first's.
    modules: Sequence[str]
    path: str  # the first segment of its REST routes
    storefront: Mapping[str, str] = field(default_factory=dict)  # the tool for each of its GraphQL fields

    def resource(self, name: str) -> str:
        return f"{self.modules[0]}::{name}"

    def module_in(self, model: StoreModel) -> str | None:
        return next((each for each in self.modules if each in model.modules), None)

    def offers(self, model: StoreModel, route: Route) -> bool:
        """In place of `model.offers`, which holds a Magento admin's role to the route's ACL ids."""
        return model.offers(self._route_in(model, route))

    def owns(self, tool: Tool) -> bool:
        return module_of(tool.right) in self.modules

    def serves(self, route_key: str) -> bool:
        return route_key.partition(" ")[2].partition("/")[0] == self.path

    def tool_in(self, model: StoreModel, tool: Tool) -> Tool:
        return replace(
            tool,
            right=self._resource_in(model, tool.right),
            routes=[self._route_in(model, each) for each in tool.routes],
            may_use=[self._route_in(model, each) for each in tool.may_use],
        )

    def _route_in(self, model: StoreModel, route: Route) -> Route:
        return replace(
            route,
            resource=self._resource_in(model, route.resource),
            finer_resource=self._resource_in(model, route.finer_resource),
        )

    def _resource_in(self, model: StoreModel, resource: str | None) -> str | None:
        module, _, name = (resource or "").partition("::")
        return f"{self.module_in(model) or module}::{name}" if module in self.modules else resource


def module_of(resource: str | None) -> str:
    return (resource or "").partition("::")[0]


@cache
def known_extensions() -> Sequence[Extension]:
    folders = (each for each in pkgutil.iter_modules(server.tools.__path__, "server.tools.") if each.ispkg)
    declared = (getattr(importlib.import_module(each.name), "EXTENSION", None) for each in folders)
    return list(filter(None, declared))


def installed_extensions(model: StoreModel) -> list[Extension]:
    return [each for each in known_extensions() if each.module_in(model)]


def extension_of(tool: Tool) -> Extension | None:
    return next((each for each in known_extensions() if each.owns(tool)), None)


def in_every_fork(resource: str) -> set[str]:
    """An extension's resource under each of its modules' names. Any other is left as it is."""
    module, _, name = resource.partition("::")
    forks = next((each.modules for each in known_extensions() if module in each.modules), ())
    return {resource, *(f"{each}::{name}" for each in forks)}


def dormant(resources: Iterable[str], modules: Collection[str]) -> frozenset[str]:
    """Those of extensions' modules that the store lacks. A role may hold them, and they open nothing."""
    absent = {module for each in known_extensions() for module in each.modules if module not in modules}
    return frozenset(each for each in resources if module_of(each) in absent)


def for_store(tools: Catalogue, model: StoreModel) -> Catalogue:
    """Without those of extensions that the store lacks, and with the ACL ids of the ones that it has."""
    fitted = {}
    for name, tool in tools.items():
        if (extension := extension_of(tool)) is None:
            fitted[name] = tool
        elif extension.module_in(model):
            fitted[name] = extension.tool_in(model, tool)
    return fitted
