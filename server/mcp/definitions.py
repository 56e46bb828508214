"""Tool definitions as each revision spells them, serialised once in the master."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import orjson

from server.mcp.wire import SUPPORTED, WITH_ANNOTATIONS, WITH_STRUCTURED_RESULTS
from server.reports import charts
from server.tools.kit.catalogue import Catalogue
from server.tools.kit.results import Result
from server.tools.kit.schemas import input_schema, outline, output_schema
from server.tools.kit.tool import Tool


@cache
def definition(tool: Tool) -> dict[str, Any]:
    """In the newest revision's form."""
    # The two hints about writes mean nothing on a read.
    of_writes = (
        {"destructiveHint": tool.destructive, "idempotentHint": tool.idempotent} if tool.writes else {}
    )
    return {
        "name": tool.name,
        "title": tool.title,
        "description": tool.description,
        "inputSchema": input_schema(tool.args),
        "outputSchema": _outline_of(tool.result),
        "annotations": {"readOnlyHint": not tool.writes, **of_writes, "openWorldHint": tool.open_world},
        **({"_meta": {"ui": {"resourceUri": charts.APP_URI}}} if tool.has_chart else {}),
    }


@cache  # all write tools share one
def _outline_of(result: type[Result]) -> dict[str, Any]:
    return outline(output_schema(result), result.outlined)


class Definitions:
    def __init__(self, catalogue: Catalogue) -> None:
        newest = {name: definition(tool) for name, tool in catalogue.items()}
        self._serialised = {
            revision: {name: orjson.dumps(_as_of(revision, each)) for name, each in newest.items()}
            for revision in SUPPORTED
        }

    def listing(self, tools: Iterable[Tool], revision: str) -> orjson.Fragment:
        serialised = self._serialised[revision]
        return orjson.Fragment(b"[%b]" % b",".join(serialised[tool.name] for tool in tools))


def _as_of(revision: str, newest: dict[str, Any]) -> dict[str, Any]:
    if revision >= WITH_STRUCTURED_RESULTS:
        return newest
    oldest = {key: newest[key] for key in ("name", "description", "inputSchema")}
    if revision >= WITH_ANNOTATIONS:
        return oldest | {"annotations": {"title": newest["title"], **newest["annotations"]}}
    return oldest
