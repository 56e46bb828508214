"""Which source a shipment leaves from, and whether there is enough there.

Left to itself, Magento takes the `default` source wherever a website has several, and answers a shortage
with "Could not save a shipment". Backorders make no difference: a source never goes below zero.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Self

from server.errors import ToolError
from server.magento.batches import search_among
from server.magento.criteria import Criteria
from server.magento.errors import MissingPermission
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import catalog, stock
from server.tools.kit.results import quantity
from server.tools.products.values import PARENT_TYPES
from server.tools.sales.lines import amount, children_of, per_bundle
from server.tools.sales.quantities import Portion

ROUTES = (stock.SOURCE_ITEMS, stock.SOURCES_OF_STOCK, stock.STOCK_ITEM, catalog.PRODUCTS)

_DEFAULT_STOCK, _DEFAULT_SOURCE = 1, "default"  # Magento lets that stock have no other source
_MOST_SETTINGS_READ = 50  # there is only a route for one SKU's
_MOST_LISTED = 5


class Sources:
    """What the sources hold. It counts down as shipments are planned, so two cannot take the same goods."""

    def __init__(self, store: StoreReader) -> None:
        self.unchecked = False  # some shortage may have been missed
        self._store = store
        self._exist = "Magento_InventoryApi" in store.model.modules
        self._readable = self._exist
        self._held: defaultdict[str, dict[str, Record]] = defaultdict(dict)  # by folded SKU and source
        self._renamed: dict[int, str] = {}  # by product id
        self._serving: dict[int, list[str]] = {_DEFAULT_STOCK: [_DEFAULT_SOURCE]}
        self._counted: dict[str, bool] = {}

    @classmethod
    async def holding(cls, store: StoreReader, shipments: Sequence[tuple[Record, list[Portion]]]) -> Self:
        sources = cls(store)
        if sources._exist:
            try:
                await sources._read([line for each in shipments for line, _ in _goods(*each)])
            except MissingPermission:
                sources._readable, sources.unchecked = False, True
        return sources

    async def take(self, order: Record, portions: list[Portion], wanted: str | None) -> str | None:
        """The source wanted, or else the first by priority that has it all. None leaves it to Magento."""
        if wanted and not self._exist:
            raise ToolError("This store has no multi-source stock, so leave `source` out.")
        wanted = wanted or (order.get("extension_attributes") or {}).get("pickup_location_code")
        if not self._readable:
            return wanted
        needed: defaultdict[str, Decimal] = defaultdict(Decimal)
        for line, qty in _goods(order, portions):
            needed[self._renamed.get(line.get("product_id", 0)) or line["sku"]] += qty
        source = await self._choose(order, needed, await self._candidates(order, wanted))
        for sku, qty in needed.items():
            item = self._item(sku, source)
            item["quantity"] = amount(item, "quantity") - qty
        return source

    async def _read(self, goods: list[Record]) -> None:
        await self._read_items([line["sku"] for line in goods])
        # An order keeps the SKU of its day, with those of custom options joined on. Magento goes by the id.
        unknown = (line.get("product_id", 0) for line in goods if line["sku"].casefold() not in self._held)
        criteria = Criteria(fields="id,sku,type_id").sorted_by("entity_id")
        products = await search_among(self._store, catalog.PRODUCTS, "entity_id", unknown, criteria)
        self._renamed = {each["id"]: each["sku"] for each in products if each["type_id"] not in PARENT_TYPES}
        await self._read_items(list(self._renamed.values()))

    async def _read_items(self, skus: list[str]) -> None:
        criteria = Criteria().sorted_by("sku").sorted_by("source_code")
        for item in await search_among(self._store, stock.SOURCE_ITEMS, "sku", skus, criteria):
            self._held[item["sku"].casefold()][item["source_code"]] = item

    async def _candidates(self, order: Record, wanted: str | None) -> list[str]:
        serving, names = await self._sources_serving(order), self._store.model.sources
        named = [
            code
            for code in serving
            if not wanted or wanted.casefold() in _folded(code, names.get(code, code))
        ]
        if not named:
            lacking = f"The source {wanted!r} does not serve" if wanted else "No enabled source serves"
            choices = f" Its sources are: {', '.join(serving)}." if serving else ""
            raise ToolError(f"{lacking} the website of order {order['increment_id']}.{choices}")
        return named

    async def _sources_serving(self, order: Record) -> list[str]:
        """The enabled ones, by priority."""
        stock_id = self._stock_of(order)
        if stock_id is None:
            await self._store.refresh("stocks")
            if (stock_id := self._stock_of(order)) is None:
                return list(self._store.model.sources) or [_DEFAULT_SOURCE]
        if stock_id not in self._serving:
            found = await self._store.get(stock.SOURCES_OF_STOCK(stock_id))
            self._serving[stock_id] = [each["source_code"] for each in found if each.get("enabled")]
        return self._serving[stock_id]

    def _stock_of(self, order: Record) -> int | None:
        model = self._store.model
        view = model.view_by_id(order.get("store_id"))
        return next((each.id for each in model.stocks if view and view.website.code in each.websites), None)

    async def _choose(self, order: Record, needed: dict[str, Decimal], candidates: list[str]) -> str:
        def on_hand(sku: str, source: str) -> Decimal:
            return max(amount(self._item(sku, source), "quantity"), Decimal())

        short = {each: [sku for sku in needed if on_hand(sku, each) < needed[sku]] for each in candidates}
        if enough := [each for each in candidates if not short[each]]:
            # Magento ships goods that are marked out of stock, but they were marked for a reason.
            return min(enough, key=lambda each: not all(self._item(sku, each)["status"] for sku in needed))
        shortages = []
        for source in candidates:
            lacking = [sku for sku in short[source] if await self._is_counted(sku)]
            if not lacking:
                return source
            counts = [
                f"{quantity(on_hand(sku, source))} of the {quantity(needed[sku])} {sku}" for sku in lacking
            ]
            shortages.append(f"source {source} has {', '.join(counts[:_MOST_LISTED])}")
        less = "Ship from each source in turn" if len(candidates) > 1 else "Ship less"
        raise ToolError(
            f"Too little stock for order {order['increment_id']}: {'; '.join(shortages[:_MOST_LISTED])}. "
            f"{less} with create_shipment's `items`, or correct the stock first."
        )

    async def _is_counted(self, sku: str) -> bool:
        """Not if its stock is unmanaged or the product is deleted. Where we cannot tell, Magento decides."""
        if sku not in self._counted and len(self._counted) < _MOST_SETTINGS_READ:
            try:
                item = await self._store.find(stock.STOCK_ITEM(sku))
            except MissingPermission:
                item, self.unchecked = None, True
            self._counted[sku] = bool(item and item.get("manage_stock"))
        self.unchecked |= sku not in self._counted
        return self._counted.get(sku, False)

    def _item(self, sku: str, source: str) -> Record:
        return self._held[sku.casefold()].setdefault(source, {"quantity": 0, "status": 0})


def _goods(order: Record, portions: list[Portion]) -> Iterator[Portion]:
    """The lines whose products leave the shelf: a configurable's variant, a bundle's parts."""
    for line, qty in portions:
        children = children_of(order, line)
        yield from (
            Portion(each, qty * per_bundle(line, each))
            for each in children or [line]
            if not each.get("is_virtual")
        )


def _folded(*names: str) -> list[str]:
    return [name.casefold() for name in names]
