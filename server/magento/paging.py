"""Reading search routes: a stretch of the results, or all of them, within the store's own limits."""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from server.magento.criteria import Criteria
from server.magento.errors import Refused
from server.magento.request import ALL_VIEWS, Route, StoreRequest

Record = dict[str, Any]
Send = Callable[[StoreRequest], Awaitable[Any]]

_LARGEST_PAGE = 300  # Magento's own ceiling when its input limits are on


class Found(NamedTuple):
    items: list[Record]
    total: int


async def search(
    send: Send, route: Route, criteria: Criteria, limit: int, offset: int = 0, scope: str = ALL_VIEWS
) -> Found:
    """Up to `limit` results from `offset` on. Fewer come back when one of the store's pages ends."""
    page, skipped = divmod(offset, limit)
    try:
        answer = await send(route(query=criteria.query(limit, page + 1), scope=scope))
    except Refused as refusal:
        ceiling = _page_ceiling(refusal)
        if ceiling is None or ceiling >= limit:
            raise
        return await search(send, route, criteria, ceiling, offset, scope)
    total = int(answer["total_count"])
    # `fields=` turns an empty list into null; older stores repeat the last page when asked for a later one.
    items = (answer.get("items") or []) if offset < total else []
    return Found(items[skipped:], total)


async def search_all(send: Send, route: Route, criteria: Criteria, scope: str = ALL_VIEWS) -> list[Record]:
    items, total = await search(send, route, criteria, _LARGEST_PAGE, 0, scope)
    page_size = len(items)
    while page_size and len(items) < total:
        more, total = await search(send, route, criteria, page_size, len(items), scope)
        if not more:
            break
        items += more
    return items


def _page_ceiling(refusal: Refused) -> int | None:
    parameters = refusal.parameters
    # A list that is too long names its type as well; only the page size's refusal has `max` alone.
    if isinstance(parameters, dict) and parameters.keys() == {"max"}:
        return int(parameters["max"]) or None
    return None
