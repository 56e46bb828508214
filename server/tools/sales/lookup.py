"""Finding an order or one of its documents by the number that is printed on it."""

from typing import Annotated, Self

from pydantic import Field

from server.errors import ToolError
from server.magento import names
from server.magento.batches import search_among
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


def is_numbered(increment_id: str, number: str) -> bool:
    return increment_id.casefold() in map(str.casefold, _spellings(number))


async def find_order(store: StoreReader, args: OneOrder) -> Record:
    return await find_numbered(store, sales.ORDERS, "order", args.order, args.store)


def order_entity(order: Record) -> str:
    """What every change to an order or its documents locks."""
    return f"order {order['increment_id']}"


def same_order(order: Record, model: StoreModel) -> dict[str, str]:
    """Arguments that name this order and no other, for an inverse."""
    return {"order": order["increment_id"]} | view_of(order, model)


def view_of(record: Record, model: StoreModel) -> dict[str, str]:
    """The `store` argument for an order or a document, which outlives a view that is deleted."""
    view = model.view_by_id(record.get("store_id"))
    return {"store": view.code} if view else {}


async def find_numbered(
    store: StoreReader, route: Route, noun: str, number: str, view_name: str | None = None
) -> Record:
    view = await names.view(store, view_name)
    criteria = Criteria().where_any(numbered(number)).where("store_id", view and view.id)
    found = (await store.search(route, criteria, _MOST_NAMESAKES)).items
    return _the_one(_by_number(found), noun, number, store.model)


class NumberedOrders:
    """Many orders, read in batches and then found as `find_order` finds one."""

    def __init__(self, records: list[Record], model: StoreModel) -> None:
        # Two spellings of a number may have fallen into different batches.
        self.records = list({each["entity_id"]: each for each in records}.values())
        self._by_number, self._model = _by_number(self.records), model

    @classmethod
    async def read(cls, store: StoreReader, numbers: list[str], view_name: str | None, fields: str) -> Self:
        view = await names.view(store, view_name)
        criteria = Criteria(fields=fields).where("store_id", view and view.id).sorted_by("entity_id")
        spellings = (spelling for number in numbers if number for spelling in _spellings(number))
        return cls(await search_among(store, sales.ORDERS, "increment_id", spellings, criteria), store.model)

    def find(self, number: str) -> Record:
        return _the_one(self._by_number, "order", number, self._model)


def _by_number(records: list[Record]) -> dict[str, list[Record]]:
    namesakes: dict[str, list[Record]] = {}
    for record in records:
        namesakes.setdefault(record["increment_id"].casefold(), []).append(record)
    return namesakes


def _the_one(by_number: dict[str, list[Record]], noun: str, number: str, model: StoreModel) -> Record:
    for spelling in _spellings(number):
        matches = by_number.get(spelling.casefold(), [])
        if len(matches) > 1:
            views = ", ".join(model.view_code(each.get("store_id", 0)) for each in matches)
            raise ToolError(f"Several store views have {noun} {spelling}: {views}. Say which with `store`.")
        if matches:
            return matches[0]
    raise ToolError(f"No {noun} has the number {number!r}. Find it with search_{noun.replace(' ', '_')}s.")


def _spellings(number: str) -> list[str]:
    bare = number.removeprefix("#") or number
    return [number, bare, bare.zfill(_STOCK_LENGTH) if bare.isdecimal() else bare]
