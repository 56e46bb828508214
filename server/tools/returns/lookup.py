"""Finding a return, and what belongs to it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Generic, Self, TypeVar

from pydantic import Field, PrivateAttr

from server.errors import ToolError
from server.magento import paging
from server.magento.criteria import Criteria, Filter
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.request import Route
from server.magento.routes import sales
from server.privacy import Email, Name
from server.tools.kit.args import Args
from server.tools.kit.pages import Page
from server.tools.kit.results import Result
from server.tools.returns import routes
from server.tools.sales import quantities
from server.tools.sales.orders import people_of

T = TypeVar("T")

# A return has no SKUs or order number of its own.
FINDING = (routes.RETURNS, sales.ORDERS)

_ID_AT_THE_END = re.compile(r"(?<![0-9])0*([0-9]{1,9})$")


class OneReturn(Args):
    rma: Annotated[str, Field(min_length=1, max_length=50)]
    """The return's number."""


class Requester(Result):
    id: int | None
    name: Name
    email: Email


@dataclass(frozen=True)
class Case:
    """A return with its order."""

    rma: Record
    order: Record

    @property
    def id(self) -> int:
        return int(self.rma["entity_id"])

    @property
    def number(self) -> str:
        return number_of(self.rma)

    @property
    def requester(self) -> Requester:
        rma = self.rma
        return Requester(id=rma.get("customer_id"), name=rma["customer_name"], email=rma["customer_email"])

    def people(self, store: StoreReader) -> list[Result]:
        """Whom a comment or a file's name may mention."""
        return [self.requester, *people_of(self.order, store.model)]


class PageOfACase(Page[T], Generic[T]):
    """Its shoppers' text is masked for the names and addresses on the return and its order."""

    _people: Sequence[Result] = PrivateAttr(())

    def about(self, case: Case, store: StoreReader) -> Self:
        self._people = case.people(store)
        return self

    def mentioned(self) -> Sequence[Result]:
        return self._people


def returns_of(order: Record) -> str:
    """What every change to a return locks: the returns of an order share its quantities."""
    return f"returns of order {order['increment_id']}"


def number_of(rma: Record) -> str:
    return str(rma.get("increment_id") or rma["entity_id"])


async def find_case(store: StoreReader, args: OneReturn) -> Case:
    rma = await _find_return(store, args.rma.removeprefix("#"))
    orders = await store.search(sales.ORDERS, Criteria().where("entity_id", rma["order_id"]), 1)
    if not orders.items:
        raise ToolError(f"The order of return {number_of(rma)} no longer exists.")
    return Case(rma, orders.items[0])


async def return_by_id(store: StoreReader, rma_id: int) -> Record | None:
    found = await store.search(routes.RETURNS, Criteria().where("entity_id", rma_id), 1)
    return found.items[0] if found.items else None


async def returns_on(store: StoreReader, order_id: int) -> list[Record]:
    criteria = Criteria().where("order_id", order_id).sorted_by("entity_id")
    return await store.search_all(routes.RETURNS, criteria)


async def lines_of(store: StoreReader, rma_id: int) -> list[Record]:
    return await store.search_all(_below(routes.LINES, rma_id), Criteria().sorted_by("entity_id"))


async def comments_of(
    store: StoreReader, rma_id: int, limit: int, offset: int = 0, after: int | None = None
) -> paging.Found:
    """Newest first."""
    criteria = Criteria().where("entity_id", after, "gt").sorted_by("entity_id", descending=True)
    return await store.search(_below(routes.COMMENTS, rma_id), criteria, limit, offset)


def ordered_line(order: Record, line: Record) -> Record | None:
    """The extension's API lets a line point into another order."""
    return next((each for each in order["items"] if each["item_id"] == line["order_item_id"]), None)


def line_name(order: Record, line: Record) -> str:
    ordered = ordered_line(order, line)
    return quantities.label(order, ordered) if ordered else f"item_id {line['order_item_id']}"


async def _find_return(store: StoreReader, number: str) -> Record:
    """A number is a prefix and the padded id. People leave out the zeros, or the prefix too.

    Zeros without the prefix are not taken for it: that is how an order's number looks.
    """
    ending = _ID_AT_THE_END.search(number)
    filters = [Filter("increment_id", number), *([Filter("entity_id", ending[1])] if ending else [])]
    found = (await store.search(routes.RETURNS, Criteria().where_any(filters), len(filters))).items
    exact = [each for each in found if number_of(each).casefold() == number.casefold()]
    close = [each for each in found if number.casefold() in _short_forms(each)]
    if not exact and not close:
        raise ToolError(f"No return has the number {number!r}. Find it with search_rma, as by its `order`.")
    return (exact or close)[0]


def _short_forms(rma: Record) -> tuple[str, str]:
    return str(rma["entity_id"]), _ID_AT_THE_END.sub(r"\1", number_of(rma)).casefold()


def _below(route: Route, rma_id: int) -> Route:
    """A search takes a route without parameters."""
    return replace(route, template=route.template.format(id=rma_id))
