"""All the tools that this server has, found by walking their packages."""

import importlib
import pkgutil
from collections.abc import Iterable, Iterator, Mapping

from server.tools.kit.tool import Tool, Toolset

Catalogue = Mapping[str, Tool]


def collect(packages: Iterable[str]) -> Catalogue:
    """By name, in a stable order: clients cache the list, and so do the models behind them."""
    toolsets = {id(each): each for package in packages for each in _toolsets(package)}
    catalogue: dict[str, Tool] = {}
    for tool in (tool for toolset in toolsets.values() for tool in toolset.tools):
        if catalogue.setdefault(tool.name, tool) is not tool:
            raise ValueError(f"Two tools are called {tool.name}.")
    return catalogue


def _toolsets(name: str) -> Iterator[Toolset]:
    module = importlib.import_module(name)
    yield from (value for value in vars(module).values() if isinstance(value, Toolset))
    for child in pkgutil.iter_modules(getattr(module, "__path__", ()), f"{name}."):
        yield from _toolsets(child.name)
