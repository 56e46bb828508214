"""The batch routes for tier prices. Unlike their siblings, they reindex every product that a row names."""

from collections.abc import Iterator
from decimal import Decimal

from server.demo.rest.inputs import ListOf, texts
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, Shop
from server.demo.subjects.batch_prices import CATALOG, failure, less_percent, product_for, sift
from server.demo.subjects.products import ALL_GROUPS

_EVERYONE = "all groups"
_ROWS = ListOf(
    "Catalog\\Api\\Data\\TierPriceInterface",
    {
        **texts("sku price_type customer_group"),
        **dict.fromkeys(("price", "quantity"), Decimal),
        "website_id": int,
        "extension_attributes": {},
    },
)
_ROW_ID = "Row ID: SKU = %SKU, Website ID: %websiteId, Customer Group: %customerGroup, Quantity: %qty."
_DUPLICATE = (
    "We found a duplicate website, tier price, customer group and quantity: "
    "Customer Group = %customerGroup, Website ID = %websiteId, Quantity = %qty."
)


@route("POST", "products/tier-prices-information", CATALOG)
def get_tier_prices(call: Call) -> list[Row]:
    products = {sku: product_for(call.shop, sku, "tier_price") for sku in call.arg("skus", [str])}
    return [
        _as_row(call.shop, sku, tier)
        for sku, product in products.items()
        if product
        for tier in sorted(_tiers(product), key=_key)
    ]


@route("POST", "products/tier-prices", CATALOG)
def merge_tier_prices(call: Call) -> list[Row]:
    good, failed = _checked(call, against_stored=True)
    for product, tier in good:
        _keep(call.shop, product, [*(each for each in _tiers(product) if _key(each) != _key(tier)), tier])
    return failed


@route("PUT", "products/tier-prices", CATALOG)
def replace_tier_prices(call: Call) -> list[Row]:
    """A product with no good row keeps its tiers, so this cannot remove the last one."""
    good, failed = _checked(call)
    for product, _ in good:
        _keep(call.shop, product, [tier for owner, tier in good if owner is product])
    return failed


@route("POST", "products/tier-prices-delete", CATALOG)
def delete_tier_prices(call: Call) -> list[Row]:
    """It takes the first tier with that price, on whichever website, and never finds a fixed price of 0."""
    good, failed = _checked(call)
    for product, tier in good:
        stored = sorted(_tiers(product), key=_key)
        alike = [each for each in stored if (_key(each)[:2], _offer(each)) == (_key(tier)[:2], _offer(tier))]
        if alike and _offer(tier) != ("fixed", 0):
            _keep(call.shop, product, [each for each in stored if each is not alike[0]])
    return failed


def _checked(call: Call, *, against_stored: bool = False) -> tuple[list[tuple[Row, Row]], list[Row]]:
    shop, rows = call.shop, call.arg("prices", _ROWS)
    by_sku: dict[str, list[Row]] = {}
    for row in rows:
        by_sku.setdefault(row.get("sku") or "", []).append(row)
    good, failed = sift(rows, lambda row: _faults(shop, row, by_sku[row.get("sku") or ""], against_stored))
    for sku in by_sku:
        shop.stale_prices.pop(shop.product_ids.get(sku.lower(), 0), None)
    owners = (shop.products[shop.product_ids[row["sku"].lower().strip()]] for row in good)
    return [
        (product, _as_tier(shop, product, row)) for product, row in zip(owners, good, strict=True)
    ], failed


def _faults(shop: Shop, row: Row, siblings: list[Row], against_stored: bool) -> Iterator[Row]:
    def fault(message: str, *own: object) -> Row:
        known = (row.get(name) for name in ("sku", "website_id", "customer_group", "quantity"))
        return failure(f"{message} {_ROW_ID}", *own, *known)

    def place(each: Row) -> tuple[object, ...]:
        return _group_id(shop, each), each.get("quantity"), each.get("website_id")

    product = product_for(shop, row.get("sku"), "tier_price")
    price, kind = row.get("price"), row.get("price_type")
    if product is None:
        yield fault("Invalid attribute SKU = %SKU.")
    if price is None or price < 0 or (kind == "discount" and price > 100):
        yield fault("Invalid attribute Price = %price.", price)
    if kind not in (("discount",) if product and product["type_id"] == "bundle" else ("fixed", "discount")):
        yield fault("Invalid attribute Price Type = %priceType.", kind)
    if (row.get("quantity") or 0) < 1:
        yield fault("Invalid attribute Quantity = %qty.")
    if row.get("website_id") not in shop.websites:
        yield fault("Invalid attribute Website ID = %websiteId.")
    # A tier for all websites cannot stand beside the same one for a single website.
    stored = map(_key, _tiers(product)) if product and against_stored else ()
    if any(each is not row and place(each) == place(row) for each in siblings) or any(
        each[:2] == place(row)[:2] and bool(each[2]) != bool(row.get("website_id")) for each in stored
    ):
        yield fault(_DUPLICATE)
    if _group_id(shop, row) is None:
        yield fault("No such entity with Customer Group = %customerGroup.")


def _group_id(shop: Shop, row: Row) -> int | None:
    ids = {group["code"].lower(): key for key, group in shop.customer_groups.items()}
    return (ids | {_EVERYONE: ALL_GROUPS}).get((row.get("customer_group") or "").lower())


def _tiers(product: Row) -> list[Row]:
    return [*product["tier_prices"], *product.get("_unused_tiers", ())]


def _keep(shop: Shop, product: Row, tiers: list[Row]) -> None:
    """With global price scope a tier for one website is stored, but the product does not have it."""
    is_global = shop.attributes["price"]["scope"] == "global"
    unused = [each for each in tiers if is_global and _key(each)[2]]
    in_use = (each for each in tiers if each not in unused)
    product["tier_prices"] = sorted(in_use, key=lambda each: (each["qty"], _key(each)))
    product["_unused_tiers"] = unused
    if not unused:
        del product["_unused_tiers"]


def _key(tier: Row) -> tuple[int, Decimal, int]:
    return tier["customer_group_id"], tier["qty"], tier["extension_attributes"].get("website_id", 0)


def _offer(tier: Row) -> tuple[str, Decimal]:
    percent = tier["extension_attributes"].get("percentage_value")
    return ("fixed", Decimal(str(tier["value"]))) if percent is None else ("discount", Decimal(str(percent)))


def _as_tier(shop: Shop, product: Row, row: Row) -> Row:
    price, is_fixed = row["price"].normalize(), row["price_type"] == "fixed"
    return {
        "customer_group_id": _group_id(shop, row),
        "qty": row["quantity"].normalize(),
        "value": price if is_fixed else less_percent(product, price),
        "extension_attributes": ({} if is_fixed else {"percentage_value": price})
        | {"website_id": row["website_id"]},
    }


def _as_row(shop: Shop, sku: str, tier: Row) -> Row:
    (group, quantity, website), (kind, price) = _key(tier), _offer(tier)
    return {
        "price": price,
        "price_type": kind,
        "website_id": website,
        "sku": sku,
        "customer_group": _EVERYONE if group == ALL_GROUPS else shop.customer_groups[group]["code"],
        "quantity": quantity,
    }
