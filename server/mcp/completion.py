"""`completion/complete`: SKUs and order numbers, found by the search tools and so under their rules."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from server.calls import call_tool
from server.mcp import prompts, resources
from server.mcp.wire import Code, Json, RpcError
from server.session import Session

_MOST_VALUES = 20
_RECENT_ORDERS = 100


async def complete(session: Session, params: Mapping[str, Any]) -> Json:
    match params.get("argument"):
        case {"name": str(name), "value": str(typed)}:
            pass
        case _:
            raise RpcError(Code.INVALID_PARAMS, "`argument` must hold a `name` and a `value`, both strings.")
    known = _arguments_of(session, params.get("ref"))
    if name not in known:
        raise RpcError(Code.INVALID_PARAMS, f"Unknown argument. There are: {', '.join(known) or 'none'}.")
    find = _FINDERS.get(name)
    values = await find(session, typed.strip()) if find else []
    return {"values": values[:_MOST_VALUES], "hasMore": len(values) > _MOST_VALUES}


def _arguments_of(session: Session, ref: Any) -> list[str]:
    match ref:
        case {"type": "ref/prompt", "name": str(name)}:
            return [each.name for each in prompts.named(session, name).arguments]
        case {"type": "ref/resource", "uri": str(uri)}:
            for resource in resources.offered(session):
                if resource.uri == uri:
                    return [resource.variable] if resource.variable else []
            raise RpcError(Code.INVALID_PARAMS, "Unknown template. See resources/templates/list.")
    raise RpcError(Code.INVALID_PARAMS, "`ref` must name a prompt or a resource template.")


async def _skus(session: Session, typed: str) -> list[str]:
    """Of products with this in their SKU or name, those that begin with it first."""
    arguments = {"query": typed or None, "page_size": 5 * _MOST_VALUES}
    found = await _column(session, "search_products", arguments, "sku")
    return sorted(found, key=lambda sku: not sku.casefold().startswith(typed.casefold()))


async def _order_numbers(session: Session, typed: str) -> list[str]:
    """The recent orders with this in their number or, failing those, an older one that has just this."""
    wanted = typed.removeprefix("#")
    recent = await _column(session, "search_orders", {"page_size": _RECENT_ORDERS}, "order")
    matching = [number for number in recent if wanted in number]
    if matching or len(recent) < _RECENT_ORDERS:
        return matching
    return await _column(session, "search_orders", {"order": wanted}, "order")


async def _column(session: Session, tool: str, arguments: Mapping[str, Any], field: str) -> list[str]:
    """Empty for a connection that may not search, and for text that the tool would not search for."""
    if not session.reads_at_once(tool):
        return []
    answer = await call_tool(session, tool, arguments)
    resources.check_store_answered(answer)
    return list(dict.fromkeys(item[field] for item in answer.data["items"])) if answer.data else []


# By the name of a template's variable or a prompt's argument.
_FINDERS: dict[str, Callable[[Session, str], Awaitable[list[str]]]] = {
    "sku": _skus,
    "similar_to": _skus,
    "number": _order_numbers,
    "order": _order_numbers,
}
