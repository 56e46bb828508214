"""What the store has for many SKUs. The price routes are asked first: a product search is far slower."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from server.changes.batches.kind import Facts, Values
from server.errors import ToolError
from server.magento.batches import for_each, search_among
from server.magento.criteria import Criteria
from server.magento.model import StoreModel, View
from server.magento.names import scope_of
from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.magento.request import Route
from server.magento.routes import catalog, prices, stock
from server.magento.routes.companion.products import SEARCH
from server.tools.bulk import fields
from server.tools.kit.results import money, quantity
from server.tools.products import lean, specials, values
from server.tools.products.levels import DEFAULT_SOURCE, has_sources

ALL_VIEWS_ID = 0

_PRODUCT = Criteria(
    fields="sku,type_id,attribute_set_id,name,price,status,visibility,weight,custom_attributes,"
    "extension_attributes[category_links]"
).sorted_by("entity_id")


class Needs(NamedTuple):
    special: bool = False
    cost: bool = False
    stock: bool = False
    record: bool = False
    codes: Collection[str] = ()  # of the record's attributes
    type: bool = False  # whether it is a bundle, which the price routes do not tell

    @classmethod
    def of(cls, names: Collection[str]) -> "Needs":
        return cls(
            special=any(name in fields.SPECIAL for name in names),
            cost="cost" in names,
            stock=any(map(fields.source_in, names)),
            record=any(fields.is_attribute(name) or fields.category_in(name) for name in names),
            codes=list(filter(fields.is_attribute, names)),
        )


@dataclass(slots=True)
class Product:
    sku: str
    prices: dict[int, Values] = field(default_factory=dict)  # by view id
    stock: dict[str, Record] = field(default_factory=dict)  # by source
    record: Record | None = None  # in all views. One with a price is read only if needed.
    in_view: Record | None = None

    @property
    def parent_type(self) -> str | None:
        kind: str | None = (self.record and self.record["type_id"]) or None
        return kind if kind in values.PARENT_TYPES else None

    @property
    def positions(self) -> dict[int, int]:
        links = ((self.record or {}).get("extension_attributes") or {}).get("category_links") or ()
        return {int(each["category_id"]): each.get("position") or 0 for each in links}

    def value(self, model: StoreModel, view: View | None, name: str) -> Any:
        own = fields.uninherited(name)
        view = view if own == name else None
        if own in fields.PRICES:
            return self.prices.get(view.id if view else ALL_VIEWS_ID, {}).get(own)
        if source := fields.source_in(name):
            return self.stock.get(source, {}).get(name.partition(" ")[0])
        if category_id := fields.category_in(name):
            return self.positions.get(category_id)
        everywhere, there = (
            comparable(model, own, values.stored_values(each).get(own)) if each else None
            for each in (self.record, self.in_view)
        )
        if view and self.in_view and "overrides" in self.in_view:
            return there if own in self.in_view["overrides"] else None
        # Stock REST does not show overrides, so one that equals the default passes for none.
        return (None if there == everywhere else there) if view else everywhere


def comparable(model: StoreModel, code: str, stored: Any) -> str | None:
    """An attribute's stored value in one spelling, which can be written back."""
    kind = model.attributes[code].input if code in model.attributes else None
    if stored is None:
        return None
    if kind in ("price", "weight"):
        return money(stored)
    if kind == "multiselect":
        return ",".join(sorted(map(str, stored) if isinstance(stored, list) else str(stored).split(",")))
    return str(stored)


async def view_of(store: StoreReader, facts: Facts) -> View | None:
    if facts["view"] is None:
        return None
    if not store.model.view_by_id(facts["view"]):
        await store.refresh("views")
    if view := store.model.view_by_id(facts["view"]):
        return view
    raise ToolError("The store view that this change is for no longer exists.")


async def read(
    store: StoreReader, view: View | None, skus: Sequence[str], needs: Needs
) -> dict[str, Product]:
    """By SKU in `casefold`, those that exist."""
    found = {sku.casefold(): Product(sku) for sku in skus}
    whole = needs.record or (needs.stock and not has_sources(store.model))
    await _add_prices(store, found, skus, needs)
    if needs.stock and has_sources(store.model):
        await _add_source_items(store, found, skus)
    unclear = [
        each.sku for each in found.values() if whole or not each.prices or (needs.stock and not each.stock)
    ]
    records = await _with_values(store, None, unclear, needs.codes)
    if needs.type and not whole:
        records |= await _bundles(store, skus)
    in_view = await _with_values(store, view, skus, needs.codes) if view and needs.record else {}
    # The price routes ignore the case of ASCII letters only.
    respelt = [each["sku"] for key, each in records.items() if key in found and each["sku"] != found[key].sku]
    await _add_prices(store, found, respelt, needs)
    for key, product in found.items():
        product.record, product.in_view = records.get(key), in_view.get(key)
        product.sku = product.record["sku"] if product.record else product.sku
    found = {key: each for key, each in found.items() if each.record or each.prices}
    if needs.stock and not has_sources(store.model):
        await _add_stock_items(store, [each for each in found.values() if not each.parent_type])
    if needs.special:
        await _untangle_dates(store, view, found)
    return found


async def records_of(store: StoreReader, view: View | None, skus: Iterable[str]) -> dict[str, Record]:
    return _by_sku(await search_among(store, catalog.PRODUCTS, "sku", skus, _PRODUCT, scope_of(view)))


async def _with_values(
    store: StoreReader, view: View | None, skus: Iterable[str], codes: Collection[str]
) -> dict[str, Record]:
    """Records that hold at least their categories and these attributes."""
    if not store.model.offers(SEARCH):
        return await records_of(store, view, skus)
    search = lean.Search(store, sorted(codes), ["overrides"] if view else ["overrides", "categories"])
    return _by_sku(await search.among("sku", skus, scope_of(view)))


async def _bundles(store: StoreReader, skus: Sequence[str]) -> dict[str, Record]:
    if store.model.offers(SEARCH):
        found = await _with_values(store, None, skus, ())
        return {key: each for key, each in found.items() if each["type_id"] == "bundle"}
    return _by_sku(
        await search_among(store, catalog.PRODUCTS, "sku", skus, _PRODUCT.where("type_id", "bundle"))
    )


def _by_sku(records: Iterable[Record]) -> dict[str, Record]:
    return {each["sku"].casefold(): each for each in records}


async def _add_prices(
    store: StoreReader, found: dict[str, Product], skus: Sequence[str], needs: Needs
) -> None:
    async def rows(route: Route, wanted: bool) -> list[tuple[Values, Record]]:
        answer = await store.get(route(body={"skus": skus})) if wanted and skus else []
        return [
            (found[str(each["sku"]).casefold()].prices.setdefault(each["store_id"], {}), each)
            for each in answer
            if each.get("price", each.get("cost")) not in (None, "")
        ]

    base, special, costs = await together(
        rows(prices.BASE_PRICES, True),
        rows(prices.SPECIAL_PRICES, needs.special),
        rows(prices.COSTS, needs.cost),
    )
    for held, row in base:
        held["price"] = money(row["price"])
    for held, row in costs:
        held["cost"] = money(row["cost"])
    for held, row in special:
        days = {"special_from": _day(row.get("price_from")), "special_to": _day(row.get("price_to"))}
        if "special_price" in held and not days.items() <= held.items():
            held["tangled"] = True
        held |= {"special_price": money(row["price"]), **days}


async def _untangle_dates(store: StoreReader, view: View | None, found: dict[str, Product]) -> None:
    """The route pairs a special price with the dates of every view. The product tells which are its own."""
    for scope in {None, view}:
        held = {key: each.prices.get(scope.id if scope else ALL_VIEWS_ID, {}) for key, each in found.items()}
        tangled = [found[key].sku for key, each in held.items() if each.get("tangled")]
        for key, record in (await _with_values(store, scope, tangled, specials.CODES)).items():
            stored = values.custom_values(record)
            held.get(key, {}).update({name: _day(stored.get(f"{name}_date")) for name in fields.SPECIAL[1:]})


def _day(stored: str | None) -> str | None:
    return stored.removesuffix(" 00:00:00") if stored else None


async def _add_source_items(store: StoreReader, found: dict[str, Product], skus: Sequence[str]) -> None:
    in_order = Criteria().sorted_by("sku").sorted_by("source_code")
    for item in await search_among(store, stock.SOURCE_ITEMS, "sku", skus, in_order):
        if product := found.get(item["sku"].casefold()):
            product.sku = item["sku"]
            held = {"quantity": quantity(item.get("quantity") or 0), "in_stock": bool(item["status"])}
            product.stock[item["source_code"]] = held


async def _add_stock_items(store: StoreReader, products: Iterable[Product]) -> None:
    async def add(product: Product) -> None:
        item = await store.get(stock.STOCK_ITEM(product.sku))
        product.stock[DEFAULT_SOURCE] = {
            "quantity": quantity(item.get("qty") or 0),
            "in_stock": bool(item.get("is_in_stock")),
            # With no backorders, Magento itself marks it out of stock at this quantity.
            "runs_out_at": None if item.get("backorders") else item.get("min_qty") or 0,
        }

    await for_each(products, add)
