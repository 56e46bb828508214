"""Gathers the abilities of every source, and marks those that an exposure rule keeps from all callers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import structlog

from server.magento.model import StoreModel
from server.settings import Settings
from server.tools.kit.catalogue import Catalogue
from server.tools.kit.tool import Tool

log = structlog.get_logger()

Source = Callable[[StoreModel, Settings], Iterable[Tool]]
# The reason why nobody may use it, or None. A rule can only take away.
ExposureRule = Callable[[Tool, Settings], str | None]


def gather(sources: Sequence[Source], model: StoreModel, settings: Settings) -> Catalogue:
    """Of two with one name, the first keeps it."""
    abilities: dict[str, Tool] = {}
    for ability in (each for source in sources for each in source(model, settings)):
        if abilities.setdefault(ability.name, ability) is not ability:
            log.warning("an ability's name is taken", name=ability.name, source=ability.source)
    return abilities


def exposed(tools: Catalogue, rules: Sequence[ExposureRule], settings: Settings) -> Catalogue:
    def judged(tool: Tool) -> Tool:
        reason = next(filter(None, (rule(tool, settings) for rule in rules)), None)
        return replace(tool, denied_because=reason) if reason else tool

    return {name: judged(tool) for name, tool in tools.items()}
