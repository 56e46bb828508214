"""All the plug-ins together: what they add, and whether it fits beside ours and each other's."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from server.magento.model import StoreModel
from server.plugins.events import ToolInfo
from server.plugins.loading import blaming
from server.plugins.plugin import Parts
from server.plugins.tools import Declared, Mistake, Tools, is_dotted
from server.settings import Settings
from server.tools.kit.catalogue import Catalogue
from server.tools.kit.tool import Tool
from server.tools.layouts.built_in import BUILT_IN
from server.tools.layouts.toolset import layout_tools


class Plugins:
    """Each hook is kept with the name of its plug-in."""

    def __init__(self, loaded: Mapping[str, Parts]) -> None:
        self._loaded = loaded
        self.names = list(loaded)
        self.guards = [(name, each) for name, parts in loaded.items() for each in parts.guards]
        self.started = [(name, each) for name, parts in loaded.items() for each in parts.started]
        self.finished = [(name, each) for name, parts in loaded.items() for each in parts.finished]
        self.routes = [(name, each) for name, parts in loaded.items() for each in parts.routes]
        self.source_areas = {each.area for parts in loaded.values() for each in parts.sources}
        self.listening = bool(self.started or self.finished)

    def tools(self, built_in: Catalogue) -> Catalogue:
        """Ours and theirs, with the abilities that need no store model."""
        merged = {**built_in, **self._layout_tools()}
        owners: dict[str, str] = {}
        for plugin, parts in self._loaded.items():
            with blaming(plugin):
                for declared in parts.tools:
                    _claim(owners, declared.tool.name, plugin)
                    merged[declared.tool.name] = _in_place_of(built_in.get(declared.tool.name), declared)
        return merged

    def _layout_tools(self) -> Catalogue:
        sources = dict(BUILT_IN)
        owners: dict[str, str] = {}
        for plugin, parts in self._loaded.items():
            with blaming(plugin):
                for source, replaces in parts.layouts:
                    name = f"the layout source {source.name}"
                    _claim(owners, name, plugin)
                    _check_replacing(name, replaces, exists=source.name in BUILT_IN)
                    sources[source.name] = source
        return {tool.name: tool for tool in layout_tools(sources).tools} if owners else {}

    def abilities(self, model: StoreModel, settings: Settings) -> Iterator[Tool]:
        """As a `Source`: all their abilities with dotted names."""
        owners: dict[str, str] = {}
        for plugin, parts in self._loaded.items():
            with blaming(plugin):
                found = [each.tool for each in parts.tools if is_dotted(each.tool.name)]
                found += _from_sources(parts, model)
                for tool in found:
                    _claim(owners, tool.name, plugin)
            yield from found

    def denial(self, tool: Tool, settings: Settings) -> str | None:
        """As an `ExposureRule`."""
        for plugin, parts in self._loaded.items():
            for rule in parts.rules:
                with blaming(plugin):
                    info = ToolInfo(name=tool.name, area=tool.area, source=tool.source, writes=tool.writes)
                    if (reason := rule(info)) is None:
                        continue
                    if not reason or not isinstance(reason, str):
                        raise Mistake("an exposure rule must return a reason or None")
                return f"the plug-in {plugin} denies it: {reason}"
        return None

    def check_routes(self, built_in: Mapping[str, Collection[str]]) -> None:
        """`built_in` has our paths, by listener."""
        owners: dict[str, str] = {}
        for plugin, route in self.routes:
            with blaming(plugin):
                name = f"{route.method} {route.path} on the {route.listener} listener"
                _claim(owners, name, plugin)
                _check_replacing(name, route.replaces, exists=route.path in built_in[route.listener])


NO_PLUGINS = Plugins({})


def _claim(owners: dict[str, str], name: str, plugin: str) -> None:
    if owner := owners.get(name):
        raise Mistake(f"it has {name} twice" if owner == plugin else f"the plug-in {owner} has {name} too")
    owners[name] = plugin


def _check_replacing(name: str, replaces: bool, *, exists: bool) -> None:
    if exists and not replaces:
        raise Mistake(f"{name} is built in, so it needs another name or `replaces=True`")
    if replaces and not exists:
        raise Mistake(f"{name} says `replaces=True`, but nothing built in has that name")


def _in_place_of(ours: Tool | None, declared: Declared) -> Tool:
    tool = declared.tool
    _check_replacing(tool.name, declared.replaces, exists=ours is not None)
    if ours is None:
        return tool
    # Grants and approval rules go by the area, and changes on record expect the tool to plan as before.
    if type(tool) is not type(ours) or tool.area != ours.area:
        raise Mistake(
            f"{tool.name} can be replaced only by a tool of its own kind and area ({ours.area}), and the "
            "batch tools and those for abilities, changes and the audit log not at all"
        )
    return replace(tool, everyday=tool.everyday or ours.everyday)


def _from_sources(parts: Parts, model: StoreModel) -> Iterable[Tool]:
    declared: list[Declared] = []
    for area, fill in parts.sources:
        if fill(Tools(area, declared), model) is not None:
            raise Mistake("a source is a plain function that declares its abilities and returns nothing")
    for tool, _ in declared:
        if not is_dotted(tool.name):
            raise Mistake(f"{tool.name} comes from a source, so it needs a name like vendor.service.method")
    return [each.tool for each in declared]
