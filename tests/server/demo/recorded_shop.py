"""The recorded store as it stood before each file, rebuilt at test time from what the recordings show."""

from decimal import Decimal

from server.demo.seed import empty_shop
from server.demo.subjects import carts, stock
from server.demo.subjects.cart_items import add_line
from server.demo.subjects.categories import add_category
from server.demo.subjects.coupons import add_coupon
from server.demo.subjects.creditmemos import refund
from server.demo.subjects.customers import add_customer
from server.demo.subjects.invoices import invoice
from server.demo.subjects.order_placing import place_order
from server.demo.subjects.price_rules import add_rule
from server.demo.subjects.products import add_product
from server.demo.subjects.shipments import ship
from tests.server.demo.replay import recorded_answer, recording

TOP_LEVEL = ("name", "price", "status", "visibility", "weight")


def recorded_shop():
    shop = empty_shop("2026-01-01 00:00:00")
    _add_setup(shop)
    _add_attributes(shop)
    _add_categories(shop, recorded_answer("categories", "The tree"))
    shop.categories = dict(sorted(shop.categories.items()))
    _add_products(shop)
    customer = recorded_answer("customers", "Read")
    book = [{**address, "id": None} for address in customer["addresses"]]
    add_customer(shop, {**customer, "addresses": book, "default_billing": None, "default_shipping": None}, 1)
    _add_sample_order(shop, recorded_answer("orders", "A sample order"))
    _add_sample_order(shop, recorded_answer("orders", "Search")["items"][0])
    return shop


def add_stocked(shop, sku, type_id, values, **columns):
    add_product(shop, sku, type_id, {name: str(value) for name, value in values.items()}, **columns)
    stock.set_quantity(shop, sku, "default", Decimal(100), in_stock=True)


def _add_setup(shop):
    for table, route in (
        (shop.websites, "websites"),
        (shop.store_groups, "storeGroups"),
        (shop.views, "storeViews"),
    ):
        rows = {row["id"]: table[row["id"]] | row for row in recorded_answer("store", f"Read store/{route}")}
        table.clear()
        table.update(rows)
    del shop.stocks[2], shop.sources["leipzig"], shop.carriers["freeshipping"]
    shop.sources["default"]["postcode"] = "00000"
    shop.payment_methods = {"checkmo": shop.payment_methods["checkmo"]}
    in_use = recorded_answer("store", "Tax rules")["items"][0]["tax_rate_ids"]
    rates = recorded_answer("store", "Tax rates")["items"]
    shop.tax_rates = [rate | {"rate": Decimal(str(rate["rate"]))} for rate in rates if rate["id"] in in_use]
    rule, [coupon] = (
        recorded_answer("promotions", "A rule with"),
        recorded_answer("promotions", "Its coupon")["items"],
    )
    rule = add_rule(shop, **rule | {"discount_amount": Decimal(rule["discount_amount"])})
    add_coupon(shop, rule, coupon["code"], is_primary=True)["usage_limit"] = None
    shop.last_ids["price_rule"] = rule["rule_id"]


def _add_attributes(shop):
    for attribute in shop.attributes.values():
        attribute["attribute_id"] += 1000  # out of the way of the recorded ids
    for code in ("color", "name", "activity"):
        recorded = recorded_answer("attributes", f"Read {code}")
        options = {
            option["value"]: {0: option["label"]} for option in recorded.pop("options") if option["value"]
        }
        shop.attributes[code] = recorded | {"_options": options}
    size = next(
        each
        for each in _recorded_product("configurable")["extension_attributes"]["configurable_product_options"]
        if each["label"] == "Size"
    )
    shop.attributes["size"].update(
        attribute_id=int(size["attribute_id"]), _options={str(size["values"][0]["value_index"]): {0: "XS"}}
    )


def _add_categories(shop, node):
    details = [
        recorded_answer("categories", "One category"),
        *recorded_answer("categories", "Search")["items"],
    ]
    values = {"name": node["name"], "is_active": node["is_active"], "include_in_menu": True}
    for detail in details:
        if detail["id"] == node["id"]:
            values |= _custom_values(detail, but=("path", "children_count"))
    add_category(shop, node["parent_id"], values, node["id"])["position"] = node["position"]
    for child in node["children_data"]:
        _add_categories(shop, child)


def _recorded_product(kind):
    return recorded_answer("products", f"Get a {kind} product")


def _custom_values(entity, but):
    return {
        each["attribute_code"]: each["value"]
        for each in entity["custom_attributes"]
        if each["attribute_code"] not in but
    }


def _add_products(shop):
    for kind in ("simple", "variant", "configurable", "bundle", "grouped", "downloadable"):
        _add_whole_product(shop, _recorded_product(kind))
    parent = shop.products[_recorded_product("configurable")["id"]]
    parent["_type_data"]["configurable_product_links"] = [_recorded_product("variant")["id"]]
    # The others are known only from the lines of orders and carts, and from searches.
    lines = [*recorded_answer("orders", "SETUP")["items"], *recorded_answer("carts", "The order")["items"]]
    shop.last_ids["product"] = 3000
    for line in [*lines, recorded_answer("carts", "A variant by its own SKU")]:
        if line["sku"].lower() not in shop.product_ids:
            values = {"name": line["name"], "price": line["price"]}
            add_stocked(shop, line["sku"], "simple", values, product_id=line.get("product_id"))


def add_searched_products(shop):
    for step in recording("products"):
        is_search = step["note"].startswith(("Search", "Sort by price")) and step["status"] == 200
        for item in (step["response"]["items"] or ()) if is_search else ():
            if item["sku"].lower() not in shop.product_ids:
                is_parent = "-" not in item["sku"]
                values = {} if is_parent else {"price": item.get("price", 0)}
                add_stocked(shop, item["sku"], "configurable" if is_parent else "simple", values)


def _add_whole_product(shop, recorded):
    extension = dict(recorded["extension_attributes"])
    item, links = extension.pop("stock_item"), extension.pop("category_links")
    values = {name: str(recorded[name]) for name in TOP_LEVEL if name in recorded}
    if recorded["type_id"] in ("configurable", "bundle"):
        del values["price"]
    product = add_product(
        shop,
        recorded["sku"],
        recorded["type_id"],
        values | _custom_values(recorded, but=()),
        product_id=recorded["id"],
        **{name: recorded[name] for name in ("attribute_set_id", "product_links", "media_gallery_entries")},
        _website_ids=extension.pop("website_ids"),
        _categories={int(link["category_id"]): link["position"] for link in links},
        _type_data=extension,
    )
    if item["qty"]:
        stock.set_quantity(shop, product["sku"], "default", Decimal(item["qty"]), in_stock=True)
    shop.stock_items[product["id"]].update(
        {name: item[name] for name in ("is_in_stock", "manage_stock", "use_config_manage_stock")}
    )


def _add_sample_order(shop, recorded):
    """Placed, invoiced, shipped and perhaps refunded by the store's own rules, for a stand-in product."""
    [line] = recorded["items"]
    values = {"name": line["name"], "price": line["price"], "weight": line["weight"], "tax_class_id": 2}
    add_stocked(shop, "sample", "simple", values)
    cart = carts.add_cart(shop, 1, recorded["customer_id"])
    add_line(shop, cart, "sample", Decimal(1), {})
    for kind in ("billing", "shipping"):
        carts.set_address(shop, cart, kind, carts.cart_address(shop, cart, {"customer_address_id": 1}))
    cart["_carrier"] = "flatrate"
    order = place_order(shop, cart, shop.payment_methods["checkmo"])
    invoice(shop, order, {}, capture=False)
    ship(shop, order, {}, [])
    if line["qty_refunded"]:
        refund(shop, order, {}, {}, notify=True)
    else:
        order.update(state=recorded["state"], status=recorded["status"])
    order["items"][0].update(
        {name: line[name] for name in ("sku", "product_id", "product_type", "product_option")}
    )
    shop.next_id("cart_item")  # the cart had the variant's line, which the order lacks
    del shop.source_items["sample"]
