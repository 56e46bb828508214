"""The lean product search."""

from decimal import Decimal

from server.demo.money import ZERO
from server.demo.rest.criteria import CRITERIA
from server.demo.rest.errors import MagentoError
from server.demo.rest.routes import Call, route
from server.demo.shop import ADMIN_STORE, Row, Shop, pick, visible
from server.demo.subjects.products import PRODUCTS, search_among
from server.demo.subjects.scoped import values_in

_LARGEST_PAGE = 500
_PARTS = ("categories", "websites", "stock", "variants", "overrides")


@route("GET", "storehand/products", PRODUCTS)
def search_products(call: Call) -> Row:
    codes, parts = (
        [*filter(None, call.optional(name, str, "").split(","))] for name in ("attributes", "include")
    )
    if call.arg("searchCriteria", CRITERIA).get("page_size", 0) > _LARGEST_PAGE:
        raise MagentoError("Maximum SearchCriteria pageSize is %max", max=_LARGEST_PAGE)
    if not {*parts} <= {*_PARTS}:
        raise MagentoError("A search can include only %1.", ", ".join(_PARTS))
    in_stock = call.optional("inStock", bool)
    least, most = (call.optional(f"{end}Quantity", Decimal) for end in ("min", "max"))

    def is_admitted(product: Row) -> bool:
        level = _level(call.shop, product)
        return (
            in_stock in (None, level["in_stock"])
            and (least is None or level["quantity"] >= least)
            and (most is None or level["quantity"] <= most)
        )

    products = call.shop.products.values()
    candidates = products if (in_stock, least, most) == (None, None, None) else filter(is_admitted, products)
    return pick(
        search_among(call, candidates, lambda each: _item(call, each, codes, parts)), "items", "total_count"
    )


def _item(call: Call, product: Row, codes: list[str], parts: list[str]) -> Row:
    values = pick(product, "sku", "created_at", "updated_at") | values_in(product, call.store_id)
    if product["type_id"] in ("configurable", "bundle"):
        values.setdefault("price", "0")
    views = {call.store_id} if call.store_id != ADMIN_STORE else product["_values"].keys() - {ADMIN_STORE}
    own = {code for view in views for code in product["_values"].get(view, ())}
    more = {
        "categories": {
            "category_ids": [*product["_categories"]],
            "positions": [*product["_categories"].values()],
        },
        "websites": {"website_ids": product["_website_ids"]},
        "stock": _level(call.shop, product) if "stock" in parts else {},
        "variants": {"variant_ids": product["_type_data"].get("configurable_product_links", [])},
        "overrides": {"overrides": [code for code in codes if code in own]},
    }
    item = pick(product, "id", "sku", "type_id", "attribute_set_id") | {"values": [*map(values.get, codes)]}
    return visible(item | {name: value for part in parts for name, value in more[part].items()})


def _level(shop: Shop, product: Row) -> Row:
    item = shop.stock_items[product["id"]]
    held = [
        (each["quantity"], each["status"])
        for each in shop.source_items.get(product["sku"].lower(), {}).values()
    ]
    held = held if shop.multi_source else [(item["qty"] or ZERO, item["is_in_stock"])]
    can_sell = any(is_marked and (quantity > 0 or item["backorders"]) for quantity, is_marked in held)
    return {
        "quantity": sum(quantity for quantity, _ in held),
        "in_stock": can_sell or not item["manage_stock"],
    }
