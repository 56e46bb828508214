"""The batch routes for base prices, special prices and costs.

They write straight to the tables: `updated_at` stays, and so does the price index.
"""

import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from decimal import Decimal

from server.demo.rest.inputs import ListOf, texts
from server.demo.rest.routes import Call, route
from server.demo.shop import ADMIN_STORE, Row, Shop, visible
from server.demo.subjects.product_values import write_value
from server.demo.subjects.scoped import value_in
from server.demo.subjects.stock import STOCKED_TYPES

CATALOG = "Magento_Catalog::catalog"
PRICED_TYPES = (*STOCKED_TYPES, "bundle")
_FIXED_PRICE = "1"
_ROW = {"sku": str, "store_id": int, "extension_attributes": {}}
_BASE_PRICES = ListOf("Catalog\\Api\\Data\\BasePriceInterface", _ROW | {"price": Decimal})
_COSTS = ListOf("Catalog\\Api\\Data\\CostInterface", _ROW | {"cost": Decimal})
_SPECIAL_PRICES = ListOf(
    "Catalog\\Api\\Data\\SpecialPriceInterface", _ROW | {"price": Decimal} | texts("price_from price_to")
)
_DATES = {"price_from": "special_from_date", "price_to": "special_to_date"}
_DATETIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")
_INVALID = "Invalid attribute %fieldName = %fieldValue."


def product_for(shop: Shop, sku: str | None, code: str) -> Row | None:
    """The product, if it exists and these routes keep that price for its type."""
    product = shop.products.get(shop.product_ids.get((sku or "").lower().strip(), 0))
    if product is None or product["type_id"] not in (STOCKED_TYPES if code == "cost" else PRICED_TYPES):
        return None
    dynamic = product["type_id"] == "bundle" and value_in(product, ADMIN_STORE, "price_type") != _FIXED_PRICE
    return None if dynamic and code == "price" else product


def failure(message: str, *parameters: object) -> Row:
    return {"message": message, "parameters": [None if each is None else str(each) for each in parameters]}


def sift(rows: list[Row], faults: Callable[[Row], Iterator[Row]]) -> tuple[list[Row], list[Row]]:
    """The good rows, and what is wrong with the others. One row may have several faults."""
    checked = [(row, list(faults(row))) for row in rows]
    return [row for row, found in checked if not found], [each for _, found in checked for each in found]


@route("POST", "products/base-prices-information", CATALOG)
def get_base_prices(call: Call) -> list[Row]:
    return [
        {"price": Decimal(values["price"]), "store_id": store_id, "sku": sku}
        for sku, store_id, values in _stored(call, "price")
    ]


@route("POST", "products/base-prices", CATALOG)
def save_base_prices(call: Call) -> list[Row]:
    """With global price scope, a row for a view changes the global price."""
    shop = call.shop
    good, failed = sift(call.arg("prices", _BASE_PRICES), lambda row: _faults(shop, row, "price"))
    for row in good:
        product = _leaving_the_index(shop, row)
        write_value(shop, product, row["store_id"], "price", f"{row['price']:.6f}")
        for tier in product["tier_prices"]:
            if percent := tier["extension_attributes"].get("percentage_value"):
                tier["value"] = less_percent(product, percent)
    return failed


def less_percent(product: Row, percent: Decimal) -> Decimal:
    price = Decimal(value_in(product, ADMIN_STORE, "price") or 0)
    return (price * (100 - Decimal(str(percent))) / 100).normalize()


@route("POST", "products/cost-information", CATALOG)
def get_costs(call: Call) -> list[Row]:
    return [
        {"cost": Decimal(values["cost"]), "store_id": store_id, "sku": sku}
        for sku, store_id, values in _stored(call, "cost")
    ]


@route("POST", "products/cost", CATALOG)
def save_costs(call: Call) -> list[Row]:
    """Whatever the price scope, a row for a view is stored for that view."""
    shop = call.shop
    good, failed = sift(call.arg("prices", _COSTS), lambda row: _faults(shop, row, "cost"))
    for row in good:
        _product(shop, row)["_values"].setdefault(row["store_id"], {})["cost"] = f"{row['cost']:.6f}"
    return failed


@route("POST", "products/cost-delete", CATALOG)
def delete_costs(call: Call) -> bool:
    for _, _, values in _stored(call, "cost"):
        values.pop("cost", None)
    return True


@route("POST", "products/special-price-information", CATALOG)
def get_special_prices(call: Call) -> list[Row]:
    return [
        {"price": Decimal(values["special_price"]), "store_id": store_id, "sku": sku}
        | visible({name: values.get(code) for name, code in _DATES.items()})
        for sku, store_id, values in _stored(call, "special_price")
    ]


@route("POST", "products/special-price", CATALOG)
def save_special_prices(call: Call) -> list[Row]:
    """A date that is left out keeps its stored value. Nothing is compared with the base price."""
    shop = call.shop
    good, failed = sift(call.arg("prices", _SPECIAL_PRICES), lambda row: _special_faults(shop, row))
    for row in good:
        values = _leaving_the_index(shop, row)["_values"].setdefault(row["store_id"], {})
        values["special_price"] = f"{row['price']:.6f}"
        values.update({code: row[name] for name, code in _DATES.items() if row.get(name)})
    return failed


@route("POST", "products/special-price-delete", CATALOG)
def delete_special_prices(call: Call) -> list[Row]:
    """A row must have a price, though any will do."""
    shop = call.shop
    good, failed = sift(call.arg("prices", _SPECIAL_PRICES), lambda row: _special_faults(shop, row))
    for row in good:
        values = _leaving_the_index(shop, row)["_values"].get(row["store_id"], {})
        for code in ("special_price", *_DATES.values()):
            values.pop(code, None)
    return failed


def _product(shop: Shop, row: Row) -> Row:
    return shop.products[shop.product_ids[row["sku"].lower().strip()]]


def _leaving_the_index(shop: Shop, row: Row) -> Row:
    product = _product(shop, row)
    if product["id"] not in shop.stale_prices:
        shop.stale_prices[product["id"]] = deepcopy(product["_values"])
    return product


def _stored(call: Call, code: str) -> list[tuple[str, int, Row]]:
    """Each SKU as it was asked for, with each scope that has the value. Other SKUs are skipped."""
    products = {sku: product_for(call.shop, sku, code) for sku in call.arg("skus", [str])}
    by_id = sorted((product["id"], sku, product) for sku, product in products.items() if product)
    return [
        (sku, store_id, values)
        for _, sku, product in by_id
        for store_id, values in product["_values"].items()
        if values.get(code) is not None
    ]


def _faults(shop: Shop, row: Row, code: str) -> Iterator[Row]:
    sku, store_id, amount = row.get("sku"), row.get("store_id"), row.get(code)
    row_id = f"Row ID: SKU = {sku}, Store ID: {store_id}."
    if product_for(shop, sku, code) is None:
        yield failure(_INVALID, "SKU", sku)
    if amount is None or amount < 0:
        of_cost = failure(f"Invalid attribute Cost = {amount}. {row_id}", amount, sku, store_id)
        yield of_cost if code == "cost" else failure(_INVALID, "Price", amount)
    if store_id not in shop.views:
        yield failure(f"Requested store is not found. {row_id}", sku, store_id)


def _special_faults(shop: Shop, row: Row) -> Iterator[Row]:
    known = [row.get(name) for name in ("sku", "store_id", *_DATES)]
    sku, store_id, first, last = ("" if each is None else each for each in known)

    def fault(message: str, *own: object) -> Row:
        row_id = f"Row ID: SKU = {sku}, Store ID: {store_id}, Price From: {first}, Price To: {last}."
        return failure(f"{message} {row_id}", *own, *known)

    if product_for(shop, row.get("sku"), "special_price") is None:
        yield fault("The product that was requested doesn't exist. Verify the product and try again.")
    if store_id != ADMIN_STORE and shop.attributes["price"]["scope"] == "global":
        yield fault("Could not change non global Price when price scope is global.")
    if store_id not in shop.views:
        yield fault("Requested store is not found.")
    if row.get("price") is None or row["price"] < 0:
        yield fault(f"Invalid attribute Price = {row.get('price')}.", row.get("price"))
    for label, date in (("Price From", first), ("Price To", last)):
        if date and not _DATETIME.fullmatch(str(date)):
            yield fault(f"Invalid attribute {label} = {last}.", label)  # always the last date
