"""Finding an order or one of its documents by the number that is printed on it."""

from typing import Annotated

from pydantic import Field

from server.errors import ToolError
from server.magento import names
from server.magento.criteria import Criteria, Filter, among
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.request import Route
from server.magento.routes import sales
from server.tools.kit.args import Args, StoreName

_STOCK_LENGTH = 9  # of Magento's own numbers, such as 000000042
_MOST_NAMESAKES = 20

Number = Annotated[str, Field(min_length=1, max_length=50)]


class OneOrder(Args):
    order: Number
    """The order number."""
    store: Annotated[StoreName, Field(description="Only if two store views share the number.")] = None


def numbered(number: str) -> list[Filter]:
    """People add a `#` and drop the leading zeros."""
    return among("increment_id", _spellings(number))


async def find_order(store: StoreReader, args: OneOrder) -> Record:
    return await find_numbered(store, sales.ORDERS, "order", args.order, args.store)


def order_entity(order: Record) -> str:
    """What every change to an order or its documents locks."""
    return f"order {order['increment_id']}"


def same_order(order: Record, model: StoreModel) -> dict[str, str]:
    """Arguments that name this order and no other, for an inverse."""
    view = model.view_by_id(order["store_id"])
    return {"order": order["increment_id"]} | ({"store": view.code} if view else {})


async def find_numbered(
    store: StoreReader, route: Route, noun: str, number: str, view_name: str | None = None
) -> Record:
    view = await names.view(store, view_name)
    criteria = Criteria().where_any(numbered(number)).where("store_id", view and view.id)
    found = (await store.search(route, criteria, _MOST_NAMESAKES)).items
    for spelling in _spellings(number):
        matches = [each for each in found if each["increment_id"].casefold() == spelling.casefold()]
        if len(matches) > 1:
            views = ", ".join(store.model.view_code(each["store_id"]) for each in matches)
            raise ToolError(f"Several store views have {noun} {spelling}: {views}. Say which with `store`.")
        if matches:
            return matches[0]
    raise ToolError(f"No {noun} has the number {number!r}. Find it with search_{noun.replace(' ', '_')}s.")


def _spellings(number: str) -> list[str]:
    bare = number.removeprefix("#") or number
    return [number, bare, bare.zfill(_STOCK_LENGTH) if bare.isdecimal() else bare]
