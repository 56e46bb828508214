"""The areas of tools as boxes to tick."""

from collections.abc import Collection

import oauth
from server.access.grants import RAW_AREAS, SERVICE_AREAS
from server.console.page import Visit
from server.runtime import Runtime


def areas_among(runtime: Runtime, limit: Collection[str] | None) -> list[str]:
    """Those of a limit, or with none, every area that a limit could name."""
    if limit is not None:
        return sorted(limit)
    areas = {tool.area for tool in runtime.abilities.values()} | RAW_AREAS | runtime.plugins.source_areas
    return sorted(areas - SERVICE_AREAS)


def ticked_areas(visit: Visit, limit: Collection[str] | None) -> list[str] | None:
    """None if the form ticks every area within the limit."""
    ticked, offered = set(visit.fields.all("area")), set(areas_among(visit.runtime, limit))
    if beyond := ticked - offered:
        raise oauth.InvalidValue(f"The area {min(beyond)[:64]!r} cannot be chosen here.")
    return None if ticked == offered else sorted(ticked)
