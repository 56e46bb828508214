"""How much a rule gives away, and to whom: what approval rules go by."""

from decimal import Decimal

from server.magento.criteria import Criteria, among
from server.magento.errors import MissingPermission
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import catalog
from server.tools.products.values import STATUSES
from server.tools.promotions import lookup, nodes, trees

_ALL = Decimal(100)
_MOST_FILTERED = 40  # values that fit in a URL


def is_store_wide(rule: Record) -> bool:
    """A coupon is no condition: codes get passed around."""
    return not any(nodes.restricts(nodes.tree_of(rule, field)) for field in nodes.ROOTS)


def gives_more(before: Record | None, after: Record, model: StoreModel) -> bool:
    """Whether shoppers may get what they could not before. New days for a running rule do not count."""
    if not lookup.runs(after, model):
        return False
    if before is None or not lookup.runs(before, model):
        return True

    def differs(field: str) -> bool:
        return (before.get(field) or None) != (after.get(field) or None)

    def is_lifted(limit: str) -> bool:
        return bool(before.get(limit)) and not 0 < (after.get(limit) or 0) <= before[limit]

    return (
        any(map(differs, ("simple_action", "discount_step", *nodes.ROOTS)))
        or any(map(is_lifted, ("discount_qty", "uses_per_coupon", "uses_per_customer")))
        or any(set(after[ids]) - set(before[ids]) for ids in ("website_ids", "customer_group_ids"))
        or any(
            float(after.get(field) or 0) > float(before.get(field) or 0)
            for field in ("discount_amount", "apply_to_shipping", "simple_free_shipping")
        )
        or (differs("coupon_type") and after["coupon_type"] == lookup.NO_COUPON)
        or (differs("use_auto_generation") and not after["use_auto_generation"])
    )


async def largest_cut(store: StoreReader, rule: Record) -> Decimal:
    """In percent. A fixed amount is set against the least that a shopper could spend to get it."""
    amount, action = Decimal(str(rule["discount_amount"])), rule.get("simple_action")
    if not amount or action == "by_percent":
        return min(amount, _ALL)
    if action == "buy_x_get_y":
        least = amount + rule["discount_step"]
    elif action == "by_fixed":
        least = await _cheapest(store, trees.parts_of(rule, nodes.ITEM_TREE))
    elif action == "cart_fixed":
        least = await _smallest_cart(store, rule)
    else:
        return _ALL  # an extension's kind of discount, which may mean anything
    return round(_ALL * amount / max(least, amount), 1)


async def _smallest_cart(store: StoreReader, rule: Record) -> Decimal:
    cart, items = (trees.parts_of(rule, field) for field in (nodes.CART_TREE, nodes.ITEM_TREE))

    def threshold(*keys: str) -> Decimal:
        return max(nodes.number_of(cart.get(key, {})) or Decimal() for key in keys)

    by_goods = await _cheapest(store, items or cart) * (threshold("min_matching_quantity") or 1)
    return max(threshold("min_subtotal", "min_matching_subtotal"), by_goods)


async def _cheapest(store: StoreReader, parts: trees.Parts) -> Decimal:
    """The lowest regular price among these SKUs or categories, or else in the whole catalogue."""
    priced = Criteria(fields="price").where("status", STATUSES["enabled"]).where("price", 0, "gt")
    try:
        for key, column in (("sku", "sku"), ("category", "category_id")):
            tests = (each for each in nodes.walk(parts.get(key, {})) if each.get("attribute_name"))
            values = {value for test in tests for value in nodes.values_of(test)}
            if 0 < len(values) <= _MOST_FILTERED:
                narrowed = priced.where_any(among(column, sorted(values))).sorted_by("price")
                found = await store.search(catalog.PRODUCTS, narrowed, 1)
                # A parent has no price of its own, and its variants may be the cheapest.
                if found.total >= (len(values) if key == "sku" else 1):
                    return Decimal(str(found.items[0]["price"]))
        found = await store.search(catalog.PRODUCTS, priced.sorted_by("price"), 1)
    except MissingPermission:
        return Decimal()
    return Decimal(str(found.items[0]["price"] if found.items else 0))
