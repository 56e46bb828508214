"""What each multi-source stock can sell of a SKU. No route lists reservations, so they are worked out."""

from dataclasses import dataclass
from decimal import Decimal

from server.magento.errors import Refused
from server.magento.model import Stock, View
from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.magento.routes import stock as routes
from server.tools.products.levels import DEFAULT_SOURCE, amount

ROUTES = (routes.SALABLE_QUANTITY, routes.SOURCES_OF_STOCK)

_DEFAULT_STOCK = 1  # Magento lets it have no source but the default one


@dataclass(frozen=True)
class Supply:
    stock: Stock
    sources: list[str]  # those that are enabled
    salable: Decimal

    def serves(self, view: View | None) -> bool:
        return view is not None and view.website.code in self.stock.websites

    def on_hand(self, held: list[Record]) -> Decimal:
        offered = (each for each in held if each["source_code"] in self.sources and each["status"])
        return sum((amount(each.get("quantity")) for each in offered), Decimal())

    def reserved(self, held: list[Record], item: Record) -> Decimal | None:
        """Magento may say 0 for less than nothing, so with 0 salable this is a lower bound, or unknown."""
        beyond_threshold = self.on_hand(held) - amount(item.get("min_qty"))
        if not self.salable and beyond_threshold <= 0:
            return None
        return max(beyond_threshold - self.salable, Decimal())


async def supplies(store: StoreReader, sku: str) -> list[Supply]:
    """For each stock that serves a website. Empty for a parent, and where there are no stocks to be read.

    Give the SKU as it is stored: Magento crashes on an unknown one, and on one in other letter case.
    """
    found = await together(*(_supply(store, sku, each) for each in store.model.stocks if each.websites))
    return [each for each in found if each]


async def _supply(store: StoreReader, sku: str, stock: Stock) -> Supply | None:
    try:
        salable = amount(await store.get(routes.SALABLE_QUANTITY(sku, stock.id)))
        if stock.id == _DEFAULT_STOCK:
            return Supply(stock, [DEFAULT_SOURCE], salable)
        sources = await store.get(routes.SOURCES_OF_STOCK(stock.id))
    except Refused:
        return None
    return Supply(stock, [each["source_code"] for each in sources if each.get("enabled")], salable)
