"""The operator's choice of what this server offers at all: its areas, less single tools."""

from collections.abc import Collection

from server.access.decision import why_area_is_off
from server.access.grants import RAW_AREAS
from server.errors import OperatorError
from server.magento.names import suggest
from server.settings import Settings
from server.tools.kit.catalogue import Catalogue
from server.tools.kit.tool import Tool


def switched_off(tool: Tool, settings: Settings) -> str | None:
    """An exposure rule. A raw ability goes with any named tool that it would be a way around."""
    if tool.name in settings.disabled_tools:
        return "it is switched off (STOREHAND_DISABLED_TOOLS)"
    if tool.from_mirror and not settings.mirror:
        return "the mirror is switched off (STOREHAND_MIRROR)"
    if reason := why_area_is_off(tool, settings.enabled_areas):
        return reason
    for named in tool.stands_for:
        if reason := switched_off(named, settings):
            return f"it stands for {named.name}, and {reason}"
    return None


def check_names(settings: Settings, tools: Catalogue, more_areas: Collection[str]) -> None:
    """A misspelt name would leave on what was meant to be off. `tools` are those known without the store."""
    areas = sorted({*(tool.area for tool in tools.values()), *RAW_AREAS, *more_areas})
    for area in settings.enabled_areas:
        if area not in areas:
            raise OperatorError(f"STOREHAND_ENABLED_AREAS: there is no area {area!r}. {suggest(area, areas)}")
    for name in settings.disabled_tools:
        if name not in tools:
            hint = "Raw abilities go in STOREHAND_DENIED_ABILITIES." if "." in name else suggest(name, tools)
            raise OperatorError(f"STOREHAND_DISABLED_TOOLS: there is no tool {name!r}. {hint}")
